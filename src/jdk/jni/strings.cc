#include "runtime/strings.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>

#include "jdk/jni/function_table.h"
#include "runtime/exceptions.h"

namespace bromo::jni {
namespace {

Result<Handle> from_units(Thread& thread, const jchar* units, jsize length) {
  if (length < 0) return throw_new(thread, kNegativeArraySizeException, "{}", length);
  return new_string(thread, std::span(units, static_cast<size_t>(length)));
}

Result<Handle> from_text(Thread& thread, const char* text) {
  if (text == nullptr) return Handle();
  return new_string(thread, std::string_view(text));
}

jsize unit_count(Thread& /*thread*/, Handle string) { return string_length(*string); }

jlong long_text_length(Thread& /*thread*/, Handle string) {
  return static_cast<jlong>(string_text(*string).size());
}

jsize text_length(Thread& thread, Handle string) {
  return static_cast<jsize>(std::min<jlong>(long_text_length(thread, string), INT32_MAX - 1));
}

// Both copies end in a zero, on which much native code relies.
const jchar* copy_units(Thread& /*thread*/, Handle string, jboolean* is_copy) {
  const auto length = static_cast<size_t>(string_length(*string));
  auto* units = static_cast<jchar*>(std::calloc(length + 1, sizeof(jchar)));
  if (units != nullptr) copy_string_units(*string, 0, {units, length});
  report_copy(is_copy, true);
  return units;
}

const char* copy_text(Thread& /*thread*/, Handle string, jboolean* is_copy) {
  report_copy(is_copy, true);
  return strdup(string_text(*string).c_str());
}

template <typename Unit>
void free_copy(JNIEnv* /*env*/, jstring /*string*/, const Unit* copy) {
  std::free(const_cast<Unit*>(copy));
}

Result<void> check_region(Thread& thread, Ref string, jsize start, jsize count) {
  if (start < 0 || count < 0 || start > string_length(string) - count) {
    return throw_new(thread, kStringIndexOutOfBoundsException);
  }
  return {};
}

Result<void> get_unit_region(Thread& thread, Handle string, jsize start, jsize count, jchar* buffer) {
  TRY(check_region(thread, *string, start, count));
  copy_string_units(*string, start, {buffer, static_cast<size_t>(count)});
  return {};
}

Result<void> get_text_region(Thread& thread, Handle string, jsize start, jsize count, char* buffer) {
  TRY(check_region(thread, *string, start, count));
  const std::string text = string_text(*string, start, count);
  if (buffer != nullptr) std::memcpy(buffer, text.c_str(), text.size() + 1);
  return {};
}

}  // namespace

void add_string_functions(FunctionTable& table) {
  bind<from_units>(table.NewString);
  bind<from_text>(table.NewStringUTF);
  bind<unit_count>(table.GetStringLength);
  bind<text_length>(table.GetStringUTFLength);
  bind<long_text_length>(table.GetStringUTFLengthAsLong);
  bind<copy_units>(table.GetStringChars);
  bind<copy_units>(table.GetStringCritical);
  bind<copy_text>(table.GetStringUTFChars);
  table.ReleaseStringChars = free_copy;
  table.ReleaseStringCritical = free_copy;
  table.ReleaseStringUTFChars = free_copy;
  bind<get_unit_region>(table.GetStringRegion);
  bind<get_text_region>(table.GetStringUTFRegion);
}

}  // namespace bromo::jni
