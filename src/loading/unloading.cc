#include "loading/unloading.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>

#include "loading/constraints.h"
#include "loading/loader_data.h"
#include "loading/observer.h"
#include "model/hierarchy.h"
#include "model/image_state.h"
#include "model/metadata_chunks.h"
#include "runtime/exceptions.h"
#include "support/log.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

// A class's linked part is about as large as its file.
constexpr size_t kBytesPerFileByte = 2;

BROMO_IMAGE_STATE std::atomic<uint64_t> loaded_count = 0;
std::atomic<uint64_t> unloaded_count = 0;

// What the last collection left: unloadable metadata, and objects.
std::atomic<size_t> surviving_bytes = 0;
std::atomic<size_t> surviving_heap_bytes = 0;

// A collection takes time in proportion to what survives it, so that also sets how much may pile up first.
bool has_piled_up() {
  const size_t allowance = std::max<size_t>(surviving_bytes / 4, surviving_heap_bytes);
  return unloadable_metadata_bytes() > std::max(vm_options().metaspace_size, surviving_bytes + allowance);
}

bool fits(size_t bytes) {
  return metadata_committed() + bytes <= vm_options().max_metaspace_size && metadata_has_room(bytes);
}

void forget_class(Class& type) {
  if (type.file == nullptr) return;
  remove_from_hierarchy(type);
  ++unloaded_count;
  BROMO_LOG(kInfo, LogTag::kClassUnload, "unloading class {} {:#018x}", type.external_name(),
            reinterpret_cast<uintptr_t>(&type));
}

}  // namespace

Result<void> make_room_for_metadata(Thread& thread, size_t bytes, bool unloadable) {
  bytes *= kBytesPerFileByte;
  if (unloadable && has_piled_up()) {
    surviving_bytes = unloadable_metadata_bytes();  // Corrected below, if the collection frees anything.
    gc::collect(gc::Cause::kMetadataThreshold);
    surviving_heap_bytes = gc::usage().used;
  }
  for (const gc::Cause cause : {gc::Cause::kMetadataThreshold, gc::Cause::kMetadataExhausted}) {
    // Throwing the error may need a class or two itself.
    if (fits(bytes) || (thread.is_throwing_out_of_memory && metadata_has_room(bytes))) return {};
    if (thread.java_thread) gc::collect(cause);
  }
  return fits(bytes) ? Result<void>() : throw_out_of_memory(thread, Shortage::kMetaspace);
}

void unload_dead_classes(const gc::WorldStopped& world) {
  UnloadableOwners& owners = unloadable_owners();
  std::vector<Class*> dead;
  const auto survey = [&](const ClassGroup& group) {
    if (group.is_dead()) dead.insert(dead.end(), group.classes.begin(), group.classes.end());
  };
  for (const auto& loader : owners.loaders) survey(loader->group);
  for (const auto& group : owners.hidden_groups) survey(*group);

  if (loading_observer != nullptr) loading_observer->classes_unloading(world, dead);
  {
    const std::lock_guard lock(hierarchy_mutex());
    for (Class* type : dead) forget_class(*type);
  }
  const auto is_dead_loader = [](const auto& loader) { return loader->group.is_dead(); };
  if (std::any_of(owners.loaders.begin(), owners.loaders.end(), is_dead_loader)) {
    purge_constraints();
    purge_modules();
  }
  std::erase_if(owners.hidden_groups, [](const auto& group) { return group->is_dead(); });
  std::erase_if(owners.loaders, is_dead_loader);
  surviving_bytes = unloadable_metadata_bytes();
  // Loaders and the records of their compiled code lay in the C heap.
  if (!dead.empty()) malloc_trim(0);
}

ClassCounts class_counts() { return {loaded_count, unloaded_count}; }

void count_loaded_class() { ++loaded_count; }

}  // namespace bromo
