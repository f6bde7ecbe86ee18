#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "classfile/access_flags.h"
#include "classfile/value_type.h"
#include "model/ref.h"

namespace bromo {

namespace classfile {
class ClassFile;
}
class Loader;
class MetadataArena;
class Thread;
struct Class;
struct ConstantPool;
struct Field;
struct Method;
struct Package;

// The offset of a Class in the class region, just as it stands in an object's header. 0 is no class.
enum class ClassId : uint32_t {};

enum class ObjectKind : uint8_t {
  kInstance,   // Interfaces too.
  kReference,  // A java.lang.ref.Reference. Its reference map omits `referent` and `discovered`.
  kMirror,     // A java.lang.Class, followed by static fields.
  kPrimitive,  // int, void and the like, which have no instances.
  kReferenceArray,
  kPrimitiveArray,
};

enum class ReferenceStrength : uint8_t { kStrong, kSoft, kWeak, kFinal, kPhantom };

enum class ClassState : uint8_t { kLoaded, kLinked, kInitializing, kErroneous, kInitialized };

// One entry of the table of supertypes that the display does not hold.
struct SupertypeSlot {
  ClassId type;
  Displacement
      methods;  // For an interface, once linked: Method*[], by the interface method's dispatch_index.
};

// A class, interface, array type or primitive type as one loader defined it.
//
//   [ SupertypeSlot table ][ Class ][ Method* vtable[vtable_length] ]
//
// A subtype test against T reads display[T.depth] if T.in_display. Otherwise it probes the table, starting at
// the negative byte offset (T.supertype_hash | supertype_mask) and stepping by ((offset + 8) |
// supertype_mask) until it meets T or an empty slot. A class that is not in_display stands in its own table.
struct alignas(64) Class {
  static constexpr size_t kDisplaySize = 8;

  // What collectors and type checks read, in one cache line.
  ObjectKind kind = ObjectKind::kInstance;
  uint8_t element_shift = 0;
  bool unloadable = false;
  bool has_far_references = false;
  uint32_t instance_size = 0;   // In bytes, a multiple of 8.
  uint64_t reference_mask = 0;  // Bit i: a reference lies at offset 4 * i. The rest are in far_references.
  std::array<ClassId, kDisplaySize> display{};
  int32_t supertype_mask = 0;  // Minus the table's size in bytes.
  ClassId element{};           // Arrays: the component type.
  Ref* mirror = nullptr;       // A root slot; weak if the class is unloadable.

  std::atomic<ClassState> state = ClassState::kLoaded;
  bool in_display = false;
  ValueType value_type = ValueType::kReference;  // Of a variable of this type.
  ReferenceStrength reference_strength = ReferenceStrength::kStrong;
  uint32_t depth = 0;
  uint32_t supertype_hash = 0;  // A multiple of 8 that depends on the name alone.
  uint32_t vtable_length = 0;
  uint32_t fields_end = 0;  // instance_size before rounding.
  AccessFlags flags;        // Of the class file, not of its InnerClasses entry.
  bool is_hidden = false;
  bool is_privileged = false;  // The JDK's VM annotations count here.
  bool has_finalizer = false;
  bool is_cloneable = false;
  bool is_record = false;
  bool has_default_methods = false;  // An interface that itself declares a non-abstract instance method.
  uint8_t dimensions = 0;

  std::string_view name;  // As in class files: "java/lang/String", "[I", "int". Hidden: "p/Name+0x...".
  const classfile::ClassFile* file = nullptr;  // Null for arrays and primitives.
  ConstantPool* constants = nullptr;
  Loader* loader = nullptr;
  MetadataArena* arena = nullptr;
  Package* package = nullptr;    // For arrays, that of the innermost element.
  Class* super = nullptr;        // Object, for interfaces and arrays.
  std::span<Class*> interfaces;  // Direct ones, in declaration order.
  std::span<Method> methods;     // In class-file order.
  std::span<Field> fields;       // In class-file order, then the VM's hidden ones.
  std::span<const uint32_t> far_references;

  std::atomic<Class*> array_class = nullptr;
  std::atomic<Class*> nest_host = nullptr;  // Null until asked for; see loading/access.h.
  Thread* initializing_thread = nullptr;

  // The hierarchy as loaded so far, under hierarchy_mutex(). See model/hierarchy.h.
  Class* first_subclass = nullptr;
  Class* next_sibling = nullptr;
  Class* previous_sibling = nullptr;
  Class* implementor = nullptr;  // Interfaces: null if none, the topmost one if just one, else this.

  ClassId id() const {
    return ClassId{static_cast<uint32_t>(reinterpret_cast<const std::byte*>(this) - kClassRegion.begin())};
  }
  bool is_array() const { return kind >= ObjectKind::kReferenceArray; }
  bool is_primitive() const { return kind == ObjectKind::kPrimitive; }
  bool is_interface() const { return flags.is_interface(); }
  bool is_linked() const { return state.load(std::memory_order_acquire) != ClassState::kLoaded; }
  bool is_initialized() const { return state.load(std::memory_order_acquire) == ClassState::kInitialized; }

  Class& component() const;
  const Class& innermost_element() const;  // Itself, unless it is an array.
  std::span<Method*> vtable() const {
    return {reinterpret_cast<Method**>(const_cast<Class*>(this) + 1), vtable_length};
  }
  std::span<SupertypeSlot> supertype_table() const;  // With its empty slots.
  SupertypeSlot* find_supertype(const Class& type) const;

  bool is_subtype_of(const Class& other) const {
    return other.in_display ? display[other.depth] == other.id() : find_supertype(other) != nullptr;
  }

  // Declared here; null if not.
  Method* find_method(std::string_view method_name, std::string_view descriptor) const;
  Method* find_method(uint32_t member_hash, std::string_view method_name, std::string_view descriptor) const;
  Field* find_field(std::string_view field_name, std::string_view descriptor) const;

  // What a virtual or interface call of `resolved` runs on an instance of this linked class. Null if this
  // class lacks the method's interface. A failed selection gives an abstract method, which throws when
  // called.
  Method* select(Method& resolved) const;

  std::string external_name() const;  // As Class.getName(): "java.lang.String", "[I", "p.Name/0x...".
  std::string source_name() const;    // As in Java source: "int[]".
};

inline Class& class_at(ClassId id) {
  return *reinterpret_cast<Class*>(kClassRegion.begin() + static_cast<uint32_t>(id));
}

inline Class& Class::component() const { return class_at(element); }

}  // namespace bromo
