#pragma once

#include <cstdint>
#include <string_view>

#include "verifier/method_verifier.h"
#include "verifier/stack_map.h"

namespace bromo::verifier {

// Verification by type checking (JVMS 4.10.1): one pass, in which every edge must fit a declared frame.
class TypeChecker {
 public:
  explicit TypeChecker(MethodVerifier& verifier) : verifier_(verifier), stack_map_(verifier) {}

  Status check(const classfile::MethodInfo& method);
  bool met_garbled_stack_map() const { return stack_map_.is_garbled(); }

 private:
  enum class Edge : uint8_t { kFallThrough, kBranch, kException };

  Status check_local_variable_table();
  Status check_instructions();
  Status check_targets(const Instruction& instruction);
  Status check_handlers(uint32_t bci, bool is_this_uninitialized);
  Status check_edge(Edge edge, const FrameView& from, uint32_t target);
  Status check_edge_to_frame(Edge edge, const FrameView& from, size_t index);
  Rejected mismatch(Edge edge, size_t index, std::string_view reason);

  MethodVerifier& verifier_;
  StackMap stack_map_;
  // The handlers need no check before this bci, unless the locals change first.
  uint32_t handlers_hold_until_ = 0;
  bool is_under_handler_ = false;
};

}  // namespace bromo::verifier
