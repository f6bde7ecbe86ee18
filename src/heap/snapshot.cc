#include "heap/snapshot.h"

#include <utility>

#include "heap/object_scan.h"

namespace bromo::gc {

void flush_log(ReferenceLog& log) {
  Snapshot::current()->add(std::span(log.entries).first(std::exchange(log.count, 0)));
}

void open_log(Mutator& mutator) {
  if (Snapshot::current() != nullptr) mutator.log = new ReferenceLog;
}

void close_log(Mutator& mutator) {
  if (mutator.log == nullptr) return;
  flush_log(*mutator.log);
  delete std::exchange(mutator.log, nullptr);
}

Snapshot::Snapshot(const WorldStopped& world, Host& host, const MarkStartTops& tops, const Liveness& liveness,
                   Word old_end)
    : tops_(tops), liveness_(liveness), added_(old_end) {
  current_ = this;
  host.for_each_mutator(world, [](Mutator& mutator) { open_log(mutator); });
}

void Snapshot::close(const WorldStopped& world, Host& host) {
  host.for_each_mutator(world, [](Mutator& mutator) { close_log(mutator); });
  current_ = nullptr;
}

// Reads no object: a logged young one may have moved since.
void Snapshot::add(std::span<const Ref> slots) {
  std::unique_lock lock(mutex_, std::defer_lock);
  for (const Ref& slot : slots) {
    const Ref object = load_slot(&slot);
    if (!contains(object) || liveness_.is_marked(object) || added_.test(object.bits())) continue;
    if (!lock) lock.lock();
    const uint64_t bit = Bitmap::bit(object.bits());
    if ((added_.merge<false>(object.bits(), bit) & bit) == 0) waiting_.push_back(object);
  }
}

std::vector<Ref> Snapshot::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(waiting_, {});
}

}  // namespace bromo::gc
