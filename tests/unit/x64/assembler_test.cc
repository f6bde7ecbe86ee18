#include <gtest/gtest.h>

#include <cstdint>
#include <limits>

#include "x64/macro_assembler.h"

namespace bromo::x64 {
namespace {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace)

template <typename Function>
Function* install_as(Assembler& code) {
  return reinterpret_cast<Function*>(const_cast<uint8_t*>(code.install(CodeKind::kStub, "test")));
}

TEST(Assembler, BindsEveryUseOfALabelWhileTheBufferGrows) {
  constexpr int kCases = 2000;
  Assembler code(16);
  Label found;
  for (int i = 0; i < kCases; ++i) {
    code.mov(eax, 3 * i);
    code.cmp(edi, i);
    code.jump_if(Cc::kEqual, found, i < kCases - 5 ? Reach::kFar : Reach::kShort);
  }
  code.mov(eax, -1);
  code.bind(found);
  code.ret();

  const auto triple = install_as<int(int)>(code);
  for (int i = 0; i < kCases; ++i) ASSERT_EQ(triple(i), 3 * i);
  EXPECT_EQ(triple(kCases), -1);
}

TEST(Assembler, JumpsBackOverAnyDistance) {
  for (size_t padding = 110; padding < 130; ++padding) {
    Assembler code;
    Label again;
    code.xor_(eax, eax);
    code.bind(again);
    code.nop(padding);
    code.add(eax, edi);
    code.dec(edi);
    code.jump_if(Cc::kNotZero, again);
    code.ret();
    EXPECT_EQ(install_as<int(int)>(code)(4), 10) << padding;
  }
}

TEST(Assembler, SetsAndMovesOnTheGivenCondition) {
  Assembler code;
  code.xor_(eax, eax);
  code.cmp(edi, esi);
  code.set_if(Cc::kLess, rax);
  code.move_if(Cc::kGreater, eax, edi);
  code.ret();

  const auto function = install_as<int(int, int)>(code);
  EXPECT_EQ(function(-5, 2), 1);
  EXPECT_EQ(function(2, 2), 0);
  EXPECT_EQ(function(7, -2), 7);
}

TEST(MacroAssembler, TruncatesAsJavaDoes) {
  MacroAssembler code;
  code.truncate(eax, xmm0, true, xmm1);
  code.ret();

  const auto to_int = install_as<int32_t(double)>(code);
  EXPECT_EQ(to_int(-2.9), -2);
  EXPECT_EQ(to_int(1e10), INT32_MAX);
  EXPECT_EQ(to_int(-1e10), INT32_MIN);
  EXPECT_EQ(to_int(INT32_MIN), INT32_MIN);
  EXPECT_EQ(to_int(std::numeric_limits<double>::quiet_NaN()), 0);
}

}  // namespace
}  // namespace bromo::x64
