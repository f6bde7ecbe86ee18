#include <tsl/robin_set.h>

#include <functional>
#include <mutex>

#include "model/root_table.h"
#include "runtime/fields.h"
#include "runtime/strings.h"
#include "support/immortal.h"

namespace bromo {
namespace {

std::string_view contents(Ref string) {
  const std::span<char> bytes = array_elements<char>(get(string, library::fields.string_value));
  return {bytes.data(), bytes.size()};
}

struct Entry {
  Ref* slot;  // Weak.
  size_t hash;

  bool operator==(const Entry& other) const {
    if (hash != other.hash || !*slot || !*other.slot) return false;
    return contents(*slot) == contents(*other.slot) &&
           get(*slot, library::fields.string_coder) == get(*other.slot, library::fields.string_coder);
  }
};

struct EntryHash {
  size_t operator()(const Entry& entry) const { return entry.hash; }
};

struct InternTable {
  std::mutex mutex;
  tsl::robin_set<Entry, EntryHash> entries{4096};
};

}  // namespace

Handle intern_string(Thread& thread, Handle string) {
  auto& table = immortal<InternTable>();
  const size_t hash = std::hash<std::string_view>()(contents(*string));
  const std::lock_guard lock(table.mutex);
  if (const auto found = table.entries.find({string.slot(), hash}); found != table.entries.end()) {
    return {thread, gc::load_root(found->slot)};
  }
  table.entries.insert({new_root(RootStrength::kWeak, *string), hash});
  return string;
}

Result<Handle> intern_string(Thread& thread, std::string_view text) {
  HandleScope scope(thread);
  const Handle string = TRY(new_string(thread, text));
  return scope.escape(*intern_string(thread, string));
}

void sweep_interned_strings() {
  auto& entries = immortal<InternTable>().entries;
  for (auto entry = entries.begin(); entry != entries.end();) {
    if (*entry->slot) {
      ++entry;
    } else {
      free_root(entry->slot);
      entry = entries.erase(entry);
    }
  }
}

}  // namespace bromo
