// Lists of attributes, the VM's annotations, and the attributes of the class itself.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>

#include "classfile/parser/parser.h"

namespace bromo::classfile {
namespace {

using Tag = ConstantTag;

constexpr std::array<std::pair<std::string_view, VmAnnotation>, 11> kVmAnnotations = {{
    {"Ljdk/internal/vm/annotation/ForceInline;", VmAnnotation::kForceInline},
    {"Ljdk/internal/vm/annotation/Hidden;", VmAnnotation::kHidden},
    {"Ljdk/internal/vm/annotation/IntrinsicCandidate;", VmAnnotation::kIntrinsicCandidate},
    {"Ljdk/internal/vm/annotation/Stable;", VmAnnotation::kStable},
    {"Ljdk/internal/vm/annotation/DontInline;", VmAnnotation::kDontInline},
    {"Ljdk/internal/vm/annotation/Contended;", VmAnnotation::kContended},
    {"Ljdk/internal/vm/annotation/ReservedStackAccess;", VmAnnotation::kReservedStackAccess},
    {"Ljdk/internal/vm/annotation/ChangesCurrentThread;", VmAnnotation::kChangesCurrentThread},
    {"Ljdk/internal/reflect/CallerSensitive;", VmAnnotation::kCallerSensitive},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", VmAnnotation::kScoped},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", VmAnnotation::kLambdaFormCompiled},
}};

constexpr int kMaxAnnotationDepth = 16;

// Skips the count and the element values of an annotation (which names them) or an array. False if garbled.
bool skip_element_values(Reader& in, bool are_named, int depth) {
  if (depth > kMaxAnnotationDepth || !in.has(2)) return false;
  for (unsigned left = in.u2(); left > 0; --left) {
    if (!in.has(are_named ? 5 : 3)) return false;
    if (are_named) in.skip(2);
    const uint8_t tag = in.u1();
    if (tag != '[') in.skip(2);
    if (tag == '[' || tag == '@') {
      if (!skip_element_values(in, tag == '@', depth + 1)) return false;
    } else if (tag == 'e') {
      if (!in.has(2)) return false;
      in.skip(2);
    }
  }
  return true;
}

bool is_loadable(Tag tag) {
  return (tag >= Tag::kInteger && tag <= Tag::kString) || (tag >= Tag::kMethodHandle && tag <= Tag::kDynamic);
}

}  // namespace

// Applies attribute_rules.h, and hands what is known and not common to all owners to `parse_own`.
Parser::Status Parser::parse_attributes(Reader& from, Declaration& declaration,
                                        FunctionRef<Status(Attribute, Reader)> parse_own) {
  if (!from.has(2)) return truncated();
  uint32_t seen = 0;
  for (unsigned left = from.u2(); left > 0; --left) {
    if (!from.has(6)) return truncated();
    const uint16_t name = from.u2();
    const uint32_t length = from.u4();
    if (!is_text(name)) return reject("Attribute name has bad constant pool index {}", name);
    if (!from.has(length)) return truncated();
    Reader contents(from.entries<uint8_t>(length));

    is(name, kAttributeName);
    const Attribute attribute = constants_[name].attribute;
    const AttributeRules& rules = rules_for(attribute);
    if ((rules.owners & declaration.owner) == 0) continue;
    const uint32_t bit = 1U << static_cast<unsigned>(attribute);
    if ((seen & bit) != 0 && !rules.may_repeat) return reject("Multiple '{}' attributes", rules.name);
    seen |= bit;
    if (rules.length != AttributeRules::kAnyLength && std::cmp_not_equal(length, rules.length))
      return wrong_length(attribute, length);

    if (attribute == Attribute::kSignature) {
      const uint16_t index = contents.u2();
      if (!is_text(index)) return reject("Invalid Signature attribute at constant pool index {}", index);
    } else if (attribute == Attribute::kRuntimeVisibleAnnotations) {
      declaration.vm_annotations = find_vm_annotations(contents);
    } else {
      TRY(parse_own(attribute, contents));
    }
  }
  return {};
}

// Garbled annotations are no format error. The search just ends there.
VmAnnotations Parser::find_vm_annotations(Reader contents) const {
  VmAnnotations found;
  if (!contents.has(2)) return found;
  for (unsigned left = contents.u2(); left > 0 && contents.has(2); --left) {
    const uint16_t type = contents.u2();
    if (!is_text(type) || !skip_element_values(contents, true, 0)) break;
    for (const auto& [descriptor, annotation] : kVmAnnotations) {
      if (descriptor == text(type)) found.bits |= static_cast<uint16_t>(annotation);
    }
  }
  return found;
}

Parser::Status Parser::parse_class_attributes() {
  head_.attributes_offset_ = offset_of(in_.position());
  Declaration declaration{kOnClass};
  TRY(parse_attributes(in_, declaration, [this](Attribute attribute, Reader contents) {
    return parse_class_attribute(attribute, contents);
  }));
  head_.vm_annotations_ = declaration.vm_annotations;
  if (head_.nest_host_ != 0 && head_.nest_members_offset_ != 0)
    return reject("Conflicting NestMembers and NestHost attributes");
  if (bootstraps_needed_ > bootstrap_offsets_.size()) {
    return bootstrap_offsets_.empty() ? reject("Missing BootstrapMethods attribute")
                                      : reject("Short length on BootstrapMethods");
  }
  return {};
}

Parser::Status Parser::parse_class_attribute(Attribute attribute, Reader contents) {
  switch (attribute) {
    case Attribute::kSourceFile:
      head_.source_file_ = contents.u2();
      if (is_text(head_.source_file_)) return {};
      return reject("Invalid SourceFile attribute at constant pool index {}", head_.source_file_);
    case Attribute::kEnclosingMethod: {
      if (!is_class(contents.u2()))
        return reject("Invalid or out-of-range class index in EnclosingMethod attribute");
      const uint16_t method = contents.u2();
      if (method == 0 || tag(method) == Tag::kNameAndType) return {};
      return reject("Invalid or out-of-range method index in EnclosingMethod attribute");
    }
    case Attribute::kNestHost:
      head_.nest_host_ = contents.u2();
      if (is_class(head_.nest_host_)) return {};
      return reject("Nest-host class_info_index {} has bad constant type", head_.nest_host_);
    case Attribute::kNestMembers:
      return parse_class_list(attribute, contents, head_.nest_members_offset_);
    case Attribute::kPermittedSubclasses:
      if (head_.flags_.is_final()) return reject("PermittedSubclasses attribute in final class");
      return parse_class_list(attribute, contents, head_.permitted_subclasses_offset_);
    case Attribute::kInnerClasses:
      return parse_inner_classes(contents);
    case Attribute::kBootstrapMethods:
      return parse_bootstrap_methods(contents);
    case Attribute::kRecord:
      return parse_record(contents);
    default:
      return {};
  }
}

Parser::Status Parser::parse_class_list(Attribute attribute, Reader contents, uint32_t& offset) {
  offset = offset_of(contents.position());
  const std::span<const U2> classes = TRY(whole_table<U2>(attribute, contents));
  for (const uint16_t index : classes) {
    if (!is_class(index))
      return reject("{} class_info_index {} has bad constant type", rules_for(attribute).name, index);
  }
  return {};
}

Parser::Status Parser::parse_inner_classes(Reader contents) {
  head_.inner_classes_offset_ = offset_of(contents.position());
  const bool is_strict = version_ >= 49;  // Earlier files may have padding and repeated entries.
  const size_t length = contents.remaining();
  const size_t count = contents.has(2) ? contents.u2() : 0;
  const size_t needed = 2 + count * sizeof(InnerClass);
  if (is_strict ? length != needed : length < needed) return wrong_length(Attribute::kInnerClasses, length);

  keys_.clear();
  const std::span<const InnerClass> entries = contents.entries<InnerClass>(count);
  for (const InnerClass& entry : entries) {
    const uint16_t inner = entry.inner_class_index;
    const uint16_t outer = entry.outer_class_index;
    const uint16_t name = entry.name_index;
    if (!is_class(inner)) return reject("inner_class_info_index {} has bad constant type", inner);
    if (outer != 0 && !is_class(outer))
      return reject("outer_class_info_index {} has bad constant type", outer);
    if (name != 0 && !is_text(name)) return reject("inner_name_index {} has bad constant type", name);
    if (!checks_all_) continue;
    if (outer != 0 && class_name(outer).starts_with('['))
      return reject("Outer class is an array class in InnerClasses attribute");
    if (inner == outer) return reject("Class is both outer and inner class");
    AccessFlags flags{entry.flags};
    TRY(check_class_flags(flags));
    if (is_strict) keys_.push_back(std::bit_cast<uint64_t>(entry));
  }
  if (find_repeated(keys_) != nullptr) return reject("Duplicate entry in InnerClasses attribute");
  // The library would follow such a chain for ever. HotSpot, too, ignores the attribute.
  if (is_circular(entries)) head_.inner_classes_offset_ = 0;
  return {};
}

// Whether some class is said to lie within itself.
bool Parser::is_circular(std::span<const InnerClass> entries) const {
  const auto leads_to_shorter_name = [this](const InnerClass& entry) {
    return entry.outer_class_index == 0 ||
           class_name(entry.outer_class_index).size() < class_name(entry.inner_class_index).size();
  };
  if (std::all_of(entries.begin(), entries.end(), leads_to_shorter_name)) return false;

  struct Link {
    std::string_view outer;
    const Link* first_reached_from = nullptr;
  };
  std::map<std::string_view, Link> links;
  for (const InnerClass& entry : entries) {
    if (entry.outer_class_index != 0)
      links.try_emplace(class_name(entry.inner_class_index), Link{class_name(entry.outer_class_index)});
  }
  for (auto start = links.begin(); start != links.end(); ++start) {
    auto next = start;
    for (; next != links.end() && next->second.first_reached_from == nullptr;
         next = links.find(next->second.outer))
      next->second.first_reached_from = &start->second;
    if (next != links.end() && next->second.first_reached_from == &start->second) return true;
  }
  return false;
}

Parser::Status Parser::parse_bootstrap_methods(Reader contents) {
  const auto misfit = [this] { return reject("Bad length on BootstrapMethods"); };
  if (!contents.has(2)) return misfit();
  bootstrap_offsets_.resize(contents.u2());
  for (uint32_t& offset : bootstrap_offsets_) {
    offset = offset_of(contents.position());
    if (!contents.has(4)) return misfit();
    const uint16_t method = contents.u2();
    if (tag(method) != Tag::kMethodHandle)
      return reject("bootstrap_method_index {} has bad constant type", method);
    const size_t count = contents.u2();
    if (!contents.has(count * sizeof(U2))) return misfit();
    for (const uint16_t argument : contents.entries<U2>(count)) {
      if (!is_loadable(tag(argument))) return reject("argument_index {} has bad constant type", argument);
    }
  }
  if (contents.has(1)) return misfit();
  return {};
}

Parser::Status Parser::parse_record(Reader contents) {
  head_.record_offset_ = offset_of(contents.position());
  const size_t length = contents.remaining();
  if (!contents.has(2)) return wrong_length(Attribute::kRecord, length);
  for (unsigned left = contents.u2(); left > 0; --left) {
    if (!contents.has(4)) return wrong_length(Attribute::kRecord, length);
    const uint16_t name = contents.u2();
    const uint16_t descriptor = contents.u2();
    if (!is_text(name)) return reject("Invalid constant pool index {} for name in Record attribute", name);
    if (!is_text(descriptor))
      return reject("Invalid constant pool index {} for descriptor in Record attribute", descriptor);
    TRY(check_field_name(name));
    TRY(check_field_descriptor(name, descriptor));
    Declaration declaration{kOnComponent};
    TRY(parse_attributes(contents, declaration, [](Attribute, Reader) { return Status{}; }));
  }
  if (contents.has(1)) return wrong_length(Attribute::kRecord, length);
  return {};
}

}  // namespace bromo::classfile
