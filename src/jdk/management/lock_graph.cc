#include "jdk/management/lock_graph.h"

#include <algorithm>
#include <span>
#include <unordered_set>

#include "heap/reachable_objects.h"
#include "loading/library_objects.h"
#include "loading/loader.h"
#include "runtime/fields.h"
#include "runtime/root_scanning.h"
#include "runtime/threads.h"

namespace bromo::management {
namespace {

class Synchronizers {
 public:
  Synchronizers()
      : type_(find_loaded_class(boot_loader(), "java/util/concurrent/locks/AbstractOwnableSynchronizer")) {
    if (type_ != nullptr) owner_ = library_field<Ref>(*type_, "exclusiveOwnerThread");
  }

  // Null unless `object` is a synchronizer that a live thread owns.
  Thread* owner_of(Ref object) const {
    const Ref owner = type_ != nullptr && is_instance_of(object, *type_) ? get(object, owner_) : Ref();
    return owner ? thread_of(owner) : nullptr;
  }

 private:
  const Class* type_;
  LibraryField<Ref> owner_;
};

bool is_parked(const Thread& thread) {
  return status_of(thread) == ThreadStatus::kParked || status_of(thread) == ThreadStatus::kTimedParked;
}

}  // namespace

LockGraph::LockGraph(const gc::WorldStopped& world) {
  for_each_thread(world, [&](Thread& thread) {
    if (!thread.carrier_thread) return;
    threads_.push_back(&thread);
    const auto note = [&](Ref object) {
      if (object != thread.awaited_monitor) monitor_owners_[object.bits()] = &thread;
    };
    for (const abi::LockEntry& entry : std::span(thread.lock_stack, thread.lock_top)) note(entry.object);
    for (const Ref object : thread.jni_locks) note(object);
  });
}

Thread* LockGraph::owner_of_awaited_lock(const Thread& thread) const {
  if (is_parked(thread))
    return Synchronizers().owner_of(get(thread.carrier_thread, library::fields.thread_park_blocker));
  const auto found = monitor_owners_.find(thread.awaited_monitor.bits());
  return found != monitor_owners_.end() ? found->second : nullptr;
}

std::vector<std::vector<Thread*>> LockGraph::deadlocks(bool monitors_only) const {
  const auto needs = [&](const Thread& thread) {
    const bool is_stuck =
        status_of(thread) == ThreadStatus::kBlocked || (!monitors_only && is_parked(thread));
    return is_stuck ? owner_of_awaited_lock(thread) : nullptr;
  };
  std::vector<std::vector<Thread*>> rings;
  std::unordered_set<Thread*> seen;
  for (Thread* next : threads_) {
    std::vector<Thread*> path;
    for (; next != nullptr && seen.insert(next).second; next = needs(*next)) path.push_back(next);
    const auto start = std::find(path.begin(), path.end(), next);
    if (start != path.end()) rings.emplace_back(start, path.end());
  }
  return rings;
}

std::unordered_map<const Thread*, std::vector<Ref>> owned_synchronizers(const gc::WorldStopped& world) {
  std::unordered_map<const Thread*, std::vector<Ref>> owned;
  const Synchronizers synchronizers;
  RuntimeHost host;
  gc::for_each_reachable_object(world, host, [&](Ref object) {
    if (const Thread* owner = synchronizers.owner_of(object)) owned[owner].push_back(object);
  });
  return owned;
}

}  // namespace bromo::management
