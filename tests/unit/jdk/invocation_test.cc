// Embeds the built libjvm.so. A process gets one VM, so each test runs in a child of its own.

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <jni.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

using testing::ExitedWithCode;

template <typename Function>
Function* entry_point(const char* name) {
  return reinterpret_cast<Function*>(
      dlsym(dlopen("build/jdk/lib/server/libjvm.so", RTLD_NOW | RTLD_GLOBAL), name));
}

struct EmbeddedVm {
  explicit EmbeddedVm(std::vector<JavaVMOption> options, jboolean ignore_unrecognized = JNI_FALSE,
                      jint version = JNI_VERSION_24) {
    JavaVMInitArgs arguments{version, static_cast<jint>(options.size()), options.data(), ignore_unrecognized};
    status = entry_point<decltype(JNI_CreateJavaVM)>("JNI_CreateJavaVM")(&vm, reinterpret_cast<void**>(&env),
                                                                         &arguments);
  }

  JavaVM* vm = nullptr;
  JNIEnv* env = nullptr;
  jint status;
};

JavaVMOption option(const char* text, void* hook = nullptr) { return {const_cast<char*>(text), hook}; }

jsize created_vms() {
  jsize count = -1;
  entry_point<decltype(JNI_GetCreatedJavaVMs)>("JNI_GetCreatedJavaVMs")(nullptr, 0, &count);
  return count;
}

void live_a_whole_life() {
  const jsize before = created_vms();
  const EmbeddedVm java({option("-Dgreeting=hello"), option("-Xno-such-option")}, JNI_TRUE);
  JNIEnv* env = java.env;
  jclass system = env->FindClass("java/lang/System");
  jmethodID get = env->GetStaticMethodID(system, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;");
  auto* value = static_cast<jstring>(env->CallStaticObjectMethod(system, get, env->NewStringUTF("greeting")));
  std::fprintf(stderr, "%s, vms %d then %d, second %d", env->GetStringUTFChars(value, nullptr), before,
               created_vms(), EmbeddedVm({}).status);
  std::fprintf(stderr, ", destroyed %d", java.vm->DestroyJavaVM());
  std::fprintf(stderr, ", vms %d", created_vms());
  std::exit(0);
}

void exit_through_hook() {
  void (*hook)(jint) = [](jint status) { std::fprintf(stderr, "hook saw %d", status); };
  JNIEnv* env = EmbeddedVm({option("exit", reinterpret_cast<void*>(hook))}).env;
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "exit", "(I)V"), 7);
}

TEST(InvocationDeathTest, CreatesUsesAndDestroysOneVm) {
  EXPECT_EXIT(live_a_whole_life(), ExitedWithCode(0), "hello, vms 0 then 1, second -5, destroyed 0, vms 0");
}

TEST(InvocationDeathTest, CallsTheExitHook) {
  EXPECT_EXIT(exit_through_hook(), ExitedWithCode(7), "hook saw 7");
}

TEST(InvocationDeathTest, RefusesAnUnknownOption) {
  EXPECT_EXIT(std::exit(-EmbeddedVm({option("-Xno-such-option")}).status), ExitedWithCode(-JNI_ERR),
              "Unrecognized option: -Xno-such-option");
}

TEST(InvocationDeathTest, RefusesAnUnknownVersion) {
  EXPECT_EXIT(std::exit(-EmbeddedVm({}, JNI_FALSE, 0x7f0000).status), ExitedWithCode(-JNI_EVERSION), "");
}

}  // namespace
