#include <jni.h>

#include <algorithm>
#include <cstdarg>
#include <vector>

#define NATIVE(type, name, ...) \
  extern "C" JNIEXPORT type Java_Functions_##name(JNIEnv* env, jclass self __VA_OPT__(, ) __VA_ARGS__)

namespace {

jint one() { return 1; }
jint two() { return 2; }

void bind(JNIEnv* env, jclass type, jint (*function)()) {
  const JNINativeMethod method{const_cast<char*>("registered"), const_cast<char*>("()I"),
                               reinterpret_cast<void*>(function)};
  env->RegisterNatives(type, &method, 1);
}

jobject construct_from_list(JNIEnv* env, jclass type, jmethodID constructor, ...) {
  va_list arguments;
  va_start(arguments, constructor);
  jobject made = env->NewObjectV(type, constructor, arguments);
  va_end(arguments);
  return made;
}

}  // namespace

// FindClass must use the loader of the class that loads the library.
extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void*) {
  JNIEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_24) != JNI_OK) return JNI_ERR;
  if (jclass type = env->FindClass("Functions")) bind(env, type, one);
  return JNI_VERSION_24;
}

NATIVE(void, rebind, jboolean add) { add ? bind(env, self, two) : void(env->UnregisterNatives(self)); }

NATIVE(jobject, construct, jint form) {
  jclass type = env->FindClass("Functions$Derived");
  jmethodID constructor = env->GetMethodID(type, "<init>", "(ZBCSIJFDLjava/lang/Object;)V");
  jstring text = env->NewStringUTF("text");
  const jlong big = jlong{1} << 40;
  if (form == 0) return env->NewObject(type, constructor, JNI_TRUE, -2, 'x', -4, 5, big, 1.5F, 2.25, text);
  if (form == 1)
    return construct_from_list(env, type, constructor, JNI_TRUE, -2, 'x', -4, 5, big, 1.5F, 2.25, text);
  const jvalue values[] = {{.z = 1},   {.b = -2},   {.c = 'x'},  {.s = -4},  {.i = 5},
                           {.j = big}, {.f = 1.5F}, {.d = 2.25}, {.l = text}};
  return env->NewObjectA(type, constructor, values);
}

NATIVE(void, bumpFields, jobject object) {
  jclass type = env->GetObjectClass(object);
#define BUMP(Name, name, descriptor)                            \
  if (jfieldID field = env->GetFieldID(type, name, descriptor)) \
  env->Set##Name##Field(object, field, env->Get##Name##Field(object, field) + 1)
  BUMP(Byte, "b", "B");
  BUMP(Char, "c", "C");
  BUMP(Short, "s", "S");
  BUMP(Int, "i", "I");
  BUMP(Long, "j", "J");
  BUMP(Float, "f", "F");
  BUMP(Double, "d", "D");
  jfieldID flag = env->GetFieldID(type, "z", "Z");
  env->SetBooleanField(object, flag, !env->GetBooleanField(object, flag));
  env->SetObjectField(object, env->GetFieldID(type, "l", "Ljava/lang/Object;"), nullptr);
  jfieldID inherited = env->GetStaticFieldID(type, "inherited", "I");
  inherited = env->FromReflectedField(env->ToReflectedField(type, inherited, JNI_TRUE));
  env->SetStaticIntField(type, inherited, env->GetStaticIntField(type, inherited) + 1);
}

NATIVE(jobject, callWho, jobject object, jboolean is_virtual) {
  jclass base = env->GetSuperclass(env->FindClass("Functions$Derived"));
  jmethodID who = env->GetMethodID(base, "who", "()Ljava/lang/String;");
  return is_virtual ? env->CallObjectMethod(object, who) : env->CallNonvirtualObjectMethod(object, base, who);
}

NATIVE(jdouble, sumResults) {
  double sum = env->CallStaticByteMethod(self, env->GetStaticMethodID(self, "minusOne", "()B"));
  sum += env->CallStaticCharMethod(self, env->GetStaticMethodID(self, "lastChar", "()C"));
  sum += static_cast<double>(env->CallStaticLongMethod(self, env->GetStaticMethodID(self, "big", "()J")));
  sum += env->CallStaticFloatMethod(self, env->GetStaticMethodID(self, "half", "()F"));
  return sum + env->CallStaticDoubleMethod(self, env->GetStaticMethodID(self, "quarter", "()D"));
}

NATIVE(jdouble, mix, jint a, jdouble b, jlong c, jfloat d, jbyte e, jchar f, jshort g, jboolean h, jint i,
       jlong j, jdouble k, jdouble l, jdouble m, jdouble n, jdouble o, jdouble p, jfloat q, jobject r) {
  return r != nullptr
             ? 0
             : a + b + static_cast<double>(c + j) + d + e + f + g + h + i + k + l + m + n + o + p + q;
}

NATIVE(jstring, viaText, jstring string) {
  const char* text = env->GetStringUTFChars(string, nullptr);
  jstring copy = env->NewStringUTF(text);
  env->ReleaseStringUTFChars(string, text);
  return copy;
}

NATIVE(jstring, viaUnits, jstring string, jint start, jint count) {
  std::vector<jchar> units(count + 1);
  env->GetStringRegion(string, start, count, units.data());
  return env->ExceptionCheck() ? nullptr : env->NewString(units.data(), count);
}

NATIVE(jint, textLength, jstring string) { return env->GetStringUTFLength(string); }

NATIVE(void, negate, jintArray array, jint mode) {
  jint* values = env->GetIntArrayElements(array, nullptr);
  std::for_each_n(values, env->GetArrayLength(array), [](jint& value) { value = -value; });
  env->ReleaseIntArrayElements(array, values, mode);
}

NATIVE(void, copyCritical, jlongArray from, jlongArray to) {
  const jsize length = env->GetArrayLength(from);
  auto* source = static_cast<jlong*>(env->GetPrimitiveArrayCritical(from, nullptr));
  auto* target = static_cast<jlong*>(env->GetPrimitiveArrayCritical(to, nullptr));
  std::copy_n(source, length, target);
  env->ReleasePrimitiveArrayCritical(to, target, 0);
  env->ReleasePrimitiveArrayCritical(from, source, JNI_ABORT);
}

NATIVE(jshortArray, region, jshortArray array, jint start, jint count) {
  std::vector<jshort> values(count);
  env->GetShortArrayRegion(array, start, count, values.data());
  if (env->ExceptionCheck()) return nullptr;
  jshortArray copy = env->NewShortArray(count);
  env->SetShortArrayRegion(copy, 0, count, values.data());
  return copy;
}

NATIVE(void, store, jobjectArray array, jint index, jobject value) {
  env->SetObjectArrayElement(array, index, value);
}

NATIVE(jobjectArray, filled, jint length, jobject value) {
  return env->NewObjectArray(length, env->GetObjectClass(value), value);
}

NATIVE(jclass, find, jstring name) {
  char text[64];
  env->GetStringUTFRegion(name, 0, env->GetStringLength(name), text);
  return env->FindClass(text);
}

NATIVE(jclass, define, jobject loader, jbyteArray array) {
  jbyte* bytes = env->GetByteArrayElements(array, nullptr);
  jclass type = env->DefineClass(nullptr, loader, bytes, env->GetArrayLength(array));
  env->ReleaseByteArrayElements(array, bytes, JNI_ABORT);
  return type;
}

NATIVE(jobject, allocate, jclass type) { return env->AllocObject(type); }
NATIVE(jobject, moduleOf, jclass type) { return env->GetModule(type); }

NATIVE(jobject, roundTrip, jobject method) {
  return env->ToReflectedMethod(env->FindClass("Functions$Base"), env->FromReflectedMethod(method),
                                JNI_FALSE);
}

NATIVE(void, lookUp, jstring name, jstring descriptor, jboolean field) {
  jclass type = env->FindClass("Functions$Derived");
  const char* name_text = env->GetStringUTFChars(name, nullptr);
  const char* descriptor_text = env->GetStringUTFChars(descriptor, nullptr);
  field ? void(env->GetFieldID(type, name_text, descriptor_text))
        : void(env->GetMethodID(type, name_text, descriptor_text));
  env->ReleaseStringUTFChars(name, name_text);
  env->ReleaseStringUTFChars(descriptor, descriptor_text);
}

NATIVE(jthrowable, catchAndClear, jobject action) {
  env->CallVoidMethod(action, env->GetMethodID(env->FindClass("java/lang/Runnable"), "run", "()V"));
  jthrowable caught = env->ExceptionOccurred();
  env->ExceptionClear();
  return caught;
}

// Every call after the throw is legal with an exception pending, and must keep it.
NATIVE(void, throwAndCleanUp, jobject lock, jstring message) {
  jclass type = env->FindClass("java/lang/IllegalStateException");
  jobject global = env->NewGlobalRef(lock);
  const char* text = env->GetStringUTFChars(message, nullptr);
  env->MonitorEnter(lock);
  env->ThrowNew(type, text);
  env->PushLocalFrame(1);
  env->PopLocalFrame(nullptr);
  env->MonitorExit(lock);
  env->ReleaseStringUTFChars(message, text);
  env->DeleteGlobalRef(global);
  env->DeleteLocalRef(type);
}

NATIVE(void, describe) {
  env->ThrowNew(env->FindClass("java/lang/IllegalStateException"), "described");
  env->ExceptionDescribe();
}

NATIVE(jint, lock, jobject lock, jboolean enter) {
  return enter ? env->MonitorEnter(lock) : env->MonitorExit(lock);
}

NATIVE(jobject, wrap) {
  static char bytes[] = {1, 2, 3, 4};
  jobject buffer = env->NewDirectByteBuffer(bytes, sizeof(bytes));
  return env->GetDirectBufferAddress(buffer) == bytes ? buffer : nullptr;
}

NATIVE(jlong, capacity, jobject buffer) { return env->GetDirectBufferCapacity(buffer); }
