#include "heap/memory.h"

#include <sys/mman.h>

#include "support/check.h"
#include "support/heap_options.h"

namespace bromo::gc {

void open_pages(WordRange range) {
  std::byte* start = address_at(range.begin);
  const size_t bytes = bytes_in(range.size());
  if (mprotect(start, bytes, PROT_READ | PROT_WRITE) != 0) fatal("the system refused memory for the heap");
  // A small program stays within the first small pages.
  if (heap_options().use_transparent_huge_pages && bytes > kHugePageSize) {
    madvise(start + kHugePageSize, bytes - kHugePageSize, MADV_HUGEPAGE);
  }
}

void release_pages(WordRange range) {
  madvise(address_at(range.begin), bytes_in(range.size()), MADV_DONTNEED);
}

void touch_pages(WordRange range) {
  for (Word page = range.begin; page < range.end; page += words_in(kPageSize)) {
    // Writes, yet changes nothing, even if another thread is writing there.
    asm volatile("lock orl $0, %0" : "+m"(*reinterpret_cast<uint32_t*>(address_at(page))));
  }
}

void* map_table(size_t bytes) {
  void* table =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (table == MAP_FAILED) fatal("the system refused memory for the collector's tables");
  return table;
}

void unmap_table(void* table, size_t bytes) { munmap(table, bytes); }

}  // namespace bromo::gc
