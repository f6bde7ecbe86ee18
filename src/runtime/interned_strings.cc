#include <tsl/robin_set.h>

#include <bit>
#include <functional>
#include <map>
#include <mutex>

#include "model/image_state.h"
#include "model/metadata_arena.h"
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

bool same_text(Ref one, Ref other) {
  return contents(one) == contents(other) &&
         get(one, library::fields.string_coder) == get(other, library::fields.string_coder);
}

struct Entry {
  Ref* slot;  // Weak.
  size_t hash;

  bool operator==(const Entry& other) const {
    return hash == other.hash && *slot && *other.slot && same_text(*slot, *other.slot);
  }
};

// The boot image's strings, in a table with linear probing that is at most half full.
struct FrozenEntry {
  Ref string;
  uint32_t hash;
};
BROMO_IMAGE_STATE std::span<FrozenEntry> frozen;

FrozenEntry& frozen_entry(size_t position) { return frozen[position & (frozen.size() - 1)]; }

Ref find_frozen(Ref string, size_t hash) {
  for (size_t position = hash; !frozen.empty() && frozen_entry(position).string; ++position) {
    const FrozenEntry& entry = frozen_entry(position);
    if (entry.hash == static_cast<uint32_t>(hash) && same_text(entry.string, string)) return entry.string;
  }
  return {};
}

struct EntryHash {
  size_t operator()(const Entry& entry) const { return entry.hash; }
};

struct InternTable {
  std::mutex mutex;
  tsl::robin_set<Entry, EntryHash> entries{512};
};

}  // namespace

Handle intern_string(Thread& thread, Handle string) {
  auto& table = immortal<InternTable>();
  const size_t hash = std::hash<std::string_view>()(contents(*string));
  if (const Ref found = find_frozen(*string, hash)) return {thread, found};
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

void freeze_interned_strings(MetadataArena& arena, FunctionRef<Ref(Ref)> image_address) {
  std::map<uint32_t, size_t> kept;  // In an order that the dropped ones do not affect.
  for (const Entry& entry : immortal<InternTable>().entries) {
    if (const Ref copy = image_address(*entry.slot)) kept.emplace(copy.bits(), entry.hash);
  }
  frozen = arena.make_array<FrozenEntry>(std::bit_ceil(2 * kept.size() + 1));
  for (const auto& [string, hash] : kept) {
    size_t position = hash;
    while (frozen_entry(position).string) ++position;
    frozen_entry(position) = {Ref(string), static_cast<uint32_t>(hash)};
  }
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
