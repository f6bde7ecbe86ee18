// Moves out of loops what would give the same result each time.
//
// A guard may always fail early: the interpreter then runs the loop from its start. So an invariant guard
// moves before the loop, and one on a value that grows with the counter becomes guards on its two extremes.
//
//   for (i = 0; i < n; i++) { check(a != null); check(i u< a.length); sum += a[i]; }   becomes
//   check(a != null); check(n - 1 < a.length); for (i = 0; i < n; i++) sum += a[i];
//
// Nothing records which checks make a load safe. But a check can only vouch for an object that it mentions,
// so a field may be read early if no test that stays in the loop before it mentions its object. An element's
// bounds are checked afresh.
#include <bit>
#include <cstdlib>
#include <vector>

#include "compiler/backend/machine_code.h"
#include "compiler/ir/reducer.h"
#include "compiler/passes/carry_fields.h"
#include "compiler/passes/counted_loop.h"
#include "compiler/passes/editing.h"
#include "compiler/passes/passes.h"

namespace bromo::compiler {
namespace {

// What runs in fewer of the iterations is not worth a register, or a bet.
constexpr float kMinShare = 0.15f;
constexpr int kMaxMentionDepth = 5;

// Which guards a loop bets on; each kind includes the later ones. A lost bet is remembered at the header's
// bytecode plus the number of its kind.
enum class Daring : uint8_t { kFrequentGuards, kCertainGuards, kInvariantGuards, kNone };

Daring daring_for(const Loop& loop) {
  const FrameState* entry = loop.header->entry_state;
  // A loop that is often skipped would often check what the program never uses.
  if (entry == nullptr || mean_trips(loop) < kMinRepayingTrips) return Daring::kNone;
  const Profile* profile = entry->method != nullptr ? Profile::of(entry->method) : nullptr;
  for (int kind = static_cast<int>(Daring::kNone); profile != nullptr && kind-- > 0;) {
    if (profile->has_trapped(static_cast<uint16_t>(entry->bci + kind), TrapReason::kLoopPredicate)) {
      return static_cast<Daring>(kind + 1);
    }
  }
  return Daring::kFrequentGuards;
}

class Hoister {
 public:
  Hoister(Graph& graph, const Loop& loop, std::vector<const Loop*>& tested_in)
      : graph_(graph),
        loop_(loop),
        preheader_(preheader_of(loop)),
        daring_(daring_for(loop)),
        tested_in_(tested_in) {}

  void run() {
    for (const Block* block : loop_.blocks) {
      for (const Node* node : block->nodes) {
        written_ |= written_buckets(*node);
        // An object that is being constructed has final fields yet to be written.
        if (node->is(Op::kStore) && is_immutable(node->access.alias)) mention(node->input(0), 0);
      }
    }
    sweep();
    // The limit may only now be invariant.
    if (daring_ < Daring::kInvariantGuards) predicate_ranges();
  }

  bool carry() {
    return carry_fields(graph_, loop_, [&](const Node& load) {
      return is_frequent(*load.block) && is_invariant(load.input(0), loop_) && !is_tested(load.input(0));
    });
  }

 private:
  bool is_frequent(const Block& block) const {
    return block.loop == &loop_ && block.frequency >= kMinShare * loop_.header->frequency;
  }

  // Says whether the block's guards may move, and makes later ones bets of their kind.
  bool bet_on(const Block& block, Daring if_certain) {
    bet_ = runs_every_iteration(block, loop_) ? if_certain : Daring::kFrequentGuards;
    return bet_ >= daring_;
  }

  void sweep() {
    for (Block* block : loop_.blocks) {
      bool is_source = is_frequent(*block);
      bool may_bet = is_source && bet_on(*block, Daring::kInvariantGuards);
      std::erase_if(block->nodes, [&](Node* node) {
        if (is_source && hoist(node, may_bet)) return true;
        if (node->is(Op::kGuard) || node->is(Op::kBranch) || node->is(Op::kSwitch) ||
            node->effects().throws) {
          for (const Node* input : node->inputs) mention(input, 0);
        }
        return false;
      });
    }
  }

  void mention(const Node* value, int depth) {
    if (value->type == Type::kRef) {
      if (value->id >= tested_in_.size()) tested_in_.resize(graph_.node_count());
      tested_in_[value->id] = &loop_;  // Constants too: a test that always fails still shields what follows.
      return;
    }
    // The content of a field says nothing of its object.
    if (depth == kMaxMentionDepth || value->is(Op::kPhi)) return;
    if (value->is(Op::kLoad) && value->input(0)->type == Type::kRef) return;
    for (const Node* input : value->inputs) mention(input, depth + 1);
  }

  bool is_tested(const Node* value) const {
    return value->id < tested_in_.size() && tested_in_[value->id] == &loop_;
  }

  bool hoist(Node* node, bool may_bet) {
    bool is_checked = node->effects().pinned || node->type == Type::kRef;
    for (const Node* input : node->inputs) {
      if (!is_invariant(input, loop_) || (is_checked && !node->is(Op::kGuard) && is_tested(input)))
        return false;
    }
    if (node->is(Op::kGuard)) {
      if (may_bet) require(Comparison::of(*node));
      return may_bet;
    }
    bool may_move = !node->effects().pinned || node->is(Op::kClassOf) ||
                    (node->is(Op::kDiv) && is_floating(node->type)) ||
                    (node->is(Op::kLoad) && prepare_load(*node, may_bet));
    if (may_move) insert_at_end(preheader_, node);
    return may_move;
  }

  // True if the load may now be made before the loop.
  bool prepare_load(const Node& load, bool may_bet) {
    MemoryAccess access = load.access;
    Node* base = load.input(0);
    Node* index = load.input(1);
    if (access.alias == Alias::kAny) return false;
    if (!is_immutable(access.alias) && (written_ >> MemoryVersions::bucket_of(access.alias) & 1) != 0)
      return false;
    if (is_immutable(access.alias) || access.alias >= Alias::kFirstField) {
      return index->is_constant(0) &&
             (base->type == Type::kRef || (base->is(Op::kClassOf) && load.type == Type::kInt));
    }
    // Unsafe and the strings also read arrays, but in units of their own.
    int shift = std::countr_zero(size_in_bytes(access.width));
    int32_t bytes = access.offset - static_cast<int32_t>(array_base_offset(shift));
    bool is_element = static_cast<int>(access.alias) - static_cast<int>(Alias::kFirstArray) ==
                      static_cast<int>(access.width);
    if (!may_bet || !is_element || base->type != Type::kRef || index->type != Type::kInt) return false;
    if (index->is_constant(0) && bytes % (1 << shift) == 0) {
      index = graph_.int_constant(bytes >> shift);
    } else if (bytes != 0 || access.shift != shift) {
      return false;
    }
    Node* length = add(Op::kLoad, Type::kInt, {base, graph_.int_constant(0)});
    length->access = kLengthAccess;
    require({Condition::kBelow, index, length});
    return true;
  }

  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) {
    return insert_at_end(preheader_, graph_.new_node(op, type, inputs));
  }
  Node* wide(Node* value) { return add(Op::kConvert, Type::kLong, {value}); }
  Node* wide(Op op, Node* a, int64_t b) { return add(op, Type::kLong, {a, graph_.long_constant(b)}); }

  void require(Comparison comparison) {
    if (state_ == nullptr) {
      auto on_entry = [&](Node* value) {
        return value->block == loop_.header && value->is(Op::kPhi) ? value->input(0) : value;
      };
      state_ = Substitution(graph_, on_entry)(loop_.header->entry_state);
    }
    Node* guard = add(Op::kGuard, Type::kVoid, {comparison.a, comparison.b});
    guard->condition = comparison.condition;
    guard->state = state_;
    guard->trap = {state_->method, static_cast<uint16_t>(state_->bci + static_cast<int>(bet_)),
                   TrapReason::kLoopPredicate};
  }

  void predicate_ranges() {
    counted_ = as_counted(loop_);
    if (!counted_ || counted_->tests_next || counted_->counter->type != Type::kInt) return;
    if (counted_->condition == Condition::kNotEqual && std::abs(counted_->step) != 1) return;
    if (counted_->passed != nullptr && counted_->passed->predecessors.size() != 1) return;
    const Block* start = counted_->passed != nullptr ? counted_->passed : counted_->test->block;
    for (Block* block : loop_.blocks) {
      if (!is_frequent(*block) || !bet_on(*block, Daring::kCertainGuards) || !start->dominates(block))
        continue;
      bool is_past_test = block != counted_->test->block;
      std::erase_if(block->nodes, [&](Node* node) {
        bool is_covered = is_past_test && node->is(Op::kGuard) && predicate(Comparison::of(*node));
        is_past_test |= node == counted_->test;
        return is_covered;
      });
    }
  }

  // The counter's last value in the body, as a long. If there is none, one short of the first at most.
  Node* last_value() {
    if (last_ != nullptr) return last_;
    int64_t step = counted_->step;
    if (counted_->condition == Condition::kNotEqual) {
      require(
          {step > 0 ? Condition::kLessEqual : Condition::kGreaterEqual, counted_->first(), counted_->limit});
    }
    bool is_inclusive =
        counted_->condition == Condition::kLessEqual || counted_->condition == Condition::kGreaterEqual;
    last_ = wide(Op::kAdd, wide(counted_->limit), is_inclusive ? 0 : step > 0 ? -1 : 1);
    if (std::abs(step) != 1) {
      Node* first = wide(counted_->first());
      Node* trips = wide(Op::kDiv, wide(Op::kAdd, add(Op::kSub, Type::kLong, {last_, first}), step), step);
      last_ = add(Op::kAdd, Type::kLong, {first, wide(Op::kMul, wide(Op::kAdd, trips, -1), step)});
    }
    if (is_inclusive || std::abs(step) != 1) {
      require({step > 0 ? Condition::kLessEqual : Condition::kGreaterEqual, last_,
               graph_.long_constant((step > 0 ? INT32_MAX : INT32_MIN) - step)});
    }
    return last_;
  }

  // What scale_in() has accepted, without overflow, for one value of the counter.
  Node* evaluate(Node* value, Node* counter) {
    if (value == counted_->counter) return counter;
    if (is_invariant(value, loop_)) return wide(value);
    Node* a = evaluate(value->input(0), counter);
    if (value->is(Op::kShl)) return wide(Op::kMul, a, int64_t{1} << (value->input(1)->bits & 31));
    return add(value->op, Type::kLong, {a, evaluate(value->input(1), counter)});
  }

  // If both extremes are ints that pass, so is everything between them, and int arithmetic gets each right.
  bool predicate(Comparison check) {
    if (is_invariant(check.a, loop_)) check = check.commuted();
    std::optional<int64_t> scale = scale_in(check.a, counted_->counter, loop_);
    bool is_upper = check.condition == Condition::kLess || check.condition == Condition::kLessEqual;
    bool is_lower = check.condition == Condition::kGreater || check.condition == Condition::kGreaterEqual;
    bool is_both = check.condition == Condition::kBelow || check.condition == Condition::kBelowEqual;
    if (!scale || !is_invariant(check.b, loop_) || !(is_upper || is_lower || is_both)) return false;

    Node* least = evaluate(check.a, wide(counted_->first()));
    Node* most = evaluate(check.a, last_value());
    if ((*scale < 0) != (counted_->step < 0)) std::swap(least, most);
    Node* bound = wide(check.b);
    if (is_lower) {
      require({check.condition, least, bound});
      require({Condition::kLessEqual, most, graph_.long_constant(INT32_MAX)});
    } else {
      bool is_strict = (outcomes_of(check.condition) & kIsEqual) == 0;
      require({Condition::kGreaterEqual, least, graph_.long_constant(is_both ? 0 : INT32_MIN)});
      require({is_strict ? Condition::kLess : Condition::kLessEqual, most, bound});
    }
    return true;
  }

  Graph& graph_;
  const Loop& loop_;
  Block* const preheader_;
  const Daring daring_;
  std::vector<const Loop*>& tested_in_;  // By node id.
  Daring bet_ = Daring::kFrequentGuards;
  uint64_t written_ = 0;
  FrameState* state_ = nullptr;
  std::optional<CountedLoop> counted_;
  Node* last_ = nullptr;
};

// True if it has put fields in phis.
bool hoist_all(Graph& graph, bool may_carry) {
  std::vector<const Loop*> tested_in;
  bool has_carried = false;
  for (size_t i = graph.loops().size(); i-- > 0;) {
    const Loop& loop = *graph.loops()[i];
    if (preheader_of(loop)->successors.size() != 1) continue;
    Hoister hoister(graph, loop, tested_in);
    hoister.run();
    has_carried |= may_carry && hoister.carry();
  }
  return has_carried;
}

}  // namespace

void hoist_from_loops(Graph& graph) {
  if (!hoist_all(graph, true)) return;
  // One of those may be a counter.
  graph.apply_replacements();
  remove_redundant_phis(graph);
  hoist_all(graph, false);
}

}  // namespace bromo::compiler
