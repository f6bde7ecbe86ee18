#include "loading/library_objects.h"

#include "loading/linking.h"
#include "loading/loader.h"
#include "model/field.h"
#include "runtime/allocation.h"
#include "runtime/fields.h"

namespace bromo {

Result<Handle> new_blank_instance(Thread& thread, Class& type) {
  TRY(initialize_class(thread, type));
  return new_instance(thread, type);
}

Result<Handle> new_array_of(Thread& thread, Class& element, size_t length) {
  Class* type = TRY(array_class_of(thread, element));
  return new_array(thread, *type, static_cast<int32_t>(length));
}

Result<Handle> new_array_of(Thread& thread, Class& element, size_t length,
                            FunctionRef<Result<Handle>(size_t index)> make_element) {
  const Handle array = TRY(new_array_of(thread, element, length));
  for (size_t i = 0; i < length; ++i) {
    const HandleScope scope(thread);
    const Handle value = TRY(make_element(i));
    gc::store_element(*array, i, *value);
  }
  return array;
}

Result<Handle> new_class_array(Thread& thread, std::span<Class* const> classes) {
  return new_array_of(thread, *library::classes.mirror, classes.size(),
                      [&](size_t i) { return mirror_of(thread, *classes[i]); });
}

Result<void> set_made(Handle object, LibraryField<Ref> field, Result<Handle> value) {
  const Handle made = TRY(value);
  set(*object, field, *made);
  return {};
}

uint32_t library_field_offset(const Class& holder, std::string_view name) {
  for (const Field& field : holder.fields) {
    if (!field.is_hidden() && field.name() == name) return field.offset;
  }
  fatal("the class library lacks a field that the VM needs");
}

}  // namespace bromo
