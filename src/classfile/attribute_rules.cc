#include "classfile/attribute_rules.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace bromo::classfile {
namespace {

constexpr uint8_t kOnDeclaration = kOnClass | kOnField | kOnMethod;
constexpr uint8_t kOnTyped = kOnDeclaration | kOnComponent;
constexpr bool kRepeats = true;
constexpr bool kOnce = false;

// In the order of Attribute.
constexpr std::array<AttributeRules, static_cast<size_t>(Attribute::kUnknown) + 1> kRules = {{
    {"AnnotationDefault", 49, kOnMethod},
    {"BootstrapMethods", 51, kOnClass},
    {"Code", 45, kOnMethod},
    {"ConstantValue", 45, kOnField, kRepeats},  // Only a static field's counts, so the parser decides.
    {"Deprecated", 45, kOnDeclaration, kRepeats, 0},
    {"EnclosingMethod", 49, kOnClass, kOnce, 4},
    {"Exceptions", 45, kOnMethod, kRepeats},
    {"InnerClasses", 45, kOnClass},
    {"LineNumberTable", 45, kOnCode, kRepeats},
    {"LocalVariableTable", 45, kOnCode, kRepeats},
    {"LocalVariableTypeTable", 49, kOnCode, kRepeats},
    {"MethodParameters", 45, kOnMethod},
    {"NestHost", 55, kOnClass, kOnce, 2},
    {"NestMembers", 55, kOnClass},
    {"PermittedSubclasses", 61, kOnClass},
    {"Record", 60, kOnClass},
    {"RuntimeInvisibleAnnotations", 49, kOnTyped},
    {"RuntimeInvisibleParameterAnnotations", 49, kOnMethod},
    {"RuntimeInvisibleTypeAnnotations", 49, kOnTyped},
    {"RuntimeVisibleAnnotations", 49, kOnTyped},
    {"RuntimeVisibleParameterAnnotations", 49, kOnMethod},
    {"RuntimeVisibleTypeAnnotations", 49, kOnTyped},
    {"Signature", 49, kOnTyped, kOnce, 2},
    {"SourceDebugExtension", 45, kOnClass},
    {"SourceFile", 45, kOnClass, kOnce, 2},
    {"StackMapTable", 50, kOnCode},
    {"Synthetic", 45, kOnDeclaration, kRepeats, 0},
    {"", 45, 0},
}};

}  // namespace

const AttributeRules& rules_for(Attribute attribute) { return kRules[static_cast<size_t>(attribute)]; }

Attribute attribute_named(std::string_view name, uint16_t major_version) {
  for (size_t i = 0; i < kRules.size(); ++i) {
    if (kRules[i].name == name && kRules[i].since_version <= major_version) return static_cast<Attribute>(i);
  }
  return Attribute::kUnknown;
}

}  // namespace bromo::classfile
