// The -ea and -da options, as classes and their loaders see them.

#include <string>
#include <vector>

#include "jdk/entry.h"
#include "loading/library_objects.h"
#include "loading/loader.h"
#include "runtime/allocation.h"
#include "runtime/fields.h"
#include "runtime/strings.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

const AssertionDirective* last_directive(std::string_view name, bool is_package) {
  const AssertionDirective* last = nullptr;
  for (const AssertionDirective& directive : vm_options().assertion_directives) {
    if (directive.is_package == is_package && directive.name == name) last = &directive;
  }
  return last;
}

// The one for the class itself, else for the nearest package around it, else null.
const AssertionDirective* directive_for(std::string_view class_name) {
  const AssertionDirective* directive = last_directive(class_name, false);
  if (directive == nullptr && class_name.find('.') == std::string_view::npos) return last_directive("", true);
  std::string_view package = class_name;
  while (directive == nullptr && package.find('.') != std::string_view::npos) {
    package = package.substr(0, package.rfind('.'));
    directive = last_directive(package, true);
  }
  return directive;
}

// Fills in the two parallel arrays that an AssertionStatusDirectives has for classes, or for packages.
Result<void> list_directives(Thread& thread, Handle result, bool of_packages) {
  std::vector<const AssertionDirective*> chosen;
  for (const AssertionDirective& directive : vm_options().assertion_directives) {
    if (directive.is_package == of_packages) chosen.push_back(&directive);
  }
  const Handle names = TRY(new_array_of(thread, *library::classes.string, chosen.size(),
                                        [&](size_t i) { return new_string(thread, chosen[i]->name); }));
  const Handle enabled = TRY(new_array(thread, library::classes.primitive_array(ValueType::kBoolean),
                                       static_cast<int32_t>(chosen.size())));
  for (size_t i = 0; i < chosen.size(); ++i) array_elements<bool>(*enabled)[i] = chosen[i]->enabled;

  const Class& type = class_of(*result);
  set(*result, library_field<Ref>(type, of_packages ? "packages" : "classes"), *names);
  set(*result, library_field<Ref>(type, of_packages ? "packageEnabled" : "classEnabled"), *enabled);
  return {};
}

}  // namespace

JVM_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv* env, Handle /*unused*/, Handle mirror) {
  return enter(env, [&](Thread& /*thread*/) {
    const Class& type = mirrored_class(*mirror);
    if (type.file == nullptr) return false;
    const VmOptions& options = vm_options();
    if (!options.assertion_directives.empty()) {
      if (const AssertionDirective* directive = directive_for(type.external_name()))
        return directive->enabled;
    }
    return type.loader == &boot_loader() ? options.system_assertions : options.user_assertions;
  });
}

JVM_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv* env, Handle /*unused*/) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    Class* type = TRY(load_class(thread, boot_loader(), "java/lang/AssertionStatusDirectives"));
    const Handle result = TRY(new_blank_instance(thread, *type));
    TRY(list_directives(thread, result, /*of_packages=*/false));
    TRY(list_directives(thread, result, /*of_packages=*/true));
    set(*result, library_field<bool>(*type, "deflt"), vm_options().user_assertions);
    return result;
  });
}

}  // namespace bromo
