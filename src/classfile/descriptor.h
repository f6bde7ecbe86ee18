#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "classfile/value_type.h"

// Reads descriptors that are known to be valid. names.h has the checks.
namespace bromo::classfile {

// A field descriptor such as "I" or "[Ljava/lang/String;", or the result "V".
struct TypeDescriptor {
  std::string_view text;

  // The descriptor that `start` points at.
  static TypeDescriptor at(const char* start) {
    const char* last = start;
    while (*last == '[') ++last;
    if (*last == 'L') {
      while (*last != ';') ++last;
    }
    return {{start, static_cast<size_t>(last + 1 - start)}};
  }

  ValueType type() const { return value_type_of(text[0]); }
  unsigned slots() const { return slot_count(type()); }
  bool is_array() const { return text[0] == '['; }
  TypeDescriptor component() const { return {text.substr(1)}; }

  // For a reference, the name as a Class constant has it: "java/lang/String", but "[I".
  std::string_view class_name() const { return is_array() ? text : text.substr(1, text.size() - 2); }
};

// `for (TypeDescriptor parameter : MethodDescriptor(text))`
class MethodDescriptor {
 public:
  struct End {};
  struct Iterator {
    TypeDescriptor current;

    TypeDescriptor operator*() const { return current; }
    void operator++() { current = TypeDescriptor::at(current.text.data() + current.text.size()); }
    bool operator!=(End) const { return current.text[0] != ')'; }
  };

  explicit MethodDescriptor(std::string_view text) : text_(text) {}

  Iterator begin() const { return {TypeDescriptor::at(text_.data() + 1)}; }
  End end() const { return {}; }

  TypeDescriptor result() const;
  ValueType return_type() const { return result().type(); }
  unsigned parameter_count() const;
  unsigned parameter_slots() const;  // Without a receiver.

 private:
  std::string_view text_;
};

// As Class.getName() has it: "java.lang.String", "[Ljava.lang.String;".
std::string external_class_name(std::string_view internal_name);

// As source code has it: "int", "java.lang.String[]".
std::string external_type_name(std::string_view descriptor);

// "int, java.lang.String"
std::string external_parameter_names(std::string_view method_descriptor);

// "void p.C.m(int, java.lang.String)". The holder's name may be internal or external.
std::string external_method_name(std::string_view holder, std::string_view name, std::string_view descriptor);

// "java/lang" for "java/lang/String", and empty in the unnamed package. Not for arrays.
std::string_view package_of(std::string_view internal_name);

}  // namespace bromo::classfile
