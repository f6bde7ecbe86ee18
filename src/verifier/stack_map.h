#pragma once

#include <cstdint>
#include <vector>

#include "classfile/reader.h"
#include "verifier/frame.h"
#include "verifier/method_verifier.h"

namespace bromo::verifier {

// A method's decoded StackMapTable. Frames share their locals wherever the encoding does.
class StackMap {
 public:
  explicit StackMap(MethodVerifier& verifier) : verifier_(verifier) {}

  // Replaces the contents. The verifier's frame must be the one on entry.
  Status decode(classfile::Bytes table);

  // Whether a table could not even be read, as opposed to not suiting its code.
  bool is_garbled() const { return is_garbled_; }

  size_t size() const { return entries_.size(); }
  uint32_t bci(size_t index) const { return index < size() ? entries_[index].bci : UINT32_MAX; }
  FrameView frame(size_t index) const {
    const Entry& entry = entries_[index];
    return {{locals_.data() + entry.locals_start, entry.local_count},
            {stacks_.data() + entry.stack_start, entry.depth},
            entry.is_this_uninitialized};
  }
  size_t find(uint32_t bci) const;  // size() if no frame is there.

 private:
  struct Entry {
    uint32_t bci = UINT32_MAX;  // So that the first delta counts from 0.
    uint32_t locals_start = 0;
    uint32_t local_count = 0;
    uint32_t stack_start = 0;
    uint32_t depth = 0;
    bool is_this_uninitialized = false;
  };

  // Each turns the previous entry into the next.
  Status decode_entry(classfile::Reader& in, Entry& entry);
  Status chop_locals(unsigned count, Entry& entry);
  Status append_locals(classfile::Reader& in, unsigned count, Entry& entry);
  Status decode_stack(classfile::Reader& in, unsigned count, Entry& entry);
  Status decode_types(classfile::Reader& in, unsigned count, std::vector<Type>& slots, Entry& entry);
  Result<uint16_t, Rejected> decode_u2(classfile::Reader& in);
  Rejected malformed(std::string_view fault);
  Rejected garbled(std::string_view fault);

  MethodVerifier& verifier_;
  std::vector<Entry> entries_;
  std::vector<Type> locals_;
  std::vector<Type> stacks_;
  bool is_garbled_ = false;
};

}  // namespace bromo::verifier
