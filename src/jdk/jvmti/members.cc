// Fields and methods. The functions of a field take its class too, which they do not need.

#include "jdk/jvmti/function_table.h"
#include "model/method_body.h"

namespace bromo::jvmti {
namespace {

template <typename Member>
Status name_of(Call /*call*/, Member& member, char** name, char** descriptor, char** generic) {
  return_text(member.name(), name);
  return_text(member.descriptor(), descriptor);
  return_text(member.info->attributes().signature(), generic);
  return {};
}

template <typename Member>
Status holder_of(Call call, Member& member, jclass& holder) {
  holder = call.local(*member.holder);
  return {};
}

template <typename Member>
Status modifiers_of(Call /*call*/, Member& member, jint& modifiers) {
  modifiers = member.flags.bits;
  return {};
}

template <typename Member>
Status is_synthetic(Call call, Member& member, jboolean& answer) {
  TRY(require(call.environment.held().can_get_synthetic_attribute));
  answer = member.flags.is_synthetic() || member.info->attributes().find(classfile::Attribute::kSynthetic);
  return {};
}

template <auto function, typename... Results>
Status with_class(Call call, Class& /*type*/, Field& field, Results... results) {
  return function(call, field, results...);
}

Status is_native(Call /*call*/, Method& method, jboolean& answer) {
  answer = method.flags.is_native();
  return {};
}

// An id names the method, whichever code it has now.
Status is_obsolete(Call /*call*/, Method& /*method*/, jboolean& answer) {
  answer = JNI_FALSE;
  return {};
}

// The code that frames' locations refer to.
Result<classfile::Code, jvmtiError> code_of(Method& method) {
  if (method.flags.is_native()) return JVMTI_ERROR_NATIVE_METHOD;
  return method.holder->is_linked() && uses_subroutines(method) ? method.body().code : method.info->code();
}

Status max_locals(Call /*call*/, Method& method, jint& count) {
  const classfile::Code code = TRY(code_of(method));
  count = code.max_locals;
  return {};
}

Status arguments_size(Call /*call*/, Method& method, jint& slots) {
  TRY(code_of(method));
  slots = method.argument_slots;
  return {};
}

Status location_range(Call /*call*/, Method& method, jlocation& first, jlocation& last) {
  const classfile::Code code = TRY(code_of(method));
  first = code.bytecode.empty() ? -1 : 0;
  last = std::ssize(code.bytecode) - 1;
  return {};
}

Status line_numbers(Call call, Method& method, jint& count, jvmtiLineNumberEntry*& table) {
  TRY(require(call.environment.held().can_get_line_numbers));
  const classfile::Code code = TRY(code_of(method));
  if (code.line_numbers.empty()) return JVMTI_ERROR_ABSENT_INFORMATION;
  return return_array(code.line_numbers, count, table, [](const classfile::LineNumber& entry) {
    return jvmtiLineNumberEntry{entry.start, entry.line};
  });
}

Status bytecodes(Call call, Method& method, jint& count, unsigned char*& bytes) {
  TRY(require(call.environment.held().can_get_bytecodes));
  const classfile::Code code = TRY(code_of(method));
  return return_array(code.bytecode, count, bytes, [](uint8_t byte) { return byte; });
}

}  // namespace

void add_member_functions(FunctionTable& table) {
  bind<with_class<name_of<Field>, char**, char**, char**>>(table.GetFieldName);
  bind<with_class<holder_of<Field>, jclass&>>(table.GetFieldDeclaringClass);
  bind<with_class<modifiers_of<Field>, jint&>>(table.GetFieldModifiers);
  bind<with_class<is_synthetic<Field>, jboolean&>>(table.IsFieldSynthetic);
  bind<name_of<Method>>(table.GetMethodName);
  bind<holder_of<Method>>(table.GetMethodDeclaringClass);
  bind<modifiers_of<Method>>(table.GetMethodModifiers);
  bind<is_synthetic<Method>>(table.IsMethodSynthetic);
  bind<is_native>(table.IsMethodNative);
  bind<is_obsolete>(table.IsMethodObsolete);
  bind<max_locals>(table.GetMaxLocals);
  bind<arguments_size>(table.GetArgumentsSize);
  bind<location_range>(table.GetMethodLocation);
  bind<line_numbers>(table.GetLineNumberTable);
  bind<bytecodes>(table.GetBytecodes);
}

}  // namespace bromo::jvmti
