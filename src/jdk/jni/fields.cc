#include <atomic>
#include <type_traits>

#include "jdk/jni/function_table.h"
#include "jdk/reflect/members.h"
#include "loading/linking.h"
#include "loading/resolution.h"
#include "model/library.h"
#include "runtime/exceptions.h"

namespace bromo::jni {
namespace {

template <bool is_static>
Result<Field*> find_field(Thread& thread, Class& type, const char* name, const char* descriptor) {
  TRY(initialize_class(thread, type));
  Field* field = lookup_field(type, name, descriptor);
  if (field != nullptr && field->flags.is_static() == is_static) return field;
  if (is_static) return throw_message(thread, kNoSuchFieldError, name);
  return throw_new(thread, kNoSuchFieldError, "{}.{} {}", type.external_name(), name, descriptor);
}

Result<Field*> from_reflected(Thread& thread, Handle reflected) {
  Field& field = reflected_field(*reflected);
  TRY(initialize_class(thread, *field.holder));
  return &field;
}

Result<Handle> to_reflected(Thread& thread, Handle /*type*/, Field& field, jboolean /*is_static*/) {
  return reflect_field(thread, field);
}

// For a static field, native code passes a class that may only inherit it.
Ref storage_of(Handle object, const Field& field) {
  return field.flags.is_static() ? gc::load_root(field.holder->mirror) : *object;
}

void order_store(const Field& field) {
  if (field.flags.is_volatile()) std::atomic_thread_fence(std::memory_order_seq_cst);
}

template <typename T>
T get_primitive(Thread& /*thread*/, Handle object, Field& field) {
  return raw_field<std::atomic<T>>(storage_of(object, field), field.offset).load(std::memory_order_acquire);
}

template <typename T>
void set_primitive(Thread& /*thread*/, Handle object, Field& field, T value) {
  if constexpr (std::is_same_v<T, jboolean>) value &= 1;
  raw_field<std::atomic<T>>(storage_of(object, field), field.offset).store(value, std::memory_order_release);
  order_store(field);
}

Ref get_object(Thread& /*thread*/, Handle object, Field& field) {
  const Ref storage = storage_of(object, field);
  if (field.holder == library::classes.reference &&
      field.offset == library::fields.reference_referent.offset && !field.flags.is_static()) {
    return gc::load_referent(storage);
  }
  return gc::load_ref(storage, field.offset);
}

void set_object(Thread& /*thread*/, Handle object, Field& field, Handle value) {
  gc::store_ref(storage_of(object, field), field.offset, *value);
  order_store(field);
}

}  // namespace

void add_field_functions(FunctionTable& table) {
  bind<find_field<false>>(table.GetFieldID);
  bind<find_field<true>>(table.GetStaticFieldID);
  bind<from_reflected>(table.FromReflectedField);
  bind<to_reflected>(table.ToReflectedField);
  bind<get_object>(table.GetObjectField);
  bind<set_object>(table.SetObjectField);
  bind<get_object>(table.GetStaticObjectField);
  bind<set_object>(table.SetStaticObjectField);
#define BROMO_BIND(Name, Type, type)                       \
  bind<get_primitive<Type>>(table.Get##Name##Field);       \
  bind<set_primitive<Type>>(table.Set##Name##Field);       \
  bind<get_primitive<Type>>(table.GetStatic##Name##Field); \
  bind<set_primitive<Type>>(table.SetStatic##Name##Field);
  BROMO_JNI_PRIMITIVES(BROMO_BIND)
#undef BROMO_BIND
}

}  // namespace bromo::jni
