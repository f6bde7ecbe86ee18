#include "verifier/constant_types.h"

#include <cstdint>
#include <string_view>

#include "classfile/descriptor.h"

namespace bromo::verifier {

void ConstantTypes::add_signature(uint16_t descriptor) {
  if (parameters_.empty()) {
    parameters_.reserve(file_.constant_count());
    parameters_.push_back(kTop);  // So that no signature ends at 0.
  }
  const std::string_view text = file_.utf8(descriptor);
  const classfile::MethodDescriptor method(text);
  Known& known = known_[descriptor];
  known.start = static_cast<uint32_t>(parameters_.size());
  auto parameter = method.begin();
  for (; parameter != method.end(); ++parameter) {
    const Type type = types_.of_descriptor(*parameter);
    parameters_.push_back(type);
    if (type.is_wide()) parameters_.push_back(type.high());
  }
  known.end = static_cast<uint32_t>(parameters_.size());
  known.type = types_.of_descriptor({text.substr((*parameter).text.data() + 1 - text.data())});
}

}  // namespace bromo::verifier
