// What a Throwable records of the stack. Few exceptions are ever printed, so recording is one walk and, as a
// rule, one allocation: Throwable.backtrace is an int[] that holds a flag and then the TracePoints. If any of
// their classes could be unloaded, it is an Object[] of that array and those classes' mirrors.

#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "classfile/null_pointer_message.h"
#include "jdk/entry.h"
#include "jdk/stack/stack_trace.h"
#include "loading/library_objects.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/strings.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

using library::fields;

struct Recording {
  bool thrower_is_hidden = false;  // So the first point is not where the exception arose.
  std::vector<TracePoint> points;
};

bool is_making(const Method& method, const Class& throwable) {
  return throwable.is_subtype_of(*method.holder) &&
         (method.is_constructor() || method.name() == "fillInStackTrace");
}

Recording record_stack(Thread& thread, const Class& throwable) {
  constexpr size_t kUsualDepth = 120;
  const auto limit = static_cast<size_t>(vm_options().max_java_stack_trace_depth);
  Recording recording;
  recording.points.reserve(kUsualDepth);
  bool reached_thrower = false;
  for_each_activation(thread, [&](const Activation& activation) {
    const bool is_hidden = activation.method->is_hidden && is_hidden_in_traces(*activation.method);
    if (!reached_thrower) {
      if (is_making(*activation.method, throwable)) return true;
      reached_thrower = true;
      recording.thrower_is_hidden = is_hidden;
    }
    if (is_hidden) return true;
    recording.points.push_back(TracePoint::of(activation));
    return recording.points.size() != limit;
  });
  return recording;
}

Result<Handle> new_backtrace(Thread& thread, const Recording& recording) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(recording.points));
  const Handle words = TRY(new_array(thread, library::classes.primitive_array(ValueType::kInt),
                                     static_cast<int32_t>(1 + bytes.size() / sizeof(int32_t))));
  int32_t* first = array_elements<int32_t>(*words).data();
  *first = static_cast<int32_t>(recording.thrower_is_hidden);
  std::memcpy(first + 1, bytes.data(), bytes.size());

  const std::vector<Class*> held = unloadable_classes(recording.points);
  if (held.empty()) return words;
  return new_array_of(thread, *library::classes.object, 1 + held.size(),
                      [&](size_t i) { return i == 0 ? words : mirror_of(thread, *held[i - 1]); });
}

Recording read_backtrace(Ref backtrace) {
  if (!backtrace) return {};
  const bool holds_mirrors = class_of(backtrace).kind == ObjectKind::kReferenceArray;
  const auto words = array_elements<int32_t>(holds_mirrors ? gc::load_element(backtrace, 0) : backtrace);
  const auto* points = reinterpret_cast<const TracePoint*>(words.data() + 1);
  return {words[0] != 0, {points, points + (words.size_bytes() - sizeof(int32_t)) / sizeof(TracePoint)}};
}

}  // namespace

JVM_EXPORT void JVM_FillInStackTrace(JNIEnv* env, Handle throwable) {
  enter(env, [&](Thread& thread) {
    set(*throwable, fields.throwable_depth, 0);
    set(*throwable, fields.throwable_backtrace, Ref());
    if (!vm_options().stack_trace_in_throwable) return;

    const Recording recording = record_stack(thread, class_of(*throwable));
    if (set_made(throwable, fields.throwable_backtrace, new_backtrace(thread, recording)).ok()) {
      set(*throwable, fields.throwable_depth, static_cast<int32_t>(recording.points.size()));
    } else {
      take_exception(thread);  // The exception being made matters more than the lack of memory.
    }
  });
}

JVM_EXPORT void JVM_InitStackTraceElementArray(JNIEnv* env, Handle elements, Handle backtrace, jint depth) {
  enter(env, [&](Thread& thread) -> Result<void> {
    const std::vector<TracePoint> points = read_backtrace(*backtrace).points;
    if (array_length(*elements) != depth || points.size() != static_cast<size_t>(depth)) {
      return throw_new(thread, kIndexOutOfBoundsException);
    }
    for (size_t i = 0; i < points.size(); ++i) {
      const HandleScope scope(thread);
      TRY(describe_trace_point(thread, Handle(thread, gc::load_element(*elements, i)), points[i]));
    }
    return {};
  });
}

JVM_EXPORT jobject JVM_GetExtendedNPEMessage(JNIEnv* env, Handle throwable) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    if (!vm_options().show_code_details_in_exception_messages) return Handle();
    const Recording recording = read_backtrace(get(*throwable, fields.throwable_backtrace));
    if (recording.thrower_is_hidden || recording.points.empty()) return Handle();
    const TracePoint thrower = recording.points.front();
    const classfile::MethodInfo& method = *thrower.method().info;
    if (!method.has_code()) return Handle();
    const std::optional<std::string> message = classfile::null_pointer_message(
        *thrower.body().constants->file, method, thrower.body().code, thrower.bci);
    return message ? new_string(thread, *message) : Handle();
  });
}

}  // namespace bromo
