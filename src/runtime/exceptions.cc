#include "runtime/exceptions.h"

#include <unistd.h>

#include <array>
#include <utility>

#include "model/image_state.h"
#include "model/root_table.h"
#include "runtime/allocation.h"
#include "runtime/fields.h"
#include "runtime/java_calls.h"
#include "runtime/services.h"
#include "runtime/stack_limits.h"
#include "runtime/strings.h"
#include "support/os.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

constexpr std::array<std::string_view, 3> kShortageMessages{"Java heap space", "Metaspace",
                                                            "Requested array size exceeds VM limit"};
constexpr int kOutOfMemoryExitStatus = 3;

// Thrown when a fresh one cannot be made. No constructor has run, so they take no stack trace, cause or
// suppressed exceptions, and can be shared.
BROMO_IMAGE_STATE std::array<Ref*, kShortageMessages.size()> spare_memory_errors{};
BROMO_IMAGE_STATE Ref* spare_overflow_error = nullptr;

Result<Handle> make_exception(Thread& thread, ExceptionName type, std::string_view descriptor,
                              JavaArguments arguments) {
  // Constructors need the current thread; without one, the library itself is broken.
  if (!thread.java_thread) fatal(fmt::format("{} before the first thread exists", type.name));
  Class* const exception_class = TRY(class_services.load_boot_class(thread, type.name));
  return construct(thread, *exception_class, descriptor, arguments);
}

Result<Handle> make_with_message(Thread& thread, ExceptionName type, std::string_view message, Handle cause) {
  const Handle text = TRY(new_string(thread, message));
  const Handle exception = TRY(make_exception(thread, type, "(Ljava/lang/String;)V", {text}));
  if (cause) set(*exception, library::fields.throwable_cause, *cause);
  return exception;
}

// Replaces whatever is pending. If making the exception throws, that exception stands instead.
Thrown throw_made(Thread& thread, FunctionRef<Result<Handle>()> make) {
  const HandleScope scope(thread);
  thread.pending_exception = Ref();
  Result<Handle> exception = make();
  return exception.ok() ? throw_object(thread, *exception.value()) : Thrown{};
}

Thrown throw_spare(Thread& thread, const Ref* spare, std::string_view what) {
  if (spare == nullptr) fatal(fmt::format("the VM cannot start: out of {}", what));
  return throw_object(thread, *spare);
}

Result<Ref*> make_spare(Thread& thread, ExceptionName type, std::string_view message) {
  // This also links what throwing one will run, while there is room for that.
  const Handle model = TRY(make_with_message(thread, type, message, {}));
  const Handle spare = TRY(new_instance(thread, class_of(*model)));
  if (!message.empty())
    set(*spare, library::fields.throwable_message, get(*model, library::fields.throwable_message));
  return new_root(RootStrength::kStrong, *spare);
}

// These errors can strike inside the code that restores scoped values. The library then finds them on the
// stack.
void forget_scoped_values(Thread& thread) {
  thread.scoped_value_cache = Ref();
  if (thread.java_thread) set(thread.java_thread, library::fields.thread_scoped_value_bindings, Ref());
}

void stop_if_asked(std::string_view message) {
  if (vm_options().crash_on_out_of_memory_error) fatal(fmt::format("OutOfMemory encountered: {}", message));
  if (vm_options().exit_on_out_of_memory_error) {
    write_text(STDOUT_FILENO, fmt::format("Terminating due to java.lang.OutOfMemoryError: {}\n", message));
    _exit(kOutOfMemoryExitStatus);
  }
}

}  // namespace

Thrown throw_object(Thread& thread, Ref exception) {
  BROMO_DCHECK(exception);
  thread.pending_exception = exception;
  return {};
}

Thrown throw_new(Thread& thread, ExceptionName type) {
  return throw_made(thread, [&] { return make_exception(thread, type, "()V", {}); });
}

Thrown throw_message(Thread& thread, ExceptionName type, std::string_view message, Handle cause) {
  if (!thread.java_thread) fatal(fmt::format("{}: {}", type.name, message));
  return throw_made(thread, [&] { return make_with_message(thread, type, message, cause); });
}

Thrown throw_wrapped(Thread& thread, ExceptionName type, Handle cause) {
  return throw_made(thread,
                    [&] { return make_exception(thread, type, "(Ljava/lang/Throwable;)V", {cause}); });
}

Thrown throw_out_of_memory(Thread& thread, Shortage shortage) {
  const std::string_view message = kShortageMessages[static_cast<size_t>(shortage)];
  const Ref* const spare = spare_memory_errors[static_cast<size_t>(shortage)];
  stop_if_asked(message);
  forget_scoped_values(thread);
  if (spare == nullptr || thread.is_throwing_out_of_memory || !thread.java_thread) {
    return throw_spare(thread, spare, message);
  }
  thread.is_throwing_out_of_memory = true;
  const Thrown thrown = throw_message(thread, kOutOfMemoryError, message);
  thread.is_throwing_out_of_memory = false;
  return thrown;
}

Thrown throw_stack_overflow(Thread& thread) {
  forget_scoped_values(thread);
  if (spare_overflow_error != nullptr && !thread.is_throwing_overflow && thread.java_thread) {
    const OverflowHeadroom headroom(thread);
    static_cast<void>(throw_new(thread, kStackOverflowError));
    if (exception_is(thread, kStackOverflowError)) return {};
  }
  return throw_spare(thread, spare_overflow_error, "stack");
}

Result<void> preallocate_errors(Thread& thread) {
  const HandleScope scope(thread);
  for (size_t i = 0; i < kShortageMessages.size(); ++i) {
    spare_memory_errors[i] = TRY(make_spare(thread, kOutOfMemoryError, kShortageMessages[i]));
  }
  spare_overflow_error = TRY(make_spare(thread, kStackOverflowError, ""));
  return {};
}

Thrown throw_index_out_of_bounds(Thread& thread, int32_t index, int32_t length) {
  return throw_new(thread, kArrayIndexOutOfBoundsException, "Index {} out of bounds for length {}", index,
                   length);
}

Handle take_exception(Thread& thread) { return {thread, std::exchange(thread.pending_exception, Ref())}; }

bool exception_is(const Thread& thread, ExceptionName type) {
  if (!thread.pending_exception) return false;
  const Class* candidate = &class_of(thread.pending_exception);
  while (candidate != nullptr && candidate->name != type.name) candidate = candidate->super;
  return candidate != nullptr;
}

std::string describe_exception(Ref exception) {
  const std::string name = class_of(exception).external_name();
  const Ref message = get(exception, library::fields.throwable_message);
  return message ? fmt::format("{}: {}", name, string_text(message)) : name;
}

}  // namespace bromo
