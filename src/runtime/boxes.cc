#include "runtime/boxes.h"

#include <array>
#include <cstring>

#include "model/library.h"
#include "model/object.h"
#include "runtime/allocation.h"
#include "runtime/services.h"

namespace bromo {
namespace {

struct Wrapper {
  Class* type;
  uint32_t value_offset;
};

// By ValueType.
std::array<Wrapper, kPrimitiveTypeCount> wrappers() {
  using library::classes;
  using library::fields;
  return {{{classes.boolean_box, fields.boolean_box_value.offset},
           {classes.char_box, fields.char_box_value.offset},
           {classes.float_box, fields.float_box_value.offset},
           {classes.double_box, fields.double_box_value.offset},
           {classes.byte_box, fields.byte_box_value.offset},
           {classes.short_box, fields.short_box_value.offset},
           {classes.int_box, fields.int_box_value.offset},
           {classes.long_box, fields.long_box_value.offset}}};
}

template <typename T>
T read(const void* address) {
  return *static_cast<const T*>(address);
}

// A numeric type widens to those of higher rank, except that nothing widens to char.
int widening_rank(ValueType type) {
  constexpr std::array<int, kPrimitiveTypeCount> kRanks = {0, 2, 5, 6, 1, 2, 3, 4};
  return kRanks[static_cast<size_t>(type)];
}

}  // namespace

Primitive Primitive::load(ValueType type, const void* address) {
  switch (type) {
    case ValueType::kBoolean:
      return {type, read<uint8_t>(address) != 0};
    case ValueType::kChar:
      return {type, int32_t{read<uint16_t>(address)}};
    case ValueType::kFloat:
      return {type, read<float>(address)};
    case ValueType::kDouble:
      return {type, read<double>(address)};
    case ValueType::kByte:
      return {type, int32_t{read<int8_t>(address)}};
    case ValueType::kShort:
      return {type, int32_t{read<int16_t>(address)}};
    case ValueType::kInt:
      return {type, read<int32_t>(address)};
    case ValueType::kLong:
      return {type, read<int64_t>(address)};
    default:
      fatal("not a primitive type");
  }
}

void Primitive::store(void* address) const {
  const abi::Slot bits = value.to_slot();
  std::memcpy(address, &bits, size_of(type));
}

std::optional<Primitive> Primitive::widened_to(ValueType target) const {
  if (target == type) return *this;
  if (type == ValueType::kBoolean || target == ValueType::kChar || !is_primitive(target) ||
      widening_rank(target) <= widening_rank(type)) {
    return std::nullopt;
  }
  if (type == ValueType::kFloat) return Primitive{target, double{value.as_float()}};

  const int64_t integer = type == ValueType::kLong ? value.as_long() : value.as_int();
  if (target == ValueType::kDouble) return Primitive{target, static_cast<double>(integer)};
  if (target == ValueType::kFloat) return Primitive{target, static_cast<float>(integer)};
  if (target == ValueType::kLong) return Primitive{target, integer};
  return Primitive{target, value};
}

Result<Handle> box(Thread& thread, Primitive primitive) {
  const Wrapper wrapper = wrappers()[static_cast<size_t>(primitive.type)];
  if (!wrapper.type->is_initialized()) TRY(class_services.initialize(thread, *wrapper.type));
  const Handle object = TRY(new_instance(thread, *wrapper.type));
  primitive.store((*object).address() + wrapper.value_offset);
  return object;
}

std::optional<Primitive> unbox(Ref object) {
  if (!object) return std::nullopt;
  const auto all = wrappers();
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].type == &class_of(object)) {
      return Primitive::load(static_cast<ValueType>(i), object.address() + all[i].value_offset);
    }
  }
  return std::nullopt;
}

}  // namespace bromo
