#include "runtime/metadata_roots.h"

#include "model/metadata_arena.h"
#include "runtime/allocation.h"
#include "runtime/fields.h"

namespace bromo {

Result<void> prepend_to_list(Thread& thread, Handle holder, LibraryField<Ref> list, Handle object) {
  const HandleScope scope(thread);
  const Handle link = TRY(new_array(thread, *library::classes.object_array, 2));
  gc::store_element(*link, 0, *object);
  for (;;) {
    const Ref rest = get(*holder, list);
    gc::store_element(*link, 1, rest);
    if (gc::compare_and_exchange_ref(*holder, list.offset, rest, *link) == rest) return {};
  }
}

Result<void> retain(Thread& thread, Class& owner, Handle object) {
  const HandleScope scope(thread);
  return prepend_to_list(thread, mirror_of(thread, owner), library::fields.mirror_retained, object);
}

Result<Ref*> new_class_root(Thread& thread, Class& owner, Handle object) {
  if (owner.unloadable && object) TRY(retain(thread, owner, object));
  return owner.arena->new_root(*object);
}

}  // namespace bromo
