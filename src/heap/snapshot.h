#pragma once

// Marking from a snapshot (Yuasa, 1990): all that was reachable when marking began survives it, and so does
// all that is allocated or promoted meanwhile. To keep the snapshot whole, the program logs each reference
// that it overwrites, and each that it gets from a weak place.

#include <array>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "heap/heap.h"
#include "heap/marker.h"

namespace bromo::gc {

// Generated code appends to its thread's log, and calls flush_log() as soon as that is full.
struct ReferenceLog {
  static constexpr uint32_t kCapacity = 511;

  uint32_t count = 0;
  std::array<Ref, kCapacity> entries;
};

void flush_log(ReferenceLog& log);

// Gathers what is logged during one marking cycle.
class Snapshot {
 public:
  // Null unless the program must log. Changes only while the world is stopped.
  static Snapshot* current() { return current_; }

  // Gives every thread a log.
  Snapshot(const WorldStopped& world, Host& host, const MarkStartTops& tops, const Liveness& liveness,
           Word old_end);
  // Flushes the threads' logs and takes them away.
  void close(const WorldStopped& world, Host& host);

  bool contains(Ref object) const { return tops_.is_below(object); }
  // Thread-safe. Keeps those of the objects that marking has yet to find. The program may be changing them.
  void add(std::span<const Ref> slots);
  // What was added since the last call. No object is ever returned twice.
  std::vector<Ref> take();

 private:
  static inline Snapshot* current_ = nullptr;

  const MarkStartTops& tops_;
  const Liveness& liveness_;
  std::mutex mutex_;
  Bitmap added_;
  std::vector<Ref> waiting_;
};

// For a thread that starts or ends. Both do nothing between cycles.
void open_log(Mutator& mutator);
void close_log(Mutator& mutator);

// The barriers, for C++.
inline void log_reference(Ref object) {
  if (Snapshot* snapshot = Snapshot::current()) snapshot->add({&object, 1});
}
inline void log_overwritten(Ref holder, std::span<const Ref> slots) {
  Snapshot* snapshot = Snapshot::current();
  if (snapshot != nullptr && snapshot->contains(holder)) snapshot->add(slots);
}

}  // namespace bromo::gc
