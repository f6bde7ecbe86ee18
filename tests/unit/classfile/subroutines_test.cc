#include "classfile/subroutines.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "classfile/class_builder.h"

namespace bromo::classfile {
namespace {

using enum Opcode;

// Runs code in which branches test for zero. `iinc 0, N` records N, and athrow finds a handler.
std::string trace(const Code& code) {
  std::string marks;
  int32_t top = 0;
  for (uint32_t bci = 0;;) {
    const Instruction instruction(code.bytecode, bci);
    bci = instruction.next_bci();
    switch (instruction.opcode()) {
      case kReturn:
        return marks;
      case kIinc:
        marks += std::to_string(instruction.increment());
        break;
      case kBipush:
        top = instruction.immediate();
        break;
      case kIfeq:
        bci = top == 0 ? instruction.target() : bci;
        break;
      case kIfne:
        bci = top != 0 ? instruction.target() : bci;
        break;
      case kGoto:
      case kGotoW:
        bci = instruction.target();
        break;
      case kTableswitch:
        bci = instruction.as_switch().target(top - instruction.as_switch().key(0));
        break;
      case kAthrow: {
        const auto entry = std::find_if(code.handlers.begin(), code.handlers.end(),
                                        [&](const ExceptionHandler& one) { return one.covers(bci - 1); });
        if (entry == code.handlers.end()) return marks + "!";
        bci = entry->handler;
        break;
      }
      default:
        break;
    }
  }
}

Result<RewrittenCode, std::string> inlined(const Body& body) {
  return inline_subroutines(ClassBuilder{.version = 49}.add_static("()V", body).parsed().code());
}

std::string trace_inlined(const Body& body) {
  const RewrittenCode code = inlined(body).take();
  EXPECT_FALSE(has_subroutines(code.view()));
  return trace(code.view());
}

Data mark(int number) { return {kIinc, 0, number}; }

TEST(InlineSubroutines, ReturnsToEachCaller) {
  EXPECT_EQ(
      trace_inlined({{kJsr, u2(13), mark(1), kJsr, u2(7), mark(2), kReturn, kAstore1, mark(9), kRet, 1}}),
      "9192");
}

TEST(InlineSubroutines, ReturnsThroughTwoLevelsAtOnce) {
  EXPECT_EQ(trace_inlined({{kJsr, u2(7), mark(1), kReturn, kAstore1, kJsr, u2(8), mark(2), kRet, 1, kAstore2,
                            mark(3), kRet, 1}}),
            "31");
}

TEST(InlineSubroutines, CopiesInnerHandlersAndSharesOuterOnes) {
  // 7: the subroutine throws at 9 and catches at 10. At 15 it throws to the method's handler at 16.
  const Data code = {kJsr, u2(7),   mark(1),     kReturn, kAstore1, kAconstNull, kAthrow,
                     kPop, mark(2), kAconstNull, kAthrow, kPop,     mark(3),     kReturn};
  EXPECT_EQ(trace_inlined({code, {handler(8, 10, 10), handler(0, 16, 16)}}), "23");
}

TEST(InlineSubroutines, RealignsSwitches) {
  const Data cases = {kTableswitch, 0, u4(22), u4(5), u4(6), u4(22), u4(25)};
  EXPECT_EQ(trace_inlined({{kJsr, u2(7), kJsr, u2(4), kReturn, kAstore1, kBipush, 6, cases, mark(1), mark(2),
                            kRet, 1}}),
            "22");
}

TEST(InlineSubroutines, LengthensJumpsThatNoLongerReach) {
  // The second copy lies over 32 KiB from the code at 6 that it may branch to.
  const Data code = {kJsr,    u2(10),  kJsr, u2(7), mark(7),    kReturn, kAstore1, repeated(kNop, 20000),
                     mark(1), kBipush, 1,    kIfeq, u2(-20010), kRet,    1};
  EXPECT_EQ(trace_inlined({code}), "117");
}

TEST(InlineSubroutines, GivesEachCopyItsLines) {
  ClassBuilder b{.version = 49};
  const Data lines = b.attribute("LineNumberTable", table({{u2(0), u2(10)}, {u2(7), u2(20)}}));
  const Parsed parsed =
      b.add_static("()V", {{kJsr, u2(7), kJsr, u2(4), kReturn, kAstore1, kRet, 1}, {}, {lines}}).parsed();
  const RewrittenCode code = inline_subroutines(parsed.code()).take();
  std::vector<int> found;
  for (const Instruction instruction : Instructions(code.bytecode)) {
    if (instruction.opcode() == kAstore1 || instruction.opcode() == kReturn)
      found.push_back(code.view().line_at(instruction.bci()));
  }
  EXPECT_EQ(found, (std::vector{10, 20, 20}));
}

TEST(InlineSubroutines, RefusesExponentialGrowth) {
  Data code = {kJsr, u2(4), kReturn};
  for (int level = 0; level < 40; ++level) code += {kAstore, level, kJsr, u2(8), kJsr, u2(5), kRet, level};
  code += {kAstore, 40, kRet, 40};
  EXPECT_EQ(inlined({.code = code, .max_locals = 41}).error(),
            "Code exceeds 65535 bytes once its subroutines are inlined");
}

}  // namespace
}  // namespace bromo::classfile
