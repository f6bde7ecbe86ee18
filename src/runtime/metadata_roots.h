#pragma once

#include "model/library.h"
#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// Hangs `object` from one of the hidden `retained` fields, which hold linked lists of two-element arrays.
Result<void> prepend_to_list(Thread& thread, Handle holder, LibraryField<Ref> list, Handle object);

// Keeps `object` alive for as long as `owner` is loaded, and no longer.
Result<void> retain(Thread& thread, Class& owner, Handle object);

// The same, and returns a root slot through which metadata and generated code can read it.
Result<Ref*> new_class_root(Thread& thread, Class& owner, Handle object);

}  // namespace bromo
