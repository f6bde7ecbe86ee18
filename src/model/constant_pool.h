#pragma once

#include <atomic>
#include <cstdint>

#include "model/class.h"

namespace bromo {

// A call through invokedynamic or a signature-polymorphic method: push the appendix, if any, and call the
// adapter statically.
struct LinkedCall {
  Method* adapter;
  Ref* appendix;  // A root slot, or null.
};

// What a constant has resolved to. All zero until then; written and read as one 64-bit word.
//
//   constant             target       detail
//   ldc operands         value cell   for a Class, its ClassId, with kInstantiable
//   field                Field        offset and type; which instructions may use it
//   method               Method       which instructions may use it; for invokeinterface, the named ClassId
//   polymorphic, indy    LinkedCall   kLinkedCall
//
// A value cell holds the 4 or 8 bytes that ldc pushes; for an object it is a root slot. An instruction that
// does not find its own bit calls loading/resolution.h, and uses the entry returned, which may not be stored.
struct alignas(8) ConstantEntry {
  // Classes: initialised, neither abstract nor finalisable, so `new` only has to allocate.
  static constexpr uint32_t kInstantiable = 1U << 0;

  // Fields. The static bits also say that the holder is initialised.
  static constexpr uint32_t kGetField = 1U << 0;
  static constexpr uint32_t kGetStatic = 1U << 1;
  static constexpr uint32_t kPutField = 1U << 2;
  static constexpr uint32_t kPutStatic = 1U << 3;
  static constexpr uint32_t kPutFinalField = 1U << 4;   // In constructors only.
  static constexpr uint32_t kPutFinalStatic = 1U << 5;  // In class initialisers only.
  static constexpr uint32_t kVolatile = 1U << 6;
  static constexpr unsigned kTypeShift = 7;  // Four bits of ValueType.
  static constexpr unsigned kOffsetShift = 11;

  // Methods. Virtual and interface calls go on as the Method's `dispatch` says.
  static constexpr uint32_t kInvokeStatic = 1U << 0;  // The holder is initialised.
  static constexpr uint32_t kInvokeSpecial = 1U << 1;
  static constexpr uint32_t kInvokeVirtual = 1U << 2;
  static constexpr uint32_t kInvokeInterface = 1U << 3;
  static constexpr uint32_t kLinkedCall = 1U << 4;

  static constexpr uint32_t kClassIdMask = 0x0fffffc0;

  Displacement target = 0;
  uint32_t detail = 0;

  bool is_resolved() const { return target != 0; }
  template <typename T>
  T& as() const {
    return *at_displacement<T>(target);
  }
  Class& named_class() const { return class_at(ClassId{detail & kClassIdMask}); }

  ConstantEntry load() const {
    return std::atomic_ref(*const_cast<ConstantEntry*>(this)).load(std::memory_order_acquire);
  }
  void store(ConstantEntry entry) { std::atomic_ref(*this).store(entry, std::memory_order_release); }
};

struct ResolutionFailure;

// The run-time constant pool. It keeps the class file's numbering.
struct ConstantPool {
  Class* holder = nullptr;
  const classfile::ClassFile* file = nullptr;
  ConstantEntry* entries = nullptr;
  std::atomic<ResolutionFailure*> failures = nullptr;  // Linkage errors, which must repeat on each retry.
};

}  // namespace bromo
