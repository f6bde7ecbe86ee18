#include "classfile/names.h"

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "classfile/descriptor.h"

namespace bromo::classfile {
namespace {

TEST(ModifiedUtf8, FindsABadByteAtEveryPositionOfEveryLength) {
  for (size_t length = 1; length < 26; ++length) {
    EXPECT_TRUE(is_modified_utf8(std::string(length, '\x7f')));
    for (size_t at = 0; at < length; ++at) {
      for (const char bad : {'\0', '\x80', '\xf0'}) {
        std::string text(length, '\1');
        text[at] = bad;
        EXPECT_FALSE(is_modified_utf8(text)) << length << " " << at;
      }
    }
  }
}

TEST(ModifiedUtf8, WantsTheShortestFormExceptForZero) {
  EXPECT_TRUE(is_modified_utf8("\xc0\x80\xc3\xa9\xed\xa0\x80"));
  EXPECT_FALSE(is_modified_utf8("\xc1\x81"));
  EXPECT_TRUE(is_modified_utf8("\xc1\x81", true));
  EXPECT_FALSE(is_modified_utf8("\xe2\x82"));
}

TEST(Names, FollowTheRulesOfTheirKindAndVersion) {
  for (const char* bad : {"", "/a", "a/", "a//b", "a.b", "a;", "a["}) EXPECT_FALSE(is_class_name(bad)) << bad;
  EXPECT_TRUE(is_class_name("a/b c-d"));
  EXPECT_FALSE(is_class_name("a/b c-d", NameRules::kIdentifiers));
  EXPECT_FALSE(is_field_name("1st", NameRules::kIdentifiers));
  EXPECT_FALSE(is_class_name("a/", NameRules::kIdentifiers));
  EXPECT_TRUE(is_field_name("<x>"));
  EXPECT_FALSE(is_method_name("<x>"));
  EXPECT_TRUE(is_method_name("<init>", NameRules::kIdentifiers));
}

TEST(Descriptors, AreCheckedToTheEnd) {
  for (const char* bad : {"", "V", "[", "[V", "JJ", "L;", "La", "La;b"})
    EXPECT_FALSE(is_field_descriptor(bad)) << bad;
  EXPECT_TRUE(is_field_descriptor(std::string(255, '[') + "Z"));
  EXPECT_FALSE(is_field_descriptor(std::string(256, '[') + "Z"));
  for (const char* bad : {"", "(", "()", "(J", "(V)V", "()II", "I)V"}) EXPECT_FALSE(method_shape(bad)) << bad;
  EXPECT_EQ(method_shape("(J[DLa;)F").value_or(MethodShape{}).parameter_slots, 4U);
}

TEST(Descriptors, AllowAParenthesisInAClassName) {
  const MethodDescriptor descriptor("(La)J;D[[I)Lb);");
  std::vector<std::string_view> parameters;
  for (const TypeDescriptor parameter : descriptor) parameters.push_back(parameter.text);
  EXPECT_EQ(parameters, (std::vector<std::string_view>{"La)J;", "D", "[[I"}));
  EXPECT_EQ(descriptor.parameter_slots(), 4U);
  EXPECT_EQ(descriptor.result().class_name(), "b)");
}

TEST(Descriptors, HaveExternalNames) {
  EXPECT_EQ(external_method_name("p/C", "m", "(I[[Ljava/lang/String;)[J"),
            "long[] p.C.m(int, java.lang.String[][])");
  EXPECT_EQ(package_of("a/b/C"), "a/b");
  EXPECT_EQ(package_of("C"), "");
}

}  // namespace
}  // namespace bromo::classfile
