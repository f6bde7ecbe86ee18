#include <utility>

#include "compiler/backend/compiler_entries.h"
#include "compiler/backend/lowering.h"
#include "compiler/backend/switch_emitter.h"
#include "support/compiler_options.h"

namespace bromo::compiler {
namespace {

using lir::Role;

// By Condition.
constexpr Cc kFlags[] = {Cc::kEqual,     Cc::kNotEqual, Cc::kLess,       Cc::kGreaterEqual, Cc::kGreater,
                         Cc::kLessEqual, Cc::kBelow,    Cc::kAboveEqual, Cc::kAbove,        Cc::kBelowEqual};

Cc flags_for(Condition condition) { return kFlags[static_cast<int>(condition)]; }

// An unordered comparison sets the flags to "below" and "equal", so the operands go whichever way round gives
// the wanted answer for NaN.
Cc compare_floating(CodeGenerator& g, Condition condition, Xbyak::Xmm a, Xbyak::Xmm b, bool is_double) {
  const auto order = [&](Xbyak::Xmm x, Xbyak::Xmm y, Cc flags) {
    is_double ? g.vucomisd(x, y) : g.vucomiss(x, y);
    return flags;
  };
  switch (condition) {
    case Condition::kLess:
      return order(b, a, Cc::kAbove);
    case Condition::kLessEqual:
      return order(b, a, Cc::kAboveEqual);
    case Condition::kGreater:
      return order(a, b, Cc::kAbove);
    case Condition::kGreaterEqual:
      return order(a, b, Cc::kAboveEqual);
    case Condition::kBelow:
      return order(a, b, Cc::kBelow);
    case Condition::kBelowEqual:
      return order(a, b, Cc::kBelowEqual);
    case Condition::kAbove:
      return order(b, a, Cc::kBelow);
    case Condition::kAboveEqual:
      return order(b, a, Cc::kBelowEqual);
    default:
      // Equality gives all ones, which is a NaN, so one flag tells.
      is_double ? g.vcmpeqsd(g.xmm15, a, b) : g.vcmpeqss(g.xmm15, a, b);
      return order(g.xmm15, g.xmm15, condition == Condition::kEqual ? Cc::kParity : Cc::kNoParity);
  }
}

void set_if(CodeGenerator& g, Cc flags, OperandId result) {
  g.set_if(flags, g.r64(result));
  g.movzx(g.r32(result), g.r32(result).cvt8());
}

}  // namespace

Cc Test::compare(CodeGenerator& g) const {
  switch (kind) {
    case Kind::kFloat:
    case Kind::kDouble:
      return compare_floating(g, condition, g.xmm(left), g.xmm(right.operand), kind == Kind::kDouble);
    case Kind::kMemory:
      g.cmp(place.address(g, width), right.immediate);
      return flags_for(condition);
    case Kind::kMask:
      right.is_immediate() ? g.test(*g.any(left), right.immediate)
                           : g.test(*g.any(left), g.gpr(right.operand));
      return flags_for(condition);
    case Kind::kDisplay:
      g.compare_class(g.dword[g.class_field(g.r64(left),
                                            offsetof(Class, display) + right.klass->depth * sizeof(ClassId))],
                      *right.klass);
      return x64::negate(flags_for(condition));
    default:
      if (!right.is_immediate()) {
        g.cmp(g.gpr(left), *g.any(right.operand));
      } else if (right.immediate == 0 && g.location(left).is_register()) {
        g.test(g.gpr(left), g.gpr(left));
      } else {
        g.cmp(*g.any(left), right.immediate);
        if (right.klass != nullptr) g.class_id_emitted(*right.klass);
      }
      return flags_for(condition);
  }
}

void Test::jump_when(CodeGenerator& g, bool outcome, Label& target) const {
  if (kind != Kind::kSubtype) {
    const Cc flags = compare(g);
    return g.jump_if(outcome ? flags : x64::negate(flags), target);
  }
  const x64::ClassOperand type =
      right.is_immediate() ? x64::ClassOperand(*right.klass) : x64::ClassOperand(g.r64(right.operand));
  if (outcome == (condition == Condition::kEqual))
    return g.check_subtype(g.r64(left), type, g.r64(scratch), target);
  Label not_subtype;
  g.check_subtype(g.r64(left), type, g.r64(scratch), not_subtype);
  g.jump(target);
  g.bind(not_subtype);
}

// `condition` compares the node's 0 or 1 with 0.
Test Lowering::subtype_test(const Node* is_subtype, Condition condition) {
  const OperandId id = use(is_subtype->input(0));
  const Source type = use_or_immediate(is_subtype->input(1), Role::kUse);
  if (type.is_immediate() && type.klass->in_display) return {Test::Kind::kDisplay, condition, id, type};
  return {Test::Kind::kSubtype, condition, id, type, temporary()};
}

Test Lowering::test_of(const Node* node) {
  const Node* left = node->input(0);
  const Node* right = node->input(1);
  Condition condition = node->condition;
  if (is_floating(left->type)) {
    return {left->type == Type::kDouble ? Test::Kind::kDouble : Test::Kind::kFloat,
            condition,
            use(left),
            {use(right)}};
  }
  if (left->id < is_absorbed_.size() && is_absorbed_[left->id]) {
    if (left->is(Op::kIsSubtype)) return subtype_test(left, condition);
    if (left->is(Op::kLoad)) {
      return {.kind = Test::Kind::kMemory,
              .condition = condition,
              .left = OperandId::kNone,
              .right = {.immediate = static_cast<int32_t>(right->bits)},
              .place = place_of(left),
              .width = left->access.width};
    }
    return {Test::Kind::kMask, condition, use_any(left->input(0)),
            use_or_immediate(left->input(1), Role::kUse)};
  }
  if (left->effects().floats) {
    std::swap(left, right);
    condition = commute(condition);
  }
  const Source source = use_or_immediate(right, Role::kAnyUse);
  return {Test::Kind::kCompare, condition, source.is_immediate() ? use_any(left) : use(left), source};
}

void Lowering::lower_is_subtype(const Node* node) {
  const Test test = subtype_test(node, Condition::kNotEqual);
  const OperandId result = define_early(node);
  emit([=](CodeGenerator& g) {
    if (test.kind != Test::Kind::kSubtype) return set_if(g, test.compare(g), result);
    Label done;
    g.xor_(g.r32(result), g.r32(result));
    test.jump_when(g, false, done);
    g.inc(g.r32(result));
    g.bind(done);
  });
}

void Lowering::lower_select(const Node* node) {
  const Node* if_true = node->input(2);
  const Node* if_false = node->input(3);
  const bool is_same_as_test = if_true->is_constant(1) && if_false->is_constant(0);
  if (is_same_as_test || (if_true->is_constant(0) && if_false->is_constant(1))) {
    const Test test = test_of(node);
    const OperandId result = define(node);
    return emit([=](CodeGenerator& g) {
      const Cc flags = test.compare(g);
      set_if(g, is_same_as_test ? flags : x64::negate(flags), result);
    });
  }
  const OperandId otherwise = use(if_false);
  const OperandId then = use(if_true);
  const Test test = test_of(node);
  const OperandId result = define(node);
  emit([=](CodeGenerator& g) {
    const Cc flags = test.compare(g);
    if (g.same(result, then)) return g.move_if(x64::negate(flags), g.gpr(result), g.gpr(otherwise));
    g.copy(result, otherwise);
    g.move_if(flags, g.gpr(result), g.gpr(then));
  });
}

void Lowering::lower_guard(const Node* node) {
  const Test test = test_of(node);
  use_state(node);
  emit([=](CodeGenerator& g) {
    // The state of a pruned branch is that of the side not taken, so it is right only if the guard fails.
    if (compiler_options().deoptimize_one_in != 0 && node->trap.reason != TrapReason::kUnreached) {
      g.dec(g.dword[g.at_base(x64::displacement_of(entries::kStressCountdown))]);
      g.jump_if(Cc::kSign, g.exit_without_blame());
    }
    test.jump_when(g, false, g.exit(node->trap));
  });
}

void Lowering::lower_terminator(const Node* node) {
  const Block* block = node->block;
  switch (node->op) {
    case Op::kBranch: {
      const Test test = test_of(node);
      return emit([=](CodeGenerator& g) {
        const Block* if_true = block->successors[0];
        const Block* if_false = block->successors[1];
        // With neither next, the likelier side gets the one jump that is taken at once.
        const bool outcome =
            !g.comes_next(if_true) && (g.comes_next(if_false) || if_true->frequency > if_false->frequency);
        test.jump_when(g, outcome, g.label_of(outcome ? if_true : if_false));
        g.jump_to(outcome ? if_false : if_true);
      });
    }
    case Op::kSwitch:
      return lower_switch(node);
    case Op::kReturn:
      if (!node->inputs.empty()) use_in(node->input(0), Register::kRax);
      return emit([](CodeGenerator& g) {
        g.leave_frame();
        g.ret();
      });
    case Op::kUnwind:
      use_in(node->input(0), Register::kRax);
      return emit([](CodeGenerator& g) {
        g.leave_frame();
        g.jump_to_entry(x64::Entry::kUnwindException);
      });
    case Op::kDeoptimize:
      use_state(node);
      return emit([=](CodeGenerator& g) { g.jump(g.exit(node->trap)); });
    case Op::kUnreachable:
      return emit([](CodeGenerator& g) { g.ud2(); });
    default:
      return emit([=](CodeGenerator& g) { g.jump_to(block->successors[0]); });
  }
}

void Lowering::lower_switch(const Node* node) {
  const OperandId key = use(node->input(0));
  const OperandId index = temporary();
  const OperandId table = temporary();
  emit([=](CodeGenerator& g) { emit_switch(g, *node, g.r32(key), g.r64(index), g.r64(table)); });
}

}  // namespace bromo::compiler
