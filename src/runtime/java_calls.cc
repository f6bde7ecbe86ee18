#include "runtime/java_calls.h"

#include <algorithm>
#include <array>

#include "model/object.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/services.h"
#include "runtime/stack_limits.h"

namespace bromo {
namespace {

Result<Method*> find_inherited(Thread& thread, Class& type, std::string_view name,
                               std::string_view descriptor) {
  TRY(class_services.initialize(thread, type));
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    if (Method* const method = holder->find_method(name, descriptor)) return method;
  }
  return throw_new(thread, kNoSuchMethodError, "{}.{}{}", type.external_name(), name, descriptor);
}

}  // namespace

constinit GeneratedCode generated_code;
constinit ClassServices class_services;

JavaValue JavaValue::from_slot(Thread& thread, ValueType type, abi::Slot slot) {
  switch (type) {
    case ValueType::kVoid:
      return {};
    case ValueType::kReference:
      return Handle(thread, Ref(static_cast<uint32_t>(slot)));
    case ValueType::kLong:
      return static_cast<int64_t>(slot);
    case ValueType::kDouble:
      return std::bit_cast<double>(slot);
    case ValueType::kFloat:
      return std::bit_cast<float>(static_cast<uint32_t>(slot));
    default:
      return static_cast<int32_t>(slot);
  }
}

Result<JavaValue> call_method(Thread& thread, Method& method, std::span<const JavaValue> arguments) {
  BROMO_DCHECK(!thread.pending_exception);
  TRY(check_stack(thread));
  const ValueType return_type = method.return_type;  // The method may be unloaded as soon as it returns.
  size_t slot = 0;
  for (const JavaValue& argument : arguments) {
    thread.extra_arguments[slot] = argument.to_slot();
    slot += slot_count(argument.type());
  }
  BROMO_CHECK(slot == method.argument_slots);
  const abi::Slot result = generated_code.call_java(&thread, &method, thread.extra_arguments.data());
  if (thread.pending_exception) return Thrown{};
  return JavaValue::from_slot(thread, return_type, result);
}

Result<JavaValue> call_virtual(Thread& thread, Method& resolved, std::span<const JavaValue> arguments) {
  const Handle receiver = arguments.front().as_object();
  if (!receiver) return throw_new(thread, kNullPointerException);
  Method* const selected = class_of(*receiver).select(resolved);
  if (selected == nullptr) {
    return throw_new(thread, kIncompatibleClassChangeError,
                     "Class {} does not implement the requested interface {}",
                     class_of(*receiver).external_name(), resolved.holder->external_name());
  }
  return call_method(thread, *selected, arguments);
}

Result<JavaValue> call_static(Thread& thread, Class& type, std::string_view name, std::string_view descriptor,
                              JavaArguments arguments) {
  Method* const method = TRY(find_inherited(thread, type, name, descriptor));
  return call_method(thread, *method, arguments);
}

Result<JavaValue> call_virtual(Thread& thread, Class& type, std::string_view name,
                               std::string_view descriptor, JavaArguments arguments) {
  Method* const method = TRY(find_inherited(thread, type, name, descriptor));
  return call_virtual(thread, *method, arguments);
}

Result<Handle> construct(Thread& thread, Class& type, std::string_view descriptor, JavaArguments arguments) {
  TRY(class_services.initialize(thread, type));
  Method* const constructor = type.find_method("<init>", descriptor);
  if (constructor == nullptr)
    return throw_new(thread, kNoSuchMethodError, "{}.<init>{}", type.external_name(), descriptor);
  const Handle object = TRY(new_instance(thread, type));

  std::array<JavaValue, 16> with_receiver{object};
  BROMO_CHECK(arguments.size() < with_receiver.size());
  std::copy(arguments.begin(), arguments.end(), &with_receiver[1]);
  TRY(call_method(thread, *constructor, std::span(with_receiver).first(1 + arguments.size())));
  return object;
}

}  // namespace bromo
