#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/class.h"
#include "runtime/handle.h"
#include "support/function_ref.h"
#include "support/result.h"

namespace bromo {

// Names are as in class files. Those of arrays, "[Ljava/lang/String;", are understood too.

Loader& boot_loader();
// The VM's side of a java.lang.ClassLoader; null is the boot loader. Valid while that object lives.
Loader& loader_of(Ref class_loader);
Handle loader_object(Thread& thread, const Loader& loader);
// The boot, platform and application loaders, whose classes are never unloaded, weak hidden ones apart.
bool is_builtin(const Loader& loader);
bool is_boot_or_platform(const Loader& loader);
// As in error messages: "'bootstrap'", "'app'", "p.MyLoader @1b6d3586".
std::string describe_loader(const Loader& loader);

// A class that this loader has defined or been recorded as initiating, else null. Reaches no safepoint.
Class* find_loaded_class(Loader& loader, std::string_view name);
// As Class.forName without initialisation: null, or the loader's own ClassNotFoundException, if there is
// none.
Result<Class*> find_class(Thread& thread, Loader& loader, std::string_view name);
// As resolution does: NoClassDefFoundError if there is none.
Result<Class*> load_class(Thread& thread, Loader& loader, std::string_view name);
// The class of a field descriptor or "V": "I", "Lp/C;", "[J".
Result<Class*> load_type(Thread& thread, Loader& loader, std::string_view descriptor);

Result<Class*> array_class_of(Thread& thread, Class& component);

struct ClassDefinition {
  Loader* loader = nullptr;
  std::string_view name;  // Empty if the caller does not know it. For a hidden class, the name to use.
  std::span<const uint8_t> bytes;
  Handle protection_domain;
  std::string_view source;  // For the log.

  bool from_boot_path = false;  // If two threads race to define it, both get the winner's class.
  bool trusted = false;         // From the run-time image, so its names need no checking.

  bool hidden = false;
  bool strong = false;         // A hidden class that lives as long as its loader.
  bool privileged = false;     // Honour the JDK's VM annotations whatever the loader.
  Class* nest_host = nullptr;  // For a hidden nestmate.
  Handle class_data;
};

// Leaves a handle to the new class's mirror in the caller's scope.
Result<Class*> define_class(Thread& thread, const ClassDefinition& definition);

// Every class that is loaded, arrays included. `visit` must not reach a safepoint.
void for_each_class(FunctionRef<void(Class&)> visit);

}  // namespace bromo
