#include "classfile/descriptor.h"

#include <algorithm>
#include <string>
#include <string_view>

namespace bromo::classfile {

TypeDescriptor MethodDescriptor::result() const {
  // A class name may contain ')', so only a walk finds the end of the parameters.
  Iterator parameter = begin();
  while (parameter != end()) ++parameter;
  return {text_.substr(parameter.current.text.data() + 1 - text_.data())};
}

unsigned MethodDescriptor::parameter_count() const {
  unsigned count = 0;
  for (Iterator parameter = begin(); parameter != end(); ++parameter) ++count;
  return count;
}

unsigned MethodDescriptor::parameter_slots() const {
  unsigned slots = 0;
  for (const TypeDescriptor parameter : *this) slots += parameter.slots();
  return slots;
}

std::string external_class_name(std::string_view internal_name) {
  std::string name(internal_name);
  std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

std::string external_type_name(std::string_view descriptor) {
  const size_t dimensions = descriptor.find_first_not_of('[');
  const TypeDescriptor element{descriptor.substr(dimensions)};
  std::string name = element.type() == ValueType::kReference ? external_class_name(element.class_name())
                                                             : std::string(java_name(element.type()));
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string external_parameter_names(std::string_view method_descriptor) {
  std::string names;
  for (const TypeDescriptor parameter : MethodDescriptor(method_descriptor)) {
    if (!names.empty()) names += ", ";
    names += external_type_name(parameter.text);
  }
  return names;
}

std::string external_method_name(std::string_view holder, std::string_view name,
                                 std::string_view descriptor) {
  return external_type_name(MethodDescriptor(descriptor).result().text) + ' ' + external_class_name(holder) +
         '.' + std::string(name) + '(' + external_parameter_names(descriptor) + ')';
}

std::string_view package_of(std::string_view internal_name) {
  const size_t slash = internal_name.rfind('/');
  return internal_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

}  // namespace bromo::classfile
