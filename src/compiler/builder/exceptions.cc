// Checks that throw, exception edges, and the locks that exceptions must release.
#include <utility>

#include "compiler/builder/method_builder.h"
#include "x64/entries.h"

namespace bromo::compiler {

// A check is a guard until it has failed at this site.
void MethodBuilder::check(Comparison comparison, TrapReason reason, x64::Entry thrower,
                          std::initializer_list<Node*> details) {
  if (!has_trapped(reason)) return guard(comparison, reason);
  Path passes = emit_.fork(comparison, 0.999f);
  call_runtime(thrower, Type::kVoid, details);
  emit_.end(graph_.new_node(Op::kUnreachable, Type::kVoid));
  emit_.resume(passes);
}

void MethodBuilder::check_not_null(Node* object) {
  if (object->ref_type.non_null) return;
  check(emit_.is_null(object).negated(), TrapReason::kNullCheck, x64::Entry::kThrowNullPointer);
}

Node* MethodBuilder::call_runtime(x64::Entry entry, Type type, std::initializer_list<Node*> arguments,
                                  RefType result) {
  Node* node = graph_.new_node(Op::kCallRuntime, type, arguments);
  node->entry = entry;
  node->ref_type = result;
  node->state = state_before();
  return add_throwing(node);
}

// Handlers are compiled only once they have been seen to run.
OnThrow MethodBuilder::handling_for(const Node& node) const {
  constexpr uint32_t kTrapsBeforeAllocationEdges = 3;
  bool is_covered = false;
  bool is_expected = false;
  const MethodBuilder* root = this;
  for (const MethodBuilder* scope = this; scope != nullptr; scope = scope->caller_) {
    root = scope;
    if (scope->locks_ == nullptr && scope->current_block().handlers.empty()) continue;
    is_covered = true;
    is_expected |= scope->profile_ != nullptr && scope->profile_->exception_count != 0;
  }
  if (!is_covered) return OnThrow::kUnwind;
  uint32_t traps = root->profile_->trap_count(TrapReason::kException);
  bool is_allocation = !node.effects().clobbers;
  if (is_allocation) {
    return traps >= kTrapsBeforeAllocationEdges ? OnThrow::kEdge : OnThrow::kDeoptimize;
  }
  return is_expected || traps != 0 ? OnThrow::kEdge : OnThrow::kDeoptimize;
}

Node* MethodBuilder::add_throwing(Node* node) {
  node->on_throw = handling_for(*node);
  emit_.add(node);
  if (node->on_throw != OnThrow::kEdge || !emit_.is_reachable()) return node;
  std::vector<Path> paths = emit_.split(graph_.new_node(Op::kTry, Type::kVoid), 2);
  emit_.resume(paths[1]);
  Node* exception = emit_.add(Op::kCatch, Type::kRef, {});
  exception->ref_type.non_null = true;
  throw_from_here(exception);
  emit_.resume(paths[0]);
  return node;
}

// Ends the current path. The frame stays as it is, for the path on which nothing was thrown.
void MethodBuilder::throw_from_here(Node* exception) {
  uint32_t bottom = body_.code.max_locals;
  uint32_t top = std::exchange(top_, bottom + 1);
  Node* displaced = std::exchange(values_[bottom], exception);
  add_edge(thrown_);
  values_[bottom] = displaced;
  top_ = top;
}

// All of a block has the same handlers, so its exceptions share one chain of tests.
void MethodBuilder::dispatch_exceptions(const classfile::BasicBlock& block) {
  if (thrown_ == nullptr || compilation_.bailout) return;
  classfile::SlotSet live;
  for (uint16_t index : block.handlers)
    live.add_all(plan_.liveness().live_at(body_.code.handlers[index].handler));
  merge(std::exchange(thrown_, nullptr), live);
  Node* exception = values_[top_ - 1];
  if (compilation_.is_quick() && (locks_ != nullptr || !block.handlers.empty()))
    count(&profile_->exception_count);

  for (uint16_t index : block.handlers) {
    const classfile::ExceptionHandler& handler = body_.code.handlers[index];
    Path uncaught;
    if (handler.catch_type != 0) {
      Class* caught = vm_.class_constant(body_, handler.catch_type);
      if (caught == nullptr) {
        // Only the interpreter can resolve the class, so the exception is thrown again into its hands.
        Node* again = graph_.new_node(Op::kCallRuntime, Type::kVoid, {exception});
        again->entry = x64::Entry::kThrow;
        again->state = make_state(block.last, body_.code.max_locals);
        again->on_throw = OnThrow::kDeoptimize;
        emit_.add(again);
        return emit_.end(graph_.new_node(Op::kUnreachable, Type::kVoid));
      }
      uncaught = emit_.fork(emit_.is_instance(exception, caught).negated(), 0.5f);
    }
    flow_to(handler.handler);
    emit_.resume(uncaught);
  }
  if (!emit_.is_reachable()) return;
  if (count_of(locks_) != (method_.flags.is_synchronized() ? 1 : 0))
    return bail_out("its locks are unbalanced");
  emit_.finish(escapes_, exception);
}

void MethodBuilder::lock(Node* object, uint32_t next_bci) {
  locks_ = graph_.make<Lock>(object, locks_, static_cast<uint16_t>(count_of(locks_) + 1));
  Node* node = graph_.new_node(Op::kMonitorEnter, Type::kVoid, {object});
  node->state = make_state(next_bci, top_);
  emit_.add(node);
}

void MethodBuilder::unlock(Node* object) {
  if (locks_ == nullptr || (locks_->object != nullptr && locks_->object != object)) {
    return bail_out("its locks are unbalanced");
  }
  emit_.add(locks_->object != nullptr ? graph_.new_node(Op::kMonitorExit, Type::kVoid, {object})
                                      : graph_.new_node(Op::kMonitorExit, Type::kVoid));
  locks_ = locks_->outer;
}

// Joins ways out of the method, and unlocks if it is synchronized.
Node* MethodBuilder::leave_method(Outcomes& outcomes) {
  if (compilation_.bailout) outcomes.clear();
  Node* value = emit_.join(outcomes);
  if (method_.flags.is_synchronized() && emit_.is_reachable()) release_method_lock();
  return value;
}

void MethodBuilder::release_method_lock() {
  const Lock* held = locks_;
  unlock(held->object);
  locks_ = held;
}

}  // namespace bromo::compiler
