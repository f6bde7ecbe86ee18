#include "loading/redefinition.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "loading/agent_hooks.h"
#include "loading/class_schema.h"
#include "loading/class_version.h"
#include "loading/library_objects.h"
#include "loading/linking.h"
#include "loading/loader.h"
#include "loading/modules.h"
#include "loading/observer.h"
#include "loading/unloading.h"
#include "model/field.h"
#include "model/library.h"
#include "model/method_body.h"
#include "model/profile.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/safepoint.h"
#include "support/log.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

using classfile::Bytes;
using classfile::ClassFile;
using enum RedefinitionError;

// Agents mostly switch a class between a few forms, so a version that comes back is used again.
constexpr int kVersionsSearched = 32;

bool are_equal(Bytes one, Bytes other) {
  return std::equal(one.begin(), one.end(), other.begin(), other.end());
}

// A file that has passed every check, in scratch memory.
struct Replacement {
  Class* type = nullptr;
  std::vector<uint8_t> untransformed;
  std::unique_ptr<std::byte[]> memory;
  const ClassFile* file = nullptr;
};

RedefinitionError take_error(Thread& thread, const Class& type) {
  const RedefinitionError error = exception_is(thread, kOutOfMemoryError)   ? kOutOfMemory
                                  : exception_is(thread, kClassFormatError) ? kMalformed
                                                                            : kUnverifiable;
  const Handle exception = take_exception(thread);
  BROMO_LOG(kInfo, LogTag::kVerification, "Cannot redefine {}: {}", type.external_name(),
            describe_exception(*exception));
  return error;
}

Result<void, RedefinitionError> parse(Bytes bytes, Replacement& replacement) {
  const classfile::ParseOptions options{replacement.type->name, false, vm_options().enable_preview};
  auto parsed = classfile::parse(bytes, options, [&](size_t size) {
    replacement.memory = std::make_unique<std::byte[]>(size);
    return replacement.memory.get();
  });
  if (parsed.ok()) {
    replacement.file = parsed.value();
    return {};
  }
  BROMO_LOG(kInfo, LogTag::kVerification, "Cannot redefine {}: {}", replacement.type->external_name(),
            parsed.error().message);
  return parsed.error().kind == classfile::FormatError::Kind::kUnsupportedClassVersion ? kUnsupportedVersion
                                                                                       : kMalformed;
}

Result<Replacement, RedefinitionError> prepare(Thread& thread, const Redefinition& request) {
  Class& type = *request.type;
  const HandleScope scope(thread);
  if (!link_class(thread, type).ok()) return take_error(thread, type);

  AgentHooks& agents = *agent_hooks;
  const Bytes given = request.bytes.value_or(ClassVersion::of(type).untransformed);
  const Handle domain(thread, get(*mirror_of(thread, type), library::fields.mirror_protection_domain));
  const Transformation transformation =
      agents.transform(thread, {type.loader, type.name, domain, given, &type, !request.bytes});

  const Bytes base = transformation.base(given);
  Replacement replacement{&type, {base.begin(), base.end()}, nullptr};
  TRY(parse(transformation.result(given), replacement));
  TRY(match_schema(*type.file, *replacement.file));
  if (are_equal(replacement.file->bytes(), type.file->bytes())) return replacement;

  if (!verify_replacement(thread, type, *replacement.file).ok()) return take_error(thread, type);
  agents.module_transformed(thread, *type.package->module);
  return replacement;
}

// Takes it out of the list of earlier versions.
ClassVersion* take_earlier_version(ClassVersion& current, Bytes bytes) {
  ClassVersion** link = &current.earlier;
  for (int count = 0; *link != nullptr && count < kVersionsSearched; link = &(*link)->earlier, ++count) {
    if (are_equal((*link)->file->bytes(), bytes)) return std::exchange(*link, (*link)->earlier);
  }
  return nullptr;
}

ClassVersion& version_for(const Replacement& replacement) {
  Class& type = *replacement.type;
  if (ClassVersion* const known = take_earlier_version(ClassVersion::of(type), replacement.file->bytes())) {
    known->failures = nullptr;
    return *known;
  }
  const size_t size = replacement.file->size();
  const void* const stored = std::memcpy(type.arena->allocate(size), replacement.file, size);
  return *type.arena->make<ClassVersion>(type, *static_cast<const ClassFile*>(stored));
}

void switch_version(Class& type, ClassVersion& next) {
  ClassVersion& previous = ClassVersion::of(type);
  if (previous.bodies.empty()) previous.bodies = type.arena->make_array<MethodBody*>(type.methods.size());
  for (size_t i = 0; i < type.methods.size(); ++i) {
    Method& method = type.methods[i];
    method.info = &next.file->methods()[i];
    if (method.flags.is_native()) continue;  // Its body holds its binding.
    previous.bodies[i] = method.current_body.exchange(next.bodies.empty() ? nullptr : next.bodies[i]);
    // Unloading cleans only the profiles of current bodies.
    if (Profile* const profile = Profile::of(&method)) profile->forget_classes([](uint32_t) { return true; });
  }
  for (size_t i = 0; i < next.file->fields().size(); ++i) type.fields[i].info = &next.file->fields()[i];
  next.earlier = &previous;
  type.file = next.file;
  type.constants = &next;
}

// Copies the bytes only if the class does not hold them already.
Bytes lasting_copy(const Class& type, Bytes bytes) {
  const ClassVersion* version = &ClassVersion::of(type);
  for (int count = 0; version != nullptr && count < kVersionsSearched; version = version->earlier, ++count) {
    for (const Bytes held : {version->file->bytes(), version->untransformed}) {
      if (are_equal(held, bytes)) return held;
    }
  }
  return type.arena->copy(bytes);
}

// The library drops what it has cached about a class, and inherited from it, when this count changes.
void drop_reflection_caches(std::span<Class* const> redefined) {
  const auto count = library_field<int32_t>(*library::classes.mirror, "classRedefinedCount");
  for_each_class([&](const Class& type) {
    const Ref mirror = *type.mirror;
    const auto is_supertype = [&](const Class* other) { return type.is_subtype_of(*other); };
    if (mirror && std::any_of(redefined.begin(), redefined.end(), is_supertype))
      set(mirror, count, get(mirror, count) + 1);
  });
}

void install(const Replacement& replacement) {
  Class& type = *replacement.type;
  if (!are_equal(replacement.file->bytes(), type.file->bytes())) {
    switch_version(type, version_for(replacement));
    BROMO_LOG(kInfo, LogTag::kClassLoad, "{} source: __VM_RedefineClasses__", type.external_name());
  }
  ClassVersion::of(type).untransformed = lasting_copy(type, replacement.untransformed);
}

}  // namespace

bool is_modifiable(const Class& type) {
  return type.file != nullptr && !type.is_hidden && type.name != "jdk/internal/vm/Continuation";
}

Result<void, RedefinitionError> redefine_classes(Thread& thread, std::span<const Redefinition> requests) {
  std::vector<Class*> classes;
  for (const Redefinition& request : requests) {
    if (!is_modifiable(*request.type)) return kUnmodifiable;
    classes.push_back(request.type);
  }
  if (classes.empty()) return {};

  std::vector<Replacement> replacements;
  size_t bytes = 0;
  for (const Redefinition& request : requests) {
    Replacement replacement = TRY(prepare(thread, request));
    bytes += replacement.file->size();
    replacements.push_back(std::move(replacement));
  }
  if (!make_room_for_metadata(thread, bytes, false).ok()) return take_error(thread, *classes.front());

  const auto replace = [&](const gc::WorldStopped& /*world*/) {
    for (const Replacement& replacement : replacements) install(replacement);
    drop_reflection_caches(classes);
  };
  if (loading_observer != nullptr) {
    loading_observer->redefine(thread, classes, replace);
  } else {
    stop_the_world(replace);
  }
  return {};
}

}  // namespace bromo
