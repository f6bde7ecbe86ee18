// A test writes an image in a marked environment and searches it for the marks, which finds what these tables
// lack.

#include "jdk/image/process_state.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "classfile/class_file.h"
#include "loading/library_objects.h"
#include "loading/loader.h"
#include "model/constant_pool.h"
#include "model/field.h"
#include "runtime/fields.h"
#include "runtime/java_calls.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "support/format.h"
#include "support/os.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

using classfile::ConstantTag;

// These go back to being uninitialised. Their initialisers read the environment, or set statics in libjava.
constexpr std::string_view kReinitialized[] = {
    "java/io/File",
    "java/io/FileDescriptor",
    "java/io/FileInputStream",
    "java/io/FileOutputStream",
    "java/io/UnixFileSystem",
    "java/lang/Terminator",
    "java/lang/Thread$ThreadIdentifiers",
    "jdk/internal/misc/Signal",
    "jdk/internal/util/StaticProperty",
};

struct StaticField {
  std::string_view holder;
  std::string_view name;
};

constexpr StaticField kLoadersHome{"jdk/internal/loader/BootLoader", "JAVA_HOME"};
constexpr StaticField kProcessorCount{"java/util/concurrent/ConcurrentHashMap", "NCPU"};
constexpr StaticField kApplicationLoader{"jdk/internal/loader/ClassLoaders", "APP_LOADER"};
constexpr StaticField kBootLayer{"java/lang/System", "bootLayer"};

// These are zeroed. The library sets most of them again itself.
constexpr StaticField kCleared[] = {
    {"java/lang/System", "in"},
    {"java/lang/System", "out"},
    {"java/lang/System", "err"},
    {"java/lang/System", "initialIn"},
    {"java/lang/System", "initialErr"},
    {"java/lang/System", "props"},
    {"java/lang/System", "lineSeparator"},
    {"java/lang/System", "notSupportedJnuEncoding"},
    {"java/lang/ref/SoftReference", "clock"},
    {"java/nio/charset/Charset", "cache1"},
    {"java/nio/charset/Charset", "cache2"},
    {"java/nio/charset/Charset", "defaultCharset"},
    {"jdk/internal/misc/VM", "initLevel"},
    {"jdk/internal/misc/VM", "savedProps"},
    {"jdk/internal/misc/VM", "directMemory"},
    {"jdk/internal/util/SystemProps", "customTmpdir"},
    kLoadersHome,
    kProcessorCount,
};

// These start threads, open files or keep what they find in other classes, so there is no going back.
constexpr std::string_view kNeverInitialized[] = {
    "java/lang/ProcessEnvironment",
    "java/lang/VirtualThread",
    "java/security/SecureRandom",
    "java/util/Locale",
    "java/util/TimeZone",
    "java/util/concurrent/ForkJoinPool",
    "java/util/concurrent/ThreadLocalRandom",
    "jdk/internal/jimage/ImageReaderFactory",
    "jdk/internal/ref/CleanerFactory",
    "sun/nio/fs/DefaultFileSystemProvider",
};

// The properties that these name are read again at each start.
constexpr std::string_view kRereadProperties[] = {
    "java/lang/System",     "java/lang/VersionProps",        "jdk/internal/loader/ClassLoaders",
    "jdk/internal/misc/VM", "jdk/internal/util/SystemProps",
};

bool is_listed(std::span<const std::string_view> names, const Class& type) {
  return std::find(names.begin(), names.end(), type.name) != names.end();
}

Class& loaded(std::string_view name) {
  Class* const type = find_loaded_class(boot_loader(), name);
  if (type == nullptr) fatal(fmt::format("the library did not load {} as it started", name));
  return *type;
}

Field& field_of(StaticField wanted) {
  for (Field& field : loaded(wanted.holder).fields) {
    if (field.name() == wanted.name) return field;
  }
  fatal(fmt::format("{} has no field {}", wanted.holder, wanted.name));
}

template <typename T>
T get_static(StaticField field) {
  return get(*loaded(field.holder).mirror, LibraryField<T>{field_of(field).offset});
}

template <typename T>
void set_static(StaticField field, T value) {
  set(*loaded(field.holder).mirror, LibraryField<T>{field_of(field).offset}, value);
}

// Storing null needs no barrier.
void clear(const Field& field) {
  std::memset(field.holder->mirror->address() + field.offset, 0, size_of(field.type));
}

void uninitialize(Class& type) {
  type.state = std::min(type.state.load(), ClassState::kLinked);
  for (const Field& field : type.fields) {
    if (field.flags.is_static()) clear(field);
  }
}

// Makes instructions ask again before they use a class that is no longer initialised.
void withdraw_initialized_bits(const ConstantPool& pool) {
  for (uint16_t index = 1; index < pool.file->constant_count(); ++index) {
    ConstantEntry& entry = pool.entries[index];
    if (!entry.is_resolved()) continue;
    const ConstantTag tag = pool.file->tag(index);
    if (tag == ConstantTag::kClass && !entry.named_class().is_initialized()) {
      entry.detail &= ~ConstantEntry::kInstantiable;
    } else if (tag == ConstantTag::kFieldref && !entry.as<Field>().holder->is_initialized()) {
      entry.detail &=
          ~(ConstantEntry::kGetStatic | ConstantEntry::kPutStatic | ConstantEntry::kPutFinalStatic);
    } else if ((tag == ConstantTag::kMethodref || tag == ConstantTag::kInterfaceMethodref) &&
               (entry.detail & ConstantEntry::kInvokeStatic) != 0 &&
               !entry.as<Method>().holder->is_initialized()) {
      entry.detail &= ~ConstantEntry::kInvokeStatic;
    }
  }
}

LibraryField<Ref> class_path_field() {
  return library_field<Ref>(loaded("jdk/internal/loader/BuiltinClassLoader"), "ucp");
}

Result<JavaValue> get_property(Thread& thread, std::string_view name) {
  const Handle key = TRY(new_string(thread, name));
  return call_static(thread, *library::classes.system, "getProperty",
                     "(Ljava/lang/String;)Ljava/lang/String;", {key});
}

// As ClassLoaders does: an empty path is the working folder, unless the program is a module.
Result<void> set_class_path(Thread& thread) {
  const JavaValue text = TRY(get_property(thread, "java.class.path"));
  const bool is_none = string_length(*text.as_object()) == 0 && vm_options().property("jdk.module.main");
  const Handle path =
      TRY(construct(thread, loaded("jdk/internal/loader/URLClassPath"), "(Ljava/lang/String;Z)V",
                    {is_none ? Handle() : text.as_object(), false}));
  set(get_static<Ref>(kApplicationLoader), class_path_field(), *path);
  return {};
}

Result<void> apply_extra_module_options(Thread& thread) {
  const auto& properties = vm_options().properties;
  if (std::none_of(properties.begin(), properties.end(), [](const SystemProperty& property) {
        return property.name.starts_with("jdk.module.add");
      })) {
    return {};
  }
  const Handle layer(thread, get_static<Ref>(kBootLayer));
  for (const std::string_view step : {"addExtraReads", "addExtraExportsAndOpens"}) {
    TRY(call_static(thread, loaded("jdk/internal/module/ModuleBootstrap"), step, "(Ljava/lang/ModuleLayer;)V",
                    {layer}));
  }
  return {};
}

}  // namespace

Result<void, std::string> forget_process_state() {
  for (const std::string_view name : kNeverInitialized) {
    const Class* const type = find_loaded_class(boot_loader(), name);
    if (type != nullptr && type->is_initialized())
      return fmt::format("{} may not be initialised in a boot image", type->external_name());
  }
  set(get_static<Ref>(kApplicationLoader), class_path_field(), Ref());
  for (const StaticField& cleared : kCleared) clear(field_of(cleared));
  for (const std::string_view name : kReinitialized) uninitialize(loaded(name));
  for_each_class([](const Class& type) {
    if (type.constants != nullptr) withdraw_initialized_bits(*type.constants);
  });
  return {};
}

void with_process_state_variable(FunctionRef<void()> compile) {
  const auto toggle_final = [] {
    for (const StaticField& field : {kLoadersHome, kProcessorCount})
      field_of(field).flags.bits ^= AccessFlags::kFinal;
  };
  toggle_final();
  compile();
  toggle_final();
}

Result<void> recreate_process_state(Thread& thread) {
  constexpr int32_t kModulesReady = 2;
  set_static<int32_t>(kProcessorCount, processor_count());
  TRY(adopt_as_java_thread(thread, "main", {}, false));
  TRY(call_static(thread, *library::classes.system, "initPhase1", "()V"));
  const JavaValue home = TRY(get_property(thread, "java.home"));
  set_static(kLoadersHome, *home.as_object());
  TRY(set_class_path(thread));
  TRY(apply_extra_module_options(thread));
  TRY(call_static(thread, loaded("jdk/internal/misc/VM"), "initLevel", "(I)V", {kModulesReady}));
  return {};
}

// A name can only have come from a string constant that has been resolved.
std::string frozen_property_names() {
  std::set<std::string_view> names;
  for_each_class([&](const Class& type) {
    if (type.file == nullptr || is_listed(kReinitialized, type) || is_listed(kRereadProperties, type)) return;
    // Its constants are the names of packages and classes, thousands of them.
    if (type.name.starts_with("jdk/internal/module/SystemModules$")) return;
    for (uint16_t index = 1; index < type.file->constant_count(); ++index) {
      if (type.file->tag(index) != ConstantTag::kString || !type.constants->entries[index].is_resolved())
        continue;
      const std::string_view text = type.file->string_value(index);
      if (text.find('.', 1) != std::string_view::npos && text.find_first_of(" \n") == std::string_view::npos)
        names.insert(text);
    }
  });
  std::string lines = "\n";
  for (const std::string_view name : names) lines += fmt::format("{}\n", name);
  return lines;
}

}  // namespace bromo
