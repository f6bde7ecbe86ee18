#include "loading/class_schema.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

namespace bromo {
namespace {

using classfile::ClassFile;
using classfile::MethodInfo;
using enum RedefinitionError;
using Names = std::vector<std::string_view>;

Names class_names(const ClassFile& file, std::span<const classfile::U2> indices) {
  Names names;
  for (const uint16_t index : indices) names.push_back(file.class_name(index));
  return names;
}

Names sorted(Names names) {
  std::sort(names.begin(), names.end());
  return names;
}

Names supertypes(const ClassFile& file) {
  Names names = class_names(file, file.interfaces());
  names.push_back(file.super_name());
  return names;
}

// The attributes on which linking and access checks rest.
struct BindingAttributes {
  explicit BindingAttributes(const ClassFile& file)
      : nest_members(sorted(class_names(file, file.nest_members()))),
        permitted_subclasses(sorted(class_names(file, file.permitted_subclasses()))),
        is_record(file.has_record_attribute()) {
    if (file.nest_host_index() != 0) nest_host = file.class_name(file.nest_host_index());
    if (!is_record) return;
    for (const classfile::RecordComponent& component : file.record_components())
      components.insert(components.end(), {component.name, component.descriptor});
  }
  bool operator==(const BindingAttributes&) const = default;

  std::string_view nest_host;
  Names nest_members;
  Names permitted_subclasses;
  bool is_record;
  Names components;
};

bool is_same_field(const classfile::FieldInfo& one, const classfile::FieldInfo& other) {
  return one.flags == other.flags && one.name() == other.name() && one.descriptor() == other.descriptor();
}

Result<void, RedefinitionError> match_methods(std::span<const MethodInfo> current,
                                              std::span<const MethodInfo> replacements) {
  std::map<std::pair<std::string_view, std::string_view>, size_t> places;
  for (size_t i = 0; i < current.size(); ++i) places[{current[i].name(), current[i].descriptor()}] = i;

  std::vector<MethodInfo> ordered(current.size());
  for (const MethodInfo& method : replacements) {
    const auto place = places.find({method.name(), method.descriptor()});
    if (place == places.end()) return kMethodAdded;
    if (method.flags != current[place->second].flags) return kMethodFlagsChanged;
    ordered[place->second] = method;
  }
  if (replacements.size() != current.size()) return kMethodDeleted;

  for (size_t i = 0; i < ordered.size(); ++i) {
    ordered[i].own_offset = replacements[i].own_offset;
    const_cast<MethodInfo&>(replacements[i]) = ordered[i];
  }
  return {};
}

}  // namespace

Result<void, RedefinitionError> match_schema(const ClassFile& current, const ClassFile& replacement) {
  if (current.name() != replacement.name()) return kOtherName;
  if (supertypes(current) != supertypes(replacement)) return kSupertypesChanged;
  if (current.flags() != replacement.flags()) return kClassFlagsChanged;
  if (BindingAttributes(current) != BindingAttributes(replacement)) return kClassAttributeChanged;
  const auto fields = current.fields();
  const auto new_fields = replacement.fields();
  if (!std::equal(fields.begin(), fields.end(), new_fields.begin(), new_fields.end(), is_same_field))
    return kFieldsChanged;
  return match_methods(current.methods(), replacement.methods());
}

}  // namespace bromo
