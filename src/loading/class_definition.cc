// From bytes to a loaded class: JVMS 5.3.5.

#include <algorithm>
#include <cstring>
#include <vector>

#include "classfile/descriptor.h"
#include "loading/access.h"
#include "loading/agent_hooks.h"
#include "loading/class_record.h"
#include "loading/class_version.h"
#include "loading/dispatch_tables.h"
#include "loading/library_loading.h"
#include "loading/link_errors.h"
#include "loading/loader.h"
#include "loading/unloading.h"
#include "model/image_state.h"
#include "model/library.h"
#include "runtime/exceptions.h"
#include "runtime/monitors.h"
#include "runtime/stack_limits.h"
#include "support/log.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

using classfile::ClassFile;
using classfile::external_class_name;

BROMO_IMAGE_STATE std::atomic<uint64_t> hidden_count = 0;

// Marks a class whose supertypes this thread is loading. Meeting it again means that it is its own ancestor.
class Deriving {
 public:
  Deriving(const Loader& loader, std::string_view name) : loader_(loader), name_(name), outer_(innermost_) {
    innermost_ = this;
  }
  ~Deriving() { innermost_ = outer_; }
  Deriving(const Deriving&) = delete;

  bool is_circular() const {
    const Deriving* other = outer_;
    while (other != nullptr && (&other->loader_ != &loader_ || other->name_ != name_)) other = other->outer_;
    return other != nullptr;
  }

 private:
  static inline thread_local const Deriving* innermost_ = nullptr;
  const Loader& loader_;
  std::string_view name_;
  const Deriving* outer_;
};

bool has_finalizer(const Class& type) {
  const Method* const finalize = type.find_method("finalize", "()V");
  if (finalize == nullptr || finalize->flags.is_static())
    return type.super != nullptr && type.super->has_finalizer;
  const bool only_returns = finalize->info->code().bytecode.size() == 1;
  return vm_options().finalization && !only_returns;
}

// The steps of one definition. The file is parsed into scratch memory, and moves to the loader's arena only
// once the usual reasons to fail are past, so that a program which keeps trying a broken class loses nothing.
class Definer {
 public:
  Definer(Thread& thread, const ClassDefinition& definition)
      : thread_(thread), definition_(definition), loader_(*definition.loader) {}

  Result<Class*> define() {
    if (agents_ != nullptr && !definition_.hidden) {
      transformation_ = agents_->transform(
          thread_, {&loader_, definition_.name, definition_.protection_domain, definition_.bytes});
    }
    TRY(parse());
    TRY(choose_name());
    if (Class* const existing = definition_.hidden ? nullptr : find_loaded_class(loader_, name_))
      return already_defined(*existing);
    package_ = &package_for(loader_, name_);
    if (transformation_.changed()) agents_->module_transformed(thread_, *package_->module);
    TRY(load_supertypes());
    const VtablePlan plan = TRY(plan_vtable(thread_, *file_, super_, *package_));

    // A boot image has no room for what can be unloaded.
    const bool is_weak = definition_.hidden && !definition_.strong && vm_options().dump_boot_image.empty();
    auto own_group = is_weak ? std::make_unique<ClassGroup>(true) : nullptr;
    ClassGroup& group = own_group ? *own_group : loader_.group;
    TRY(make_room_for_metadata(thread_, file_->size(), group.unloadable()));
    Class& type = build(group, plan);
    if (type.instance_size >= kNullGuardSize) {
      return throw_new(thread_, kLinkageError, "class {} has more than {} bytes of instance fields",
                       type.external_name(), kNullGuardSize);
    }
    const Handle mirror =
        TRY(create_mirror(thread_, type, definition_.protection_domain, definition_.class_data));
    if (own_group) adopt(std::move(own_group), type);
    return publish(type, mirror);
  }

 private:
  Result<void> parse() {
    const bool trusted = definition_.trusted && !transformation_.changed();
    const classfile::ParseOptions options{definition_.name, trusted, vm_options().enable_preview};
    auto parsed = classfile::parse(transformation_.result(definition_.bytes), options, [&](size_t size) {
      scratch_ = std::make_unique<std::byte[]>(size);
      return scratch_.get();
    });
    if (!parsed.ok())
      return throw_message(thread_, {parsed.error().exception_class()}, parsed.error().message);
    file_ = parsed.value();
    return {};
  }

  Result<void> choose_name() {
    name_ = definition_.name.empty() ? file_->name() : definition_.name;
    if (definition_.hidden) {
      name_ += fmt::format("+{:#018x}", ++hidden_count);
    } else if (name_ != file_->name()) {
      return throw_new(thread_, kNoClassDefFoundError, "{} (wrong name: {})", name_, file_->name());
    }
    if (name_.starts_with("java/") && !is_boot_or_platform(loader_)) {
      return throw_new(thread_, kSecurityException, "Prohibited package name: {}",
                       external_class_name(classfile::package_of(name_)));
    }
    return {};
  }

  Result<Class*> already_defined(Class& existing) {
    // The VM reads these without the loader's lock, so it may race with itself or with the loader.
    if (definition_.from_boot_path || (is_builtin(loader_) && definition_.source.starts_with("jrt:/")))
      return &existing;
    return throw_new(thread_, kLinkageError, "loader {} attempted duplicate {} definition for {}. ({})",
                     describe_loader(loader_), existing.is_interface() ? "interface" : "class",
                     existing.external_name(), describe_origin(existing));
  }

  Result<void> load_supertypes() {
    const Deriving deriving(loader_, name_);
    if (deriving.is_circular()) return throw_message(thread_, kClassCircularityError, name_);
    TRY(check_stack(thread_));
    for (const uint16_t index : file_->interfaces()) {
      Class* const interface = TRY(load_class(thread_, loader_, file_->class_name(index)));
      supertypes_.push_back(interface);
      if (!interface->is_interface()) {
        return throw_new(thread_, kIncompatibleClassChangeError,
                         "class {} can not implement {}, because it is not an interface ({})",
                         external_class_name(name_), interface->external_name(), describe_origin(*interface));
      }
    }
    if (file_->super_class_index() != 0) {
      super_ = TRY(load_class(thread_, loader_, file_->super_name()));
      supertypes_.push_back(super_);
      TRY(check_superclass());
    }
    for (const Class* supertype : supertypes_) TRY(check_may_derive_from(*supertype));
    return {};
  }

  Result<void> check_superclass() {
    if (super_->is_interface()) {
      return throw_new(thread_, kIncompatibleClassChangeError, "class {} has interface {} as super class",
                       external_class_name(name_), super_->external_name());
    }
    if (super_->flags.is_final()) {
      return throw_new(thread_, kIncompatibleClassChangeError, "class {} cannot inherit from final class {}",
                       external_class_name(name_), super_->external_name());
    }
    return {};
  }

  bool is_permitted_by(const Class& sealed) const {
    if (sealed.package->module != package_->module ||
        (!file_->flags().is_public() && sealed.package != package_))
      return false;
    const auto permitted = sealed.file->permitted_subclasses();
    return std::any_of(permitted.begin(), permitted.end(),
                       [&](uint16_t index) { return sealed.file->class_name(index) == name_; });
  }

  Result<void> check_may_derive_from(const Class& supertype) {
    if (supertype.file->is_sealed() && !is_permitted_by(supertype)) {
      const std::string_view verb = !supertype.is_interface()       ? "inherit from"
                                    : file_->flags().is_interface() ? "extend"
                                                                    : "implement";
      return throw_new(thread_, kIncompatibleClassChangeError, "class {} cannot {} sealed {} {}",
                       external_class_name(name_), verb, supertype.is_interface() ? "interface" : "class",
                       supertype.external_name());
    }
    if (can_access_class(*package_, supertype)) return {};
    return throw_new(thread_, kIllegalAccessError, "class {} cannot access its {} {} ({})",
                     external_class_name(name_),
                     supertype.is_interface()        ? "superinterface"
                     : supertype.flags.is_abstract() ? "abstract superclass"
                                                     : "superclass",
                     supertype.external_name(), describe_origin(supertype));
  }

  Class& build(ClassGroup& group, const VtablePlan& plan) {
    const auto* const file = static_cast<const ClassFile*>(
        std::memcpy(group.allocate_stable(file_->size()), scratch_.get(), file_->size()));
    const std::string_view name = definition_.hidden ? group.copy(name_) : file->name();
    Class& type = new_class_record(
        group, loader_, {name, super_, !file->flags().is_interface(), supertypes_, plan.slots.size()});
    type.file = file;
    type.flags = file->flags();
    type.package = package_;
    type.is_hidden = definition_.hidden;
    type.is_privileged = definition_.privileged || is_boot_or_platform(loader_);
    type.nest_host = definition_.nest_host;
    type.interfaces = group.copy<Class*>(std::span(supertypes_).first(file->interfaces().size()));
    type.is_cloneable = std::any_of(supertypes_.begin(), supertypes_.end(),
                                    [](const Class* other) { return other->is_cloneable; });
    if (super_ != nullptr) {
      type.super = super_;
      type.kind = super_->kind;
      type.reference_strength = super_->reference_strength;
      type.is_record =
          super_ == library::classes.record && type.flags.is_final() && file->has_record_attribute();
    }
    auto* const version = group.make<ClassVersion>(type, *file);
    if (transformation_.repeatable)
      version->untransformed = group.copy(transformation_.base(definition_.bytes));
    type.constants = version;

    lay_out_instance(type, is_loading_library() ? adapt_library_class(type) : std::vector<ValueType>());
    make_methods(type, plan);
    type.has_finalizer = has_finalizer(type);
    return type;
  }

  static void adopt(std::unique_ptr<ClassGroup> group, const Class& type) {
    group->anchor = type.mirror;
    const std::lock_guard lock(loading_mutex());
    unloadable_owners().hidden_groups.push_back(std::move(group));
  }

  Result<Class*> publish(Class& type, Handle mirror) {
    // From here on the class is known to others, so its mirror must live as long as its group.
    if (type.unloadable && type.arena == &loader_.group) TRY(retain_in_loader(thread_, loader_, mirror));
    enroll_class(thread_, type);
    if (!type.is_hidden) {
      Class* const recorded = TRY(record_class(thread_, loader_, type));
      if (recorded != &type) return already_defined(*recorded);
    }
    if (definition_.from_boot_path) {
      const std::lock_guard lock(loading_mutex());
      if (package_->boot_location.empty()) package_->boot_location = loader_.group.copy(definition_.source);
    }
    count_loaded_class();
    BROMO_LOG(kInfo, LogTag::kClassLoad, "{} source: {}", type.external_name(), definition_.source);
    if (agents_ != nullptr) agents_->class_loaded(thread_, type);
    return &type;
  }

  Thread& thread_;
  const ClassDefinition& definition_;
  Loader& loader_;
  AgentHooks* const agents_ = agent_hooks;
  Transformation transformation_;
  std::unique_ptr<std::byte[]> scratch_;
  const ClassFile* file_ = nullptr;
  std::string name_;
  Package* package_ = nullptr;
  Class* super_ = nullptr;
  std::vector<Class*> supertypes_;  // The interfaces, then the superclass.
};

}  // namespace

Result<Class*> define_class(Thread& thread, const ClassDefinition& definition) {
  const MonitorScope lock(thread, definition.hidden ? Handle() : loading_lock(thread, *definition.loader));
  return Definer(thread, definition).define();
}

}  // namespace bromo
