// java.lang.StackWalker. The library is called back with a first batch of frames, and asks for more from
// within that call, so the frames being walked stay on the stack throughout.

#include <algorithm>
#include <vector>

#include "jdk/entry.h"
#include "jdk/invoke/member_names.h"
#include "jdk/stack/stack_trace.h"
#include "loading/library_objects.h"
#include "loading/loader.h"
#include "runtime/continuations.h"
#include "runtime/fields.h"
#include "runtime/java_calls.h"
#include "runtime/strings.h"

namespace bromo {
namespace {

using library::fields;

// Bits of a walk's mode.
constexpr jint kClassInfoOnly = 0x2;
constexpr jint kShowHiddenFrames = 0x20;
constexpr jint kLiveFrames = 0x100;

class StackWalk {
 public:
  // Begins below the frames of StackWalker and of `traverser`, its AbstractStackWalker. Ends with the
  // innermost continuation of `scope`, unless that is null.
  StackWalk(Thread& thread, jint mode, const Class& traverser, Handle scope)
      : thread_(thread), mode_(mode), traverser_(traverser), top_(thread.last_java_sp), scope_(scope) {}

  // Walks the frames of a suspended continuation instead, which must outlast the walk.
  void switch_to(Ref continuation) {
    points_.clear();
    next_ = 0;
    reached_bottom_ = true;
    const FrozenStack frozen(continuation);
    for_each_activation(frozen.range(), [&](const Activation& activation) {
      add(activation);
      return true;
    });
  }

  // Describes the next frames in the objects that `frames` holds from `start` to `end`. Returns how many.
  Result<jint> fill(Handle frames, jint start, jint end) {
    const size_t wanted = next_ + static_cast<size_t>(end - start);
    if (points_.size() < wanted && !reached_bottom_) gather(std::max(wanted, 2 * points_.size()));
    jint count = 0;
    for (; next_ < std::min(wanted, points_.size()); ++next_, ++count) {
      const HandleScope scope(thread_);
      TRY(describe(Handle(thread_, gc::load_element(*frames, start + count)), points_[next_]));
    }
    return count;
  }

 private:
  bool is_machinery(const Class& type) const {
    return traverser_.is_subtype_of(type) ? &type != library::classes.object
                                          : type.name == "java/lang/StackWalker";
  }

  void add(const Activation& activation) {
    if ((mode_ & kShowHiddenFrames) != 0 || !is_hidden_in_traces(*activation.method)) {
      points_.push_back(TracePoint::of(activation));
    }
  }

  // Each call walks from the top again. The limit doubles, so the total stays linear.
  void gather(size_t limit) {
    points_.clear();
    bool has_begun = false;
    for_each_activation(thread_, [&](const Activation& activation) {
      const Frame& frame = activation.frame;
      if (frame.enters_continuation() && get(continuation_of(frame), fields.continuation_scope) == *scope_) {
        return false;
      }
      has_begun = has_begun || (frame.sp >= top_ && !is_machinery(*activation.method->holder));
      if (has_begun) add(activation);
      return points_.size() < limit;
    });
    reached_bottom_ = points_.size() < limit;
  }

  Result<void> describe(Handle frame, TracePoint point) {
    Method& method = point.method();
    set(*frame, fields.class_frame_flags,
        get(*frame, fields.class_frame_flags) | method.flags.bits |
            (method.is_hidden ? member_flags::kHidden : 0) |
            (method.is_caller_sensitive ? member_flags::kCallerSensitive : 0));
    if ((mode_ & kClassInfoOnly) != 0) {
      return set_made(frame, fields.class_frame_member, mirror_of(thread_, *method.holder));
    }
    set(*frame, fields.stack_frame_bci, static_cast<int32_t>(point.bci));
    return set_made(frame, fields.class_frame_member, new_resolved_method(thread_, method));
  }

  Thread& thread_;
  const jint mode_;
  const Class& traverser_;
  const std::byte* const top_;
  const Handle scope_;
  std::vector<TracePoint> points_;
  size_t next_ = 0;
  bool reached_bottom_ = false;
};

Method& method_of_frame(Handle frame) {
  return resolved_method_target(get(*frame, fields.class_frame_member));
}

}  // namespace

// The library never asks to skip frames. The walk's address is the anchor that it hands back for more.
JVM_EXPORT jobject JVM_CallStackWalk(JNIEnv* env, Handle traverser, jint mode, jint skipped, Handle scope,
                                     Handle continuation, jint buffer_size, jint start, Handle frames) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    if ((mode & kLiveFrames) != 0) return throw_unsupported(thread, "LiveStackFrame");

    Class* walker_class =
        TRY(load_class(thread, boot_loader(), "java/lang/StackStreamFactory$AbstractStackWalker"));
    StackWalk walk(thread, mode, class_of(*traverser), scope);
    if (continuation) walk.switch_to(*continuation);
    const jint count = TRY(walk.fill(frames, start, buffer_size));
    const JavaValue result = TRY(
        call_virtual(thread, *walker_class, "doStackWalk", "(JIIII)Ljava/lang/Object;",
                     {traverser, reinterpret_cast<int64_t>(&walk), skipped, count, start, start + count}));
    return result.as_object();
  });
}

JVM_EXPORT jint JVM_MoreStackWalk(JNIEnv* env, Handle /*traverser*/, jint /*mode*/, StackWalk* walk,
                                  jint /*last_count*/, jint buffer_size, jint start, Handle frames) {
  return enter(env, [&](Thread& /*thread*/) { return walk->fill(frames, start, buffer_size); });
}

JVM_EXPORT void JVM_SetStackWalkContinuation(JNIEnv* env, Handle /*traverser*/, StackWalk* walk,
                                             Handle /*frames*/, Handle continuation) {
  enter(env, [&](Thread& /*thread*/) { walk->switch_to(*continuation); });
}

JVM_EXPORT void JVM_ExpandStackFrameInfo(JNIEnv* env, Handle frame) {
  enter(env, [&](Thread& thread) -> Result<void> {
    const Method& method = method_of_frame(frame);
    TRY(set_made(frame, fields.stack_frame_name, intern_string(thread, method.name())));
    if (get(*frame, fields.stack_frame_type)) return {};
    return set_made(frame, fields.stack_frame_type, new_string(thread, method.descriptor()));
  });
}

JVM_EXPORT void JVM_InitStackTraceElement(JNIEnv* env, Handle element, Handle frame) {
  enter(env, [&](Thread& thread) {
    const auto bci = static_cast<uint32_t>(get(*frame, fields.stack_frame_bci));
    return describe_trace_point(thread, element, {displacement_of(&method_of_frame(frame).body()), bci});
  });
}

}  // namespace bromo
