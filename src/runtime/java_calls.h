#pragma once

#include <bit>
#include <initializer_list>
#include <span>
#include <string_view>

#include "model/method.h"
#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// An argument or result. Types narrower than int travel as ints.
class JavaValue {
 public:
  JavaValue() = default;
  JavaValue(bool value) : JavaValue(int32_t{value}) {}
  JavaValue(int32_t value) : type_(ValueType::kInt), bits_(static_cast<uint32_t>(value)) {}
  JavaValue(int64_t value) : type_(ValueType::kLong), bits_(static_cast<uint64_t>(value)) {}
  JavaValue(float value) : type_(ValueType::kFloat), bits_(std::bit_cast<uint32_t>(value)) {}
  JavaValue(double value) : type_(ValueType::kDouble), bits_(std::bit_cast<uint64_t>(value)) {}
  JavaValue(Handle value) : type_(ValueType::kReference), bits_(std::bit_cast<uint64_t>(value)) {}
  JavaValue(const void*) = delete;
  static JavaValue from_slot(Thread& thread, ValueType type, abi::Slot slot);

  ValueType type() const { return type_; }
  bool as_bool() const { return as_int() != 0; }
  int32_t as_int() const { return static_cast<int32_t>(bits_); }
  int64_t as_long() const { return static_cast<int64_t>(bits_); }
  float as_float() const { return std::bit_cast<float>(as_int()); }
  double as_double() const { return std::bit_cast<double>(bits_); }
  Handle as_object() const { return std::bit_cast<Handle>(bits_); }
  abi::Slot to_slot() const { return type_ == ValueType::kReference ? (*as_object()).bits() : bits_; }

 private:
  ValueType type_ = ValueType::kVoid;
  uint64_t bits_ = 0;
};

// Runs exactly `method`, whose class the caller has initialised. A receiver is the first argument, and not
// null.
Result<JavaValue> call_method(Thread& thread, Method& method, std::span<const JavaValue> arguments);
// Selects by the receiver, as invokevirtual and invokeinterface do.
Result<JavaValue> call_virtual(Thread& thread, Method& resolved, std::span<const JavaValue> arguments);

// By name, for methods that the library is known to have. These initialise `type`.
using JavaArguments = std::initializer_list<JavaValue>;
Result<JavaValue> call_static(Thread& thread, Class& type, std::string_view name, std::string_view descriptor,
                              JavaArguments arguments = {});
// `type` declares or inherits the method.
Result<JavaValue> call_virtual(Thread& thread, Class& type, std::string_view name,
                               std::string_view descriptor, JavaArguments arguments);
Result<Handle> construct(Thread& thread, Class& type, std::string_view descriptor,
                         JavaArguments arguments = {});

}  // namespace bromo
