// Calls: finding their targets, and inlining them.
#include <algorithm>

#include "classfile/descriptor.h"
#include "compiler/builder/intrinsics.h"
#include "compiler/builder/method_builder.h"
#include "support/compiler_options.h"
#include "support/format.h"
#include "support/os.h"

namespace bromo::compiler {
namespace {

using classfile::Instruction;
using classfile::Opcode;

// A class that makes less of a site's receivers than this does not earn a test of its own.
constexpr float kMinReceiverShare = 0.3f;

bool is_callable(const Method* target) { return target != nullptr && !target->flags.is_abstract(); }

Method* select(Class& klass, Method& method) {
  bool has_method = (klass.is_linked() || klass.is_array()) && klass.is_subtype_of(*method.holder);
  return has_method ? klass.select(method) : nullptr;
}

}  // namespace

void MethodBuilder::build_invoke(const Instruction& instruction) {
  std::optional<KnownCall> known = vm_.call_of(body_, instruction);
  if (!known) return leave_unresolved();
  Method& method = *known->method;
  Opcode opcode = instruction.opcode();

  uint32_t top = top_;
  top_ -= classfile::stack_effect(*body_.constants->file, instruction).popped;
  std::vector<Node*> arguments;
  arguments.reserve(top - top_ + 1);
  for (uint32_t slot = top_; slot < top; slot += slot_count(values_[slot]->type))
    arguments.push_back(values_[slot]);
  if (known->appendix != nullptr) arguments.push_back(constant({.object = known->appendix}, Type::kRef));

  if (compilation_.is_quick()) count(&counters()[0]);
  if (invoke_has_receiver(opcode)) {
    check_not_null(arguments.front());
  } else if (known->named != nullptr && method.handle_intrinsic == HandleIntrinsic::kNone) {
    ensure_initialized(*method.holder);
  }
  // The verifier lets any object pass for an interface. Dispatch checks only the one that declares the
  // method.
  if (opcode == Opcode::kInvokeinterface &&
      (method.dispatch != Dispatch::kInterface || known->named != method.holder)) {
    check_interface(arguments.front(), *known->named, method);
  } else if (opcode == Opcode::kInvokespecial && method_.holder->is_interface() && !method.is_constructor()) {
    guard(emit_.is_instance(arguments.front(), method_.holder), TrapReason::kInterpret);
  }

  Outcomes outcomes;
  if (known->named != nullptr && (opcode == Opcode::kInvokevirtual || opcode == Opcode::kInvokeinterface)) {
    invoke_virtually(method, *known->named, arguments, outcomes);
  } else {
    invoke_directly(method, arguments, outcomes);
  }
  deliver(outcomes);
}

// Where the receiver's class is about to be guessed anyway, guessing it first makes the check free.
void MethodBuilder::check_interface(Node* receiver, Class& named, const Method& method) {
  if (method.dispatch != Dispatch::kDirect) speculate_on_class(receiver);
  guard(emit_.is_instance(receiver, &named), TrapReason::kInterpret);
}

void MethodBuilder::invoke_virtually(Method& method, Class& named, Arguments arguments, Outcomes& outcomes) {
  if (!emit_.is_reachable()) return;
  if (method.dispatch == Dispatch::kDirect) return invoke_directly(method, arguments, outcomes);
  Node* receiver = arguments.front();
  RefType type = emit_.type_of(receiver);
  if (!named.is_interface()) type = intersect(type, instance_of(&named));
  if (type.klass != nullptr && type.klass->is_subtype_of(*method.holder)) {
    Method* target = type.exact ? select(*type.klass, method) : vm_.unique_target(*type.klass, method);
    if (is_callable(target)) return invoke_directly(*target, arguments, outcomes);
  }

  Opcode opcode{body_.code.bytecode[bci_]};
  bool has_profile = opcode == Opcode::kInvokevirtual || opcode == Opcode::kInvokeinterface;
  if (has_profile && compilation_.is_quick())
    count(profile_->types_at(bci_), Op::kCountType, emit_.class_of(receiver));
  if (has_profile && invoke_by_profile(method, arguments, outcomes)) return;

  if (named.is_interface() && compilation_.trusts_profiles && !has_trapped(TrapReason::kClassCheck)) {
    Class* implementor = vm_.sole_implementor(named);
    bool is_usable = implementor != nullptr && implementor->is_subtype_of(*method.holder);
    if (Method* target = is_usable ? vm_.unique_target(*implementor, method) : nullptr) {
      guard(emit_.is_instance(receiver, implementor), TrapReason::kClassCheck);
      return invoke_directly(*target, arguments, outcomes);
    }
  }
  emit_.finish(outcomes, call(method, method.dispatch, arguments));
}

// Tests for the classes that the site has seen. Returns whether that leaves nothing to dispatch.
bool MethodBuilder::invoke_by_profile(Method& method, Arguments arguments, Outcomes& outcomes) {
  SeenTypes seen = seen_types();
  Node* receiver = arguments.front();
  float remaining = 1;
  for (int i = 0; i < seen.count && emit_.is_reachable(); ++i) {
    Method* target = select(*seen.classes[i], method);
    Comparison same = emit_.has_class(receiver, seen.classes[i]);
    if (!is_callable(target) || emit_.decide(same) == false) {
      seen.is_complete = false;  // The profile is another caller's.
      continue;
    }
    if (seen.is_complete && i + 1 == seen.count) {
      guard(same, TrapReason::kTypeProfile);
      invoke_directly(*target, arguments, outcomes, seen.shares[i]);
      return true;
    }
    if (!seen.is_complete && seen.shares[i] < kMinReceiverShare) break;
    Path other = emit_.fork(same.negated(), std::clamp(1 - seen.shares[i] / remaining, 0.001f, 0.999f));
    invoke_directly(*target, arguments, outcomes, seen.shares[i]);
    emit_.resume(other);
    remaining = std::max(remaining - seen.shares[i], 0.001f);
  }
  return !emit_.is_reachable();
}

float MethodBuilder::site_frequency() const {
  if (compilation_.is_quick()) return frequency_;
  bool is_profiled =
      profile_ != nullptr && !method_.is_lambda_form && (profile_->entry_count != 0 || counters()[0] != 0);
  if (!is_profiled) return method_.force_inline || method_.is_lambda_form ? frequency_ : frequency_ / 2;
  return frequency_ * static_cast<float>(counters()[0]) /
         static_cast<float>(std::max(profile_->entry_count, 1U));
}

void MethodBuilder::invoke_directly(Method& target, Arguments arguments, Outcomes& outcomes, float share) {
  if (!emit_.is_reachable()) return;
  if (target.handle_intrinsic != HandleIntrinsic::kNone) {
    if (invoke_through_handle(target, arguments, outcomes)) return;
  } else if (std::optional<Node*> result = build_intrinsic(*this, target, arguments)) {
    return emit_.finish(outcomes, *result);
  }

  float frequency = site_frequency() * share;
  const char* refusal = reason_not_to_inline(target, arguments, frequency);
  if (compiler_options().print_inlining) {
    write_text(1, fmt::format("{:{}}@ {} {} ({:.2f}): {}\n", "", 8 + 2 * depth_, bci_, target.external_name(),
                              frequency, refusal != nullptr ? refusal : "inlined"));
  }
  if (refusal != nullptr) return emit_.finish(outcomes, call(target, Dispatch::kDirect, arguments));

  MethodBuilder callee(compilation_, target, compilation_.plan_for(target), this, frequency);
  callee.build_inlined(arguments);
  outcomes.insert(outcomes.end(), callee.returns_.begin(), callee.returns_.end());
}

// With a constant handle or member, the VM's linkers are ordinary calls.
bool MethodBuilder::invoke_through_handle(Method& intrinsic, Arguments arguments, Outcomes& outcomes) {
  HandleIntrinsic kind = intrinsic.handle_intrinsic;
  bool is_basic = kind == HandleIntrinsic::kInvokeBasic;
  Node* selector = is_basic ? arguments.front() : arguments.back();
  if (kind == HandleIntrinsic::kLinkToNative || !selector->is(Op::kObjectConstant)) return false;
  Method* target = is_basic ? vm_.handle_entry(*selector->object) : vm_.member_target(*selector->object);
  if (target == nullptr || !target->holder->is_linked() ||
      target->argument_slots != intrinsic.argument_slots - (is_basic ? 0 : 1) ||
      type_of(target->return_type) != type_of(intrinsic.return_type)) {
    return false;
  }
  if (!is_basic) arguments = arguments.first(arguments.size() - 1);
  if (!target->flags.is_static()) check_not_null(arguments.front());
  if (kind == HandleIntrinsic::kLinkToVirtual || kind == HandleIntrinsic::kLinkToInterface) {
    invoke_virtually(*target, *target->holder, arguments, outcomes);
  } else {
    invoke_directly(*target, arguments, outcomes);
  }
  return true;
}

Node* MethodBuilder::call(Method& method, Dispatch dispatch, Arguments arguments) {
  Node* node = graph_.new_node(Op::kCall, type_of(method.return_type), arguments);
  node->call = {&method, dispatch};
  node->state = state_in_call();
  if (node->type == Type::kRef) {
    node->ref_type =
        declared_type(*method.holder, classfile::MethodDescriptor(method.descriptor()).result().text);
  }
  add_throwing(node);
  return node->type != Type::kVoid ? node : nullptr;
}

}  // namespace bromo::compiler
