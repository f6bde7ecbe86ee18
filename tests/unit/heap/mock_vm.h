#pragma once

// Just enough of a VM to use the heap: one thread, its handles, and a few hand-made classes.

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "heap/access.h"
#include "heap/heap.h"
#include "model/object.h"

namespace bromo::gc {

// Every instance but an empty one has an id here.
inline constexpr size_t kIdOffset = 8;
inline constexpr size_t kLeft = 16;
inline constexpr size_t kRight = 20;
inline constexpr size_t kReferent = 16;

// The options that select each pairing.
extern const std::vector<std::string> kPairings;

// The heap cannot be taken down again, so `test` runs in a process of its own.
void in_own_process(const std::function<void()>& test);

class MockVm final : public Host {
 public:
  // Runs `test` on a fresh heap with these command-line options, which verifies itself around each
  // collection.
  static void run(const std::string& options, const std::function<void(MockVm&)>& test);
  // The error with which the heap refuses these options, or "".
  static std::string refusal_of(const std::string& options);

  Class& define(std::string_view name, uint32_t size, uint64_t reference_mask);
  // Its mirror has one static reference, and is in handle `handle`.
  Class& define_unloadable(size_t handle);
  size_t static_offset() const { return mirror->instance_size; }

  // Null when the heap is full.
  Ref make(const Class& type, int64_t id = 0);
  Ref make_array(const Class& type, int32_t length);
  Ref make_reference(ReferenceStrength strength, size_t referent_handle);

  void collect_young();
  // Allocates garbage until the log has `text`, or gives up.
  bool churn_until_logged(std::string_view text);
  // Lets the collector's own threads stop the world.
  void poll();
  std::vector<Ref> take_pending();

  std::string log() const;
  size_t count_logged(std::string_view text) const;

  void stop_the_world(FunctionRef<void(const WorldStopped&)> operation) override;
  void for_each_mutator(const WorldStopped& world, FunctionRef<void(Mutator&)> visit) override;
  void visit_thread_roots(const WorldStopped& world, FunctionRef<void(Ref&)> visit_slot,
                          FunctionRef<void(Ref)> keep_alive) override;
  void weak_roots_cleared(const WorldStopped& /*world*/) override { ++weak_root_notices; }
  void references_pending(const WorldStopped& /*world*/) override { ++pending_notices; }
  void wait_safely(FunctionRef<void()> wait) override;

  std::vector<Ref> handles = std::vector<Ref>(64);
  const Class* running_class = nullptr;
  int weak_root_notices = 0;
  int pending_notices = 0;
  Mutator mutator;

  Class* empty = nullptr;
  Class* node = nullptr;  // kLeft and kRight.
  Class* wide = nullptr;  // Spans cards, and has references beyond its mask.
  Class* mirror = nullptr;
  Class* object_array = nullptr;
  Class* byte_array = nullptr;

 private:
  void define_classes();
  Ref make_object(const Class& type, size_t bytes);

  std::mutex running_;  // Held by the one thread that may touch the heap.
  std::atomic<int> waiting_to_stop_ = 0;
  const std::thread::id mutator_thread_ = std::this_thread::get_id();
  std::string log_path_;
  uint32_t class_count_ = 0;
  std::vector<Class*> reference_classes_;
};

inline int64_t id_of(Ref object) { return raw_field<int64_t>(object, kIdOffset); }

}  // namespace bromo::gc
