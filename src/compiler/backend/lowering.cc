#include "compiler/backend/lowering.h"

#include <algorithm>

#include "abi/registers.h"

namespace bromo::compiler {
namespace {

lir::Type lower_type(Type type) {
  switch (type) {
    case Type::kLong:
      return lir::Type::kLong;
    case Type::kFloat:
      return lir::Type::kFloat;
    case Type::kDouble:
      return lir::Type::kDouble;
    case Type::kRef:
      return lir::Type::kRef;
    default:
      return lir::Type::kInt;
  }
}

// The input of `node` that is compared with zero and can be computed by that comparison, if any.
const Node* absorbable_input(const Node* node) {
  if (!node->is(Op::kBranch) && !node->is(Op::kGuard) && !node->is(Op::kSelect)) return nullptr;
  if (node->condition > Condition::kNotEqual || !node->input(1)->is_constant(0)) return nullptr;
  const Node* input = node->input(0);
  if (input->block != node->block) return nullptr;
  return input->is(Op::kAnd) || (input->is(Op::kIsSubtype) && !node->is(Op::kSelect)) ? input : nullptr;
}

// Of its int inputs. An operation that may leave an input as its result, such as a shift by 0, is not listed.
bool reads_only_low_halves(const Node* node) {
  switch (node->op) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
    case Op::kConvert:
    case Op::kSelect:
    case Op::kGuard:
    case Op::kBranch:
    case Op::kSwitch:
    case Op::kCall:
    case Op::kReturn:
      return true;
    case Op::kStore:
      return node->input(0)->type == Type::kRef && node->input(1)->is_constant();
    default:
      return false;
  }
}

}  // namespace

LoweredGraph lower(const Request& request, Graph& graph) { return Lowering(request, graph).run(); }

Lowering::Lowering(const Request& request, Graph& graph)
    : request_(request),
      graph_(graph),
      function_(out_.function),
      use_counts_(count_uses(graph)),
      is_absorbed_(graph.node_count()),
      is_read_wide_(graph.node_count()),
      state_stamps_(graph.node_count()),
      scratch_value_(new_value(Type::kLong)) {
  const size_t nodes = graph.node_count();
  out_.values.resize(nodes, lir::kNoValue);
  out_.emitters.reserve(nodes);
  out_.constants.reserve(nodes);
  function_.values.reserve(nodes);
  function_.instructions.reserve(nodes);
  function_.operands.reserve(4 * nodes);
  function_.blocks.resize(graph.blocks().size());
}

LoweredGraph Lowering::run() {
  study_uses();
  for (const Block* block : graph_.blocks()) lower_block(*block);
  describe_blocks();
  return std::move(out_);
}

void Lowering::study_uses() {
  for (const Block* block : graph_.blocks()) {
    for (const Node* phi : block->phis) {
      for (const Node* input : phi->inputs) is_read_wide_[input->id] = true;
    }
    for (const Node* node : block->nodes) {
      if (!reads_only_low_halves(node)) {
        for (const Node* input : node->inputs) is_read_wide_[input->id] = true;
      }
      const Node* input = absorbable_input(node);
      if (input != nullptr && use_counts_[input->id] == 1) is_absorbed_[input->id] = true;
    }
  }
}

void Lowering::describe_blocks() {
  const auto add_edges = [&](const List<Block*>& blocks) {
    const uint32_t begin = function_.edges.size();
    for (const Block* block : blocks) function_.edges.push_back(block->id);
    return lir::Range{begin, static_cast<uint32_t>(function_.edges.size())};
  };
  for (const Block* block : graph_.blocks()) {
    lir::Block& lowered = function_.blocks[block->id];
    lowered.predecessors = add_edges(block->predecessors);
    lowered.successors = add_edges(block->successors);
    lowered.frequency = block->frequency;
    lowered.loop_depth = block->loop_depth();
    if (block->terminator()->is(Op::kTry)) function_.blocks[block->successors[1]->id].is_landing_pad = true;

    lowered.phis.begin = function_.phis.size();
    for (const Node* phi : block->phis) {
      BROMO_CHECK(block->predecessors.size() > 1);
      function_.phis.push_back({value_of(phi), static_cast<uint32_t>(function_.phi_inputs.size()), {}});
      for (const Node* input : phi->inputs) function_.phi_inputs.push_back(value_of(input));
    }
    lowered.phis.end = function_.phis.size();
  }
}

void Lowering::lower_block(const Block& block) {
  function_.blocks[block.id].instructions.begin = function_.instructions.size();
  object_addresses_.clear();
  for (size_t i = block.id == 0 ? lower_entry(block) : 0; i < block.nodes.size(); ++i) {
    const Node* node = block.nodes[i];
    if (is_absorbed_[node->id]) continue;
    if (node->is(Op::kLoad) && can_fold_load(node, block.nodes[i + 1])) {
      is_absorbed_[node->id] = true;
      continue;
    }
    if (node->is(Op::kGuard)) {
      const auto next = std::find_if(block.nodes.begin() + static_cast<ptrdiff_t>(i) + 1, block.nodes.end(),
                                     [](const Node* other) { return other->effects().pinned; });
      if (can_check_implicitly(node, *next)) {
        null_check_ = node;
        continue;
      }
    }
    lower_node(node);
  }
  function_.blocks[block.id].instructions.end = function_.instructions.size();
}

// Returns how many of the block's nodes are parameters.
size_t Lowering::lower_entry(const Block& block) {
  const auto end = std::find_if(block.nodes.begin(), block.nodes.end(),
                                [](const Node* node) { return !node->is(Op::kParameter); });
  const std::span<Node* const> parameters(block.nodes.begin(), end);
  const bool is_osr = request_.osr_bci.has_value();
  const auto is_in_register = [&](const Node* node) {
    return !is_osr && node->slot < abi::kArgumentRegisters.size();
  };

  RegisterSet ints;
  for (const Node* node : parameters) {
    if (!is_in_register(node)) continue;
    const Register reg = register_of(abi::kArgumentRegisters[node->slot]);
    define_arrival(node, reg);
    if (needs_widening(node)) ints.add(reg);
  }
  emit([=](CodeGenerator& g) {
    g.enter_frame();
    for (const Register reg : ints) g.mov(Xbyak::Reg32(index_of(reg)), Xbyak::Reg32(index_of(reg)));
  });
  convert_arrivals();

  for (const Node* node : parameters) {
    if (is_in_register(node)) continue;
    const OperandId result = define(node);
    emit([=](CodeGenerator& g) {
      const Xbyak::RegExp slot = is_osr ? g.interpreter_local(node->slot)
                                        : g.BROMO_THREAD(extra_arguments) + node->slot * sizeof(abi::Slot);
      is_floating(node->type) ? g.vmovq(g.xmm(result), g.qword[slot]) : g.mov(g.gpr(result), g.ptr[slot]);
    });
  }
  return parameters.size();
}

void Lowering::lower_node(const Node* node) {
  switch (node->op) {
    case Op::kCatch: {
      const OperandId exception = define(node);
      return emit([=](CodeGenerator& g) {
        g.mov(g.r32(exception), g.dword[g.BROMO_THREAD(pending_exception)]);
        g.mov(g.dword[g.BROMO_THREAD(pending_exception)], 0);
      });
    }
    case Op::kSelect:
      return lower_select(node);
    case Op::kIsSubtype:
      return lower_is_subtype(node);
    case Op::kGuard:
      return lower_guard(node);
    case Op::kClassOf:
      return lower_class_of(node);
    case Op::kLoad:
      return lower_load(node, node, node->access.width);
    case Op::kAnd:
      if (node->input(0)->is(Op::kLoad) && is_absorbed_[node->input(0)->id]) {
        return lower_load(node->input(0), node, Width::kUint8);
      }
      return lower_arithmetic(node);
    case Op::kStore:
      return lower_store(node);
    case Op::kWriteBarrier:
      return lower_barrier(node);
    case Op::kCompareAndSet:
    case Op::kCompareAndExchange:
      return lower_compare_exchange(node);
    case Op::kExchange:
    case Op::kFetchAdd:
      return lower_exchange(node);
    case Op::kAddressOf:
      return lower_address_of(node);
    case Op::kFence:
      return emit([](CodeGenerator& g) { g.store_load_fence(); });
    case Op::kOrdering:
      return;
    case Op::kSpinWait:
      return emit([](CodeGenerator& g) { g.pause(); });
    case Op::kKeepAlive:
      add_operand(value_of(node->input(0)), lir::Role::kState);
      return emit([](CodeGenerator&) {});
    case Op::kNewInstance:
      return lower_new_instance(node);
    case Op::kNewArray:
      return lower_new_array(node);
    case Op::kMonitorEnter:
    case Op::kMonitorExit:
      return lower_monitor(node);
    case Op::kCall:
      return lower_call(node);
    case Op::kCallRuntime:
      return lower_runtime_call(node);
    case Op::kCallLeaf:
      return lower_leaf_call(node, node->entry);
    case Op::kPoll:
      return lower_poll(node);
    case Op::kCount:
      return lower_count(node);
    case Op::kCountType:
      return lower_count_type(node);
    case Op::kCountDown:
      return lower_count_down(node);
    default:
      return node->effects().terminates ? lower_terminator(node) : lower_arithmetic(node);
  }
}

lir::ValueId Lowering::new_value(Type type, const Node* constant) {
  out_.constants.push_back(constant);
  return function_.add_value(lower_type(type), constant != nullptr);
}

lir::ValueId Lowering::value_of(const Node* node) {
  if (node->id >= out_.values.size()) out_.values.resize(node->id + 1, lir::kNoValue);
  lir::ValueId& value = out_.values[node->id];
  if (value == lir::kNoValue) value = new_value(node->type, node->effects().floats ? node : nullptr);
  return value;
}

OperandId Lowering::add_operand(lir::ValueId value, lir::Role role, Register fixed) {
  function_.operands.push_back({value, role, fixed, {}});
  return static_cast<OperandId>(function_.operands.size() - 1);
}

Source Lowering::use_or_immediate(const Node* node, lir::Role role) {
  if (node->is(Op::kClassConstant)) {
    return {.immediate = static_cast<int32_t>(node->klass->id()), .klass = node->klass};
  }
  if (node->is_constant() && !is_floating(node->type) && node->bits == static_cast<int32_t>(node->bits)) {
    return {.immediate = static_cast<int32_t>(node->bits)};
  }
  return {.operand = add_operand(value_of(node), role)};
}

void Lowering::use_state(const Node* site, lir::Safepoint safepoint) {
  site_ = site;
  instruction_.safepoint = safepoint;
  const uint32_t stamp = function_.instructions.size() + 1;
  for_each_value(site->state, [&](const Node* node) {
    if (node->effects().floats || std::exchange(state_stamps_[node->id], stamp) == stamp) return;
    add_operand(value_of(node), lir::Role::kState);
  });
  if (safepoint != lir::Safepoint::kNone) object_addresses_.clear();
}

OperandId Lowering::define_arrival(const Node* node, Register reg) {
  if (!is_floating(node->type)) return define(node, reg);
  arrivals_.emplace_back(node, new_value(Type::kLong));
  return add_operand(arrivals_.back().second, lir::Role::kDef, reg);
}

void Lowering::convert_arrivals() {
  for (const auto& [node, value] : arrivals_) {
    const OperandId bits = add_operand(value, lir::Role::kAnyUse);
    const OperandId result = define(node);
    emit([=](CodeGenerator& g) { g.copy(result, bits); });
  }
  arrivals_.clear();
}

void Lowering::finish_instruction(void (*run)(const void*, CodeGenerator&), const void* closure) {
  const uint32_t end = function_.operands.size();
  instruction_.operands.end = end;
  function_.instructions.push_back(instruction_);
  out_.emitters.push_back({run, closure, std::exchange(site_, nullptr)});
  instruction_ = {};
  instruction_.operands.begin = end;
}

}  // namespace bromo::compiler
