// Branches, returns and exits, and the profile that quick code writes and full code reads.
#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "compiler/builder/intrinsics.h"
#include "compiler/builder/method_builder.h"

namespace bromo::compiler {
namespace {

using classfile::Instruction;
using classfile::Opcode;

// A site must have run this often before "never seen" means anything.
constexpr uint64_t kMatureCount = 40;
// A method whose unreached code keeps being reached has all of it compiled.
constexpr uint32_t kMaxUnreachedTraps = 6;

float share_of(uint64_t part, uint64_t whole) {
  return (static_cast<float>(part) + 0.01f) / (static_cast<float>(whole) + 0.02f);
}

bool tests_against_zero(Opcode opcode) {
  return is_between(opcode, Opcode::kIfeq, Opcode::kIfle) ||
         is_between(opcode, Opcode::kIfnull, Opcode::kIfnonnull);
}

}  // namespace

bool MethodBuilder::has_trapped(TrapReason reason) const {
  return profile_ != nullptr && profile_->has_trapped(bci_, reason);
}

std::span<uint32_t> MethodBuilder::counters() const {
  return profile_ != nullptr ? profile_->counters_at(bci_) : std::span<uint32_t>();
}

void MethodBuilder::count(const void* counter, Op op, Node* class_id) {
  Node* node =
      class_id != nullptr ? graph_.new_node(op, Type::kVoid, {class_id}) : graph_.new_node(op, Type::kVoid);
  node->counter = {profile_, profile_->offset_of(counter)};
  if (op == Op::kCountDown) node->state = state_before();
  emit_.add(node);
}

bool MethodBuilder::may_prune(uint64_t executions) const {
  // Unrelated handles share lambda forms, and so their profiles.
  return compilation_.trusts_profiles && executions >= kMatureCount && !method_.is_lambda_form &&
         !has_trapped(TrapReason::kUnreached) &&
         profile_->trap_count(TrapReason::kUnreached) < kMaxUnreachedTraps;
}

MethodBuilder::SeenTypes MethodBuilder::seen_types() {
  SeenTypes seen;
  if (compilation_.is_quick() || profile_ == nullptr || method_.is_lambda_form) return seen;
  TypeProfile types = *profile_->types_at(bci_);
  uint64_t total =
      std::accumulate(types.counts, types.counts + TypeProfile::kRows, uint64_t{types.other_count});
  uint64_t named = 0;
  for (int row = 0; row < TypeProfile::kRows; ++row) {
    Class* klass = vm_.profiled_class(types.class_ids[row]);
    if (klass == nullptr || types.counts[row] == 0) continue;
    named += types.counts[row];
    seen.classes[seen.count] = klass;
    seen.shares[seen.count++] = share_of(types.counts[row], total);
  }
  if (seen.shares[1] > seen.shares[0]) {
    std::swap(seen.classes[0], seen.classes[1]);
    std::swap(seen.shares[0], seen.shares[1]);
  }
  seen.is_complete = named == total && total >= kMatureCount && compilation_.trusts_profiles &&
                     !has_trapped(TrapReason::kTypeProfile);
  return seen;
}

void MethodBuilder::deoptimize(TrapReason reason, FrameState* state) {
  Node* exit = graph_.new_node(Op::kDeoptimize, Type::kVoid);
  exit->trap = {&method_, static_cast<uint16_t>(bci_), reason};
  exit->state = state;
  emit_.end(exit);
}

// A site that the interpreter has twice been sent to, and could not link, is its for good.
void MethodBuilder::leave_unresolved() {
  deoptimize(has_trapped(TrapReason::kInterpret) ? TrapReason::kInterpret : TrapReason::kUnresolved,
             state_before());
}

void MethodBuilder::guard(Comparison comparison, TrapReason reason) {
  exit_unless(comparison, reason, nullptr);
}

void MethodBuilder::exit_unless(Comparison comparison, TrapReason reason, FrameState* state) {
  std::optional<bool> outcome = emit_.decide(comparison);
  if (outcome == true) return;
  if (state == nullptr) state = state_before();
  if (outcome == false) return deoptimize(reason, state);
  Node* node = graph_.new_node(Op::kGuard, Type::kVoid, {comparison.a, comparison.b});
  node->condition = comparison.condition;
  node->trap = {&method_, static_cast<uint16_t>(bci_), reason};
  node->state = state;
  emit_.add(node);
}

void MethodBuilder::build_branch(const Instruction& instruction, bool is_threaded) {
  Opcode opcode = instruction.opcode();
  Type type = opcode >= Opcode::kIfAcmpeq ? Type::kRef : Type::kInt;
  Node* b = tests_against_zero(opcode) ? graph_.constant(type, 0) : pop(type);
  // The opcodes list their conditions in the order of ours.
  unsigned index = opcode >= Opcode::kIfnull ? opcode - Opcode::kIfnull : (opcode - Opcode::kIfeq) % 6;
  Comparison comparison{static_cast<Condition>(index), pop(type), b};
  if (type == Type::kRef) {
    // As in `a.getClass() == b.getClass()`.
    Node* id = known_class_id(*this, comparison.a);
    Node* other_id = id != nullptr ? known_class_id(*this, b) : nullptr;
    if (other_id != nullptr) comparison = {comparison.condition, id, other_id};
  }

  std::span<uint32_t> counts = counters();
  uint64_t taken = 0;
  uint64_t total = 0;
  if (!counts.empty() && !compilation_.is_quick()) {
    taken = counts[0];
    total = taken + counts[1];
  }
  // A constant that comes from inlining overrules the profile, unless it is just one result of a call.
  bool is_open = is_threaded || !emit_.decide(comparison);
  if (is_open && (taken == 0 || taken == total) && may_prune(total)) {
    // The exit resumes past the branch, where fewer values are live.
    uint32_t seen = taken == 0 ? instruction.next_bci() : instruction.target();
    uint32_t unseen = taken == 0 ? instruction.target() : instruction.next_bci();
    exit_unless(taken == 0 ? comparison.negated() : comparison, TrapReason::kUnreached,
                make_state(unseen, top_));
    return flow_to(seen);
  }

  bool is_backward = instruction.target() <= bci_;
  Path jumps = emit_.fork(comparison, total == 0 && is_backward ? 0.9f : share_of(taken, total));
  if (compilation_.is_quick()) count(&counts[1]);
  flow_to(instruction.next_bci());
  emit_.resume(jumps);
  if (compilation_.is_quick()) count(&counts[0]);
  flow_to(instruction.target());
}

void MethodBuilder::build_switch(const classfile::Switch& cases) {
  Node* key = pop(Type::kInt);
  std::span<uint32_t> counts = counters();

  // All the cases of one target share the counter of the first.
  struct Target {
    uint32_t bci;
    uint32_t counter;
    uint32_t case_count;
    uint64_t executions;
  };
  std::vector<Target> targets{{cases.default_target(), 0, 0, 0}};
  std::unordered_map<uint32_t, uint32_t> target_at{{cases.default_target(), 0}};
  std::span<SwitchCase> sorted = graph_.make_array<SwitchCase>(cases.case_count());
  uint32_t used = 0;
  uint32_t only_target = 0;
  for (uint32_t i = 0; i < cases.case_count(); ++i) {
    auto [found, is_new] = target_at.try_emplace(cases.target(i), targets.size());
    if (is_new) targets.push_back({cases.target(i), i + 1, 0, 0});
    if (found->second == 0) continue;
    ++targets[found->second].case_count;
    sorted[used++] = {cases.key(i), found->second, 0};
    if (key->is_constant(cases.key(i))) only_target = found->second;
  }
  if (key->is_constant() || used == 0) {
    if (compilation_.is_quick()) count(&counts[targets[only_target].counter]);
    return flow_to(targets[only_target].bci);
  }

  uint64_t total = 0;
  for (Target& target : targets) {
    target.executions = counts.empty() || compilation_.is_quick() ? 0 : counts[target.counter];
    total += target.executions;
  }
  float prior = 1.0f / static_cast<float>(targets.size());
  for (SwitchCase& entry : sorted.first(used)) {
    const Target& target = targets[entry.successor];
    entry.probability = (static_cast<float>(target.executions) + prior) / static_cast<float>(total + 1) /
                        static_cast<float>(target.case_count);
  }
  Node* node = graph_.new_node(Op::kSwitch, Type::kVoid, {key});
  node->cases = {sorted.data(), used};
  std::vector<Path> paths = emit_.split(node, targets.size());
  for (size_t i = 0; i < targets.size(); ++i) {
    emit_.resume(paths[i]);
    if (compilation_.is_quick()) count(&counts[targets[i].counter]);
    if (targets[i].executions == 0 && may_prune(total)) {
      deoptimize(TrapReason::kUnreached, make_state(targets[i].bci, top_));
    } else {
      flow_to(targets[i].bci);
    }
  }
}

void MethodBuilder::build_return() {
  Node* result = nullptr;
  if (method_.return_type != ValueType::kVoid) {
    result = narrow_to(method_.return_type, pop(type_of(method_.return_type)));
  }
  if (count_of(locks_) != (method_.flags.is_synchronized() ? 1 : 0))
    return bail_out("its locks are unbalanced");
  if (caller_ != nullptr) return emit_.finish(returns_, result);
  if (method_.flags.is_synchronized()) release_method_lock();
  emit_.end(result != nullptr ? graph_.new_node(Op::kReturn, Type::kVoid, {result})
                              : graph_.new_node(Op::kReturn, Type::kVoid));
}

// Pushes the current instruction's result. If the next one only tests or returns it, that is built for each
// constant outcome apart, so that `if (a.equals(b))` jumps straight from the callee's own tests.
void MethodBuilder::deliver(Outcomes& outcomes) {
  uint32_t next_bci = Instruction(body_.code.bytecode, bci_).next_bci();
  Instruction next(body_.code.bytecode, next_bci);
  bool is_test = tests_against_zero(next.opcode());
  bool is_return = next.opcode() == Opcode::kIreturn && caller_ != nullptr;
  auto varies = [](const Outcome& outcome) {
    return outcome.value == nullptr || !outcome.value->is_constant();
  };
  if (outcomes.size() < 2 || !(is_test || is_return) || next_bci >= current_block().end ||
      std::all_of(outcomes.begin(), outcomes.end(), varies)) {
    return push(emit_.join(outcomes));
  }

  // Outcomes go together if they have the same constant, or none.
  uint32_t top = top_;
  while (!outcomes.empty()) {
    const Node* constant = varies(outcomes.front()) ? nullptr : outcomes.front().value;
    auto rest = std::stable_partition(outcomes.begin(), outcomes.end(), [&](const Outcome& outcome) {
      return constant == nullptr ? varies(outcome) : outcome.value == constant;
    });
    top_ = top;
    push(emit_.join(Outcomes(outcomes.begin(), rest)));
    outcomes.erase(outcomes.begin(), rest);
    bci_ = next_bci;
    top_before_ = top_;
    state_before_ = nullptr;
    is_test ? build_branch(next, true) : build_return();
  }
}

}  // namespace bromo::compiler
