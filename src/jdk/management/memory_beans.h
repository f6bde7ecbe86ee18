#pragma once

// The memory pools and their managers, by number. The heap's come first, numbered as it numbers them.

#include <cstddef>

#include "heap/statistics.h"
#include "runtime/handle.h"
#include "support/result.h"

namespace bromo::management {

inline constexpr size_t kMetaspacePool = gc::kPoolCount;
inline constexpr size_t kCodePool = kMetaspacePool + 1;
inline constexpr size_t kPoolCount = kCodePool + 1;

size_t pool_number(Ref bean);
size_t manager_number(Ref bean);
// The bean must have been handed out before.
Handle manager_bean(size_t manager);

bool manages(size_t manager, size_t pool);
gc::HeapUsage current_usage(size_t pool);

// A MemoryUsage, and one for every pool.
Result<Handle> new_usage(Thread& thread, const gc::HeapUsage& usage);
Result<Handle> new_usages(Thread& thread, const gc::PoolUsages& heap_usages);

// The one figure that our GcInfo adds to the standard ones.
int32_t collector_thread_count();

}  // namespace bromo::management
