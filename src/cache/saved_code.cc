#include "cache/saved_code.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cache/image_file.h"
#include "compiler/code_cache.h"
#include "compiler/compilation.h"
#include "compiler/compiler.h"
#include "model/image_state.h"
#include "model/library.h"
#include "model/metadata_arena.h"
#include "model/method_body.h"
#include "support/compiler_options.h"

namespace bromo::cache {
namespace {

using compiler::InstalledCode;

struct SavedCode {
  Displacement method;
  uint32_t offset;
  uint32_t size;  // 0 once it has been offered.
  uint32_t checksum;
};

BROMO_IMAGE_STATE std::span<SavedCode> saved_codes;  // By method.

// Installing costs more than interpreting a few calls, and many methods get no more than that.
constexpr int kCallsBeforeInstalling = 8;
constexpr int kIterationsBeforeInstalling = 64;

SavedCode* find_saved(const Method& method) {
  const Displacement wanted = displacement_of(&method);
  const auto saved = std::partition_point(saved_codes.begin(), saved_codes.end(),
                                          [&](SavedCode code) { return code.method < wanted; });
  return saved != saved_codes.end() && saved->method == wanted && compiler::wants_quick_code() ? &*saved
                                                                                               : nullptr;
}

uint32_t checksum_of(std::string_view record) {
  return static_cast<uint32_t>(std::hash<std::string_view>()(record));
}

class Writer {
 public:
  template <typename T>
  void operator()(const std::vector<T>& table) {
    static_assert(std::is_trivially_copyable_v<T>);
    (*this)(static_cast<uint32_t>(table.size()));
    bytes.append(reinterpret_cast<const char*>(table.data()), table.size() * sizeof(T));
  }
  void operator()(uint32_t number) { bytes.append(reinterpret_cast<const char*>(&number), sizeof(number)); }

  std::string bytes;
};

class Reader {
 public:
  explicit Reader(const char* record) : next_(record) {}

  template <typename T>
  void operator()(std::vector<T>& table) {
    uint32_t count = 0;
    (*this)(count);
    table.resize(count);
    if (count != 0) read(table.data(), count * sizeof(T));
  }
  void operator()(uint32_t& number) { read(&number, sizeof(number)); }

 private:
  void read(void* place, size_t size) {
    std::memcpy(place, next_, size);
    next_ += size;
  }

  const char* next_;
};

// The one description of a record, for both directions.
template <typename Transfer>
void transfer_record(InstalledCode& code, Transfer& transfer) {
  transfer(code.frame_size);
  transfer(code.deoptimization.first_exit_offset);
  transfer(code.bytes);
  transfer(code.assumptions);
  code.for_each_table([&](auto& table) { transfer(table); });
}

// These two point outside metadata.
bool can_be_saved(const InstalledCode& code) {
  return code.deoptimization.removed_objects.empty() &&
         std::none_of(code.assumptions.begin(), code.assumptions.end(),
                      [](const compiler::Assumption& assumption) { return assumption.object != nullptr; });
}

}  // namespace

std::string compile_and_save(Thread& thread, std::span<Method* const> methods) {
  std::vector<SavedCode> saved;
  std::string records;
  for (Method* method : methods) {
    if (compiler::compile(thread, {method, compiler::Budget::kQuick, {}}) != compiler::Outcome::kInstalled)
      continue;
    // Never freed, so that its root slots stay.
    auto& code = *static_cast<InstalledCode*>(method->body().compiled.exchange(nullptr));
    if (!can_be_saved(code)) continue;
    code.bytes.assign(code.blob->begin(), code.blob->end());
    code.relocations.clear();
    Writer writer;
    transfer_record(code, writer);
    saved.push_back({displacement_of(method), static_cast<uint32_t>(records.size()),
                     static_cast<uint32_t>(writer.bytes.size()), checksum_of(writer.bytes)});
    records += writer.bytes;
  }
  std::sort(saved.begin(), saved.end(),
            [](SavedCode one, SavedCode other) { return one.method < other.method; });
  saved_codes = library::classes.object->arena->copy<SavedCode>(saved);
  return records;
}

void hasten_if_saved(Method& method) {
  if (find_saved(method) == nullptr) return;
  MethodBody& body = method.body();
  body.call_count = std::max(compiler_options().compile_threshold - kCallsBeforeInstalling, 0);
  body.loop_count = std::max(compiler_options().back_edge_threshold - kIterationsBeforeInstalling, 0);
}

bool install_saved_code(Method& method) {
  SavedCode* const saved = find_saved(method);
  // Code that has run and been dropped would only be dropped again.
  const uint32_t size = saved != nullptr ? std::atomic_ref(saved->size).exchange(0) : 0;
  if (size == 0) return false;
  const std::string record = read_image_code(saved->offset, size);
  if (checksum_of(record) != saved->checksum) return false;
  auto code = std::make_unique<InstalledCode>();
  code->request = {&method, compiler::Budget::kQuick, {}};
  Reader reader(record.data());
  transfer_record(*code, reader);
  return compiler::install(std::move(code)).ok();
}

}  // namespace bromo::cache
