#pragma once

#include <atomic>
#include <vector>

#include "heap/bitmap.h"
#include "heap/mark_start_tops.h"
#include "heap/references.h"
#include "heap/work_stack.h"
#include "heap/workers.h"

namespace bromo::gc {

// What marking finds out. Between traces it is all zero.
class Liveness {
 public:
  static constexpr Word kChunkWords = words_in(128 * kKiB);

  struct Chunk {
    // Where the object that reaches into this chunk from an earlier one ends; 0 if there is none.
    Word overhang_end;
    // The highest chunk to which the objects that start here refer.
    std::atomic<uint32_t> highest_target;
  };

  explicit Liveness(Word heap_end) : words_(heap_end), chunks_(heap_end / kChunkWords + 1) {}

  // Has the bit of every word of every live object.
  Bitmap& words() { return words_; }
  bool is_marked(Ref object) const { return words_.test(object.bits()); }
  Chunk& chunk_at(Word position) { return chunks_[position / kChunkWords]; }

  void clear(WordRange range);

 private:
  Bitmap words_;
  SideTable<Chunk> chunks_;
};

// Marks what is reachable within a range of the heap, with one worker or many, in a pause or beside the
// program. An object keeps its class's mirror alive.
class Marker final : public Trace {
 public:
  struct Setting {
    Liveness& liveness;
    References& references;
    Workers& workers;
    unsigned max_workers;
    WordRange traced;                     // Objects outside it count as live, and are not followed.
    const MarkStartTops* tops = nullptr;  // If given, so do the objects above these.
  };

  // How a worker feeds the trace.
  class Worker {
   public:
    Worker(Marker& marker, WorkStack& stack) : marker_(marker), stack_(stack) {}

    void add(Ref object) {
      if (marker_.needs_marking(object)) stack_.push(uint64_t{object.bits()} << 32);
    }
    // Adds what a marked object refers to now. Of an array, only the elements within `range`.
    void rescan(Ref object, WordRange range);
    // False if it yielded.
    bool drain();

   private:
    friend Marker;

    template <bool kParallel, bool kSnapshot>
    void run_batch();
    [[gnu::noinline]] uint32_t scan_unusual(Ref object, const Class& type);
    [[gnu::noinline]] void scan_slice(uint64_t item);
    [[gnu::noinline]] void mark_tail(WordRange object);
    [[gnu::noinline]] void add_class(const Class& type);
    uint32_t scan_elements(std::span<Ref> elements);
    uint32_t scan_referent(Ref reference, const Class& type);
    void note_targets(Ref object, uint32_t highest);

    Marker& marker_;
    WorkStack& stack_;
    Discovered discovered_;
    std::vector<const Class*> untraced_classes_;  // Of marked objects, with mirrors outside the range.
  };

  explicit Marker(const Setting& setting);

  using Feed = FunctionRef<void(Worker&, unsigned number)>;

  // Lets each worker add objects through `feed`, and marks all that they lead to.
  void trace(unsigned worker_count, Feed feed);
  // The same while the program runs. Gives up, returning false, soon after `should_yield` says so; the next
  // trace carries on.
  bool trace_concurrently(unsigned worker_count, Feed feed, FunctionRef<bool()> should_yield);
  // Traces a larger range from now on.
  void widen(WordRange traced);
  void add_roots(const WorldStopped& world, Host& host, Worker& worker);
  Worker& first_worker() { return workers_[0]; }

  // Ends the trace with references and weak roots. True if it cleared any of the latter.
  bool process_weak(const WorldStopped& world);

  bool is_live(Ref object) const override { return !needs_marking(object); }
  void keep_alive(Ref* slot) override;
  void finish() override;

 private:
  bool needs_marking(Ref object) const { return is_traced(object) && !setting_.liveness.is_marked(object); }
  bool is_traced(Ref object) const {
    return setting_.traced.contains(object) && (setting_.tops == nullptr || setting_.tops->is_below(object));
  }

  Setting setting_;
  WorkStacks stacks_;
  std::vector<Worker> workers_;
  const FunctionRef<bool()>* should_yield_ = nullptr;
  unsigned worker_count_ = 1;
  bool discovering_ = true;
};

}  // namespace bromo::gc
