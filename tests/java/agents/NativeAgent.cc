#include <jvmti.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

#define NATIVE(type, name, ...) \
  extern "C" JNIEXPORT type Java_NativeAgent_##name(JNIEnv* env, jclass __VA_OPT__(, ) __VA_ARGS__)

namespace {

jvmtiEnv* jvmti = nullptr;
jrawMonitorID monitor = nullptr;
std::string seen;  // The program makes the events that matter one after another.
bool agent_thread_ran = false;

void check(jvmtiError error) {
  if (error == JVMTI_ERROR_NONE) return;
  std::printf("JVMTI error %d\n", error);
  std::exit(9);
}

// With a space after it.
std::string take(char* text) {
  std::string copy = text != nullptr ? text : "-";
  check(jvmti->Deallocate(reinterpret_cast<unsigned char*>(text)));
  return copy + ' ';
}

std::string name_of(jvmtiError error) {
  char* name = nullptr;
  check(jvmti->GetErrorName(error, &name));
  return take(name);
}

void note_thread(char sign, jthread thread) {
  jvmtiThreadInfo info;
  if (jvmti->GetThreadInfo(thread, &info) != JVMTI_ERROR_NONE) return;
  const std::string name = take(info.name);
  if (name == "main " || name == "worker ") seen += sign + name;
}

void note_class(const char* event, jclass type) {
  char* signature = nullptr;
  if (jvmti->GetClassSignature(type, &signature, nullptr) != JVMTI_ERROR_NONE) return;
  if (take(signature) == "LNativeAgent$Sample; ") seen += event;
}

void say(const char* line) {
  std::puts(line);
  std::fflush(stdout);
}

}  // namespace

extern "C" JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char* options, void*) {
  if (std::string_view(options) == "fail") return JNI_ERR;
  vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_2);
  jvmtiCapabilities wanted{};
  wanted.can_get_source_file_name = wanted.can_get_line_numbers = wanted.can_get_owned_monitor_info = 1;
  wanted.can_signal_thread = wanted.can_set_native_method_prefix = 1;
  check(jvmti->AddCapabilities(&wanted));
  check(jvmti->SetSystemProperty("agent.options", options));
  check(jvmti->SetNativeMethodPrefix("wrapped_"));
  check(jvmti->CreateRawMonitor("test", &monitor));
  check(jvmti->RawMonitorEnter(monitor));
  check(jvmti->RawMonitorWait(monitor, 1));
  check(jvmti->RawMonitorExit(monitor));

  jvmtiEventCallbacks callbacks{};
  callbacks.VMStart = [](jvmtiEnv*, JNIEnv*) { seen += "start "; };
  callbacks.VMInit = [](jvmtiEnv*, JNIEnv*, jthread) { seen += "init "; };
  callbacks.VMDeath = [](jvmtiEnv*, JNIEnv*) { say("death"); };
  callbacks.ThreadStart = [](jvmtiEnv*, JNIEnv*, jthread thread) { note_thread('+', thread); };
  callbacks.ThreadEnd = [](jvmtiEnv*, JNIEnv*, jthread thread) { note_thread('-', thread); };
  callbacks.ClassLoad = [](jvmtiEnv*, JNIEnv*, jthread, jclass type) { note_class("load ", type); };
  callbacks.ClassPrepare = [](jvmtiEnv*, JNIEnv*, jthread, jclass type) { note_class("prepare ", type); };
  callbacks.ClassFileLoadHook = [](jvmtiEnv*, JNIEnv*, jclass, jobject, const char* name, jobject, jint,
                                   const unsigned char*, jint*, unsigned char**) {
    if (name != nullptr && std::string_view(name) == "NativeAgent$Sample") seen += "bytes ";
  };
  check(jvmti->SetEventCallbacks(&callbacks, sizeof(callbacks)));
  for (int event = JVMTI_EVENT_VM_INIT; event <= JVMTI_EVENT_VM_START; ++event)
    check(jvmti->SetEventNotificationMode(JVMTI_ENABLE, static_cast<jvmtiEvent>(event), nullptr));
  return JNI_OK;
}

extern "C" JNIEXPORT void Agent_OnUnload(JavaVM*) { say("unloaded"); }

NATIVE(jstring, events) { return env->NewStringUTF(seen.c_str()); }

NATIVE(jint, answer) { return 42; }

NATIVE(jstring, describe, jclass type) {
  char* name = nullptr;
  char* signature = nullptr;
  check(jvmti->GetClassSignature(type, &name, &signature));
  jint number = 0;
  check(jvmti->GetClassStatus(type, &number));
  std::string text = take(name) + take(signature) + std::to_string(number) + ' ';
  text += jvmti->GetSourceFileName(type, &name) == JVMTI_ERROR_NONE ? take(name) : "- ";

  jfieldID* fields = nullptr;
  check(jvmti->GetClassFields(type, &number, &fields));
  for (int i = 0; i < number; ++i) {
    check(jvmti->GetFieldName(type, fields[i], &name, &signature, nullptr));
    text += std::string(name) + ':' + take(signature);
  }
  jmethodID* methods = nullptr;
  check(jvmti->GetClassMethods(type, &number, &methods));
  for (int i = 0; i < number; ++i) {
    check(jvmti->GetMethodName(methods[i], &name, &signature, nullptr));
    jint count = 0;
    jvmtiLineNumberEntry* lines = nullptr;
    check(jvmti->GetLineNumberTable(methods[i], &count, &lines));
    text += std::string(name) + signature + '@' + std::to_string(lines[0].line_number) + ' ';
  }
  return env->NewStringUTF(text.c_str());
}

NATIVE(jstring, stack, jthread thread, jint start, jint limit) {
  jvmtiFrameInfo frames[8];
  jint count = 0;
  check(jvmti->GetStackTrace(thread, start, limit, frames, &count));
  std::string text;
  for (int i = 0; i < count; ++i) {
    char* name = nullptr;
    check(jvmti->GetMethodName(frames[i].method, &name, nullptr, nullptr));
    text += take(name);
  }
  return env->NewStringUTF(text.c_str());
}

NATIVE(jobjectArray, monitors, jthread thread) {
  jint count = 0;
  jobject* held = nullptr;
  check(jvmti->GetOwnedMonitorInfo(thread, &count, &held));
  jobjectArray array = env->NewObjectArray(count, env->FindClass("java/lang/Object"), nullptr);
  for (int i = 0; i < count; ++i) env->SetObjectArrayElement(array, i, held[i]);
  return array;
}

NATIVE(void, stop, jthread thread, jobject exception) { check(jvmti->StopThread(thread, exception)); }

NATIVE(jboolean, meetAgentThread, jthread thread) {
  const auto run = [](jvmtiEnv*, JNIEnv*, void* flag) {
    check(jvmti->RawMonitorEnter(monitor));
    *static_cast<bool*>(flag) = true;
    check(jvmti->RawMonitorNotify(monitor));
    check(jvmti->RawMonitorExit(monitor));
  };
  check(jvmti->RawMonitorEnter(monitor));
  check(jvmti->RunAgentThread(thread, run, &agent_thread_ran, JVMTI_THREAD_NORM_PRIORITY));
  check(jvmti->RawMonitorWait(monitor, 0));
  check(jvmti->RawMonitorExit(monitor));
  return agent_thread_ran;
}

NATIVE(jstring, waitOnRawMonitor) {
  check(jvmti->RawMonitorEnter(monitor));
  std::string outcome = name_of(jvmti->RawMonitorWait(monitor, 1));
  check(jvmti->RawMonitorExit(monitor));
  outcome.pop_back();
  return env->NewStringUTF(outcome.c_str());
}

NATIVE(jstring, refusals) {
  jclass type = env->FindClass("NativeAgent");
  jint number = 0;
  jvmtiCapabilities breakpoints{};
  breakpoints.can_generate_breakpoint_events = 1;
  std::string text;
  for (const jvmtiError error :
       {jvmti->GetClassStatus(nullptr, &number), jvmti->GetClassStatus(type, nullptr),
        jvmti->RetransformClasses(1, &type), jvmti->SetSystemProperty("late", ""),
        jvmti->RawMonitorExit(monitor), jvmti->GetThreadState(type, &number),
        jvmti->AddCapabilities(&breakpoints)}) {
    text += name_of(error);
  }
  return env->NewStringUTF(text.c_str());
}
