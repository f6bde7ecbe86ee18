#include "model/root_table.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <mutex>
#include <vector>

#include "support/check.h"

namespace bromo {
namespace {

constexpr size_t kChunkSlots = 64;
constexpr size_t kMaxChunks =
    std::max(kStrongRootRegion.size, kWeakRootRegion.size) / sizeof(Ref) / kChunkSlots;

// All zero at first, so that it costs nothing until used.
struct RootTable {
  std::mutex mutex;
  size_t used = 0;
  std::vector<uint32_t>* free_slots = nullptr;
  std::array<uint8_t, kMaxChunks> changed{};
};

constinit std::array<RootTable, 2> tables;

RootTable& table_of(RootStrength strength) { return tables[static_cast<size_t>(strength)]; }

std::span<Ref> slots_of(RootStrength strength) {
  const Region region = strength == RootStrength::kStrong ? kStrongRootRegion : kWeakRootRegion;
  return {reinterpret_cast<Ref*>(region.begin()), region.size / sizeof(Ref)};
}

RootStrength strength_of(const Ref* slot) {
  return kStrongRootRegion.contains(slot) ? RootStrength::kStrong : RootStrength::kWeak;
}

uint32_t index_of(const Ref* slot) {
  return static_cast<uint32_t>(slot - slots_of(strength_of(slot)).data());
}

Ref* take_slot(RootStrength strength) {
  RootTable& table = table_of(strength);
  const std::span<Ref> slots = slots_of(strength);
  const std::lock_guard lock(table.mutex);
  if (table.free_slots != nullptr && !table.free_slots->empty()) {
    const uint32_t index = table.free_slots->back();
    table.free_slots->pop_back();
    return &slots[index];
  }
  if (table.used == slots.size()) fatal("out of root slots: too many global references or constants");
  return &slots[table.used++];
}

}  // namespace

Ref* new_root(RootStrength strength, Ref value) {
  Ref* slot = take_slot(strength);
  store_root(slot, value);
  return slot;
}

void store_root(Ref* slot, Ref value) {
  std::atomic_ref(*slot).store(value, std::memory_order_release);
  if (!value) return;
  uint8_t& changed = table_of(strength_of(slot)).changed[index_of(slot) / kChunkSlots];
  std::atomic_ref(changed).store(1, std::memory_order_relaxed);
}

void free_root(Ref* slot) {
  store_root(slot, Ref());
  RootTable& table = table_of(strength_of(slot));
  const std::lock_guard lock(table.mutex);
  if (table.free_slots == nullptr) table.free_slots = new std::vector<uint32_t>;
  table.free_slots->push_back(index_of(slot));
}

void adopt_strong_roots(size_t count) {
  RootTable& table = table_of(RootStrength::kStrong);
  const std::lock_guard lock(table.mutex);
  BROMO_CHECK(table.used <= count);
  table.used = count;
}

std::span<Ref> all_roots(RootStrength strength) { return slots_of(strength).first(table_of(strength).used); }

void visit_changed_roots(FunctionRef<bool(std::span<Ref>)> visit) {
  for (const RootStrength strength : {RootStrength::kStrong, RootStrength::kWeak}) {
    RootTable& table = table_of(strength);
    for (size_t chunk = 0; chunk * kChunkSlots < table.used; ++chunk) {
      if (table.changed[chunk] == 0) continue;
      table.changed[chunk] = visit(slots_of(strength).subspan(chunk * kChunkSlots, kChunkSlots)) ? 1 : 0;
    }
  }
}

}  // namespace bromo
