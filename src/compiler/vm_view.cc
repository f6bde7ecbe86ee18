#include "compiler/vm_view.h"

#include <algorithm>
#include <mutex>

#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "model/hierarchy.h"
#include "runtime/fields.h"

namespace bromo::compiler {
namespace {

// Searches for overriding methods end here, which bounds both compiling and later class loading.
constexpr int kMaxSubclassesSearched = 64;

bool none_overrides(const Class& klass, const Method& method, int& budget) {
  for (const Class* sub = klass.first_subclass; sub != nullptr; sub = sub->next_sibling) {
    if (--budget < 0) return false;
    if (sub->find_method(method.name(), method.descriptor()) != nullptr) return false;
    if (!none_overrides(*sub, method, budget)) return false;
  }
  return true;
}

bool is_box_or_string(const Class* klass) {
  const LibraryClasses& classes = library::classes;
  for (const Class* other :
       {classes.string, classes.int_box, classes.long_box, classes.char_box, classes.byte_box,
        classes.short_box, classes.boolean_box, classes.float_box, classes.double_box}) {
    if (klass == other) return true;
  }
  return false;
}

// Where the library counts on finals folding, and never changes what one means.
bool has_trusted_finals(const Class& klass) {
  if (!klass.is_privileged) return false;
  std::string_view package = classfile::package_of(klass.name);
  return &klass == library::classes.mirror || package == "java/lang/invoke" ||
         package == "jdk/internal/reflect" || package == "java/lang/foreign" ||
         package.starts_with("sun/invoke") || package.starts_with("jdk/internal/foreign") ||
         klass.name.ends_with("FieldUpdaterImpl");
}

bool is_constant(const Field& field) {
  if (!field.flags.is_final()) return false;
  // System.setOut() and its like write final fields.
  if (field.flags.is_static()) return field.holder != library::classes.system;
  return is_never_rewritten(field) || has_trusted_finals(*field.holder);
}

// Before version 53, any method of a class may write its final fields.
bool has_strict_finals(const Class& klass) { return klass.file->major_version() >= 53; }

std::vector<std::string_view> statics_written_outside_initializer(const Class& klass) {
  std::vector<std::string_view> names;
  for (const Method& method : klass.methods) {
    if (method.is_class_initializer()) continue;
    for (classfile::Instruction instruction : classfile::Instructions(method.info->code().bytecode)) {
      if (instruction.opcode() != classfile::Opcode::kPutstatic) continue;
      names.push_back(klass.file->member_ref(instruction.constant_index()).name);
    }
  }
  return names;
}

}  // namespace

bool is_never_rewritten(const Field& field) {
  return field.flags.is_final() && !field.flags.is_static() && has_strict_finals(*field.holder) &&
         (field.is_trusted_final() || is_box_or_string(field.holder));
}

bool holds(const Assumption& assumption) {
  switch (assumption.kind) {
    case Assumption::Kind::kNoSubclass: {
      std::lock_guard lock(hierarchy_mutex());
      return assumption.klass->first_subclass == nullptr;
    }
    case Assumption::Kind::kNoOverride: {
      std::lock_guard lock(hierarchy_mutex());
      int budget = kMaxSubclassesSearched;
      return !assumption.method->is_overridden ||
             none_overrides(*assumption.klass, *assumption.method, budget);
    }
    case Assumption::Kind::kCallSiteTarget:
      return get(*assumption.object->handle, library::fields.call_site_target) == *assumption.value->handle;
    default:
      return true;
  }
}

void VmView::assume(const Assumption& assumption) {
  if (std::find(assumptions_.begin(), assumptions_.end(), assumption) == assumptions_.end()) {
    assumptions_.push_back(assumption);
  }
}

bool VmView::keep_loaded(Class& klass) {
  if (!klass.unloadable) return true;
  if (std::find(unloadable_classes_.begin(), unloadable_classes_.end(), &klass) !=
      unloadable_classes_.end()) {
    return true;
  }
  if (!mirror_of(thread_, klass)) return false;
  unloadable_classes_.push_back(&klass);
  return true;
}

bool VmView::is_initialized(Class& klass) {
  if (!klass.is_initialized()) return false;
  assume({.kind = Assumption::Kind::kInitialized, .klass = &klass});
  return true;
}

bool VmView::has_no_subclass(Class& klass) {
  Assumption assumption{.kind = Assumption::Kind::kNoSubclass, .klass = &klass};
  if (klass.is_array() || klass.is_interface() || klass.flags.is_abstract() || !holds(assumption))
    return false;
  assume(assumption);
  return true;
}

Method* VmView::unique_target(Class& klass, Method& method) {
  if (klass.is_interface() || klass.is_array() || !klass.is_linked()) return nullptr;
  Method* target = klass.select(method);
  if (target == nullptr || target->flags.is_abstract()) return nullptr;
  if (target->flags.is_final()) return target;
  // A subclass can displace a default method without declaring one.
  if (target->holder->is_interface()) return has_no_subclass(klass) ? target : nullptr;
  Assumption assumption{.kind = Assumption::Kind::kNoOverride, .klass = &klass, .method = target};
  if (!holds(assumption)) return nullptr;
  assume(assumption);
  return target;
}

Class* VmView::sole_implementor(Class& interface) {
  Class* implementor = nullptr;
  {
    std::lock_guard lock(hierarchy_mutex());
    implementor = interface.implementor;
  }
  return implementor != nullptr && !implementor->is_interface() && keep_loaded(*implementor) ? implementor
                                                                                             : nullptr;
}

Class* VmView::profiled_class(uint32_t class_id) {
  if (class_id == 0) return nullptr;
  Class& klass = class_at(ClassId{class_id});
  return keep_loaded(klass) ? &klass : nullptr;
}

void VmView::note_inlined(Method& method) {
  keep_loaded(*method.holder);
  assume({.kind = Assumption::Kind::kInlined, .method = &method});
}

const KnownObject* VmView::know(Ref object, Ref* lasting_slot) {
  if (!object) return nullptr;
  for (KnownObject& known : objects_) {
    if (*known.handle != object) continue;
    if (known.slot == nullptr) known.slot = lasting_slot;
    return &known;
  }
  keep_loaded(class_of(object));
  objects_.push_back({Handle(thread_, object), &class_of(object), lasting_slot});
  return &objects_.back();
}

const KnownObject* VmView::mirror(Class& klass) {
  return know(gc::load_root(klass.mirror), klass.unloadable ? nullptr : klass.mirror);
}

Class* VmView::mirrored_class(const KnownObject& mirror) {
  if (mirror.klass != library::classes.mirror) return nullptr;
  Class& klass = bromo::mirrored_class(*mirror.handle);
  keep_loaded(klass);
  return &klass;
}

int32_t VmView::array_length(const KnownObject& array) { return bromo::array_length(*array.handle); }

KnownValue VmView::read(const KnownObject& object, uint32_t offset, ValueType type) {
  auto load = [&]<typename T>(T) -> KnownValue {
    return {.bits = get(*object.handle, LibraryField<T>{offset})};
  };
  switch (type) {
    case ValueType::kReference:
      return {.object = know(gc::load_ref(*object.handle, offset))};
    case ValueType::kBoolean:
    case ValueType::kByte:
      return load(int8_t{});
    case ValueType::kChar:
      return load(uint16_t{});
    case ValueType::kShort:
      return load(int16_t{});
    default:
      return is_wide(type) ? load(int64_t{}) : load(int32_t{});
  }
}

KnownValue VmView::trust(const KnownObject& object, uint32_t offset, KnownValue value) {
  assume({.kind = Assumption::Kind::kConstantField,
          .offset = static_cast<int32_t>(offset),
          .object = &object,
          .value = value.object,
          .bits = value.bits});
  return value;
}

bool VmView::is_written_outside_initializer(const Field& field) {
  if (has_strict_finals(*field.holder)) return false;
  auto [found, is_new] = loose_statics_.try_emplace(field.holder);
  std::vector<std::string_view>& names = found->second;
  if (is_new) names = statics_written_outside_initializer(*field.holder);
  return std::find(names.begin(), names.end(), field.name()) != names.end();
}

std::optional<KnownValue> VmView::constant_field(const KnownObject& object, const Field& field) {
  bool is_final = is_constant(field);
  if (!is_final && !field.is_stable) return std::nullopt;
  if (field.flags.is_static()) {
    if (!is_initialized(*field.holder) || is_written_outside_initializer(field)) return std::nullopt;
  } else if (!object.klass->is_subtype_of(*field.holder)) {
    return std::nullopt;  // In dead code, after a cast that always fails.
  }
  KnownValue value = read(object, field.offset, field.type);
  if (field.holder == library::classes.call_site && field.offset == library::fields.call_site_target.offset) {
    if (value.is_default()) return std::nullopt;
    assume({.kind = Assumption::Kind::kCallSiteTarget, .object = &object, .value = value.object});
    return value;
  }
  if (!is_final && value.is_default()) return std::nullopt;
  if (field.is_stable && value.object != nullptr) {
    value.object->stable_dimensions = static_cast<uint8_t>(field.descriptor().find_first_not_of('['));
  }
  return trust(object, field.offset, value);
}

std::optional<KnownValue> VmView::constant_element(const KnownObject& array, int64_t index) {
  if (array.stable_dimensions == 0 || index < 0 || index >= array_length(array)) return std::nullopt;
  int64_t offset = array_base_offset(array.klass->element_shift) + (index << array.klass->element_shift);
  if (offset > INT32_MAX) return std::nullopt;
  KnownValue value = read(array, offset, array.klass->component().value_type);
  if (value.is_default()) return std::nullopt;
  if (value.object != nullptr && array.stable_dimensions > 1) {
    value.object->stable_dimensions = array.stable_dimensions - 1;
  }
  return trust(array, offset, value);
}

Method* VmView::method_of_member(Ref member_name) {
  Ref resolved = member_name ? get(member_name, library::fields.member_name_method) : Ref();
  if (!resolved) return nullptr;
  Method* method = at_displacement<Method>(get(resolved, library::fields.resolved_method_target));
  return keep_loaded(*method->holder) ? method : nullptr;
}

// A handle's form may be swapped for a faster one, but all its forms do the same.
Method* VmView::handle_entry(const KnownObject& method_handle) {
  if (!method_handle.klass->is_subtype_of(*library::classes.method_handle)) return nullptr;
  uint32_t offset = library::fields.method_handle_form.offset;
  KnownValue form = trust(method_handle, offset, read(method_handle, offset, ValueType::kReference));
  return method_of_member(get(*form.object->handle, library::fields.lambda_form_entry));
}

Method* VmView::member_target(const KnownObject& member_name) {
  return member_name.klass == library::classes.member_name ? method_of_member(*member_name.handle) : nullptr;
}

}  // namespace bromo::compiler
