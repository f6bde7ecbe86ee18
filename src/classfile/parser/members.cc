// Fields, methods and code.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "classfile/parser/parser.h"

namespace bromo::classfile {
namespace {

using Kind = FormatError::Kind;
using F = AccessFlags;

constexpr unsigned kVisibility = F::kPublic | F::kPrivate | F::kProtected;
constexpr uint16_t kFieldFlags =
    kVisibility | F::kStatic | F::kFinal | F::kVolatile | F::kTransient | F::kSynthetic | F::kEnum;
constexpr uint16_t kMethodFlags = kVisibility | F::kStatic | F::kFinal | F::kSynchronized | F::kBridge |
                                  F::kVarargs | F::kNative | F::kAbstract | F::kStrict | F::kSynthetic;

bool has_two_visibilities(AccessFlags flags) { return std::popcount(flags.bits & kVisibility) > 1; }

bool are_legal_field_flags(AccessFlags flags, bool in_interface, uint16_t version) {
  if (!in_interface) return !has_two_visibilities(flags) && !(flags.is_final() && flags.is_volatile());
  const unsigned optional = F::kSynthetic | (version < 49 ? F::kEnum : 0);
  return (flags.bits & ~optional) == (F::kPublic | F::kStatic | F::kFinal);
}

bool are_legal_method_flags(AccessFlags flags, bool is_constructor, bool in_interface, uint16_t version) {
  // Version 49 tightened the rules, and version 61 took the meaning from ACC_STRICT.
  const unsigned since_49 = version >= 49 ? ~0U : 0;
  const unsigned strict = version < 61 ? F::kStrict : 0;
  const unsigned needs_code =
      F::kPrivate | F::kStatic | F::kFinal | F::kNative | (since_49 & (F::kSynchronized | strict));
  if (in_interface && version < 52) {
    const unsigned forbidden = (needs_code & ~F::kPrivate) | (since_49 & (F::kPrivate | F::kProtected));
    return flags.is_public() && flags.is_abstract() && !flags.has_any(forbidden);
  }
  if (has_two_visibilities(flags) || (flags.is_abstract() && flags.has_any(needs_code))) return false;
  if (in_interface)
    return flags.has_any(F::kPublic | F::kPrivate) &&
           !flags.has_any(F::kFinal | F::kNative | F::kSynchronized);
  return !is_constructor || !flags.has_any(F::kStatic | F::kFinal | F::kSynchronized | F::kNative |
                                           F::kAbstract | (since_49 & F::kBridge));
}

ConstantTag constant_tag_for(ValueType type) {
  switch (type) {
    case ValueType::kLong:
      return ConstantTag::kLong;
    case ValueType::kFloat:
      return ConstantTag::kFloat;
    case ValueType::kDouble:
      return ConstantTag::kDouble;
    case ValueType::kReference:
      return ConstantTag::kString;
    default:
      return ConstantTag::kInteger;
  }
}

// What makes two entries describe one variable. The name is the low part.
uint64_t key_of(const LocalVariable& variable) {
  return uint64_t{variable.start} << 48 | uint64_t{variable.length} << 32 | uint64_t{variable.slot} << 16 |
         variable.name_index;
}

void collect_keys(const std::vector<std::span<const LocalVariable>>& tables, std::vector<uint64_t>& keys) {
  keys.clear();
  for (const std::span<const LocalVariable> table : tables) {
    for (const LocalVariable& variable : table) keys.push_back(key_of(variable));
  }
}

}  // namespace

template <typename Member>
Parser::Status Parser::parse_members(std::string_view kind, std::vector<Member>& members,
                                     Status (Parser::*parse_one)(Member&)) {
  if (!in_.has(2)) return truncated();
  members.resize(in_.u2());
  for (Member& member : members) {
    TRY(parse_member_header(kind, member));
    TRY((this->*parse_one)(member));
  }
  if (!checks_all_) return {};

  // Equal hashes are rare, so only then is the text compared.
  keys_.clear();
  for (const Member& member : members) keys_.push_back(member.hash);
  if (find_repeated(keys_) == nullptr) return {};
  std::vector<std::pair<std::string_view, std::string_view>> identities;
  identities.reserve(members.size());
  for (const Member& member : members)
    identities.emplace_back(text(member.name_index), text(member.descriptor_index));
  const auto* repeated = find_repeated(identities);
  if (repeated == nullptr) return {};
  return reject(R"(Duplicate {} name "{}" with signature "{}")", kind, repeated->first, repeated->second);
}

template Parser::Status Parser::parse_members(std::string_view, std::vector<FieldInfo>&,
                                              Status (Parser::*)(FieldInfo&));
template Parser::Status Parser::parse_members(std::string_view, std::vector<MethodInfo>&,
                                              Status (Parser::*)(MethodInfo&));

Parser::Status Parser::parse_member_header(std::string_view kind, MemberInfo& member) {
  if (!in_.has(8)) return truncated();
  member.flags.bits = in_.u2();
  member.name_index = in_.u2();
  member.descriptor_index = in_.u2();
  member.attributes_offset = offset_of(in_.position());
  const auto refuse = [&](uint16_t index, std::string_view part) {
    return reject("{} constant pool index {} for {} {}", kind == "field" ? "Invalid" : "Illegal", index, kind,
                  part);
  };
  if (!is_text(member.name_index)) return refuse(member.name_index, "name");
  if (!is_text(member.descriptor_index)) return refuse(member.descriptor_index, "signature");
  member.hash = member_hash(text(member.name_index), text(member.descriptor_index));
  return {};
}

Parser::Status Parser::parse_field(FieldInfo& field) {
  field.flags.bits &= kFieldFlags;
  if (checks_all_) {
    if (!are_legal_field_flags(field.flags, head_.flags_.is_interface(), version_)) {
      return fail(Kind::kClassFormat, "Illegal field modifiers in class {}: 0x{:X}", name_, field.flags.bits);
    }
    TRY(check_field_name(field.name_index));
  }
  TRY(check_field_descriptor(field.name_index, field.descriptor_index));
  field.type = value_type_of(text(field.descriptor_index)[0]);

  Declaration declaration{kOnField};
  TRY(parse_attributes(in_, declaration, [&](Attribute attribute, Reader contents) {
    return attribute == Attribute::kConstantValue && field.flags.is_static()
               ? parse_constant_value(field, contents)
               : Status{};
  }));
  field.vm_annotations = declaration.vm_annotations;
  return {};
}

Parser::Status Parser::parse_constant_value(FieldInfo& field, Reader contents) {
  if (field.constant_value_index != 0) return reject("Duplicate ConstantValue attribute");
  if (contents.remaining() != 2)
    return reject("Invalid ConstantValue field attribute length {}", contents.remaining());
  const uint16_t index = field.constant_value_index = contents.u2();
  if (index == 0 || index >= constants_.size())
    return reject("Bad initial value index {} in ConstantValue attribute", index);
  const bool has_right_tag = tag(index) == constant_tag_for(field.type);
  if (field.type == ValueType::kReference &&
      (!has_right_tag || text(field.descriptor_index) != "Ljava/lang/String;")) {
    return reject("Bad string initial value");
  }
  if (!has_right_tag) return reject("Inconsistent constant value type");
  return {};
}

Parser::Status Parser::parse_method(MethodInfo& method) {
  TRY(check_method_declaration(method));
  Declaration declaration{kOnMethod};
  TRY(parse_attributes(in_, declaration, [&](Attribute attribute, Reader contents) {
    return parse_method_attribute(method, attribute, contents);
  }));
  method.vm_annotations = declaration.vm_annotations;
  if (!method.has_code() && !method.flags.has_any(F::kNative | F::kAbstract)) {
    return reject("Absent Code attribute in method that is not native or abstract");
  }
  return {};
}

Parser::Status Parser::check_method_declaration(MethodInfo& method) {
  if (checks_all_) TRY(check_method_name(method.name_index));
  const std::string_view name = text(method.name_index);
  const bool is_constructor = name == "<init>";
  const bool is_initializer = name == "<clinit>";
  const bool in_interface = head_.flags_.is_interface();
  if (is_initializer) {
    if (version_ >= 51 && !method.flags.is_static()) return reject("Method <clinit> is not static");
    method.flags.bits = F::kStatic;
  } else if (checks_all_ && !are_legal_method_flags(method.flags, is_constructor, in_interface, version_)) {
    return fail(Kind::kClassFormat, "Method {} in class {} has illegal modifiers: 0x{:X}", name, name_,
                method.flags.bits);
  }
  method.flags.bits &= kMethodFlags;
  if (is_constructor && in_interface) return reject("Interface cannot have a method named <init>");

  TRY(check_method_descriptor(method.name_index, method.descriptor_index));
  const Constant& shape = constants_[method.descriptor_index];
  if (((is_constructor || is_initializer) && shape.return_type != ValueType::kVoid) ||
      (is_initializer && version_ >= 51 && shape.parameter_slots != 0)) {
    return illegal_signature("Method", method.name_index, method.descriptor_index);
  }
  const uint32_t slots = shape.parameter_slots + (method.flags.is_static() ? 0 : 1);
  if (slots > kMaxArgumentSlots) return reject("Too many arguments in method signature");
  method.argument_slots = static_cast<uint8_t>(slots);
  method.return_type = shape.return_type;
  return {};
}

Parser::Status Parser::parse_method_attribute(MethodInfo& method, Attribute attribute, Reader contents) {
  if (attribute == Attribute::kCode) return parse_code(method, contents);
  if (attribute == Attribute::kExceptions) {
    const std::span<const U2> exceptions = TRY(whole_table<U2>(attribute, contents));
    for (const uint16_t index : exceptions) {
      if (!is_class(index)) return reject("Exception name has bad type at constant pool {}", index);
    }
  } else if (attribute == Attribute::kMethodParameters) {
    // Reflection checks the names, since it has its own exception for them.
    const size_t length = contents.remaining();
    if (length == 0 || length != 1 + contents.u1() * sizeof(MethodParameter))
      return wrong_length(attribute, length);
  }
  return {};
}

Parser::Status Parser::parse_code(MethodInfo& method, Reader contents) {
  const auto misfit = [this] { return reject("Code segment has wrong length"); };
  if (method.flags.has_any(F::kNative | F::kAbstract))
    return reject("Code attribute in native or abstract methods");
  method.code_offset = offset_of(contents.position());
  if (!contents.has(8)) return misfit();
  contents.skip(2);
  const uint16_t max_locals = contents.u2();
  const uint32_t length = contents.u4();
  if (method.argument_slots > max_locals) return reject("Arguments can't fit into locals");
  if (length == 0 || length > UINT16_MAX) return reject("Invalid method Code length {}", length);
  if (!contents.has(length + 2)) return misfit();
  contents.skip(length);

  const size_t handler_count = contents.u2();
  if (!contents.has(handler_count * sizeof(ExceptionHandler))) return misfit();
  for (const ExceptionHandler& entry : contents.entries<ExceptionHandler>(handler_count)) {
    if (entry.start >= entry.end || entry.end > length) return reject("Illegal exception table range");
    if (entry.handler >= length) return reject("Illegal exception table handler");
    if (entry.catch_type != 0 && !is_class(entry.catch_type))
      return reject("Catch type in exception table has bad constant type");
  }

  debug_tables_.lines.clear();
  debug_tables_.variables.clear();
  debug_tables_.variable_types.clear();
  Declaration declaration{kOnCode};
  TRY(parse_attributes(contents, declaration, [&](Attribute attribute, Reader table) {
    return attribute == Attribute::kStackMapTable ? Status{}
                                                  : parse_debug_table(attribute, table, length, max_locals);
  }));
  if (contents.has(1)) return misfit();
  if (checks_all_ && version_ >= 49 && !debug_tables_.variables.empty()) TRY(check_local_variables_agree());
  method.line_numbers_offset = join_tables(debug_tables_.lines);
  method.local_variables_offset = join_tables(debug_tables_.variables);
  return {};
}

Parser::Status Parser::parse_debug_table(Attribute attribute, Reader contents, uint32_t code_length,
                                         uint16_t max_locals) {
  if (attribute == Attribute::kLineNumberTable) {
    const std::span<const LineNumber> lines = TRY(whole_table<LineNumber>(attribute, contents));
    const auto is_outside = [code_length](const LineNumber& line) { return line.start >= code_length; };
    if (checks_all_ && std::any_of(lines.begin(), lines.end(), is_outside))
      return reject("Invalid pc in LineNumberTable");
    debug_tables_.lines.push_back(lines);
    return {};
  }
  const std::span<const LocalVariable> variables = TRY(whole_table<LocalVariable>(attribute, contents));
  for (const LocalVariable& variable : variables)
    TRY(check_local_variable(attribute, variable, code_length, max_locals));
  (attribute == Attribute::kLocalVariableTable ? debug_tables_.variables : debug_tables_.variable_types)
      .push_back(variables);
  return {};
}

Parser::Status Parser::check_local_variable(Attribute table, const LocalVariable& variable,
                                            uint32_t code_length, uint16_t max_locals) {
  const auto table_name = [table] { return rules_for(table).name; };
  const uint16_t name = variable.name_index;
  const uint16_t descriptor = variable.descriptor_index;
  if (!is_text(name)) return reject("Name index {} in {} has bad constant type", name, table_name());
  if (!is_text(descriptor))
    return reject("Signature index {} in {} has bad constant type", descriptor, table_name());
  if (!checks_all_) return {};

  const uint32_t start = variable.start;
  const uint32_t length = variable.length;
  const uint32_t slot = variable.slot;
  if (start >= code_length) return reject("Invalid start_pc {} in {}", start, table_name());
  if (start + length > code_length) return reject("Invalid length {} in {}", length, table_name());
  TRY(check_field_name(name));
  unsigned slots = 1;
  if (table == Attribute::kLocalVariableTable) {
    TRY(check_field_descriptor(name, descriptor));
    slots = slot_count(value_type_of(text(descriptor)[0]));
  }
  if (slot + slots > max_locals) return reject("Invalid index {} in {}", slot, table_name());
  return {};
}

Parser::Status Parser::check_local_variables_agree() {
  const auto name_in = [this](uint64_t key) { return text(static_cast<uint16_t>(key)); };
  collect_keys(debug_tables_.variables, keys_);
  if (const uint64_t* key = find_repeated(keys_))
    return reject("Duplicated LocalVariableTable attribute entry '{}'", name_in(*key));

  std::vector<uint64_t> typed;
  collect_keys(debug_tables_.variable_types, typed);
  for (const uint64_t key : typed) {
    if (!std::binary_search(keys_.begin(), keys_.end(), key))
      return reject("LVTT entry for '{}' does not match any LVT entry", name_in(key));
  }
  if (const uint64_t* key = find_repeated(typed))
    return reject("Duplicated LocalVariableTypeTable attribute entry '{}'", name_in(*key));
  return {};
}

// The offset of one table with all the entries, or as many as its count can say.
template <typename T>
uint32_t Parser::join_tables(const std::vector<std::span<const T>>& tables) {
  if (tables.empty()) return 0;
  if (tables.size() == 1) return offset_of(tables[0].data()) - sizeof(U2);
  const size_t start = joined_tables_.size();
  joined_tables_.resize(start + sizeof(U2));
  size_t count = 0;
  for (const std::span<const T> table : tables) {
    const size_t taken = std::min(table.size(), UINT16_MAX - count);
    const auto* first = reinterpret_cast<const uint8_t*>(table.data());
    joined_tables_.insert(joined_tables_.end(), first, first + taken * sizeof(T));
    count += taken;
  }
  *reinterpret_cast<U2*>(&joined_tables_[start]) = static_cast<uint16_t>(count);
  return static_cast<uint32_t>(bytes_.size() + start);
}

}  // namespace bromo::classfile
