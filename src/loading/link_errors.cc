#include "loading/link_errors.h"

#include "classfile/descriptor.h"
#include "loading/dispatch_tables.h"
#include "loading/loader.h"
#include "loading/modules.h"
#include "runtime/exceptions.h"

namespace bromo {
namespace {

std::string describe_place(const Class& type) {
  const Module& module = *type.package->module;
  // The JDK's own versions are noise.
  const bool versioned = !module.version.empty() && !module.location.starts_with("jrt:/");
  const std::string name = module.is_named() ? fmt::format("module {}{}{}", module.name, versioned ? "@" : "",
                                                           versioned ? module.version : "")
                                             : "unnamed module";
  return fmt::format("{} of loader {}", name, describe_loader(*type.loader));
}

}  // namespace

std::string describe_origin(const Class& type) {
  return fmt::format("{} is in {}", type.external_name(), describe_place(type));
}

std::string describe_origins(const Class& first, const Class& second) {
  if (first.package->module != second.package->module)
    return describe_origin(first) + "; " + describe_origin(second);
  return fmt::format("{} and {} are in {}", first.external_name(), second.external_name(),
                     describe_place(first));
}

Thrown throw_selection_error(Thread& thread, const Class& receiver, Method& selected) {
  if (selected.holder->is_interface()) {
    if (const Method* const method = find_implementation(receiver, selected)) {
      if (!method->flags.is_public())
        return throw_new(thread, kIllegalAccessError, "'{}'", method->external_name());
    } else {
      std::string defaults;
      int count = 0;
      for (const Method* candidate :
           most_specific_methods(receiver, selected.name(), selected.descriptor())) {
        if (candidate->flags.is_abstract()) continue;
        defaults += fmt::format(" {}.{}", candidate->holder->name, candidate->name());
        ++count;
      }
      if (count > 1)
        return throw_new(thread, kIncompatibleClassChangeError, "Conflicting default methods:{}", defaults);
    }
  }
  const Class& holder = *selected.holder;
  return throw_new(
      thread, kAbstractMethodError,
      "Receiver class {} does not define or inherit an implementation of the resolved method 'abstract {} "
      "{}({})' of {} {}.",
      receiver.external_name(),
      classfile::external_type_name(classfile::MethodDescriptor(selected.descriptor()).result().text),
      selected.name(), classfile::external_parameter_names(selected.descriptor()),
      holder.is_interface()        ? "interface"
      : holder.flags.is_abstract() ? "abstract class"
                                   : "class",
      holder.external_name());
}

Thrown throw_missing_interface(Thread& thread, const Class& receiver, const Class& interface) {
  return throw_new(thread, kIncompatibleClassChangeError,
                   "Class {} does not implement the requested interface {}", receiver.external_name(),
                   interface.external_name());
}

Thrown throw_class_cast(Thread& thread, const Class& actual, const Class& wanted) {
  return throw_new(thread, kClassCastException, "class {} cannot be cast to class {} ({})",
                   actual.external_name(), wanted.external_name(), describe_origins(actual, wanted));
}

Thrown throw_array_store(Thread& thread, const Class& actual) {
  return throw_message(thread, kArrayStoreException, actual.external_name());
}

}  // namespace bromo
