#include "model/address_space.h"

#include <sys/mman.h>

#include <cerrno>

#include "support/format.h"
#include "support/os.h"

namespace bromo {
namespace {

constexpr size_t kBytesBelowBase = 2 * kGiB;
constexpr size_t kBaseAlignment = 2 * kMiB;  // A huge page.
constexpr uintptr_t kPreferredBase = 0x2000'0000'0000;

static_assert(kMetadataRegion.start >= -static_cast<int64_t>(kBytesBelowBase));

}  // namespace

std::byte* address_base = nullptr;

Result<void, std::string> reserve_address_space(size_t heap_bytes) {
  const size_t bytes = kBytesBelowBase + kNullGuardSize + heap_bytes + kBaseAlignment;
  void* start = mmap(reinterpret_cast<void*>(kPreferredBase - kBytesBelowBase), bytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  auto* low = reinterpret_cast<std::byte*>(align_up(reinterpret_cast<uintptr_t>(start), kBaseAlignment));
  if (start == MAP_FAILED || mprotect(low, kBytesBelowBase, PROT_READ | PROT_WRITE) != 0) {
    return fmt::format("Could not reserve enough space for {}KB object heap: {}", heap_bytes / kKiB,
                       OsError{errno}.text());
  }
  // These regions are sparse, so huge pages would only waste memory.
  madvise(low, kBytesBelowBase, MADV_NOHUGEPAGE);
  address_base = low + kBytesBelowBase;
  return {};
}

}  // namespace bromo
