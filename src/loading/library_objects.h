#pragma once

// Builds the objects and arrays that the VM hands to the library.

#include <cstddef>
#include <span>
#include <string_view>

#include "model/library.h"
#include "runtime/handle.h"
#include "support/function_ref.h"
#include "support/result.h"

namespace bromo {

// Initialises the class, but runs no constructor.
Result<Handle> new_blank_instance(Thread& thread, Class& type);

Result<Handle> new_array_of(Thread& thread, Class& element, size_t length);
// Fills it too. Each call of `make_element` has a HandleScope of its own.
Result<Handle> new_array_of(Thread& thread, Class& element, size_t length,
                            FunctionRef<Result<Handle>(size_t index)> make_element);

// Something else must keep the classes loaded meanwhile.
Result<Handle> new_class_array(Thread& thread, std::span<Class* const> classes);

// Stores what a call has just made, or passes its failure on.
Result<void> set_made(Handle object, LibraryField<Ref> field, Result<Handle> value);

// For fields used too rarely to earn a place in model/library.h.
uint32_t library_field_offset(const Class& holder, std::string_view name);
template <typename T>
LibraryField<T> library_field(const Class& holder, std::string_view name) {
  return {library_field_offset(holder, name)};
}

}  // namespace bromo
