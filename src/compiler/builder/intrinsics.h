#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "compiler/builder/method_builder.h"

namespace bromo::compiler {

// The result of a call built as nodes, null if it is void. Nothing, if it has to be an ordinary call; the
// graph may then have gained guards, but no effects.
using Built = std::optional<Node*>;

Built build_intrinsic(MethodBuilder& builder, Method& target, Arguments arguments);

// The class id behind a java.lang.Class, if that is known without reading the object.
Node* known_class_id(MethodBuilder& builder, Node* mirror);

// A call that an intrinsic is about to replace. A receiver is argument 0, and is not null.
struct CallSite {
  MethodBuilder& builder;
  Emitter& emit;
  Method& target;
  Arguments arguments;

  Node* operator[](size_t index) const { return arguments[index]; }
  // Leaves every case that the intrinsic does not handle, exceptions above all, to the interpreter.
  void require(Comparison comparison) const { builder.guard(comparison, TrapReason::kIntrinsic); }
  Node* non_null(size_t index) const {
    require(emit.is_null(arguments[index]).negated());
    return arguments[index];
  }
  Node* ordinary_call() const { return builder.call(target, Dispatch::kDirect, arguments); }
};

struct Intrinsic {
  std::string_view holder;
  std::string_view name;
  std::string_view parameters;  // The start of the descriptor. Empty for every overload.
  Built (*build)(const CallSite&);
  bool uses_guards = false;  // So it is given up where one has failed.
};

std::span<const Intrinsic> object_intrinsics();
std::span<const Intrinsic> number_intrinsics();
std::span<const Intrinsic> array_intrinsics();
Built build_unsafe_access(const CallSite& site);

// Copies elements between arrays whose types and bounds have been checked.
void copy_elements(Emitter& emit, ValueType type, Node* from, Node* from_index, Node* to, Node* to_index,
                   Node* count);

}  // namespace bromo::compiler
