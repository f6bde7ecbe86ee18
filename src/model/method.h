#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "model/class.h"

namespace bromo {

namespace classfile {
struct MethodInfo;
}
struct CompiledCode;
struct MethodBody;

// How a call whose resolved method is this one finds its target, unless it is static or invokespecial.
enum class Dispatch : uint8_t { kDirect, kVirtual, kInterface };

// The signature-polymorphic methods that the VM implements. Each has one Method for each erased descriptor.
enum class HandleIntrinsic : uint8_t {
  kNone,
  kInvokeBasic,
  kLinkToStatic,
  kLinkToSpecial,
  kLinkToVirtual,
  kLinkToInterface,
  kLinkToNative,
};

// A method's identity. Its code is in a MethodBody.
struct Method {
  std::atomic<const void*> entry = nullptr;         // Always callable: compiled code, else default_entry().
  std::atomic<MethodBody*> current_body = nullptr;  // Null until first needed; see body().
  Class* holder = nullptr;
  const classfile::MethodInfo* info = nullptr;  // For a handle intrinsic, that of the generic declaration.
  uint32_t dispatch_index = 0;                  // Into the vtable, or into the holder interface's methods.
  AccessFlags flags;
  Dispatch dispatch = Dispatch::kDirect;
  uint8_t argument_slots = 0;  // The receiver included.
  ValueType return_type = ValueType::kVoid;
  HandleIntrinsic handle_intrinsic = HandleIntrinsic::kNone;

  // The JDK's annotations, where they count.
  bool is_caller_sensitive : 1 = false;
  bool is_hidden : 1 = false;  // Left out of stack traces; true for all methods of a hidden class.
  bool force_inline : 1 = false;
  bool dont_inline : 1 = false;
  bool is_intrinsic_candidate : 1 = false;
  bool is_lambda_form : 1 = false;
  bool has_reserved_stack : 1 = false;
  bool changes_current_thread : 1 = false;
  bool is_scoped : 1 = false;

  std::atomic<bool> is_overridden = false;  // By some loaded class. Never set for an interface's method.

  std::string_view name() const;
  std::string_view descriptor() const;
  bool is_constructor() const { return name() == "<init>"; }
  bool is_class_initializer() const { return name() == "<clinit>"; }
  bool is_signature_polymorphic() const;
  std::string external_name() const;  // As in error messages: "void p.C.m(int, java.lang.String)".

  // Makes the body at first use. Never reaches a safepoint. The holder must be linked.
  MethodBody& body();
};

// Whether the class file's code for it has jsr, which its body does not.
bool uses_subroutines(const Method& method);

// The Method of a handle intrinsic, which has a descriptor of its own.
struct HandleIntrinsicMethod : Method {
  std::string_view erased_descriptor;
};

}  // namespace bromo
