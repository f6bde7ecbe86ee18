// Tells listeners about collections and crossed thresholds. Each collection is queued in its pause, and a
// thread that starts with the first listener does the rest. So thresholds are checked after collections.

#include <array>
#include <atomic>
#include <deque>
#include <utility>

#include "heap/pause_log.h"
#include "jdk/management/interface.h"
#include "jdk/management/memory_beans.h"
#include "loading/library_objects.h"
#include "loading/loader.h"
#include "model/object.h"
#include "model/root_table.h"
#include "runtime/boxes.h"
#include "runtime/exceptions.h"
#include "runtime/java_calls.h"
#include "runtime/parking.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "support/immortal.h"
#include "support/os.h"

namespace bromo::management {
namespace {

constexpr size_t kLongestQueue = 1024;  // A listener that falls further behind misses collections.

struct Watch {
  std::atomic<Ref*> sensor = nullptr;  // A sun.management.Sensor.
  std::atomic<size_t> threshold = 0;   // 0 is none.
  bool is_exceeded = false;
};

struct Notifier {
  std::array<Watch, kPoolCount> usage;
  std::array<Watch, kPoolCount> usage_after_collection;
  std::array<std::atomic<bool>, gc::kCollectionKindCount> announces{};
  std::atomic<bool> is_started = false;
  std::atomic<Thread*> thread = nullptr;
  // Pauses add to it and the notifier takes from it while running, so the two never meet.
  std::deque<gc::Collection> queue;
};

Notifier& notifier() { return immortal<Notifier>(); }

Watch& watch_of(Ref pool, Threshold threshold) {
  const bool is_usage = threshold == Threshold::kUsageHigh || threshold == Threshold::kUsageLow;
  return (is_usage ? notifier().usage : notifier().usage_after_collection)[pool_number(pool)];
}

void enqueue(const gc::Collection& collection) {
  if (notifier().queue.size() == kLongestQueue) notifier().queue.pop_front();
  notifier().queue.push_back(collection);
  if (Thread* thread = notifier().thread) wake(*thread);
}

enum class Trigger : uint8_t { kWhenCrossed, kEveryTime };

Result<void> check(Thread& thread, Watch& watch, const gc::HeapUsage& usage, Trigger trigger) {
  const Handle sensor(watch.sensor.load());
  if (!sensor) return {};
  const size_t threshold = watch.threshold;
  const bool was_exceeded = std::exchange(watch.is_exceeded, threshold != 0 && usage.used >= threshold);
  if (watch.is_exceeded && (!was_exceeded || trigger == Trigger::kEveryTime)) {
    const Handle figures = TRY(new_usage(thread, usage));
    TRY(call_virtual(thread, class_of(*sensor), "trigger", "(ILjava/lang/management/MemoryUsage;)V",
                     {sensor, 1, figures}));
  } else if (was_exceeded && !watch.is_exceeded) {
    TRY(call_virtual(thread, class_of(*sensor), "clear", "()V", {sensor}));
  }
  return {};
}

Result<Handle> new_gc_info(Thread& thread, Handle collector, const gc::Collection& collection) {
  const JavaValue builder = TRY(call_virtual(thread, class_of(*collector), "getGcInfoBuilder",
                                             "()Lcom/sun/management/internal/GcInfoBuilder;", {collector}));
  const Handle before = TRY(new_usages(thread, collection.before));
  const Handle after = TRY(new_usages(thread, collection.after));
  const Handle extras = TRY(new_array_of(thread, *library::classes.object, 1, [&](size_t /*index*/) {
    return box(thread, {ValueType::kInt, collector_thread_count()});
  }));
  Class* type = TRY(load_class(thread, boot_loader(), "com/sun/management/GcInfo"));
  return construct(
      thread, *type,
      "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;"
      "[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V",
      {builder, static_cast<int64_t>(collection.number), collection.start_uptime_nanos / kNanosPerMilli,
       collection.end_uptime_nanos / kNanosPerMilli, before, after, extras});
}

Result<void> announce(Thread& thread, const gc::Collection& collection) {
  const Handle collector = manager_bean(collection.kind);
  const Handle name = TRY(new_string(thread, gc::collector_name(collection.kind)));
  const Handle action = TRY(
      new_string(thread, collection.kind == gc::kMinorCollection ? "end of minor GC" : "end of major GC"));
  const Handle cause = TRY(new_string(thread, gc::cause_name(collection.cause)));
  const Handle info = TRY(new_gc_info(thread, collector, collection));
  const int64_t time = (start_wall_clock_nanos() + collection.end_uptime_nanos) / kNanosPerMilli;
  TRY(call_virtual(thread, class_of(*collector), "createGCNotification",
                   "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
                   {collector, time, name, action, cause, info}));
  return {};
}

Result<void> report(Thread& thread, const gc::Collection& collection) {
  for (size_t pool = 0; pool < kPoolCount; ++pool) {
    const gc::HeapUsage usage = pool < gc::kPoolCount ? collection.after[pool] : current_usage(pool);
    TRY(check(thread, notifier().usage[pool], usage, Trigger::kWhenCrossed));
    if (manages(collection.kind, pool)) {
      TRY(check(thread, notifier().usage_after_collection[pool], usage, Trigger::kEveryTime));
    }
  }
  return notifier().announces[collection.kind] ? announce(thread, collection) : Result<void>();
}

void run_notifier(Thread& thread) {
  notifier().thread = &thread;
  for (;;) {
    block_until(thread, Deadline::kNever, [] { return !notifier().queue.empty(); });
    const gc::Collection collection = notifier().queue.front();
    notifier().queue.pop_front();
    const HandleScope scope(thread);
    // One listener's failure, or a full heap, must not end all notifications.
    if (!report(thread, collection).ok()) take_exception(thread);
  }
}

Result<void> start_notifier(Thread& thread) {
  if (notifier().is_started.exchange(true)) return {};
  gc::set_collection_listener(enqueue);
  Result<void> started = start_service_thread(thread, "Notification Thread", run_notifier);
  notifier().is_started = started.ok();
  return started;
}

}  // namespace

Result<void> set_pool_sensor(Thread& thread, Handle pool, Threshold threshold, Handle sensor) {
  watch_of(*pool, threshold).sensor = new_root(RootStrength::kStrong, *sensor);
  return start_notifier(thread);
}

// The library always gives the low threshold the high one's value.
jlong set_pool_threshold(Thread& /*thread*/, Handle pool, Threshold threshold, jlong bytes) {
  return static_cast<jlong>(watch_of(*pool, threshold).threshold.exchange(static_cast<size_t>(bytes)));
}

Result<void> announce_collections(Thread& thread, Handle collector, bool enabled) {
  notifier().announces[manager_number(*collector)] = enabled;
  return start_notifier(thread);
}

}  // namespace bromo::management
