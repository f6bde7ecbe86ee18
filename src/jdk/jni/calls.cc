// Method lookup, and the ninety-three functions that call a method or constructor.

#include <cstdarg>
#include <string_view>
#include <type_traits>
#include <vector>

#include "classfile/descriptor.h"
#include "jdk/jni/function_table.h"
#include "jdk/natives/objects.h"
#include "jdk/reflect/members.h"
#include "loading/linking.h"
#include "loading/resolution.h"
#include "runtime/exceptions.h"
#include "runtime/java_calls.h"

namespace bromo::jni {
namespace {

template <bool is_static>
Result<Method*> find_method(Thread& thread, Class& type, const char* name_or_null, const char* descriptor) {
  const std::string_view name = name_or_null != nullptr ? name_or_null : "<init>";
  if (type.is_primitive()) return throw_message(thread, kNoSuchMethodError, name);
  TRY(initialize_class(thread, type));
  Method* method =
      name.starts_with('<') ? type.find_method(name, descriptor) : lookup_method(type, name, descriptor);
  if (method != nullptr && method->flags.is_static() == is_static) return method;
  return throw_new(thread, kNoSuchMethodError, "{}{}.{}{}", is_static ? "static " : "",
                   type.is_array() ? std::string(type.name) : fmt::format("L{};", type.name), name,
                   descriptor);
}

Result<Method*> from_reflected(Thread& thread, Handle executable) {
  Method& method = reflected_method(*executable);
  TRY(initialize_class(thread, *method.holder));
  return &method;
}

Result<Handle> to_reflected(Thread& thread, Handle /*type*/, Method& method, jboolean /*is_static*/) {
  return reflect_method(thread, method);
}

// Arguments as C passes them: an array of jvalues, or a va_list with its default promotions.
class ArgumentSource {
 public:
  explicit ArgumentSource(const jvalue* values) : values_(values) {}
  explicit ArgumentSource(va_list list) : is_variadic_(true) { va_copy(list_, list); }
  ~ArgumentSource() {
    if (is_variadic_) va_end(list_);
  }
  ArgumentSource(const ArgumentSource&) = delete;

  JavaValue next(ValueType type) {
    switch (type) {
      case ValueType::kBoolean:
        return take<int>(&jvalue::z) != 0;
      case ValueType::kByte:
        return int32_t{take<int>(&jvalue::b)};
      case ValueType::kChar:
        return int32_t{take<int>(&jvalue::c)};
      case ValueType::kShort:
        return int32_t{take<int>(&jvalue::s)};
      case ValueType::kInt:
        return take<int>(&jvalue::i);
      case ValueType::kLong:
        return take<jlong>(&jvalue::j);
      case ValueType::kFloat:
        return take<double>(&jvalue::f);
      case ValueType::kDouble:
        return take<double>(&jvalue::d);
      default:
        return Handle(ObjectArgument(take<jobject>(&jvalue::l)));
    }
  }

 private:
  template <typename Promoted, typename T>
  T take(T jvalue::*member) {
    return is_variadic_ ? static_cast<T>(va_arg(list_, Promoted)) : values_++->*member;
  }

  bool is_variadic_ = false;
  const jvalue* values_ = nullptr;
  va_list list_{};
};

enum class CallKind : uint8_t { kVirtual, kNonvirtual, kStatic, kConstructor };

// `target` is the receiver, or else a class.
Result<JavaValue> call(Thread& thread, CallKind kind, Handle target, Method& method, ArgumentSource& source) {
  std::vector<JavaValue> arguments;
  arguments.reserve(method.argument_slots);
  if (kind == CallKind::kConstructor) target = TRY(allocate_instance(thread, mirrored_class(*target)));
  if (method.flags.is_static()) {
    TRY(initialize_class(thread, *method.holder));
  } else if (kind == CallKind::kStatic || !target) {
    return throw_new(thread, kNullPointerException);
  } else {
    arguments.emplace_back(target);
  }
  for (const classfile::TypeDescriptor parameter : classfile::MethodDescriptor(method.descriptor())) {
    arguments.push_back(source.next(parameter.type()));
  }
  if (kind == CallKind::kVirtual && !method.flags.is_static()) return call_virtual(thread, method, arguments);
  const JavaValue result = TRY(call_method(thread, method, arguments));
  return kind == CallKind::kConstructor ? JavaValue(target) : result;
}

template <typename R>
R call_for(JNIEnv* env, CallKind kind, jobject target, jmethodID id, ArgumentSource source) {
  VmVisit visit(env);
  const JavaValue result = call(visit.thread(), kind, from_jni(target), from_jni(id), source).value_or({});
  if constexpr (std::is_same_v<R, jobject>) {
    return visit.convert(result.type() == ValueType::kReference ? result.as_object() : Handle());
  } else if constexpr (std::is_same_v<R, jlong>) {
    return result.as_long();
  } else if constexpr (std::is_same_v<R, jfloat>) {
    return result.as_float();
  } else if constexpr (std::is_same_v<R, jdouble>) {
    return result.as_double();
  } else {
    return static_cast<R>(result.as_int());
  }
}

// The three forms of one function. The nonvirtual ones have a class after the target, which we do not need.
template <CallKind kind, typename R, typename Target, typename... Unused>
struct CallForms {
  template <typename Arguments>
  static R with(JNIEnv* env, Target target, Unused... /*type*/, jmethodID id, Arguments arguments) {
    return call_for<R>(env, kind, target, id, ArgumentSource(arguments));
  }

  static R variadic(JNIEnv* env, Target target, Unused... /*type*/, jmethodID id, ...) {
    struct List {
      ~List() { va_end(arguments); }
      va_list arguments;
    } list;
    va_start(list.arguments, id);
    return call_for<R>(env, kind, target, id, ArgumentSource(list.arguments));
  }

  static void bind(auto& variadic_slot, auto& list_slot, auto& array_slot) {
    variadic_slot = variadic;
    list_slot = with;
    array_slot = with;
  }
};

}  // namespace

void add_call_functions(FunctionTable& table) {
  bind<find_method<false>>(table.GetMethodID);
  bind<find_method<true>>(table.GetStaticMethodID);
  bind<from_reflected>(table.FromReflectedMethod);
  bind<to_reflected>(table.ToReflectedMethod);
#define BROMO_FORMS(name) table.name, table.name##V, table.name##A
#define BROMO_BIND(Name, Type, ...)                                                                         \
  CallForms<CallKind::kVirtual, Type, jobject>::bind(BROMO_FORMS(Call##Name##Method));                      \
  CallForms<CallKind::kNonvirtual, Type, jobject, jclass>::bind(BROMO_FORMS(CallNonvirtual##Name##Method)); \
  CallForms<CallKind::kStatic, Type, jclass>::bind(BROMO_FORMS(CallStatic##Name##Method));
  BROMO_JNI_PRIMITIVES(BROMO_BIND)
  BROMO_BIND(Object, jobject, kReference)
  BROMO_BIND(Void, void, kVoid)
  CallForms<CallKind::kConstructor, jobject, jclass>::bind(BROMO_FORMS(NewObject));
#undef BROMO_BIND
#undef BROMO_FORMS
}

}  // namespace bromo::jni
