#pragma once

// The JNI function table is filled by topic. Most functions are written over the VM's own types, and bind()
// derives the C form from the type of the table's slot.

#include <type_traits>

#include "heap/access.h"
#include "jdk/entry.h"
#include "model/field.h"
#include "model/method.h"

namespace bromo::jni {

using FunctionTable = JNINativeInterface_;

const FunctionTable& fill_function_table();

void add_array_functions(FunctionTable& table);
void add_call_functions(FunctionTable& table);
void add_class_functions(FunctionTable& table);
void add_exception_functions(FunctionTable& table);
void add_field_functions(FunctionTable& table);
void add_object_functions(FunctionTable& table);
void add_reference_functions(FunctionTable& table);
void add_string_functions(FunctionTable& table);

jint get_java_vm(JNIEnv* env, JavaVM** vm);

// X(name in JNI's functions, C type, ValueType)
#define BROMO_JNI_PRIMITIVES(X)  \
  X(Boolean, jboolean, kBoolean) \
  X(Byte, jbyte, kByte)          \
  X(Char, jchar, kChar)          \
  X(Short, jshort, kShort)       \
  X(Int, jint, kInt)             \
  X(Long, jlong, kLong)          \
  X(Float, jfloat, kFloat)       \
  X(Double, jdouble, kDouble)

// Serves a parameter that is a Handle, or the Class that a mirror stands for.
class ObjectArgument {
 public:
  explicit ObjectArgument(jobject object) : handle_(to_handle(object)) {
    // The callee may store the object, so a concurrent trace must learn that a weak reference was read.
    if (kWeakRootRegion.contains(handle_.slot())) gc::load_root(handle_.slot());
  }
  operator Handle() const { return handle_; }
  operator Class&() const { return mirrored_class(*handle_); }

 private:
  Handle handle_;
};

template <typename T>
decltype(auto) from_jni(T argument) {
  if constexpr (std::is_convertible_v<T, jobject>) {
    return ObjectArgument(argument);
  } else if constexpr (std::is_same_v<T, jmethodID>) {
    return *reinterpret_cast<Method*>(argument);
  } else if constexpr (std::is_same_v<T, jfieldID>) {
    return *reinterpret_cast<Field*>(argument);
  } else {
    return argument;
  }
}

template <auto function, typename R, typename... Args>
void bind(R (*&slot)(JNIEnv*, Args...)) {
  slot = [](JNIEnv* env, Args... arguments) -> R {
    const auto body = [&](Thread& thread) { return function(thread, from_jni(arguments)...); };
    if constexpr (std::is_pointer_v<R>) {
      return reinterpret_cast<R>(enter(env, body));
    } else {
      return enter(env, body);
    }
  };
}

inline jint status_of(Result<void> result) { return result.ok() ? JNI_OK : JNI_ERR; }

inline void report_copy(jboolean* is_copy, bool copied) {
  if (is_copy != nullptr) *is_copy = static_cast<jboolean>(copied);
}

}  // namespace bromo::jni
