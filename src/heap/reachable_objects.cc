#include "heap/reachable_objects.h"

#include <cstdint>
#include <vector>

#include "heap/bitmap.h"
#include "heap/object_scan.h"
#include "model/root_table.h"

namespace bromo::gc {

void for_each_reachable_object(const WorldStopped& world, Host& host, FunctionRef<void(Ref)> visit) {
  Bitmap reached(UINT32_MAX);  // Only the pages that it touches cost memory.
  std::vector<Ref> pending;
  const auto reach = [&](Ref object) {
    if (!object || reached.test(object.bits())) return;
    reached.merge<false>(object.bits(), Bitmap::bit(object.bits()));
    pending.push_back(object);
  };
  host.visit_thread_roots(world, reach, reach);
  for (const Ref root : all_roots(RootStrength::kStrong)) reach(root);
  while (!pending.empty()) {
    const Ref object = pending.back();
    pending.pop_back();
    visit(object);
    const Class& type = class_of(object);
    if (type.unloadable) reach(*type.mirror);
    for_each_slot(object, type, [&](const Ref* slot) { reach(*slot); });
  }
}

}  // namespace bromo::gc
