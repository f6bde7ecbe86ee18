#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

struct libdeflate_decompressor;

namespace bromo {

// Inflates a whole raw deflate stream at once, and hands the output over in pieces of any size.
class ReadAhead {
 public:
  struct Piece {
    size_t read = 0;  // The stream's input counts as read with its last piece.
    size_t written = 0;
    bool is_last = false;
  };

  // Holds nothing afterwards if `input` does not start with a whole valid stream, or if that grows unusually
  // much.
  void try_inflate(std::span<const uint8_t> input);

  bool has_output() const { return output_ != nullptr; }
  Piece take(std::span<uint8_t> destination);
  void clear() { output_.reset(); }

 private:
  struct Free {
    void operator()(libdeflate_decompressor* decompressor) const;
  };

  std::unique_ptr<libdeflate_decompressor, Free> decompressor_;
  std::unique_ptr<uint8_t[]> output_;
  std::span<const uint8_t> untaken_;
  size_t input_size_ = 0;
};

}  // namespace bromo
