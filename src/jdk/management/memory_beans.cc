#include "jdk/management/memory_beans.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <string_view>
#include <vector>

#include "heap/access.h"
#include "jdk/management/interface.h"
#include "loading/library_objects.h"
#include "loading/loader.h"
#include "model/code_heap.h"
#include "model/metadata_arena.h"
#include "model/root_table.h"
#include "runtime/java_calls.h"
#include "runtime/strings.h"
#include "support/heap_options.h"
#include "support/os.h"
#include "support/vm_options.h"

namespace bromo::management {
namespace {

constexpr size_t kMetaspaceManager = gc::kCollectionKindCount;
constexpr size_t kCodeManager = kMetaspaceManager + 1;
constexpr size_t kManagerCount = kCodeManager + 1;

constexpr size_t kNoMaximum = SIZE_MAX;  // Java's -1.

// Root slots, filled at first use: the library tells beans apart by identity.
using BeanSlot = std::atomic<Ref*>;
constinit std::array<BeanSlot, kPoolCount> pool_beans{};
constinit std::array<BeanSlot, kManagerCount> manager_beans{};

// The pools outside the heap are sampled whenever someone looks.
constinit std::array<std::atomic<size_t>, kPoolCount> sampled_peaks{};

bool is_heap_pool(size_t pool) { return pool < gc::kPoolCount; }
bool is_collector(size_t manager) { return manager < gc::kCollectionKindCount; }

size_t number_among(std::span<const BeanSlot> slots, Ref bean) {
  const auto found =
      std::find_if(slots.begin(), slots.end(), [&](Ref* slot) { return *Handle(slot) == bean; });
  BROMO_CHECK(found != slots.end());
  return static_cast<size_t>(found - slots.begin());
}

Result<Handle> cached(BeanSlot& slot, FunctionRef<Result<Handle>()> make) {
  if (slot == nullptr) {
    const Handle bean = TRY(make());
    Ref* root = new_root(RootStrength::kStrong, *bean);
    if (Ref* none = nullptr; !slot.compare_exchange_strong(none, root)) free_root(root);
  }
  return Handle(slot.load());
}

Result<Handle> new_pool_bean(Thread& thread, size_t pool) {
  const std::string_view text = is_heap_pool(pool)       ? gc::pool_name(static_cast<gc::Pool>(pool))
                                : pool == kMetaspacePool ? "Metaspace"
                                                         : "CodeCache";
  const Handle name = TRY(new_string(thread, text));
  Class* type = TRY(load_class(thread, boot_loader(), "sun/management/MemoryPoolImpl"));
  // A threshold of -1 cannot be set. The young pools fill up all the time, so theirs would mean nothing.
  const int64_t usage_threshold = pool < gc::kOldPool ? -1 : 0;
  const int64_t collection_threshold = is_heap_pool(pool) ? 0 : -1;
  return construct(thread, *type, "(Ljava/lang/String;ZJJ)V",
                   {name, is_heap_pool(pool), usage_threshold, collection_threshold});
}

Result<Class*> manager_class(Thread& thread, size_t manager) {
  if (!is_collector(manager)) return load_class(thread, boot_loader(), "sun/management/MemoryManagerImpl");
  // The module jdk.management may be absent.
  Class* extended =
      TRY(find_class(thread, boot_loader(), "com/sun/management/internal/GarbageCollectorExtImpl"));
  if (extended != nullptr) return extended;
  return load_class(thread, boot_loader(), "sun/management/GarbageCollectorImpl");
}

Result<Handle> new_manager_bean(Thread& thread, size_t manager) {
  const std::string_view text = is_collector(manager)
                                    ? gc::collector_name(static_cast<gc::CollectionKind>(manager))
                                : manager == kMetaspaceManager ? "Metaspace Manager"
                                                               : "CodeCacheManager";
  const Handle name = TRY(new_string(thread, text));
  Class* type = TRY(manager_class(thread, manager));
  return construct(thread, *type, "(Ljava/lang/String;)V", {name});
}

Result<Handle> select_beans(Thread& thread, std::string_view interface, std::span<BeanSlot> slots,
                            Result<Handle> (*make)(Thread&, size_t), FunctionRef<bool(size_t)> wanted) {
  std::vector<size_t> numbers;
  for (size_t number = 0; number < slots.size(); ++number) {
    if (wanted(number)) numbers.push_back(number);
  }
  Class* type = TRY(load_class(thread, boot_loader(), interface));
  return new_array_of(thread, *type, numbers.size(), [&](size_t i) {
    return cached(slots[numbers[i]], [&] { return make(thread, numbers[i]); });
  });
}

Result<Class*> usage_class(Thread& thread) {
  return load_class(thread, boot_loader(), "java/lang/management/MemoryUsage");
}

const gc::CollectionHistory& history_of(Ref collector) {
  return gc::history(static_cast<gc::CollectionKind>(manager_number(collector)));
}

Result<void> fill_usages(Thread& thread, Handle array, const gc::PoolUsages& heap_usages) {
  const Handle usages = TRY(new_usages(thread, heap_usages));
  gc::copy_elements(*usages, 0, *array, 0, std::min(kPoolCount, static_cast<size_t>(array_length(*array))));
  return {};
}

}  // namespace

size_t pool_number(Ref bean) { return number_among(pool_beans, bean); }
size_t manager_number(Ref bean) { return number_among(manager_beans, bean); }
Handle manager_bean(size_t manager) { return Handle(manager_beans[manager].load()); }

bool manages(size_t manager, size_t pool) {
  switch (manager) {
    case gc::kMinorCollection:
      return pool < gc::kOldPool;
    case gc::kMajorCollection:
      return is_heap_pool(pool);
    case kMetaspaceManager:
      return pool == kMetaspacePool;
    default:
      return pool == kCodePool;
  }
}

gc::HeapUsage current_usage(size_t pool) {
  if (is_heap_pool(pool)) return gc::pool_usages()[pool];
  const size_t used = pool == kMetaspacePool ? metadata_committed() : code_heap_used();
  if (used > sampled_peaks[pool]) sampled_peaks[pool] = used;
  const bool is_limited = pool == kMetaspacePool && was_set(&vm_options().max_metaspace_size);
  return {.used = used, .committed = used, .max = is_limited ? vm_options().max_metaspace_size : kNoMaximum};
}

Result<Handle> new_usage(Thread& thread, const gc::HeapUsage& usage) {
  // Figures are read while threads allocate, and MemoryUsage insists on their order.
  const size_t committed = std::max(usage.used, usage.committed);
  Class* type = TRY(usage_class(thread));
  return construct(thread, *type, "(JJJJ)V",
                   {int64_t{0}, static_cast<int64_t>(usage.used), static_cast<int64_t>(committed),
                    static_cast<int64_t>(std::max(committed, usage.max))});
}

Result<Handle> new_usages(Thread& thread, const gc::PoolUsages& heap_usages) {
  Class* type = TRY(usage_class(thread));
  return new_array_of(thread, *type, kPoolCount, [&](size_t pool) {
    return new_usage(thread, is_heap_pool(pool) ? heap_usages[pool] : current_usage(pool));
  });
}

int32_t collector_thread_count() { return std::max(heap_options().parallel_gc_threads, 1); }

Result<Handle> memory_pools(Thread& thread, Handle manager_or_null) {
  return select_beans(
      thread, "java/lang/management/MemoryPoolMXBean", pool_beans, new_pool_bean,
      [&](size_t pool) { return !manager_or_null || manages(manager_number(*manager_or_null), pool); });
}

Result<Handle> memory_managers(Thread& thread, Handle pool_or_null) {
  return select_beans(
      thread, "java/lang/management/MemoryManagerMXBean", manager_beans, new_manager_bean,
      [&](size_t manager) { return !pool_or_null || manages(manager, pool_number(*pool_or_null)); });
}

Result<Handle> total_usage(Thread& thread, bool heap) {
  if (heap) return new_usage(thread, gc::usage());
  const size_t used = current_usage(kMetaspacePool).used + current_usage(kCodePool).used;
  return new_usage(thread, {.used = used, .committed = used, .max = kNoMaximum});
}

Result<Handle> pool_usage(Thread& thread, Handle pool) {
  return new_usage(thread, current_usage(pool_number(*pool)));
}

Result<Handle> pool_peak_usage(Thread& thread, Handle pool) {
  const size_t number = pool_number(*pool);
  if (is_heap_pool(number)) return new_usage(thread, gc::peak_usage(static_cast<gc::Pool>(number)));
  gc::HeapUsage usage = current_usage(number);
  usage.used = sampled_peaks[number];
  return new_usage(thread, usage);
}

void reset_pool_peak(Ref pool) {
  const size_t number = pool_number(pool);
  if (is_heap_pool(number)) gc::reset_peak_usage(static_cast<gc::Pool>(number));
  sampled_peaks[number] = 0;
}

Result<Handle> pool_collection_usage(Thread& thread, Handle pool) {
  const size_t number = pool_number(*pool);
  if (!is_heap_pool(number)) return Handle();
  const gc::Collection& minor = gc::history(gc::kMinorCollection).last;
  const gc::Collection& major = gc::history(gc::kMajorCollection).last;
  const bool minor_counts =
      manages(gc::kMinorCollection, number) && minor.end_uptime_nanos > major.end_uptime_nanos;
  gc::HeapUsage usage = (minor_counts ? minor : major).after[number];
  usage.max = current_usage(number).max;
  return new_usage(thread, usage);
}

jlong collector_attribute(Ref collector, LongAttribute attribute) {
  switch (attribute) {
    case LongAttribute::kCollectionTime:
      return history_of(collector).total_nanos / kNanosPerMilli;
    case LongAttribute::kCollectionCount:
      return static_cast<jlong>(history_of(collector).last.number);
    case LongAttribute::kCollectorExtraCount:
      return 1;
    default:
      return -1;
  }
}

jint describe_collector_extras(Thread& /*thread*/, Handle /*collector*/, CollectorExtra* extras,
                               jint capacity) {
  if (capacity == 0) return 0;
  extras[0] = {.name = "GcThreadCount", .type = 'I', .description = "Number of GC threads"};
  return 1;
}

Result<void> last_collection(Thread& thread, Handle collector, CollectionRecord* record) {
  const gc::Collection collection = history_of(*collector).last;
  record->number = static_cast<jlong>(collection.number);
  record->start_millis = collection.start_uptime_nanos / kNanosPerMilli;
  record->end_millis = collection.end_uptime_nanos / kNanosPerMilli;
  record->extras_count = 1;
  if (record->extras_capacity > 0) record->extras[0].i = collector_thread_count();
  TRY(fill_usages(thread, record->usages_before, collection.before));
  return fill_usages(thread, record->usages_after, collection.after);
}

}  // namespace bromo::management
