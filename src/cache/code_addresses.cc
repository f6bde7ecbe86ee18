#include "cache/code_addresses.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "cache/saved_code.h"
#include "loading/loader.h"
#include "loading/native_linking.h"
#include "model/image_state.h"
#include "model/library.h"
#include "model/metadata_arena.h"
#include "model/method_body.h"
#include "runtime/services.h"
#include "x64/assembler.h"

namespace bromo::cache {
namespace {

// What the JDK's own classes registered or bound while the image was made.
struct SavedNative {
  const Method* method;
  ptrdiff_t offset;  // From the start of its library.
  bool is_in_vm;     // Else in libjava.
};

BROMO_IMAGE_STATE std::span<const SavedNative> saved_natives;  // By method.

const void* (*find_unsaved_native)(const Method& method) = nullptr;

// The only code at a fixed address: one jump through the slot that follows its page.
std::byte* trampoline() { return kEntryTableRegion.end() - 2 * kPageSize; }
Displacement trampoline_slot() { return displacement_of(trampoline() + kPageSize); }

const std::byte* library_holding(const void* function) {
  Dl_info library{};
  return dladdr(function, &library) != 0 ? static_cast<const std::byte*>(library.dli_fbase) : nullptr;
}

const std::byte* library_start(bool is_vm) {
  static const std::byte* const kVm = library_holding(reinterpret_cast<const void*>(&reattach_code));
  static const std::byte* const kJava = library_holding(find_in_java_library("JNI_OnLoad"));
  return is_vm ? kVm : kJava;
}

void save_natives() {
  std::vector<SavedNative> natives;
  for_each_class([&](Class& type) {
    for (Method& method : type.methods) {
      MethodBody* const body = method.current_body;
      const void* const function = body != nullptr ? body->native_function.exchange(nullptr) : nullptr;
      if (function == nullptr) continue;
      const std::byte* const library = library_holding(function);
      const bool is_in_vm = library == library_start(true);
      BROMO_CHECK(is_in_vm || library == library_start(false));
      natives.push_back({&method, static_cast<const std::byte*>(function) - library, is_in_vm});
    }
  });
  std::sort(natives.begin(), natives.end(),
            [](const auto& one, const auto& other) { return one.method < other.method; });
  const std::span<SavedNative> saved =
      library::classes.object->arena->make_array<SavedNative>(natives.size());
  // Member by member, so that the padding stays zero and images are reproducible.
  for (size_t i = 0; i < natives.size(); ++i) {
    saved[i].method = natives[i].method;
    saved[i].offset = natives[i].offset;
    saved[i].is_in_vm = natives[i].is_in_vm;
  }
  saved_natives = saved;
}

const void* find_native(const Method& method) {
  const auto saved = std::partition_point(saved_natives.begin(), saved_natives.end(),
                                          [&](const SavedNative& native) { return native.method < &method; });
  if (saved == saved_natives.end() || saved->method != &method) return find_unsaved_native(method);
  return library_start(saved->is_in_vm) + saved->offset;
}

void restore_entry(Method* method) {
  const void* expected = trampoline();
  if (method->entry.compare_exchange_strong(expected, generated_code.default_entry(*method)))
    hasten_if_saved(*method);
}

const uint8_t* generate_entry_restorer() {
  x64::Assembler code;
  for (const abi::Gpr argument : abi::kArgumentRegisters) code.push(x64::reg(argument));
  code.push(code.rax);  // Aligns the stack.
  code.mov(code.rdi, x64::reg(abi::kMethodRegister));
  code.mov(code.rax, reinterpret_cast<uint64_t>(&restore_entry));
  code.call(code.rax);
  code.pop(code.rax);
  for (auto argument = abi::kArgumentRegisters.rbegin(); argument != abi::kArgumentRegisters.rend();
       ++argument) {
    code.pop(x64::reg(*argument));
  }
  code.jmp(code.qword[x64::reg(abi::kMethodRegister) + offsetof(Method, entry)]);
  return code.install(CodeKind::kStub, "restore entry");
}

// Not every Method belongs to a class, so they are found by their looks: three pointers into three regions.
bool is_method(const Method& candidate) {
  return kClassRegion.contains(candidate.holder) && kMetadataRegion.contains(candidate.info) &&
         find_code(candidate.entry) != nullptr;
}

}  // namespace

void detach_code() {
  save_natives();
  const std::span<std::byte> metadata = used_metadata_region();
  for (size_t offset = 0; offset + sizeof(Method) <= metadata.size(); offset += alignof(Method)) {
    if (auto& method = reinterpret_cast<Method&>(metadata[offset]); is_method(method))
      method.entry = trampoline();
  }
}

void reattach_code() {
  find_unsaved_native = std::exchange(find_vm_native, find_native);
  *at_displacement<const void*>(trampoline_slot()) = generate_entry_restorer();
  x64::Assembler jump;
  jump.jmp(jump.qword[x64::reg(abi::kBaseRegister) + trampoline_slot()]);
  std::memcpy(trampoline(), jump.getCode(), jump.getSize());
  BROMO_CHECK(mprotect(trampoline(), kPageSize, PROT_READ | PROT_EXEC) == 0);
}

}  // namespace bromo::cache
