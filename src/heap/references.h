#pragma once

// Soft, weak, final and phantom references, for every kind of trace.

#include <array>
#include <cstdint>
#include <vector>

#include "heap/heap.h"
#include "model/class.h"

namespace bromo::gc {

// A trace that has reached everything strongly reachable.
class Trace {
 public:
  virtual bool is_live(Ref object) const = 0;
  // Adds the slot to the trace. It is updated, if its object moves, by the time that finish() returns.
  virtual void keep_alive(Ref* slot) = 0;
  // Traces on, treating every Reference that it meets as strong.
  virtual void finish() = 0;

 protected:
  ~Trace() = default;
};

// The References whose referents one worker did not follow.
using Discovered = std::vector<Ref>;

class References {
 public:
  References();

  // Sets which soft references the next trace may clear: those unused for longer than `free_bytes` allows.
  void keep_soft_for(size_t free_bytes);
  void clear_all_soft() { soft_lifetime_millis_ = -1; }

  // Whether a trace should leave this Reference's referent to process().
  bool is_discoverable(Ref reference, const Class& type) const;

  // Clears and enqueues in order of strength, and keeps what finalisers will need.
  void process(Discovered& discovered, Trace& trace);
  // Ends a pause, once objects have stopped moving.
  void publish(const WorldStopped& world, Host& host);

  bool has_pending() const;
  Ref take_pending();

 private:
  void enqueue(Ref reference);

  Ref* pending_;
  bool enqueued_ = false;
  int64_t clock_millis_ = 0;
  int64_t soft_lifetime_millis_ = 0;
};

// Clears the weak root slots whose objects the trace did not reach. False if there were none.
bool clear_dead_weak_roots(const Trace& trace);

}  // namespace bromo::gc
