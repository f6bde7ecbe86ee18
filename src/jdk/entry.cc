#include "jdk/entry.h"

#include <utility>

#include "heap/access.h"
#include "jdk/jni/local_references.h"
#include "runtime/exceptions.h"

namespace bromo {

VmVisit::VmVisit(JNIEnv* env)
    : caller_(env),
      callers_top_(thread().handle_top),
      earlier_exception_(thread(), std::exchange(thread().pending_exception, Ref())) {}

VmVisit::~VmVisit() { finish(); }

void VmVisit::finish() {
  const Ref earlier = *std::exchange(earlier_exception_, Handle());
  if (!thread().pending_exception) thread().pending_exception = earlier;
  thread().handle_top = callers_top_;
}

jobject VmVisit::convert(Ref object) {
  finish();
  jobject local = new_local_reference(thread(), object);
  callers_top_ = thread().handle_top;
  return local;
}

jobject VmVisit::convert(Class* type) {
  return convert(type != nullptr ? gc::load_root(type->mirror) : Ref());
}

Thrown throw_unsupported(Thread& thread, std::string_view entry_point) {
  return throw_new(thread, kUnsupportedOperationException, "Bromo does not support {}", entry_point);
}

}  // namespace bromo
