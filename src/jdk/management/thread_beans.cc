#include <algorithm>
#include <ctime>
#include <optional>
#include <unordered_map>
#include <vector>

#include "heap/statistics.h"
#include "jdk/management/interface.h"
#include "jdk/management/lock_graph.h"
#include "jdk/management/thread_time.h"
#include "jdk/natives/objects.h"
#include "jdk/stack/thread_sample.h"
#include "loading/library_objects.h"
#include "loading/loader.h"
#include "runtime/allocation.h"
#include "runtime/fields.h"
#include "runtime/java_calls.h"
#include "runtime/safepoint.h"
#include "runtime/threads.h"

namespace bromo::management {
namespace {

int64_t id_of(const Thread& thread) { return get(thread.carrier_thread, library::fields.thread_id); }

std::vector<int64_t> read_ids(Handle ids) {
  const std::span<int64_t> elements = array_elements<int64_t>(*ids);
  return {elements.begin(), elements.end()};
}

// Null for an id that no live platform thread has.
std::vector<Thread*> threads_by_id(const gc::WorldStopped& world, Thread& self,
                                   std::span<const int64_t> ids) {
  std::unordered_map<int64_t, Thread*> known{{0, &self}};
  for (Thread* thread : platform_threads(world)) known[id_of(*thread)] = thread;
  std::vector<Thread*> threads;
  for (const int64_t id : ids) threads.push_back(known[id]);
  return threads;
}

using Measure = FunctionRef<int64_t(const Thread&)>;

// -1 for a thread that is not alive.
std::vector<int64_t> measure_all(Thread& self, std::span<const int64_t> ids, Measure measure) {
  std::vector<int64_t> figures;
  stop_the_world([&](const gc::WorldStopped& world) {
    for (const Thread* thread : threads_by_id(world, self, ids))
      figures.push_back(thread ? measure(*thread) : -1);
  });
  return figures;
}

int64_t measure_one(Thread& self, int64_t id, Measure measure) {
  return id == 0 || id == id_of(self) ? measure(self) : measure_all(self, {&id, 1}, measure).front();
}

void measure_into(Thread& self, Handle ids, Handle results, Measure measure) {
  const std::vector<int64_t> figures = measure_all(self, read_ids(ids), measure);
  std::copy(figures.begin(), figures.end(), array_elements<int64_t>(*results).begin());
}

int64_t bytes_allocated_by(const Thread& thread) {
  return static_cast<int64_t>(thread.mutator.allocated_bytes());
}

struct Request {
  jint depth;
  bool monitors = false;
  bool synchronizers = false;
};

struct Report {
  Handle java_thread;
  ThreadSample sample;
  bool is_in_native;
  Handle lock_owner;
  int64_t blocked_count;
  int64_t waited_count;
  std::vector<Handle> synchronizers;
};

// In a native method of its own, and not one in which the VM makes it wait.
bool is_in_native(const Thread& thread, const Thread& self, const ThreadSample& sample) {
  return &thread != &self && sample.status == ThreadStatus::kRunnable && !sample.points.empty() &&
         sample.points.front().method().flags.is_native();
}

Report report_on(const gc::WorldStopped& world, Thread& self, Thread& thread, const LockGraph& locks,
                 const Request& request) {
  const size_t limit = request.depth < 0 ? 0 : static_cast<size_t>(std::max(request.depth, 1));
  ThreadSample sample = *sample_thread(world, self, thread.carrier_thread, HiddenFrames::kOmit, limit);
  sample_locks(self, thread.carrier_thread, sample);
  const bool in_native = is_in_native(thread, self, sample);
  if (request.depth == 0) sample.points.clear();
  if (sample.status == ThreadStatus::kRunnable) sample.blocked_on = Handle();
  std::erase_if(sample.locks, [&](const HeldLock& lock) {
    return !request.monitors || lock.depth >= static_cast<int32_t>(sample.points.size());
  });
  const Thread* owner = locks.owner_of_awaited_lock(thread);
  return {.java_thread = Handle(self, thread.carrier_thread),
          .sample = std::move(sample),
          .is_in_native = in_native,
          .lock_owner = Handle(self, owner != nullptr ? owner->carrier_thread : Ref()),
          .blocked_count = static_cast<int64_t>(thread.blocked_count),
          .waited_count = static_cast<int64_t>(thread.waited_count),
          .synchronizers = {}};
}

std::vector<std::optional<Report>> take_reports(Thread& self, Handle ids_or_null, const Request& request) {
  std::vector<std::optional<Report>> reports;
  stop_the_world([&](const gc::WorldStopped& world) {
    const LockGraph locks(world);
    std::unordered_map<const Thread*, std::vector<Ref>> owned;
    if (request.synchronizers) owned = owned_synchronizers(world);
    for (Thread* thread :
         ids_or_null ? threads_by_id(world, self, read_ids(ids_or_null)) : platform_threads(world)) {
      std::optional<Report>& report = reports.emplace_back();
      if (thread == nullptr) continue;
      report = report_on(world, self, *thread, locks, request);
      for (const Ref synchronizer : owned[thread]) report->synchronizers.emplace_back(self, synchronizer);
    }
  });
  return reports;
}

Result<Handle> new_thread_info(Thread& thread, Class& type, const Report& report) {
  constexpr int32_t kInNative = 0x400000;
  constexpr int64_t kNotTimed = -1;
  const ThreadSample& sample = report.sample;
  Class& object = *library::classes.object;
  const Handle trace = TRY(new_stack_trace(thread, sample.points));
  const Handle monitors = TRY(
      new_array_of(thread, object, sample.locks.size(), [&](size_t i) { return sample.locks[i].object; }));
  const Handle synchronizers = TRY(new_array_of(thread, object, report.synchronizers.size(),
                                                [&](size_t i) { return report.synchronizers[i]; }));
  const Handle depths =
      TRY(new_array_of(thread, library::classes.primitive(ValueType::kInt), sample.locks.size()));
  std::transform(sample.locks.begin(), sample.locks.end(), array_elements<int32_t>(*depths).begin(),
                 [](const HeldLock& lock) { return lock.depth; });
  const int32_t state = static_cast<int32_t>(sample.status) | (report.is_in_native ? kInNative : 0);
  return construct(
      thread, type,
      "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
      "[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
      {report.java_thread, state, sample.blocked_on, report.lock_owner, report.blocked_count, kNotTimed,
       report.waited_count, kNotTimed, trace, monitors, depths, synchronizers});
}

}  // namespace

int64_t cpu_nanos(const Thread& thread, bool with_system_time) {
  if (thread.os_id == 0) return 0;
  // The low two bits of a Linux CPU clock choose what it counts.
  constexpr clockid_t kKindMask = 3;
  constexpr clockid_t kUserTimeOnly = 1;
  const clockid_t clock =
      with_system_time ? thread.cpu_clock : (thread.cpu_clock & ~kKindMask) | kUserTimeOnly;
  timespec time{};
  return clock_gettime(clock, &time) == 0 ? time.tv_sec * 1'000'000'000 + time.tv_nsec : -1;
}

Result<Handle> thread_infos(Thread& thread, Handle ids_or_null, bool monitors, bool synchronizers,
                            jint depth) {
  Class* type = TRY(load_class(thread, boot_loader(), "java/lang/management/ThreadInfo"));
  const auto reports = take_reports(thread, ids_or_null, {depth, monitors, synchronizers});
  return new_array_of(thread, *type, reports.size(), [&](size_t i) {
    return reports[i] ? new_thread_info(thread, *type, *reports[i]) : Handle();
  });
}

Result<jint> fill_thread_infos(Thread& thread, Handle ids, jint depth, Handle infos) {
  const Handle made = TRY(thread_infos(thread, ids, false, false, depth));
  TRY(copy_array(thread, made, 0, infos, 0, array_length(*made)));
  return 0;
}

// Null if there are none.
Result<Handle> deadlocked_threads(Thread& thread, bool monitors_only) {
  std::vector<Handle> stuck;
  stop_the_world([&](const gc::WorldStopped& world) {
    for (const std::vector<Thread*>& ring : LockGraph(world).deadlocks(monitors_only)) {
      for (const Thread* member : ring) stuck.emplace_back(thread, member->carrier_thread);
    }
  });
  if (stuck.empty()) return Handle();
  return new_array_of(thread, *library::classes.thread, stuck.size(), [&](size_t i) { return stuck[i]; });
}

jlong cpu_time(Thread& thread, jlong id, bool with_system_time) {
  return measure_one(thread, id, [&](const Thread& other) { return cpu_nanos(other, with_system_time); });
}

void fill_cpu_times(Thread& thread, Handle ids, Handle times, bool with_system_time) {
  measure_into(thread, ids, times, [&](const Thread& other) { return cpu_nanos(other, with_system_time); });
}

jlong allocated_bytes(Thread& thread, jlong id) { return measure_one(thread, id, &bytes_allocated_by); }

void fill_allocated_bytes(Thread& thread, Handle ids, Handle sizes) {
  measure_into(thread, ids, sizes, &bytes_allocated_by);
}

jlong total_allocated_bytes(Thread& /*thread*/) {
  jlong total = 0;
  stop_the_world([&](const gc::WorldStopped& world) {
    total = static_cast<jlong>(gc::bytes_of_ended_mutators());
    for_each_thread(world, [&](const Thread& thread) { total += bytes_allocated_by(thread); });
  });
  return total;
}

}  // namespace bromo::management
