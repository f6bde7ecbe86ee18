#pragma once

#include <string_view>

#include "runtime/handle.h"
#include "support/format.h"
#include "support/result.h"

namespace bromo {

// The name of a throwable class of the boot loader.
struct ExceptionName {
  std::string_view name;
};

#define BROMO_EXCEPTION(name) \
  inline constexpr ExceptionName k##name { "java/lang/" #name }
BROMO_EXCEPTION(AbstractMethodError);
BROMO_EXCEPTION(ArithmeticException);
BROMO_EXCEPTION(ArrayIndexOutOfBoundsException);
BROMO_EXCEPTION(ArrayStoreException);
BROMO_EXCEPTION(BootstrapMethodError);
BROMO_EXCEPTION(ClassCastException);
BROMO_EXCEPTION(ClassCircularityError);
BROMO_EXCEPTION(ClassFormatError);
BROMO_EXCEPTION(ClassNotFoundException);
BROMO_EXCEPTION(CloneNotSupportedException);
BROMO_EXCEPTION(ExceptionInInitializerError);
BROMO_EXCEPTION(IllegalAccessError);
BROMO_EXCEPTION(IllegalAccessException);
BROMO_EXCEPTION(IllegalArgumentException);
BROMO_EXCEPTION(IllegalMonitorStateException);
BROMO_EXCEPTION(IllegalStateException);
BROMO_EXCEPTION(IllegalThreadStateException);
BROMO_EXCEPTION(IncompatibleClassChangeError);
BROMO_EXCEPTION(IndexOutOfBoundsException);
BROMO_EXCEPTION(InstantiationError);
BROMO_EXCEPTION(InstantiationException);
BROMO_EXCEPTION(InternalError);
BROMO_EXCEPTION(InterruptedException);
BROMO_EXCEPTION(LinkageError);
BROMO_EXCEPTION(NegativeArraySizeException);
BROMO_EXCEPTION(NoClassDefFoundError);
BROMO_EXCEPTION(NoSuchFieldError);
BROMO_EXCEPTION(NoSuchMethodError);
BROMO_EXCEPTION(NullPointerException);
BROMO_EXCEPTION(OutOfMemoryError);
BROMO_EXCEPTION(SecurityException);
BROMO_EXCEPTION(StackOverflowError);
BROMO_EXCEPTION(StringIndexOutOfBoundsException);
BROMO_EXCEPTION(UnsatisfiedLinkError);
BROMO_EXCEPTION(UnsupportedClassVersionError);
BROMO_EXCEPTION(UnsupportedOperationException);
BROMO_EXCEPTION(VerifyError);
#undef BROMO_EXCEPTION

// All of these leave an exception pending, to be passed on: `return throw_new(thread, kInternalError, "{}",
// x);`
Thrown throw_object(Thread& thread, Ref exception);
Thrown throw_new(Thread& thread, ExceptionName type);
Thrown throw_message(Thread& thread, ExceptionName type, std::string_view message, Handle cause = {});
// Through the constructor that takes only a Throwable.
Thrown throw_wrapped(Thread& thread, ExceptionName type, Handle cause);

template <typename... Args>
Thrown throw_new(Thread& thread, ExceptionName type, fmt::format_string<Args...> format, Args&&... args) {
  return throw_message(thread, type, fmt::vformat(format, fmt::make_format_args(args...)));
}

// These two work with no heap or stack to spare.
enum class Shortage : uint8_t { kHeap, kMetaspace, kArraySize };
Thrown throw_out_of_memory(Thread& thread, Shortage shortage);
Thrown throw_stack_overflow(Thread& thread);
Result<void> preallocate_errors(Thread& thread);

// With HotSpot's messages.
Thrown throw_index_out_of_bounds(Thread& thread, int32_t index, int32_t length);

// Clears the pending exception and returns it.
Handle take_exception(Thread& thread);
// Whether the pending exception is of that class or a subclass.
bool exception_is(const Thread& thread, ExceptionName type);
// "java.lang.Error: message", without running Java code.
std::string describe_exception(Ref exception);

}  // namespace bromo
