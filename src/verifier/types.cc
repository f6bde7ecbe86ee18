#include "verifier/types.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/format.h"

namespace bromo::verifier {
namespace {

constexpr size_t kInitialIndexSize = 128;
constexpr size_t kMaxSetMembers = size_t{1} << 23;  // In all the sets of one class.

// The dimensions under which there are references, so int[][] has one.
unsigned reference_dimensions(Type type) {
  return type.dimensions() - (type.has_primitive_element() ? 1 : 0);
}

}  // namespace

TypeSystem::TypeSystem(ClassHierarchy& hierarchy) : hierarchy_(hierarchy), index_(kInitialIndexSize) {
  elements_.reserve(kInitialIndexSize / 4);
  elements_.resize(kPrimitiveTypeCount);
  for (const std::string_view name : {"java/lang/Object", "java/lang/Throwable", "java/lang/String"}) {
    entry(intern(name)).nature = Nature::kClass;
  }
}

Type TypeSystem::of_class(std::string_view name) {
  return name.starts_with('[') ? of_descriptor({name}) : Type::reference(intern(name));
}

Type TypeSystem::of_descriptor(classfile::TypeDescriptor descriptor) {
  unsigned dimensions = 0;
  for (; descriptor.is_array(); descriptor = descriptor.component()) ++dimensions;
  const ValueType type = descriptor.type();
  if (type == ValueType::kReference) return Type::reference(intern(descriptor.class_name()), dimensions);
  return dimensions == 0 ? Type::of(type) : Type::reference(static_cast<Element>(type), dimensions);
}

Element TypeSystem::intern(std::string_view name) {
  if (2 * elements_.size() > index_.size()) grow_index();
  const auto hash = static_cast<uint32_t>(XXH3_64bits(name.data(), name.size()));
  const size_t mask = index_.size() - 1;
  size_t slot = hash & mask;
  for (; index_[slot] != 0; slot = (slot + 1) & mask) {
    const Entry& candidate = elements_[index_[slot]];
    if (candidate.hash == hash && candidate.name == name) return Element{index_[slot]};
  }
  const Element element = add({.name = name, .hash = hash});
  if (!has_overflowed_) index_[slot] = static_cast<uint32_t>(element);
  return element;
}

Element TypeSystem::add(const Entry& entry) {
  has_overflowed_ |= elements_.size() > Type::kMaxPayload;
  if (has_overflowed_) return Element::kObject;
  elements_.push_back(entry);
  return static_cast<Element>(elements_.size() - 1);
}

void TypeSystem::grow_index() {
  const std::vector<uint32_t> old = std::exchange(index_, std::vector<uint32_t>(4 * index_.size()));
  const size_t mask = index_.size() - 1;
  for (const uint32_t element : old) {
    if (element == 0) continue;
    size_t slot = elements_[element].hash & mask;
    while (index_[slot] != 0) slot = (slot + 1) & mask;
    index_[slot] = element;
  }
}

Result<bool> TypeSystem::is_reference_assignable(Type from, Type to) {
  if (to.has_primitive_element() || to.dimensions() > reference_dimensions(from)) return false;
  if (to.element() == Element::kObject) return true;
  if (to.dimensions() == from.dimensions()) return is_class_assignable(from.element(), to.element());
  // What is left of `from` is an array, which has two interfaces.
  const std::string_view name = entry(to.element()).name;
  return name == "java/lang/Cloneable" || name == "java/io/Serializable";
}

// Any class passes for an interface, since invokeinterface checks its receiver.
Result<bool> TypeSystem::is_class_assignable(Element from, Element to) {
  if (from == to) return true;
  const bool wants_interface = TRY(is_interface(to));
  if (wants_interface) return true;
  const uint64_t pair = uint64_t{static_cast<uint32_t>(from)} << 32 | static_cast<uint32_t>(to);
  uint64_t& cached = proven_[(static_cast<uint32_t>(from) + 13 * static_cast<uint32_t>(to)) % proven_.size()];
  if (cached == pair) return true;

  if (const std::vector<Element>* members = entry(from).members) {
    for (const Element member : *members) {
      const bool fits = TRY(is_class_assignable(member, to));
      if (!fits) return false;
    }
  } else {
    const bool fits = TRY(hierarchy_.is_subclass(entry(from).name, entry(to).name));
    if (!fits) return false;
  }
  cached = pair;
  return true;
}

Result<bool> TypeSystem::is_interface(Element element) {
  if (entry(element).nature == Nature::kUnknown) {
    const bool answer = TRY(hierarchy_.is_interface(entry(element).name));
    entry(element).nature = answer ? Nature::kInterface : Nature::kClass;
  }
  return entry(element).nature == Nature::kInterface;
}

Type TypeSystem::join(Type a, Type b) {
  if (a == b) return a;
  if (!a.is_initialized_reference() || !b.is_initialized_reference()) return kTop;
  if (a.is_null() || b.is_null()) return a.is_null() ? b : a;
  if (a.dimensions() == b.dimensions() && !a.has_primitive_element() && !b.has_primitive_element()) {
    return Type::reference(unite(a.element(), b.element()), a.dimensions());
  }
  return Type::reference(Element::kObject, std::min(reference_dimensions(a), reference_dimensions(b)));
}

Element TypeSystem::unite(Element a, Element b) {
  if (a == Element::kObject || b == Element::kObject || has_overflowed_) return Element::kObject;
  const auto members_of = [this](const Element& element) {
    const std::vector<Element>* members = entry(element).members;
    return members != nullptr ? std::span(*members) : std::span(&element, 1);
  };
  const std::span<const Element> first = members_of(a);
  const std::span<const Element> second = members_of(b);
  if (std::includes(first.begin(), first.end(), second.begin(), second.end())) return a;
  std::vector<Element> members;
  std::set_union(first.begin(), first.end(), second.begin(), second.end(), std::back_inserter(members));

  const auto [set, is_new] = sets_.try_emplace(std::move(members));
  if (is_new) {
    set_members_ += set->first.size();
    has_overflowed_ |= set_members_ > kMaxSetMembers;
    set->second = add({.members = &set->first});
  }
  return set->second;
}

std::string TypeSystem::describe(Type type) const {
  switch (type.kind()) {
    case Type::Kind::kTop:
      return "top";
    case Type::Kind::kInt:
      return "integer";
    case Type::Kind::kFloat:
      return "float";
    case Type::Kind::kLong:
      return "long";
    case Type::Kind::kDouble:
      return "double";
    case Type::Kind::kLongHigh:
      return "long_2nd";
    case Type::Kind::kDoubleHigh:
      return "double_2nd";
    case Type::Kind::kReturnAddress:
      return "returnAddress";
    case Type::Kind::kUninitializedThis:
      return "uninitializedThis";
    case Type::Kind::kUninitialized:
      return fmt::format("uninitialized {}", type.payload());
    case Type::Kind::kNull:
      return "null";
    case Type::Kind::kReference:
      break;
  }
  const std::string brackets(type.dimensions(), '[');
  if (type.has_primitive_element())
    return fmt::format("'{}{}'", brackets, descriptor_letter(static_cast<ValueType>(type.element())));
  const Entry& element = elements_[type.payload()];
  if (element.members == nullptr)
    return type.is_array() ? fmt::format("'{}L{};'", brackets, element.name)
                           : fmt::format("'{}'", element.name);
  std::string alternatives;
  for (const Element member : *element.members) {
    if (!alternatives.empty()) alternatives += " or ";
    alternatives += describe(Type::reference(member, type.dimensions()));
  }
  return alternatives;
}

}  // namespace bromo::verifier
