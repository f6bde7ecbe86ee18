#include "runtime/exceptions.h"

#include <unistd.h>

#include <cstdlib>
#include <span>
#include <string_view>

#include "jdk/jni/function_table.h"
#include "jdk/jni/local_references.h"
#include "jdk/natives/objects.h"
#include "jdk/stack/frame_text.h"
#include "runtime/fields.h"
#include "runtime/java_calls.h"
#include "runtime/stack_walk.h"
#include "runtime/strings.h"
#include "support/os.h"

namespace bromo::jni {
namespace {

jint throw_given(Thread& thread, Handle exception) {
  if (!exception) return status_of(throw_new(thread, kNullPointerException));
  static_cast<void>(throw_object(thread, *exception));
  return JNI_OK;
}

Result<Handle> new_exception(Thread& thread, Class& type, const char* message) {
  const std::string_view descriptor = message != nullptr ? "(Ljava/lang/String;)V" : "()V";
  Method* constructor = type.find_method("<init>", descriptor);
  if (constructor == nullptr) {
    return throw_new(thread, kNoSuchMethodError, "{}: method <init>{} not found", type.external_name(),
                     descriptor);
  }
  const Handle exception = TRY(allocate_instance(thread, type));
  const Handle text = message != nullptr ? TRY(new_string(thread, message)) : Handle();
  const JavaValue arguments[] = {exception, text};
  TRY(call_method(thread, *constructor, std::span(arguments, constructor->argument_slots)));
  return exception;
}

jint throw_made(Thread& thread, Class& type, const char* message) {
  Result<Handle> exception = new_exception(thread, type, message);
  return exception.ok() ? throw_given(thread, exception.value()) : JNI_ERR;
}

// A collection may change the reference meanwhile, but never to or from null.
jboolean is_pending(JNIEnv* env) {
  return static_cast<jboolean>(static_cast<bool>(Thread::from_jni_env(env).pending_exception));
}

jthrowable pending(JNIEnv* env) {
  if (is_pending(env) == JNI_FALSE) return nullptr;
  const NativeCaller caller(env);
  return static_cast<jthrowable>(new_local_reference(caller.thread, caller.thread.pending_exception));
}

void clear(JNIEnv* env) {
  const NativeCaller caller(env);
  caller.thread.pending_exception = Ref();
}

void describe(JNIEnv* env) {
  const NativeCaller caller(env);
  Thread& thread = caller.thread;
  if (!thread.pending_exception) return;
  const HandleScope scope(thread);
  const Handle exception = take_exception(thread);
  const Ref name = get(thread.java_thread, library::fields.thread_name);
  write_text(STDERR_FILENO, fmt::format("Exception in thread \"{}\" ", string_text(name)));
  if (!call_virtual(thread, *library::classes.throwable, "printStackTrace", "()V", {exception}).ok()) {
    take_exception(thread);
    write_text(STDERR_FILENO, describe_exception(*exception) + "\n");
  }
}

void abort_with(Thread& thread, const char* message) {
  write_text(STDOUT_FILENO,
             fmt::format("FATAL ERROR in native method: {}\n", message != nullptr ? message : ""));
  for_each_activation(thread, [](const Activation& activation) {
    write_text(STDOUT_FILENO, fmt::format("\tat {}\n", describe_frame(TracePoint::of(activation))));
    return true;
  });
  std::abort();
}

}  // namespace

void add_exception_functions(FunctionTable& table) {
  bind<throw_given>(table.Throw);
  bind<throw_made>(table.ThrowNew);
  bind<abort_with>(table.FatalError);
  table.ExceptionCheck = is_pending;
  table.ExceptionOccurred = pending;
  table.ExceptionClear = clear;
  table.ExceptionDescribe = describe;
}

}  // namespace bromo::jni
