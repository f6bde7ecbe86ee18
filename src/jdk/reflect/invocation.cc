// Method.invoke and Constructor.newInstance, for the calls that the library cannot make through method
// handles: during boot, and with very many parameters.

#include <optional>
#include <vector>

#include "jdk/entry.h"
#include "jdk/reflect/members.h"
#include "loading/linking.h"
#include "runtime/allocation.h"
#include "runtime/boxes.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"

namespace bromo {
namespace {

constexpr ExceptionName kInvocationTargetException{"java/lang/reflect/InvocationTargetException"};

Result<JavaValue> convert_argument(Thread& thread, Ref argument, const Class& parameter) {
  if (!parameter.is_primitive()) {
    if (!argument || is_instance_of(argument, parameter)) return JavaValue(Handle(thread, argument));
  } else if (!argument) {
    return throw_new(thread, kIllegalArgumentException);
  } else if (const std::optional<Primitive> given = unbox(argument)) {
    if (const std::optional<Primitive> widened = given->widened_to(parameter.value_type))
      return widened->value;
  }
  return throw_new(thread, kIllegalArgumentException, "argument type mismatch");
}

// A null receiver is that of a static method.
Result<JavaValue> invoke(Thread& thread, Method& method, Handle receiver, Ref parameter_types,
                         Ref arguments) {
  const int32_t given = arguments ? array_length(arguments) : 0;
  if (given != array_length(parameter_types)) {
    return throw_new(thread, kIllegalArgumentException, "wrong number of arguments");
  }

  std::vector<JavaValue> values;
  if (receiver) values.emplace_back(receiver);
  for (int32_t i = 0; i < given; ++i) {
    const Class& parameter = mirrored_class(gc::load_element(parameter_types, i));
    const JavaValue value = TRY(convert_argument(thread, gc::load_element(arguments, i), parameter));
    values.push_back(value);
  }

  Result<JavaValue> result = receiver && !method.is_constructor() ? call_virtual(thread, method, values)
                                                                  : call_method(thread, method, values);
  if (!result.ok()) return throw_wrapped(thread, kInvocationTargetException, take_exception(thread));
  return result;
}

}  // namespace

JVM_EXPORT jobject JVM_InvokeMethod(JNIEnv* env, Handle executable, Handle receiver, Handle arguments) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    Method& method = reflected_method(*executable);
    TRY(initialize_class(thread, *method.holder));
    if (method.flags.is_static()) {
      receiver = Handle();
    } else if (!receiver) {
      return throw_new(thread, kNullPointerException);
    } else if (!is_instance_of(*receiver, *method.holder)) {
      return throw_new(thread, kIllegalArgumentException, "object of type {} is not an instance of {}",
                       class_of(*receiver).external_name(), method.holder->external_name());
    }

    const Ref parameter_types = get(*executable, library::fields.method_parameter_types);
    const JavaValue result = TRY(invoke(thread, method, receiver, parameter_types, *arguments));
    if (method.return_type == ValueType::kVoid) return Handle();
    if (method.return_type == ValueType::kReference) return result.as_object();
    return box(thread, {method.return_type, result});
  });
}

JVM_EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv* env, Handle executable, Handle arguments) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    Method& constructor = reflected_method(*executable);
    Class& type = *constructor.holder;
    TRY(initialize_class(thread, type));
    if (type.flags.is_abstract() || type.kind == ObjectKind::kMirror) {
      return throw_message(thread, kInstantiationException, type.external_name());
    }
    const Handle object = TRY(new_instance(thread, type));
    const Ref parameter_types = get(*executable, library::fields.constructor_parameter_types);
    TRY(invoke(thread, constructor, object, parameter_types, *arguments));
    return object;
  });
}

}  // namespace bromo
