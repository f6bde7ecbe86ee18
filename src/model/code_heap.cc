#include "model/code_heap.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "model/free_runs.h"
#include "support/bits.h"
#include "support/check.h"
#include "support/immortal.h"

namespace bromo {
namespace {

constexpr size_t kCodeHeapSize = 256 * kMiB;
constexpr size_t kGranule = 64;
constexpr uint32_t kGranuleCount = kCodeHeapSize / kGranule;
constexpr uint32_t kReservedGranules = 8 * kMiB / kGranule;

// For each granule in use, one more than the number of its blob's first granule.
uint32_t* owners = nullptr;
std::atomic<uint8_t*> code_start = nullptr;

void* map(size_t bytes, int protection) {
  void* start = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) fatal("cannot reserve the code heap");
  return start;
}

struct CodeHeap {
  CodeHeap() {
    owners = static_cast<uint32_t*>(map(kGranuleCount * sizeof(uint32_t), PROT_READ | PROT_WRITE));
    code_start = static_cast<uint8_t*>(map(kCodeHeapSize, PROT_READ | PROT_WRITE | PROT_EXEC));
    free.add(0, kGranuleCount);
  }

  std::mutex mutex;
  FreeRuns free;
  std::atomic<uint32_t> used = 0;
};

uint32_t granules_for(size_t code_size) {
  return static_cast<uint32_t>(align_up(sizeof(CodeBlob) + code_size, kGranule) / kGranule);
}

}  // namespace

CodeBlob* allocate_code(CodeKind kind, size_t size, const char* name) {
  if (size >= kCodeHeapSize) return nullptr;
  auto& heap = immortal<CodeHeap>();
  // One byte more, so that the return address of a final call still lies inside the blob.
  const uint32_t length = granules_for(size + 1);
  const std::lock_guard lock(heap.mutex);
  if (kind == CodeKind::kCompiled && heap.used + length > kGranuleCount - kReservedGranules) return nullptr;
  const uint32_t start = heap.free.take(length).value_or(kGranuleCount);
  if (start == kGranuleCount) return nullptr;
  heap.used += length;
  auto* blob = new (code_start + start * kGranule) CodeBlob{kind, static_cast<uint32_t>(size), name, nullptr};
  std::fill_n(owners + start, length, start + 1);
  return blob;
}

void free_code(CodeBlob& blob) {
  auto& heap = immortal<CodeHeap>();
  const auto start = static_cast<uint32_t>((reinterpret_cast<uint8_t*>(&blob) - code_start) / kGranule);
  const uint32_t length = granules_for(blob.size + 1);
  const std::lock_guard lock(heap.mutex);
  std::fill_n(owners + start, length, 0);
  heap.used -= length;
  heap.free.add(start, length);
}

CodeBlob* find_code(const void* pc) {
  uint8_t* const start = code_start.load(std::memory_order_acquire);
  const uintptr_t offset = reinterpret_cast<uintptr_t>(pc) - reinterpret_cast<uintptr_t>(start);
  if (start == nullptr || offset >= kCodeHeapSize) return nullptr;
  const uint32_t owner = owners[offset / kGranule];
  return owner == 0 ? nullptr : reinterpret_cast<CodeBlob*>(start + (owner - 1) * kGranule);
}

size_t code_heap_used() { return immortal<CodeHeap>().used * kGranule; }

}  // namespace bromo
