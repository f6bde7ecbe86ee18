// The constant pool: its layout, the indices within it, and the text that they lead to.
#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "classfile/parser/parser.h"

namespace bromo::classfile {
namespace {

using Kind = FormatError::Kind;
using Tag = ConstantTag;

// A tag is the byte before a constant's contents. Unusable indices point past the version's zero high byte.
constexpr uint32_t kUnusableOffset = 7;

struct TagRules {
  uint8_t size = 0;  // 0 for an unknown tag.
  uint8_t since_version = 0;
  Tag first = Tag::kInvalid;  // What the operands must be, where they are plain indices.
  Tag second = Tag::kInvalid;
};

constexpr std::array<TagRules, 256> kTagRules = [] {
  std::array<TagRules, 256> rules{};
  const auto set = [&rules](Tag tag, TagRules value) { rules[static_cast<uint8_t>(tag)] = value; };
  for (const Tag tag : {Tag::kInteger, Tag::kFloat}) set(tag, {4});
  for (const Tag tag : {Tag::kLong, Tag::kDouble}) set(tag, {8});
  for (const Tag tag : {Tag::kClass, Tag::kString}) set(tag, {2, 45, Tag::kUtf8});
  for (const Tag tag : {Tag::kFieldref, Tag::kMethodref, Tag::kInterfaceMethodref})
    set(tag, {4, 45, Tag::kClass, Tag::kNameAndType});
  for (const Tag tag : {Tag::kModule, Tag::kPackage}) set(tag, {2, 53});
  set(Tag::kNameAndType, {4, 45, Tag::kUtf8, Tag::kUtf8});
  set(Tag::kMethodHandle, {3, 51});
  set(Tag::kMethodType, {2, 51, Tag::kUtf8});
  set(Tag::kDynamic, {4, 55, Tag::kInvalid, Tag::kNameAndType});
  set(Tag::kInvokeDynamic, {4, 51, Tag::kInvalid, Tag::kNameAndType});
  return rules;
}();

}  // namespace

Parser::Status Parser::scan_constants() {
  if (!in_.has(2)) return truncated();
  const uint32_t count = in_.u2();
  if (count == 0) return reject("Illegal constant pool size {}", count);
  constants_.resize(count);
  constant_offsets_.assign(count, kUnusableOffset);

  // Local copies stay in registers across the stores below.
  Reader in = in_;
  Constant* const constants = constants_.data();
  uint32_t* const offsets = constant_offsets_.data();
  const uint8_t* const start = bytes_.data();
  for (uint32_t index = 1; index < count; ++index) {
    if (!in.has(3)) return truncated();
    const uint8_t byte = in.u1();
    const Tag tag{byte};
    constants[index].tag = tag;
    offsets[index] = static_cast<uint32_t>(in.position() - start);
    if (tag == Tag::kUtf8) {
      const size_t length = in.u2();
      if (!in.has(length)) return truncated();
      const std::string_view contents(reinterpret_cast<const char*>(in.skip(length)), length);
      if (checks_all_ && !is_modified_utf8(contents, version_ < 48))
        return reject("Illegal UTF8 string in constant pool");
      continue;
    }
    const TagRules& rules = kTagRules[byte];
    if (rules.size == 0) return reject("Unknown constant tag {}", byte);
    if (version_ < rules.since_version)
      return reject("Class file version does not support constant tag {}", byte);
    if (!in.has(rules.size)) return truncated();
    in.skip(rules.size);
    if (rules.size == 8 && ++index == count) return reject("Invalid constant pool entry {}", index - 1);
  }
  in_ = in;
  return {};
}

Parser::Status Parser::check_constant_indices() {
  for (uint32_t index = 1; index < constants_.size(); ++index) {
    const Tag kind = constants_[index].tag;
    if (kind < Tag::kClass) continue;
    const TagRules& rules = kTagRules[static_cast<uint8_t>(kind)];
    if (rules.first != Tag::kInvalid && tag(first_operand(index)) != rules.first) {
      return reject("Invalid constant pool index {}", first_operand(index));
    }
    if (rules.second != Tag::kInvalid && tag(second_operand(index)) != rules.second) {
      return reject("Invalid constant pool index {}", second_operand(index));
    }
    if (kind < Tag::kMethodHandle) continue;
    if (kind == Tag::kMethodHandle) {
      TRY(check_method_handle_indices(index));
    } else if (kind == Tag::kDynamic || kind == Tag::kInvokeDynamic) {
      bootstraps_needed_ = std::max(bootstraps_needed_, first_operand(index) + 1U);
    } else if (kind >= Tag::kModule) {
      module_constant_ = kind;  // An error, but a module descriptor gets a better one from its flags.
    }
  }
  return {};
}

Parser::Status Parser::check_method_handle_indices(uint16_t index) {
  const ReferenceKind kind{*constant(index)};
  if (kind < ReferenceKind::kGetField || kind > ReferenceKind::kInvokeInterface) {
    return reject("Bad method handle kind at constant pool index {}", index);
  }
  const uint16_t member = read_u2(constant(index) + 1);
  const auto refuse = [&](std::string_view wanted) {
    return fail(Kind::kClassFormat, "Invalid constant pool index {} in class file {} (not {})", member, name_,
                wanted);
  };
  if (kind <= ReferenceKind::kPutStatic) {
    if (tag(member) != Tag::kFieldref) return refuse("a field");
  } else if (kind == ReferenceKind::kInvokeInterface) {
    if (tag(member) != Tag::kInterfaceMethodref) return refuse("an interface method");
  } else if (tag(member) != Tag::kMethodref) {
    const bool may_name_interface =
        version_ >= 52 && (kind == ReferenceKind::kInvokeStatic || kind == ReferenceKind::kInvokeSpecial);
    if (!may_name_interface || tag(member) != Tag::kInterfaceMethodref) return refuse("a method");
  }
  return {};
}

Parser::Status Parser::check_constant_texts() {
  for (uint32_t index = 1; index < constants_.size(); ++index) {
    switch (constants_[index].tag) {
      case Tag::kClass:
        if (is(first_operand(index), kClassName)) break;
        return reject("Illegal class name \"{}\"", class_name(index));
      case Tag::kNameAndType:
        TRY(check_name_and_type(index));
        break;
      case Tag::kFieldref:
      case Tag::kMethodref:
      case Tag::kInterfaceMethodref:
      case Tag::kDynamic:
      case Tag::kInvokeDynamic:
        TRY(check_use_of_name_and_type(index));
        break;
      case Tag::kMethodHandle:
        TRY(check_method_handle_name(index));
        break;
      case Tag::kMethodType:
        TRY(check_method_descriptor(0, first_operand(index)));
        break;
      default:
        break;
    }
  }
  return {};
}

Parser::Status Parser::check_name_and_type(uint16_t index) {
  const uint16_t name = first_operand(index);
  const uint16_t descriptor = second_operand(index);
  for (const uint16_t part : {descriptor, name}) {
    if (text(part).empty())
      return fail(Kind::kClassFormat, "Illegal zero length constant pool entry at {} in class {}", part,
                  name_);
  }
  if (text(descriptor).starts_with('(')) {
    TRY(check_method_name(name));
    return check_method_descriptor(name, descriptor);
  }
  TRY(check_field_name(name));
  return check_field_descriptor(name, descriptor);
}

Parser::Status Parser::check_use_of_name_and_type(uint16_t index) {
  const Tag user = tag(index);
  const uint16_t name = first_operand(second_operand(index));
  const uint16_t descriptor = second_operand(second_operand(index));
  const bool names_method = text(descriptor).starts_with('(');
  if (user == Tag::kFieldref || user == Tag::kDynamic) {
    if (names_method)
      return illegal_signature(user == Tag::kFieldref ? "Field" : "CONSTANT_Dynamic", name, descriptor);
    return {};
  }
  if (!names_method) return illegal_signature("Method", name, descriptor);
  if (user == Tag::kMethodref && text(name).starts_with('<')) {
    if (text(name) != "<init>") return reject("Bad method name at constant pool index {}", name);
    if (!text(descriptor).ends_with('V')) return illegal_signature("Method", name, descriptor);
  }
  return {};
}

Parser::Status Parser::check_method_handle_name(uint16_t index) {
  const ReferenceKind kind{*constant(index)};
  if (kind < ReferenceKind::kInvokeVirtual || kind > ReferenceKind::kNewInvokeSpecial) return {};
  const uint16_t name = first_operand(second_operand(read_u2(constant(index) + 1)));
  const bool wants_constructor = kind == ReferenceKind::kNewInvokeSpecial;
  if (wants_constructor == (text(name) == "<init>")) return {};
  return reject("Bad {} name at constant pool index {}", wants_constructor ? "constructor" : "method", name);
}

bool Parser::examine(uint16_t index, TextKind kind) {
  const std::string_view value = text(index);
  Constant& entry = constants_[index];
  bool is_valid = true;
  switch (kind) {
    case kClassName:
      is_valid = value.starts_with('[') ? is_field_descriptor(value, name_rules_)
                                        : is_class_name(value, name_rules_);
      break;
    case kFieldName:
      is_valid = is_field_name(value, name_rules_);
      break;
    case kMethodName:
      is_valid = is_method_name(value, name_rules_);
      break;
    case kFieldDescriptor:
      is_valid = is_field_descriptor(value, name_rules_);
      break;
    case kMethodDescriptor: {
      const std::optional<MethodShape> shape = method_shape(value, name_rules_);
      if (!shape) return false;
      entry.parameter_slots = shape->parameter_slots;
      entry.return_type = shape->return_type;
      break;
    }
    case kAttributeName:
      entry.attribute = attribute_named(value, version_);
      break;
  }
  if (is_valid) entry.known_as |= kind;
  return is_valid;
}

Parser::Status Parser::check_field_name(uint16_t name) {
  if (is(name, kFieldName)) return {};
  return fail(Kind::kClassFormat, "Illegal field name \"{}\" in class {}", text(name), name_);
}

Parser::Status Parser::check_method_name(uint16_t name) {
  if (is(name, kMethodName)) return {};
  return fail(Kind::kClassFormat, "Illegal method name \"{}\" in class {}", text(name), name_);
}

Parser::Status Parser::check_field_descriptor(uint16_t name, uint16_t descriptor) {
  if (is(descriptor, kFieldDescriptor)) return {};
  return illegal_signature("Field", name, descriptor);
}

Parser::Status Parser::check_method_descriptor(uint16_t name, uint16_t descriptor) {
  if (is(descriptor, kMethodDescriptor)) return {};
  return illegal_signature("Method", name, descriptor);
}

Parser::Rejected Parser::illegal_signature(std::string_view kind, uint16_t name, uint16_t descriptor) {
  return fail(Kind::kClassFormat, R"({} "{}" in class {} has illegal signature "{}")", kind,
              name != 0 ? text(name) : "", name_, text(descriptor));
}

}  // namespace bromo::classfile
