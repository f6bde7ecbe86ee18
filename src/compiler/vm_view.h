#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "classfile/bytecodes.h"
#include "compiler/assumption.h"
#include "model/field.h"
#include "model/method.h"
#include "runtime/handle.h"

namespace bromo::compiler {

// An object that the compilation knows by identity. No two stand for one object.
struct KnownObject {
  Handle handle;
  Class* klass;
  // A root slot that holds it for good. Without one, installation gives the code a weak slot of its own.
  mutable Ref* slot = nullptr;
  // For an array from a @Stable field: through how many dimensions elements, once set, never change.
  mutable uint8_t stable_dimensions = 0;
};

// An object, or else bits: a primitive's, or 0 for null.
struct KnownValue {
  const KnownObject* object = nullptr;
  int64_t bits = 0;

  bool is_default() const { return object == nullptr && bits == 0; }
};

// What an invoke instruction calls.
struct KnownCall {
  Method* method;
  Class* named;                 // The class in the reference. Null for a call through an adapter.
  const KnownObject* appendix;  // An adapter's extra last argument, if it has one.
};

// Everything that one compilation learns about the running VM, beyond what loaded classes say of themselves.
// Each answer that the code comes to rest on is recorded as an Assumption.
//
// It loads and initialises nothing and runs no Java: where linking would need that, the answer is "unknown".
// It belongs to an attached, running thread, whose handles must last until the code is installed.
class VmView {
 public:
  explicit VmView(Thread& thread) : thread_(thread) {}

  std::span<const Assumption> assumptions() const { return assumptions_; }
  // The classes that it has met and that could be unloaded. Its handles keep them loaded meanwhile.
  std::span<Class* const> unloadable_classes() const { return unloadable_classes_; }
  // A safepoint.
  void poll() { thread_.poll(); }

  // In linked_constants.cc: what the constants of a method's pool mean.
  Class* class_constant(const MethodBody& body, uint16_t index);
  std::optional<KnownValue> loadable_constant(const MethodBody& body, uint16_t index);
  Field* field_of(const MethodBody& body, const classfile::Instruction& instruction);
  std::optional<KnownCall> call_of(const MethodBody& body, const classfile::Instruction& instruction);
  // The class that a descriptor names in `context`, if that is loaded and the verifier enforces it.
  Class* declared_class(const Class& context, std::string_view descriptor);

  // Classes. A "yes" is an assumption.
  bool is_initialized(Class& klass);
  bool has_no_subclass(Class& klass);
  // What a virtual call of `method` runs on every instance of `klass` so far, if that is one method.
  Method* unique_target(Class& klass, Method& method);
  // A hint: the class that all objects with this interface seem to extend.
  Class* sole_implementor(Class& interface);
  Class* profiled_class(uint32_t class_id);
  void note_inlined(Method& method);

  // Objects.
  const KnownObject* mirror(Class& klass);
  Class* mirrored_class(const KnownObject& mirror);
  int32_t array_length(const KnownObject& array);
  // Values that can no longer change, or whose change invalidates the code.
  std::optional<KnownValue> constant_field(const KnownObject& object, const Field& field);
  std::optional<KnownValue> constant_element(const KnownObject& array, int64_t index);
  Method* handle_entry(const KnownObject& method_handle);
  Method* member_target(const KnownObject& member_name);

 private:
  // False if the class is about to be unloaded.
  bool keep_loaded(Class& klass);
  const KnownObject* know(Ref object, Ref* lasting_slot = nullptr);
  KnownValue read(const KnownObject& object, uint32_t offset, ValueType type);
  KnownValue trust(const KnownObject& object, uint32_t offset, KnownValue value);
  Method* method_of_member(Ref member_name);
  bool is_written_outside_initializer(const Field& field);
  void assume(const Assumption& assumption);

  Thread& thread_;
  std::vector<Assumption> assumptions_;
  std::vector<Class*> unloadable_classes_;
  std::deque<KnownObject> objects_;
  std::unordered_map<const Class*, std::vector<std::string_view>> loose_statics_;
};

// Whether a final instance field is written only by its class's constructors.
bool is_never_rewritten(const Field& field);

}  // namespace bromo::compiler
