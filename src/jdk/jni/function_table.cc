#include "jdk/jni/function_table.h"

namespace bromo::jni {

const FunctionTable& fill_function_table() {
  static FunctionTable table;
  table.GetVersion = [](JNIEnv* /*env*/) { return JNI_VERSION_24; };
  table.GetJavaVM = get_java_vm;
  add_array_functions(table);
  add_call_functions(table);
  add_class_functions(table);
  add_exception_functions(table);
  add_field_functions(table);
  add_object_functions(table);
  add_reference_functions(table);
  add_string_functions(table);
  return table;
}

}  // namespace bromo::jni
