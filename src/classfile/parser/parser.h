#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "classfile/attribute_rules.h"
#include "classfile/class_file.h"
#include "classfile/names.h"
#include "classfile/reader.h"
#include "support/format.h"

namespace bromo::classfile {

// One pass over a class file that checks it and notes where things are. Its parts are in constants.cc,
// members.cc and attributes.cc.
class Parser {
 public:
  Parser(Bytes bytes, const ParseOptions& options);

  Result<const ClassFile*, FormatError> run(FunctionRef<void*(size_t)> allocate);

 private:
  struct Rejected {};  // The reason is in error_.
  using Status = Result<void, Rejected>;

  // What a text constant has been found to be, so that each is examined once however often it is used.
  enum TextKind : uint8_t {
    kClassName = 1,
    kFieldName = 2,
    kMethodName = 4,
    kFieldDescriptor = 8,
    kMethodDescriptor = 16,
    kAttributeName = 32,
  };

  struct Constant {
    ConstantTag tag;
    uint8_t known_as;
    Attribute attribute;
    ValueType return_type;
    uint32_t parameter_slots;
  };

  // What the attributes of every declaration have in common.
  struct Declaration {
    AttributeOwner owner;
    VmAnnotations vm_annotations{};
  };

  // The debug tables of the Code being parsed.
  struct DebugTables {
    std::vector<std::span<const LineNumber>> lines;
    std::vector<std::span<const LocalVariable>> variables;
    std::vector<std::span<const LocalVariable>> variable_types;
  };

  // parser.cc
  Status parse_class();
  Status parse_version();
  Status parse_flags_and_supertypes();
  Status check_class_flags(AccessFlags& flags);
  const ClassFile* assemble(FunctionRef<void*(size_t)> allocate);

  // constants.cc
  Status scan_constants();
  Status check_constant_indices();
  Status check_method_handle_indices(uint16_t index);
  Status check_constant_texts();
  Status check_name_and_type(uint16_t index);
  Status check_use_of_name_and_type(uint16_t index);
  Status check_method_handle_name(uint16_t index);
  bool examine(uint16_t index, TextKind kind);
  Status check_field_name(uint16_t name);
  Status check_method_name(uint16_t name);
  Status check_field_descriptor(uint16_t name, uint16_t descriptor);
  Status check_method_descriptor(uint16_t name, uint16_t descriptor);
  Rejected illegal_signature(std::string_view kind, uint16_t name, uint16_t descriptor);

  // members.cc
  Status parse_member_header(std::string_view kind, MemberInfo& member);
  Status parse_field(FieldInfo& field);
  Status parse_constant_value(FieldInfo& field, Reader contents);
  Status parse_method(MethodInfo& method);
  Status check_method_declaration(MethodInfo& method);
  Status parse_method_attribute(MethodInfo& method, Attribute attribute, Reader contents);
  Status parse_code(MethodInfo& method, Reader contents);
  Status parse_debug_table(Attribute attribute, Reader contents, uint32_t code_length, uint16_t max_locals);
  Status check_local_variable(Attribute table, const LocalVariable& variable, uint32_t code_length,
                              uint16_t max_locals);
  Status check_local_variables_agree();
  template <typename T>
  uint32_t join_tables(const std::vector<std::span<const T>>& tables);
  template <typename Member>
  Status parse_members(std::string_view kind, std::vector<Member>& members,
                       Status (Parser::*parse_one)(Member&));

  // attributes.cc
  Status parse_attributes(Reader& from, Declaration& declaration,
                          FunctionRef<Status(Attribute, Reader)> parse_own);
  VmAnnotations find_vm_annotations(Reader contents) const;
  Status parse_class_attributes();
  Status parse_class_attribute(Attribute attribute, Reader contents);
  Status parse_class_list(Attribute attribute, Reader contents, uint32_t& offset);
  Status parse_inner_classes(Reader contents);
  bool is_circular(std::span<const InnerClass> entries) const;
  Status parse_bootstrap_methods(Reader contents);
  Status parse_record(Reader contents);

  uint32_t offset_of(const void* position) const {
    return static_cast<uint32_t>(static_cast<const uint8_t*>(position) - bytes_.data());
  }
  ConstantTag tag(uint32_t index) const {
    return index < constants_.size() ? constants_[index].tag : ConstantTag::kInvalid;
  }
  bool is_text(uint16_t index) const { return tag(index) == ConstantTag::kUtf8; }
  bool is_class(uint16_t index) const { return tag(index) == ConstantTag::kClass; }
  const uint8_t* constant(uint16_t index) const { return bytes_.data() + constant_offsets_[index]; }
  uint16_t first_operand(uint16_t index) const { return read_u2(constant(index)); }
  uint16_t second_operand(uint16_t index) const { return read_u2(constant(index) + 2); }
  std::string_view text(uint16_t index) const {
    return {reinterpret_cast<const char*>(constant(index) + 2), first_operand(index)};
  }
  std::string_view class_name(uint16_t index) const { return text(first_operand(index)); }
  bool is(uint16_t index, TextKind kind) {
    return (constants_[index].known_as & kind) != 0 || examine(index, kind);
  }

  // The entries of an attribute that is just a 16-bit count and that many of them.
  template <typename T>
  Result<std::span<const T>, Rejected> whole_table(Attribute attribute, Reader contents) {
    const size_t length = contents.remaining();
    if (length < 2 || length != 2 + contents.u2() * sizeof(T)) {
      return reject("{} attribute has wrong length", rules_for(attribute).name);
    }
    return contents.entries<T>(contents.remaining() / sizeof(T));
  }

  // One of two equal keys, or null. Sorts them.
  template <typename Key>
  static const Key* find_repeated(std::vector<Key>& keys) {
    std::sort(keys.begin(), keys.end());
    const auto found = std::adjacent_find(keys.begin(), keys.end());
    return found != keys.end() ? &*found : nullptr;
  }

  // Adds " in class file NAME" to the message.
  template <typename... Args>
  [[gnu::cold, gnu::noinline]] Rejected reject(fmt::format_string<Args...> format, Args... arguments) {
    return fail(FormatError::Kind::kClassFormat, "{} in class file {}",
                fmt::vformat(format, fmt::make_format_args(arguments...)), name_);
  }
  template <typename... Args>
  [[gnu::cold, gnu::noinline]] Rejected fail(FormatError::Kind kind, fmt::format_string<Args...> format,
                                             Args... arguments) {
    error_ = {kind, fmt::vformat(format, fmt::make_format_args(arguments...))};
    return {};
  }
  Rejected truncated() { return fail(FormatError::Kind::kClassFormat, "Truncated class file"); }
  Rejected wrong_length(Attribute attribute, size_t length) {
    return reject("Wrong {} attribute length {}", rules_for(attribute).name, length);
  }

  const Bytes bytes_;
  const bool checks_all_;
  const bool allows_preview_;
  Reader in_;
  std::string_view name_;
  uint16_t version_ = 0;
  NameRules name_rules_ = NameRules::kModern;
  FormatError error_;

  ClassFile head_;
  std::vector<Constant> constants_;
  std::vector<uint32_t> constant_offsets_;
  std::vector<FieldInfo> fields_;
  std::vector<MethodInfo> methods_;
  std::vector<uint32_t> bootstrap_offsets_;
  std::vector<uint8_t> joined_tables_;

  ConstantTag module_constant_ = ConstantTag::kInvalid;
  uint32_t bootstraps_needed_ = 0;
  DebugTables debug_tables_;
  std::vector<uint64_t> keys_;  // Scratch space for finding duplicates.
};

}  // namespace bromo::classfile
