#include "jdk/zip/read_ahead.h"

#include <libdeflate.h>

#include <algorithm>
#include <utility>

namespace bromo {
namespace {

// Class files grow about threefold. Room that is not written to costs no memory.
constexpr size_t kLargestGrowth = 16;

}  // namespace

void ReadAhead::Free::operator()(libdeflate_decompressor* decompressor) const {
  libdeflate_free_decompressor(decompressor);
}

void ReadAhead::try_inflate(std::span<const uint8_t> input) {
  if (!decompressor_) decompressor_.reset(libdeflate_alloc_decompressor());
  if (!decompressor_) return;
  const size_t capacity = kLargestGrowth * input.size();
  auto output = std::make_unique_for_overwrite<uint8_t[]>(capacity);
  size_t size = 0;
  if (libdeflate_deflate_decompress_ex(decompressor_.get(), input.data(), input.size(), output.get(),
                                       capacity, &input_size_, &size) != LIBDEFLATE_SUCCESS) {
    return;
  }
  untaken_ = {output.get(), size};
  output_ = std::move(output);
}

ReadAhead::Piece ReadAhead::take(std::span<uint8_t> destination) {
  const size_t count = std::min(destination.size(), untaken_.size());
  std::copy_n(untaken_.begin(), count, destination.begin());
  untaken_ = untaken_.subspan(count);
  if (!untaken_.empty()) return {.written = count};
  clear();
  return {.read = input_size_, .written = count, .is_last = true};
}

}  // namespace bromo
