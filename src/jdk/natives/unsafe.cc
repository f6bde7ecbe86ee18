// Unsafe's view of classes and threads. Its memory accesses are in unsafe_memory.cc.

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "jdk/natives/objects.h"
#include "jdk/natives/tables.h"
#include "jdk/reflect/members.h"
#include "loading/linking.h"
#include "loading/loader.h"
#include "model/object.h"
#include "runtime/exceptions.h"
#include "runtime/parking.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "support/os.h"

namespace bromo {
namespace {

template <bool is_static>
Result<Field*> field_of(Thread& thread, Handle reflected) {
  Field& field = reflected_field(*reflected);
  if (field.flags.is_static() != is_static) return throw_new(thread, kIllegalArgumentException);
  return &field;
}

template <bool is_static>
Result<jlong> field_offset(Thread& thread, Handle /*unsafe*/, Handle reflected) {
  const Field* field = TRY(field_of<is_static>(thread, reflected));
  return field->offset;
}

Result<Class*> static_field_base(Thread& thread, Handle /*unsafe*/, Handle reflected) {
  const Field* field = TRY(field_of<true>(thread, reflected));
  return field->holder;
}

Result<jlong> named_field_offset(Thread& thread, Handle /*unsafe*/, Handle mirror, Handle name) {
  const std::string wanted = string_text(*name);
  for (const Field& field : mirrored_class(*mirror).fields) {
    if (!field.is_hidden() && field.name() == wanted) return field.offset;
  }
  return throw_message(thread, kInternalError, wanted);
}

Result<unsigned> element_shift(Thread& thread, Handle mirror) {
  const Class& type = mirrored_class(*mirror);
  if (!type.is_array())
    return throw_new(thread, kIllegalArgumentException, "{} is no array class", type.external_name());
  return type.element_shift;
}

Result<jint> base_offset(Thread& thread, Handle /*unsafe*/, Handle mirror) {
  const unsigned shift = TRY(element_shift(thread, mirror));
  return static_cast<jint>(array_base_offset(shift));
}

Result<jint> index_scale(Thread& thread, Handle /*unsafe*/, Handle mirror) {
  const unsigned shift = TRY(element_shift(thread, mirror));
  return 1 << shift;
}

bool should_be_initialized(Thread& /*thread*/, Handle /*unsafe*/, Handle mirror) {
  return !mirrored_class(*mirror).is_initialized();
}

Result<void> ensure_initialized(Thread& thread, Handle /*unsafe*/, Handle mirror) {
  return initialize_class(thread, mirrored_class(*mirror));
}

Result<Handle> allocate(Thread& thread, Handle /*unsafe*/, Handle mirror) {
  if (!mirror) return throw_new(thread, kNullPointerException);
  return allocate_instance(thread, mirrored_class(*mirror));
}

Result<Class*> define(Thread& thread, Handle /*unsafe*/, Handle name, Handle array, jint start, jint count,
                      Handle loader, Handle protection_domain) {
  if (start < 0 || count < 0 || start > array_length(*array) - count) {
    return throw_new(thread, kArrayIndexOutOfBoundsException);
  }
  const uint8_t* first = array_elements<uint8_t>(*array).data() + start;
  const std::vector<uint8_t> bytes(first, first + count);
  std::string internal_name = name ? string_text(*name) : "";
  std::replace(internal_name.begin(), internal_name.end(), '.', '/');
  ClassDefinition definition;
  definition.loader = &loader_of(*loader);
  definition.name = internal_name;
  definition.bytes = bytes;
  definition.protection_domain = protection_domain;
  return define_class(thread, definition);
}

Result<void> throw_exception(Thread& thread, Handle /*unsafe*/, Handle exception) {
  return exception ? throw_object(thread, *exception) : throw_new(thread, kNullPointerException);
}

// An absolute time is in milliseconds since 1970. A relative one is in nanoseconds, and 0 is for ever.
void park_until(Thread& thread, Handle /*unsafe*/, bool is_absolute, jlong time) {
  time = std::max<jlong>(time, -1);
  if (is_absolute) {
    park(thread, deadline_after_millis(std::max<jlong>(time - wall_clock_nanos() / 1'000'000, 0)));
  } else {
    park(thread, time == 0 ? Deadline::kNever : deadline_after_nanos(std::max<jlong>(time, 0)));
  }
}

void unpark_thread(Thread& /*thread*/, Handle /*unsafe*/, Handle java_thread) {
  if (Thread* target = java_thread ? thread_of(*java_thread) : nullptr) unpark(*target);
}

jint load_average(Thread& /*thread*/, Handle /*unsafe*/, Handle averages, jint count) {
  return getloadavg(array_elements<double>(*averages).data(), count);
}

constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";
constexpr VmNative kNatives[] = {
    native<field_offset<false>>(kUnsafe, "objectFieldOffset0"),
    native<named_field_offset>(kUnsafe, "objectFieldOffset1"),
    native<field_offset<true>>(kUnsafe, "staticFieldOffset0"),
    native<static_field_base>(kUnsafe, "staticFieldBase0"),
    native<base_offset>(kUnsafe, "arrayBaseOffset0"),
    native<index_scale>(kUnsafe, "arrayIndexScale0"),
    native<should_be_initialized>(kUnsafe, "shouldBeInitialized0"),
    native<ensure_initialized>(kUnsafe, "ensureClassInitialized0"),
    native<allocate>(kUnsafe, "allocateInstance"),
    native<define>(kUnsafe, "defineClass0"),
    native<throw_exception>(kUnsafe, "throwException"),
    native<park_until>(kUnsafe, "park"),
    native<unpark_thread>(kUnsafe, "unpark"),
    native<load_average>(kUnsafe, "getLoadAverage0"),
};

}  // namespace

std::span<const VmNative> unsafe_natives() { return kNatives; }

}  // namespace bromo
