#include "cache/heap_snapshot.h"

#include <cstring>

#include "heap/access.h"
#include "heap/immortal.h"
#include "model/root_table.h"

namespace bromo::cache {

HeapSnapshot::HeapSnapshot(const gc::WorldStopped& /*world*/) {
  // One root at a time and depth first, so that what is used together shares pages.
  for (const Ref root : all_roots(RootStrength::kStrong)) {
    roots.push_back(reach(root));
    copy_reached();
  }
}

Ref HeapSnapshot::copy_of(Ref object) const {
  const auto found = copies_.find(object.bits());
  return found != copies_.end() ? found->second : Ref();
}

Ref HeapSnapshot::reach(Ref object) {
  if (!object) return {};
  const auto [entry, is_new] = copies_.try_emplace(object.bits(), Ref::at(heap_start() + objects.size()));
  if (!is_new) return entry->second;

  const size_t start = objects.size();
  objects.insert(objects.end(), object.address(), object.address() + object_size(object, class_of(object)));
  const ClassId unlocked_header = class_of(object).id();
  std::memcpy(&objects[start], &unlocked_header, sizeof(unlocked_header));
  while (first_object_of_card.size() << gc::kCardShift < objects.size())
    first_object_of_card.push_back(entry->second.bits());
  unfinished_.push_back(object);
  return entry->second;
}

void HeapSnapshot::copy_reached() {
  while (!unfinished_.empty()) {
    const Ref object = unfinished_.back();
    unfinished_.pop_back();
    const auto start = static_cast<size_t>(copy_of(object).address() - heap_start());
    gc::for_each_reference_offset(object, [&](size_t offset) {
      const Ref target = reach(gc::load_ref(object, offset));
      std::memcpy(&objects[start + offset], &target, sizeof(target));
    });
  }
}

}  // namespace bromo::cache
