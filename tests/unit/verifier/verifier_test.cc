#include "verifier/verifier.h"

#include <gtest/gtest.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/class_builder.h"
#include "verifier/fake_hierarchy.h"

namespace bromo::verifier {
namespace {

using classfile::Body;
using classfile::ClassBuilder;
using classfile::Data;
using classfile::handler;
using classfile::repeated;
using classfile::table;
using classfile::u2;
using enum classfile::Opcode;

constexpr std::string_view kAccepted = "accepted";

class Verifier : public testing::Test {
 protected:
  std::string message(int version, std::string_view descriptor, const Body& body,
                      std::string_view name = "run") {
    b.version = version;
    b.methods = {b.member(name == "run" ? AccessFlags::kStatic : 0, name, descriptor, {b.code(body)})};
    Result<void, VerifyFailure> result = verify(b.parsed().file(), hierarchy);
    if (result.ok()) return std::string(kAccepted);
    return result.error().kind == VerifyFailure::Kind::kThrown ? "thrown" : result.error().message;
  }

  std::string summary(int version, std::string_view descriptor, const Body& body,
                      std::string_view name = "run") {
    const std::string text = message(version, descriptor, body, name);
    return text.substr(0, text.find('\n'));
  }

  // Both verifiers must agree on code without branches.
  std::string both(std::string_view descriptor, const Data& code, std::string_view name = "run") {
    std::string checked = summary(69, descriptor, {code}, name);
    EXPECT_EQ(summary(49, descriptor, {code}, name), checked);
    return checked;
  }

  bool converts(const std::string& from, const std::string& to) {
    return both("(" + from + ")" + to, {kAload0, kAreturn}) == kAccepted;
  }
  std::vector<Data> frames(const std::vector<Data>& entries) {
    return {b.attribute("StackMapTable", table(entries))};
  }

  ClassBuilder b{.super = "q/Base"};
  FakeHierarchy hierarchy;
};

TEST_F(Verifier, NamesThePlaceAndTheTypesThatClash) {
  EXPECT_EQ(message(69, "(JLDog;)I", {{kAload2, kIconst1, kIadd, kIreturn}}),
            "Bad type on operand stack\n"
            "Exception Details:\n"
            "  Location:\n"
            "    p/Test.run(JLDog;)I @2: iadd\n"
            "  Reason:\n"
            "    Type 'Dog' (current frame, stack[0]) is not assignable to integer\n"
            "  Current Frame:\n"
            "    bci: @2\n"
            "    flags: { }\n"
            "    locals: { long, long_2nd, 'Dog' }\n"
            "    stack: { 'Dog', integer }\n"
            "  Bytecode:\n"
            "    0000000: 2c04 60ac\n");
}

TEST_F(Verifier, GuardsTheBoundsOfTheFrameAndTheCode) {
  EXPECT_EQ(both("()V", {kIneg, kReturn}), "Operand stack underflow");
  EXPECT_EQ(both("()V", {kDconst0, kDup2, kDup2, kDup2, kReturn}), "Operand stack overflow");
  EXPECT_EQ(both("()V", {kDconst0, kDstore, 5, kReturn}), "Local variable table overflow");
  EXPECT_EQ(both("()V", {kReturn, kGetfield, 0}), "Bad instruction");
  EXPECT_EQ(summary(69, "()V", {kNop}), "Control flow falls through code end");
  EXPECT_EQ(summary(49, "()V", {kNop}), "Falling off the end of the code");
  EXPECT_EQ(summary(49, "()V", {{kReturn, kGoto, u2(1)}}), "Illegal target of jump or branch");
}

TEST_F(Verifier, KeepsTheHalvesOfLongsTogether) {
  EXPECT_EQ(both("(J)J", {kIconst0, kIstore1, kLload0, kLreturn}), "Bad local variable type");
  EXPECT_EQ(both("(JJ)J", {kLload0, kLstore1, kLload2, kLreturn}), "Bad local variable type");
  EXPECT_EQ(both("()V", {kLconst0, kIconst0, kSwap, kReturn}), "Bad type on operand stack");
  EXPECT_EQ(both("()V", {kLconst0, kIconst0, kPop2, kReturn}), "Bad type on operand stack");
  EXPECT_EQ(both("()D", {kLconst0, kDconst0, kDup2X2, kPop2, kPop2, kDreturn}), kAccepted);
}

TEST_F(Verifier, RelatesClassesAndArrays) {
  EXPECT_TRUE(converts("[[LDog;", "[[LAnimal;"));
  EXPECT_TRUE(converts("[[I", "[Ljava/lang/Object;"));
  EXPECT_TRUE(converts("[I", "Ljava/io/Serializable;"));
  EXPECT_TRUE(converts("LDog;", "LFace;"));
  EXPECT_FALSE(converts("LAnimal;", "LDog;"));
  EXPECT_FALSE(converts("[I", "[Ljava/lang/Object;"));
  EXPECT_FALSE(converts("[B", "[Z"));
  EXPECT_FALSE(converts("[LDog;", "LFace;"));
  EXPECT_FALSE(converts("[[LDog;", "[LDog;"));
}

TEST_F(Verifier, LoadsOnlyWhatItMustCompare) {
  EXPECT_TRUE(converts("LAbsent;", "LAbsent;"));
  EXPECT_TRUE(converts("LAbsent;", "Ljava/lang/Object;"));
  EXPECT_TRUE(converts("LAbsent;", "LFace;"));
  EXPECT_EQ(hierarchy.loaded, std::set<std::string>{"Face"});
  EXPECT_EQ(summary(50, "(LAbsent;)LDog;", {{kAload0, kAreturn}}), "thrown");
}

TEST_F(Verifier, LetsNoObjectEscapeItsConstructor) {
  const Data allocate = {kNew, b.type("Dog")};
  const Data call_super = {kAload0, kInvokespecial, b.ref("q/Base", "<init>", "()V")};
  EXPECT_EQ(both("()LDog;", {allocate, kDup, kInvokespecial, b.ref("Dog", "<init>", "()V"), kAreturn}),
            kAccepted);
  EXPECT_EQ(both("()LDog;", {allocate, kAreturn}), "Bad return type");
  EXPECT_EQ(both("()V", {allocate, kInvokespecial, b.ref("Animal", "<init>", "()V"), kReturn}),
            "Call to wrong <init> method");
  EXPECT_EQ(both("()V", {call_super, kReturn}, "<init>"), kAccepted);
  EXPECT_EQ(both("()V", kReturn, "<init>"), "Constructor must call super() or this() before return");

  // A failed super() cannot be swallowed, whatever the handler's frame claims.
  const Body swallows{{call_super, kReturn, kReturn},
                      {handler(0, 4, 5)},
                      frames({{255, u2(5), table({}), table({{7, b.type("java/lang/Throwable")}})}})};
  EXPECT_EQ(summary(69, "()V", swallows, "<init>"),
            "Stack map does not match the one at exception handler 5");
  EXPECT_EQ(summary(49, "()V", swallows, "<init>"), "Constructor must call super() or this() before return");
}

TEST_F(Verifier, RestrictsProtectedMembersToItsOwnKind) {
  const Data read = {kAload0, kGetfield, b.ref("q/Base", "guarded", "I"), kIreturn};
  const Data clone = {kAload0, kInvokevirtual, b.ref("java/lang/Object", "clone", "()Ljava/lang/Object;"),
                      kReturn};
  EXPECT_EQ(both("(Lp/Test;)I", read), kAccepted);
  EXPECT_EQ(both("(Lq/Base;)I", read), "Bad access to protected data in getfield");
  EXPECT_EQ(both("([I)V", clone), kAccepted);
  EXPECT_EQ(both("(LDog;)V", clone), "Bad access to protected data in invokevirtual");
}

TEST_F(Verifier, ShowsHandlersEveryStoreBeforeTheLastInstructionThatTheyCover) {
  const auto covering = [&](int end) {
    return Body{{kFconst0, kFstore0, kNop, kReturn, kIload0, kReturn},
                {handler(0, end, 4)},
                frames({{64 + 4, 7, b.type("java/lang/Throwable")}})};
  };
  EXPECT_EQ(summary(69, "(I)V", covering(2)), kAccepted);
  EXPECT_EQ(summary(49, "(I)V", covering(2)), kAccepted);
  EXPECT_EQ(summary(69, "(I)V", covering(3)), "Stack map does not match the one at exception handler 4");
  EXPECT_EQ(summary(49, "(I)V", covering(3)), "Bad local variable type");
}

TEST_F(Verifier, FailsOverOnlyInVersion50) {
  const Data branch = {kIconst0, kIfeq, u2(3), kReturn};
  EXPECT_EQ(summary(51, "()V", {branch, {}, frames({4})}), kAccepted);
  EXPECT_EQ(summary(51, "()V", {branch}), "Expecting a stackmap frame at branch target 4");
  EXPECT_EQ(summary(50, "()V", {branch}), kAccepted);
  EXPECT_EQ(summary(50, "()V", {branch, {}, frames({200})}),
            "StackMapTable format error: reserved frame type in method 'void p.Test.run()'");
}

TEST_F(Verifier, InfersWhatTwoPathsHaveInCommon) {
  const Body either{{kAload0, kIconst0, kIfeq, u2(5), kPop, kAload1, kAreturn}};
  EXPECT_EQ(summary(49, "(LAbsent;LGone;)Ljava/lang/Object;", either), kAccepted);
  EXPECT_TRUE(hierarchy.loaded.empty());
  EXPECT_EQ(summary(49, "([LDog;[LCat;)[LAnimal;", either), kAccepted);
  EXPECT_EQ(summary(49, "([[I[LCat;)[Ljava/lang/Object;", either), kAccepted);
  EXPECT_EQ(summary(49, "([I[J)[I", either), "Bad return type");
  EXPECT_NE(message(49, "(LDog;LCat;)LDog;", either).find("Type 'Dog' or 'Cat' (current frame, stack[0])"),
            std::string::npos);
}

TEST_F(Verifier, FollowsEachCallOfASubroutine) {
  // Local 0 is a float during one call and a Dog during the other.
  const Body twice{
      {kJsr, u2(12), kFload0, kPop, kAload1, kAstore0, kJsr, u2(5), kAload0, kAreturn, kAstore2, kRet, 2}};
  EXPECT_EQ(summary(49, "(FLDog;)LDog;", twice), kAccepted);
  EXPECT_EQ(summary(51, "(FLDog;)LDog;", twice), "Bad instruction: a8");
  EXPECT_EQ(summary(49, "()V", {{kJsr, u2(5), kRet, 0, kAstore0, kRet, 0}}),
            "Illegal return from subroutine");
  EXPECT_EQ(summary(49, "()V", {{kJsr, u2(4), kReturn, kAstore0, kJsr, u2(-1), kReturn}}),
            "Recursive call to jsr entry at 5");
}

TEST_F(Verifier, TellsApartObjectsFromTwoCallsOfASubroutine) {
  // Constructing the second call's object must not vouch for the first call's, which is in local 0.
  const Data construct = {kInvokespecial, b.ref("Dog", "<init>", "()V")};
  const Body body{{kJsr, u2(12), kAstore0, kJsr, u2(8), construct, kAload0, kAreturn, kAstore1, kNew,
                   b.type("Dog"), kRet, 1}};
  EXPECT_EQ(summary(49, "()LDog;", body), "Bad local variable type");
}

TEST_F(Verifier, RefusesFramesThatWouldFillMemory) {
  const Data code = {kIconst0, kWide, kIstore, u2(65000), repeated({kGoto, u2(3)}, 20000), kReturn};
  EXPECT_EQ(summary(49, "()V", {.code = code, .max_locals = 65535}), "Method is too complex to verify");
}

}  // namespace
}  // namespace bromo::verifier
