// Damages valid classes at random. Whatever is accepted must be safe for everything that comes after
// verification.
#include <gtest/gtest.h>

#include <cstdint>
#include <random>

#include "classfile/class_builder.h"
#include "verifier/analyses.h"
#include "verifier/fake_hierarchy.h"
#include "verifier/verifier.h"

namespace bromo::classfile {
namespace {

using enum Opcode;

constexpr int kMutants = 20000;

Data seed_class(int version) {
  ClassBuilder b{.version = version, .super = "q/Base"};
  const Data loop = {kLconst0, kLstore2, kIload1,  kIfle,     u2(20),
                     kAload0,  kIload1,  kAaload,  kGetfield, b.ref("Animal", "age", "J"),
                     kLload2,  kLadd,    kLstore2, kIinc,     1,
                     -1,       kNop,     kNop,     kGoto,     u2(-18),
                     kLload2,  kLreturn, kAthrow};
  const Data frames = table({{252, u2(2), 4}, 20, {64 + 1, 7, b.type("java/lang/Throwable")}});
  const Data lines = table({{u2(0), u2(1)}, {u2(6), u2(2)}});
  b.add_static("([LDog;I)J", {loop,
                              {handler(2, 23, 25)},
                              {b.attribute("StackMapTable", frames), b.attribute("LineNumberTable", lines)}});
  b.add_static("()LAnimal;", {{kNew, b.type("Cat"), kDup, kLdcW, b.string("Tom"), kInvokespecial,
                               b.ref("Cat", "<init>", "(Ljava/lang/String;)V"), kAreturn}});
  if (version < 50) {
    const Data cases = {kLookupswitch, 0, 0, 0, u4(20), u4(1), u4(3), u4(22)};
    const Data code = {kJsr,  u2(10), kReturn, kAstore1, kJsr,  u2(5), kAload1, kAthrow,  kAstore2, kIload0,
                       cases, kRet,   2,       kJsr,     u2(5), kRet,  2,       kAstore3, kRet,     3};
    b.add_static("(I)V", {code, {handler(0, 3, 4)}});
  }
  return b.bytes();
}

bool verifies(const ClassFile& file) {
  verifier::FakeHierarchy hierarchy;
  return verifier::verify(file, hierarchy).ok();
}

TEST(Mutation, AcceptedClassesAreSafeToAnalyse) {
  for (const int version : {49, 69}) {
    const Data seed = seed_class(version);
    ASSERT_TRUE(verifies(Parsed(seed).file()));
    std::mt19937 random(version);
    int accepted = 0;
    for (int i = 0; i < kMutants; ++i) {
      Data bytes = seed;
      for (unsigned left = 1 + random() % 2; left > 0; --left) {
        uint8_t& byte = bytes[random() % bytes.size()];
        byte = static_cast<uint8_t>(random() % 2 == 0 ? random() : byte + random() % 5 - 2);
      }
      const Parsed parsed(bytes);
      if (!parsed.ok() || !verifies(parsed.file())) continue;
      ++accepted;
      for (const MethodInfo& method : parsed.file().methods()) {
        if (method.has_code()) check_analyses(parsed.file(), method);
      }
    }
    EXPECT_GT(accepted, kMutants / 20);
    EXPECT_LT(accepted, kMutants / 2);
  }
}

}  // namespace
}  // namespace bromo::classfile
