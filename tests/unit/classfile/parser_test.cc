#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "classfile/class_builder.h"

namespace bromo::classfile {
namespace {

using F = AccessFlags;
using Tag = ConstantTag;

Data rich_class() {
  ClassBuilder b;
  const Data handle = b.constant(Tag::kMethodHandle, {6, b.ref("p/Boot", "link", "()V")});
  const Data big = b.constant(Tag::kLong, {u4(1), u4(2)});
  b.constant(Tag::kInvokeDynamic, {u2(0), b.name_and_type("site", "()I")});
  b.interfaces = {b.type("p/Face")};
  b.fields = {b.member(F::kStatic, "big", "J", {b.attribute("ConstantValue", big)})};

  const Data array_element = {b.text("value"), '[', table({{'e', b.text("Lp/E;"), b.text("A")}})};
  const Data annotations = table({{b.text("Lp/Other;"), table({array_element})},
                                  {b.text("Ljdk/internal/vm/annotation/Hidden;"), u2(0)}});
  const Body body{
      .code = {Opcode::kNop, Opcode::kNop, Opcode::kReturn},
      .handlers = {handler(0, 1, 2)},
      .attributes = {b.attribute("LineNumberTable", table({{u2(2), u2(20)}})),
                     b.attribute("LineNumberTable", table({{u2(0), u2(10)}})),
                     b.attribute("LocalVariableTable",
                                 table({{u2(0), u2(3), b.text("x"), b.text("D"), u2(1)}}))},
  };
  b.methods = {b.member(0, "work", "(D)V",
                        {b.code(body), b.attribute("RuntimeVisibleAnnotations", annotations),
                         b.attribute("Exceptions", table({b.type("p/Oops")})),
                         b.attribute("MethodParameters", {1, b.text("x"), u2(F::kFinal)})})};
  b.attributes = {
      b.attribute("SourceFile", b.text("Test.java")),
      b.attribute("BootstrapMethods", table({{handle, table({big})}})),
      b.attribute("NestHost", b.type("p/Host")),
      b.attribute("InnerClasses",
                  table({{b.type("p/Test"), b.type("p/Host"), b.text("Test"), u2(F::kStatic)}})),
      b.attribute("Record",
                  table({{b.text("a"), b.text("I"), table({b.attribute("Signature", b.text("TT;"))})},
                         {b.text("b"), b.text("Z"), table({})}})),
  };
  return b.bytes();
}

TEST(Parser, KeepsEverythingInABlockThatCanBeMoved) {
  auto original = std::make_unique<Parsed>(rich_class());
  const Parsed copy = *original;
  original.reset();
  const ClassFile& file = copy.file();

  EXPECT_EQ(file.name(), "p/Test");
  EXPECT_EQ(file.class_name(file.interfaces()[0]), "p/Face");
  EXPECT_EQ(file.source_file(), "Test.java");
  EXPECT_EQ(file.class_name(file.nest_host_index()), "p/Host");
  EXPECT_EQ(file.utf8(file.inner_classes()[0].name_index), "Test");
  EXPECT_FALSE(file.is_sealed());
  EXPECT_EQ(file.record_components()[0].attributes.signature(), "TT;");
  EXPECT_EQ(file.record_components()[1].name, "b");

  const uint16_t big = file.fields()[0].constant_value_index;
  EXPECT_EQ(file.long_value(big), 0x100000002);
  EXPECT_EQ(file.tag(big + 1), Tag::kInvalid);
  EXPECT_EQ(file.bootstrap_method(0).arguments[0], big);
  EXPECT_EQ(
      file.member_ref(file.method_handle(file.bootstrap_method(0).method_handle_index).member_index).name,
      "link");

  const MethodInfo& method = file.methods()[0];
  EXPECT_EQ(method.hash, member_hash("work", "(D)V"));
  EXPECT_EQ(method.argument_slots, 3);
  EXPECT_EQ(method.vm_annotations.bits, static_cast<uint16_t>(VmAnnotation::kHidden));
  EXPECT_EQ(file.class_name(method.exceptions()[0]), "p/Oops");
  EXPECT_TRUE(method.parameters().has_value());
  EXPECT_EQ(method.code().line_at(1), 10);
  EXPECT_EQ(method.code().line_at(2), 20);
  EXPECT_EQ(method.code().local_variables[0].slot, 1);
  EXPECT_EQ(method.code().handlers[0].handler, 2);
}

TEST(Parser, RejectsEveryPrefixEvenWhenTrusted) {
  for (Data bytes = rich_class(); !bytes.empty();) {
    bytes.pop_back();
    EXPECT_FALSE(Parsed(bytes).ok()) << bytes.size();
    EXPECT_FALSE(Parsed(bytes, {.expected_name = "", .trusted = true}).ok()) << bytes.size();
  }
}

TEST(Parser, KnowsWhichVersionsRun) {
  const auto runs = [](int major, int minor, bool preview = false) {
    const Parsed parsed(ClassBuilder{.version = major, .minor_version = minor}.bytes(),
                        {.expected_name = "", .enable_preview = preview});
    EXPECT_TRUE(parsed.ok() || parsed.error().kind == FormatError::Kind::kUnsupportedClassVersion);
    return parsed.ok();
  };
  EXPECT_TRUE(runs(45, 3));
  EXPECT_TRUE(runs(69, 65535, true));
  EXPECT_FALSE(runs(69, 65535));
  EXPECT_FALSE(runs(68, 65535, true));
  EXPECT_FALSE(runs(60, 1));
  EXPECT_FALSE(runs(44, 0));
  EXPECT_FALSE(runs(70, 0));
}

TEST(Parser, IgnoresAttributesFromALaterVersion) {
  ClassBuilder b{.version = 48};
  b.attributes = {b.attribute("Signature", {1, 2, 3}), b.attribute("NestHost", {})};
  EXPECT_FALSE(b.parsed().file().attributes().signature().has_value());
}

TEST(Parser, ReportsAFailedAllocation) {
  EXPECT_EQ(parse(rich_class(), {}, [](size_t) { return nullptr; }).error().kind,
            FormatError::Kind::kOutOfMemory);
}

TEST(Parser, NamesTheFault) {
  struct Case {
    const char* message;
    void (*spoil)(ClassBuilder&);
  };
  const std::vector<Case> cases = {
      {"Unknown constant tag 2", [](ClassBuilder& b) { b.constant(Tag{2}, u2(0)); }},
      {"Invalid constant pool index 900", [](ClassBuilder& b) { b.constant(Tag::kString, u2(900)); }},
      {"Illegal UTF8 string", [](ClassBuilder& b) { b.text("\xff"); }},
      {"Illegal class name \"x.y\"", [](ClassBuilder& b) { b.type("x.y"); }},
      {"Bad method name", [](ClassBuilder& b) { b.ref("A", "<clinit>", "()V"); }},
      {"Bad constructor name",
       [](ClassBuilder& b) {
         b.constant(Tag::kMethodHandle, {8, b.ref("A", "m", "()V")});
       }},
      {"Missing BootstrapMethods",
       [](ClassBuilder& b) {
         b.constant(Tag::kDynamic, {u2(0), b.name_and_type("c", "I")});
       }},
      {"Illegal class modifiers", [](ClassBuilder& b) { b.flags = F::kAbstract | F::kFinal; }},
      {"Bad superclass name", [](ClassBuilder& b) { b.super = "[I"; }},
      {"Duplicate interface name \"I\"", [](ClassBuilder& b) { b.interfaces.assign(2, b.type("I")); }},
      {"Duplicate field name \"f\"", [](ClassBuilder& b) { b.fields.assign(2, b.member(0, "f", "I")); }},
      {"Illegal field modifiers",
       [](ClassBuilder& b) { b.fields = {b.member(F::kPrivate | F::kProtected, "f", "I")}; }},
      {"Inconsistent constant value",
       [](ClassBuilder& b) {
         b.fields = {b.member(F::kStatic, "f", "I", {b.attribute("ConstantValue", b.string(""))})};
       }},
      {"Absent Code attribute", [](ClassBuilder& b) { b.methods = {b.member(0, "m", "()V")}; }},
      {"has illegal modifiers", [](ClassBuilder& b) { b.methods = {b.member(F::kNative, "<init>", "()V")}; }},
      {"Too many arguments",
       [](ClassBuilder& b) { b.methods = {b.member(F::kNative, "m", "(" + std::string(255, 'I') + ")V")}; }},
      {"can't fit into locals", [](ClassBuilder& b) { b.add_static("(JJJJ)V", {Opcode::kReturn}); }},
      {"Illegal exception table range",
       [](ClassBuilder& b) {
         b.add_static("()V", {Opcode::kReturn, {handler(0, 2, 0)}});
       }},
      {"Multiple 'SourceFile'",
       [](ClassBuilder& b) { b.attributes.assign(2, b.attribute("SourceFile", b.text("A"))); }},
      {"ACC_MODULE", [](ClassBuilder& b) { b.flags = F::kModule; }},
  };
  for (const Case& one : cases) {
    ClassBuilder builder;
    one.spoil(builder);
    const std::string message = builder.parsed().error().message;
    EXPECT_NE(message.find(one.message), std::string::npos) << one.message << " is not in: " << message;
  }
}

}  // namespace
}  // namespace bromo::classfile
