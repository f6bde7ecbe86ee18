#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "classfile/class_file.h"
#include "verifier/types.h"

namespace bromo::verifier {

// The types that a class's constants name, each worked out at first use.
class ConstantTypes {
 public:
  // Valid until the next call of signature().
  struct Signature {
    std::span<const Type> parameters;  // One for each slot.
    Type result;                       // Top for void.
  };

  ConstantTypes(const classfile::ClassFile& file, TypeSystem& types)
      : file_(file), types_(types), known_(file.constant_count()) {}

  // For a Class constant.
  Type class_type(uint16_t index) {
    Type& type = known_[index].type;
    if (type.is_top()) type = types_.of_class(file_.class_name(index));
    return type;
  }

  // For the text of a field descriptor.
  Type field_type(uint16_t descriptor) {
    Type& type = known_[descriptor].type;
    if (type.is_top()) type = types_.of_descriptor({file_.utf8(descriptor)});
    return type;
  }

  // For the text of a method descriptor.
  Signature signature(uint16_t descriptor) {
    const Known& known = known_[descriptor];
    if (known.end == 0) add_signature(descriptor);
    return {{parameters_.data() + known.start, known.end - known.start}, known.type};
  }

 private:
  struct Known {
    Type type;
    uint32_t start = 0;  // Of a signature's parameters.
    uint32_t end = 0;
  };

  void add_signature(uint16_t descriptor);

  const classfile::ClassFile& file_;
  TypeSystem& types_;
  std::vector<Known> known_;
  std::vector<Type> parameters_;
};

}  // namespace bromo::verifier
