#include "loading/linking.h"

#include "classfile/subroutines.h"
#include "loading/access.h"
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

Result<void> verify(Thread& thread, Class& type) {
  BROMO_LOG(kInfo, LogTag::kVerification, "Verifying class {}", type.external_name());
  LoadedHierarchy hierarchy(thread, type);
  auto verified = verifier::verify(*type.file, hierarchy);
  if (verified.ok()) return {};
  using Kind = verifier::VerifyFailure::Kind;
  const verifier::VerifyFailure& failure = verified.error();
  if (failure.kind == Kind::kThrown) return Thrown{};
  return throw_message(thread, failure.kind == Kind::kVerify ? kVerifyError : kClassFormatError,
                       failure.message);
}

// A method's body is made where nothing can be thrown, so what could fail there is tried here.
Result<void> check_subroutines(Thread& thread, const Class& type) {
  for (const Method& method : type.methods) {
    if (!uses_subroutines(method)) continue;
    if (auto inlined = classfile::inline_subroutines(method.info->code()); !inlined.ok()) {
      return throw_new(thread, kVerifyError, "{}: {}", method.external_name(), inlined.error());
    }
  }
  return {};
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
  if (needs_verification(type)) TRY(verify(thread, type));
  TRY(check_subroutines(thread, type));
  TRY(link_dispatch_tables(thread, type));
  ClassState loaded = ClassState::kLoaded;
  type.state.compare_exchange_strong(loaded, ClassState::kLinked);
  return {};
}

}  // namespace bromo
