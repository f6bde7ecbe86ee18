#include "jdk/image/image_lists.h"

#include <unordered_set>

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "loading/access.h"
#include "loading/image_modules.h"
#include "loading/linking.h"
#include "loading/loader.h"
#include "loading/resolution.h"
#include "model/method_body.h"
#include "support/text.h"

namespace bromo {
namespace {

using classfile::ConstantTag;
using classfile::Opcode;

// These two run no code of the caller's, and depend on nothing but the call site.
bool has_pure_bootstrap(const classfile::ClassFile& file, uint16_t index) {
  const classfile::BootstrapMethod bootstrap = file.bootstrap_method(file.dynamic_ref(index).bootstrap_index);
  const std::string_view factory =
      file.member_ref(file.method_handle(bootstrap.method_handle_index).member_index).class_name;
  return factory == "java/lang/invoke/LambdaMetafactory" || factory == "java/lang/invoke/StringConcatFactory";
}

// The Class constant that the instruction names, itself or through a member; else 0.
uint16_t named_class_index(const classfile::ClassFile& file, const classfile::Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  if (is_between(opcode, Opcode::kGetstatic, Opcode::kInvokeinterface))
    return file.member_ref(instruction.constant_index()).class_index;
  const bool names_class = opcode == Opcode::kNew || opcode == Opcode::kAnewarray ||
                           opcode == Opcode::kCheckcast || opcode == Opcode::kInstanceof ||
                           opcode == Opcode::kMultianewarray ||
                           ((opcode == Opcode::kLdc || opcode == Opcode::kLdcW) &&
                            file.tag(instruction.constant_index()) == ConstantTag::kClass);
  return names_class ? instruction.constant_index() : 0;
}

// Whether resolving the constant would find an accessible class that is loaded already.
bool is_at_hand(const Class& accessor, uint16_t index) {
  std::string_view name = accessor.file->class_name(index);
  if (name.starts_with('[')) {
    const classfile::TypeDescriptor element{name.substr(name.find_first_not_of('['))};
    if (is_primitive(element.type())) return true;
    name = element.class_name();
  }
  const Class* type = find_loaded_class(*accessor.loader, name);
  if (type == nullptr) type = find_loaded_class(boot_loader(), name);
  if (type == nullptr) type = find_loaded_in_image_module(name);
  return type != nullptr && can_access_class(accessor, *type);
}

bool initializes(Opcode opcode) {
  return opcode == Opcode::kGetstatic || opcode == Opcode::kPutstatic || opcode == Opcode::kInvokestatic ||
         opcode == Opcode::kNew;
}

}  // namespace

Result<std::vector<Method*>> load_listed_classes(Thread& thread, std::string_view list) {
  std::vector<Method*> methods;
  std::unordered_set<const Method*> seen;
  for (std::string_view line : split(list, '\n')) {
    const HandleScope scope(thread);
    const std::string name = replace_all(take_until(line, ' '), ".", "/");
    const Class* type = TRY(find_class(thread, boot_loader(), name));
    if (type == nullptr) type = TRY(find_in_image_module(thread, name));
    const std::string_view method_name = take_until(line, ' ');
    Method* const method = type != nullptr ? type->find_method(method_name, line) : nullptr;
    if (method != nullptr && method->info->has_code() && !method->is_class_initializer() &&
        seen.insert(method).second) {
      methods.push_back(method);
    }
  }
  return methods;
}

Result<void> link_with_call_sites(Thread& thread, Class& type) {
  TRY(link_class(thread, type));
  if (type.file == nullptr || type.file->bootstrap_method_count() == 0) return {};
  for (Method& method : type.methods) {
    for (const classfile::Instruction instruction : classfile::Instructions(method.info->code().bytecode)) {
      if (instruction.opcode() == classfile::Opcode::kInvokedynamic &&
          has_pure_bootstrap(*type.file, instruction.constant_index())) {
        TRY(resolve_instruction(thread, method.body(), instruction.bci()));
      }
    }
  }
  return {};
}

Result<void> resolve_ahead(Thread& thread, Method& method) {
  Class& holder = *method.holder;
  if (const uint16_t host = holder.file->nest_host_index(); host == 0 || is_at_hand(holder, host))
    TRY(nest_host_of(thread, holder));
  for (const classfile::Instruction instruction : classfile::Instructions(method.body().code.bytecode)) {
    const uint16_t index = named_class_index(*holder.file, instruction);
    if (index == 0 || !is_at_hand(holder, index)) continue;
    TRY(resolve_class(thread, *holder.constants, index));
    if (!initializes(instruction.opcode()))
      TRY(resolve_instruction(thread, method.body(), instruction.bci()));
  }
  return {};
}

}  // namespace bromo
