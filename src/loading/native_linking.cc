#include "loading/native_linking.h"

#include <dlfcn.h>

#include <cctype>
#include <optional>
#include <vector>

#include "loading/agent_hooks.h"
#include "loading/loader.h"
#include "model/library.h"
#include "model/method_body.h"
#include "runtime/exceptions.h"
#include "runtime/java_calls.h"
#include "runtime/strings.h"
#include "support/log.h"

namespace bromo {
namespace {

void* java_library = nullptr;

// JNI's escapes. Returns nothing for a name that would read as holding one, such as "a/1b".
std::optional<std::string> mangle(std::string_view text) {
  std::string mangled;
  bool after_separator = true;
  for (const uint16_t unit : text_units(text)) {
    if (after_separator && unit >= '0' && unit <= '3') return std::nullopt;
    after_separator = unit == '/';
    constexpr std::u16string_view kEscaped = u"_;[";
    if (unit < 0x80 && std::isalnum(unit) != 0) {
      mangled += static_cast<char>(unit);
    } else if (unit == '/') {
      mangled += '_';
    } else if (const size_t escape = kEscaped.find(unit); escape != std::u16string_view::npos) {
      mangled += fmt::format("_{}", escape + 1);
    } else {
      mangled += fmt::format("_0{:04x}", unit);
    }
  }
  return mangled;
}

// The short name, then the one with the parameter types.
std::vector<std::string> jni_names(const Method& method) {
  const std::string_view descriptor = method.descriptor();
  const auto holder = mangle(method.holder->name);
  const auto name = mangle(method.name());
  if (!holder || !name) return {};
  std::vector names{fmt::format("Java_{}_{}", *holder, *name)};
  if (const auto parameters = mangle(descriptor.substr(1, descriptor.rfind(')') - 1)))
    names.push_back(names[0] + "__" + *parameters);
  return names;
}

Result<const void*> ask_class_loader(Thread& thread, const Method& method, const std::string& jni_name) {
  const Handle entry_name = TRY(new_string(thread, jni_name));
  const Handle java_name = TRY(new_string(thread, method.name()));
  const JavaValue address =
      TRY(call_static(thread, *library::classes.class_loader, "findNative",
                      "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J",
                      {loader_object(thread, *method.holder->loader), mirror_of(thread, *method.holder),
                       entry_name, java_name}));
  return reinterpret_cast<const void*>(address.as_long());
}

Result<const void*> find_function(Thread& thread, const Method& method) {
  const bool is_boot = method.holder->loader == &boot_loader();
  if (const void* const function = is_boot ? find_vm_native(method) : nullptr) return function;
  const std::vector<std::string> names = jni_names(method);
  for (const std::string& name : names) {
    if (const void* const function = is_boot ? find_in_java_library(name.c_str()) : nullptr) return function;
  }
  for (const std::string& name : names) {
    const void* const function = TRY(ask_class_loader(thread, method, name));
    if (function != nullptr) return function;
  }
  if (AgentHooks* const agents = agent_hooks) {
    for (const std::string& name : names) {
      if (const void* const function = agents->find_symbol(name.c_str())) return function;
    }
    if (const Method* const wrapper = agents->wrapper_of(method)) return find_function(thread, *wrapper);
  }
  return throw_new(thread, kUnsatisfiedLinkError, "'{}'", method.external_name());
}

}  // namespace

const void* (*find_vm_native)(const Method& method) = nullptr;

void set_java_library(void* handle) { java_library = handle; }

const void* find_in_java_library(const char* symbol) { return dlsym(java_library, symbol); }

Result<const void*> bind_native_method(Thread& thread, Method& method) {
  const HandleScope scope(thread);
  const void* const function = TRY(find_function(thread, method));
  BROMO_LOG(kDebug, LogTag::kJniResolve, "[Dynamic-linking native method {}.{} ... JNI]",
            method.holder->external_name(), method.name());
  method.body().native_function = function;
  return function;
}

}  // namespace bromo
