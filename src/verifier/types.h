#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/descriptor.h"
#include "classfile/value_type.h"
#include "support/result.h"
#include "verifier/verifier.h"

namespace bromo::verifier {

// What a reference type is made of, under any array dimensions. The first eight are the primitives, in the
// order of ValueType. Those past the named ones are numbered by the TypeSystem.
enum class Element : uint32_t { kObject = kPrimitiveTypeCount, kThrowable, kString, kFirstUnnamed };

// The type of one slot. Equal types have equal bits:  | element or bci: 20 | dimensions: 8 | kind: 4 |
class Type {
 public:
  enum class Kind : uint8_t {
    kTop,
    kInt,
    kFloat,
    kLong,
    kDouble,
    kLongHigh,  // The second slots.
    kDoubleHigh,
    kReturnAddress,
    kUninitializedThis,
    kUninitialized,
    kNull,
    kReference,
  };

  static constexpr uint32_t kMaxPayload = (1U << 20) - 1;

  constexpr Type() = default;
  constexpr explicit Type(Kind kind, uint32_t payload = 0)
      : bits_(payload << 12 | static_cast<uint32_t>(kind)) {}
  static constexpr Type reference(Element element, unsigned dimensions = 0) {
    return from_bits(Type(Kind::kReference, static_cast<uint32_t>(element)).bits_ | dimensions << 4);
  }
  static constexpr Type array_of(ValueType primitive) {
    return reference(static_cast<Element>(primitive), 1);
  }

  // As the stack holds it. Any reference is Object, and void is top.
  static constexpr Type of(ValueType type) {
    constexpr std::array kKinds = {Kind::kInt, Kind::kInt, Kind::kFloat, Kind::kDouble, Kind::kInt,
                                   Kind::kInt, Kind::kInt, Kind::kLong,  Kind::kTop,    Kind::kTop};
    return type == ValueType::kReference ? reference(Element::kObject)
                                         : Type(kKinds[static_cast<unsigned>(type)]);
  }

  constexpr bool operator==(const Type&) const = default;
  constexpr uint32_t bits() const { return bits_; }
  constexpr Kind kind() const { return static_cast<Kind>(bits_ & 15); }
  constexpr uint32_t payload() const { return bits_ >> 12; }
  constexpr Element element() const { return Element{payload()}; }
  constexpr unsigned dimensions() const { return bits_ >> 4 & 255; }

  constexpr bool is_top() const { return bits_ == 0; }
  constexpr bool is_wide() const { return kind() == Kind::kLong || kind() == Kind::kDouble; }
  constexpr bool is_high() const { return kind() == Kind::kLongHigh || kind() == Kind::kDoubleHigh; }
  constexpr bool is_null() const { return kind() == Kind::kNull; }
  constexpr bool is_initialized_reference() const { return kind() >= Kind::kNull; }
  constexpr bool is_any_reference() const { return kind() >= Kind::kUninitializedThis; }
  constexpr bool is_array() const { return dimensions() != 0; }
  constexpr bool has_primitive_element() const { return element() < Element::kObject; }
  constexpr bool is_array_of_references() const { return dimensions() > (has_primitive_element() ? 1U : 0U); }

  constexpr Type high() const { return from_bits(bits_ + 2); }
  constexpr Type component() const { return reference(element(), dimensions() - 1); }

 private:
  static constexpr Type from_bits(uint32_t bits) {
    Type type;
    type.bits_ = bits;
    return type;
  }

  uint32_t bits_ = 0;
};

inline constexpr Type kTop{};
inline constexpr Type kInt{Type::Kind::kInt};
inline constexpr Type kNull{Type::Kind::kNull};
inline constexpr Type kUninitializedThis{Type::Kind::kUninitializedThis};
inline constexpr Type kObject = Type::reference(Element::kObject);
inline constexpr Type kThrowable = Type::reference(Element::kThrowable);
inline constexpr Type kString = Type::reference(Element::kString);

// The types that one class mentions, and how they relate.
//
// Where paths meet with different classes, the result is the set of them and not their common superclass. A
// set goes wherever all its members do, and forming one loads nothing.
class TypeSystem {
 public:
  explicit TypeSystem(ClassHierarchy& hierarchy);

  Type of_class(std::string_view name);  // As a Class constant has it. The text must outlive this.
  Type of_descriptor(classfile::TypeDescriptor descriptor);

  Result<bool> is_assignable(Type from, Type to) {
    if (from == to || to.is_top()) return true;
    if (!from.is_initialized_reference() || to.kind() != Type::Kind::kReference) return false;
    if (from.is_null() || to == kObject) return true;
    return is_reference_assignable(from, to);
  }

  Type join(Type a, Type b);  // Top, if they have nothing else in common.

  // True once there are more elements than a Type can name. No answer since then can be trusted.
  bool has_overflowed() const { return has_overflowed_; }

  std::string_view name_of(Type class_type) const { return elements_[class_type.payload()].name; }
  std::string describe(Type type) const;

 private:
  enum class Nature : uint8_t { kUnknown, kClass, kInterface };

  struct Entry {
    std::string_view name{};
    const std::vector<Element>* members = nullptr;  // For a set, in order.
    uint32_t hash = 0;
    Nature nature = Nature::kUnknown;
  };

  Entry& entry(Element element) { return elements_[static_cast<uint32_t>(element)]; }
  Element intern(std::string_view name);
  Element add(const Entry& entry);
  void grow_index();
  Element unite(Element a, Element b);
  Result<bool> is_reference_assignable(Type from, Type to);
  Result<bool> is_class_assignable(Element from, Element to);
  Result<bool> is_interface(Element element);

  ClassHierarchy& hierarchy_;
  std::vector<Entry> elements_;
  std::vector<uint32_t> index_;  // Named elements, by open addressing. 0 is free.
  std::map<std::vector<Element>, Element> sets_;
  size_t set_members_ = 0;
  std::array<uint64_t, 64> proven_{};  // A cache of pairs that are assignable.
  bool has_overflowed_ = false;
};

}  // namespace bromo::verifier
