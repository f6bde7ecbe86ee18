#include "classfile/null_pointer_message.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include "classfile/class_builder.h"

namespace bromo::classfile {
namespace {

using enum Opcode;

std::string message(const Data& code, uint32_t bci) {
  const Parsed parsed = ClassBuilder().add_static("(JLA;)V", {code}).parsed();
  return null_pointer_message(parsed.file(), parsed.file().methods()[0], parsed.code(), bci).value_or("");
}

TEST(NullPointerMessage, NumbersAParameterUntilItIsAssigned) {
  EXPECT_EQ(message({kAload2, kAthrow}, 1), "Cannot throw exception because \"<parameter2>\" is null");
  EXPECT_EQ(message({kAconstNull, kAstore2, kAload2, kAthrow}, 3),
            "Cannot throw exception because \"<local2>\" is null");
}

TEST(NullPointerMessage, OverlooksAnAssignmentLaterInALoop) {
  EXPECT_EQ(message({kAload2, kMonitorenter, kAconstNull, kAstore2, kGoto, u2(-4)}, 1),
            "Cannot enter synchronized block because \"<parameter2>\" is null");
}

}  // namespace
}  // namespace bromo::classfile
