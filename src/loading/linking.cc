#include "loading/linking.h"

#include "classfile/subroutines.h"
#include "loading/access.h"
#include "loading/agent_hooks.h"
#include "loading/class_version.h"
#include "loading/dispatch_tables.h"
#include "loading/image_modules.h"
#include "loading/loader.h"
#include "loading/resolution.h"
#include "runtime/exceptions.h"
#include "runtime/stack_limits.h"
#include "support/log.h"
#include "support/vm_options.h"
#include "verifier/verifier.h"

namespace bromo {
namespace {

// Answers the verifier from the classes that one class's loader finds.
class LoadedHierarchy final : public verifier::ClassHierarchy {
 public:
  LoadedHierarchy(Thread& thread, Class& type) : thread_(thread), type_(type) {}

  Result<bool> is_interface(std::string_view name) override {
    const Class* const type = TRY(load(name));
    return type->is_interface();
  }

  Result<bool> is_subclass(std::string_view name, std::string_view ancestor) override {
    const Class* const type = TRY(load(name));
    const Class* const other = TRY(load(ancestor));
    return type->is_subtype_of(*other);
  }

  bool has_superclass_named(std::string_view name) override { return superclass_named(name) != nullptr; }

  Result<bool> is_protected_in_other_package(std::string_view holder, std::string_view name,
                                             std::string_view descriptor) override {
    const auto is_guarded = [&](const auto* member) {
      return member != nullptr && member->flags.is_protected() && !same_package(*member->holder, type_);
    };
    Class& named = *superclass_named(holder);
    return descriptor.starts_with('(') ? is_guarded(lookup_method(named, name, descriptor))
                                       : is_guarded(lookup_field(named, name, descriptor));
  }

 private:
  Result<Class*> load(std::string_view name) {
    return name == type_.file->name() ? &type_ : load_class(thread_, *type_.loader, name);
  }

  Class* superclass_named(std::string_view name) const {
    Class* super = type_.super;
    while (super != nullptr && super->name != name) super = super->super;
    return super;
  }

  Thread& thread_;
  Class& type_;
};

bool needs_verification(const Class& type) {
  const VerifyMode mode = vm_options().verify_mode;
  return mode == VerifyMode::kAll ||
         (mode == VerifyMode::kRemote && type.loader != &boot_loader() && !is_image_class(type));
}

Result<void> verify(Thread& thread, Class& type, const classfile::ClassFile& file) {
  BROMO_LOG(kInfo, LogTag::kVerification, "Verifying class {}", type.external_name());
  LoadedHierarchy hierarchy(thread, type);
  auto verified = verifier::verify(file, hierarchy);
  if (verified.ok()) return {};
  using Kind = verifier::VerifyFailure::Kind;
  const verifier::VerifyFailure& failure = verified.error();
  if (failure.kind == Kind::kThrown) return Thrown{};
  return throw_message(thread, failure.kind == Kind::kVerify ? kVerifyError : kClassFormatError,
                       failure.message);
}

// A method's body is made where nothing can be thrown, so what could fail there is tried here.
Result<void> check_subroutines(Thread& thread, const Method& method, const classfile::Code& code) {
  auto inlined = classfile::inline_subroutines(code);
  if (inlined.ok()) return {};
  return throw_new(thread, kVerifyError, "{}: {}", method.external_name(), inlined.error());
}

}  // namespace

// No lock is held, since verification runs class loaders. Threads that race do the same work.
Result<void> link_class(Thread& thread, Class& type) {
  if (type.is_linked()) return {};
  TRY(check_stack(thread));
  const HandleScope scope(thread);
  mirror_of(thread, type);
  if (type.super != nullptr) TRY(link_class(thread, *type.super));
  for (Class* interface : type.interfaces) TRY(link_class(thread, *interface));
  if (needs_verification(type)) TRY(verify(thread, type, *type.file));
  for (const Method& method : type.methods) {
    if (uses_subroutines(method)) TRY(check_subroutines(thread, method, method.info->code()));
  }
  TRY(link_dispatch_tables(thread, type));
  ClassState loaded = ClassState::kLoaded;
  const bool is_first = type.state.compare_exchange_strong(loaded, ClassState::kLinked);
  if (AgentHooks* const agents = agent_hooks; agents != nullptr && is_first && type.file != nullptr)
    agents->class_linked(thread, type);
  return {};
}

Result<void> verify_replacement(Thread& thread, Class& type, const classfile::ClassFile& file) {
  if (vm_options().verify_mode != VerifyMode::kNone) TRY(verify(thread, type, file));
  for (size_t i = 0; i < type.methods.size(); ++i) {
    const classfile::Code code = file.methods()[i].code();
    if (classfile::has_subroutines(code)) TRY(check_subroutines(thread, type.methods[i], code));
  }
  return {};
}

}  // namespace bromo
