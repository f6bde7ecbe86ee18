#include "compiler/ir/print.h"

#include <bit>

#include "support/format.h"
#include "support/text.h"
#include "x64/entries.h"

namespace bromo::compiler {
namespace {

std::string_view entry_name(x64::Entry entry) {
#define BROMO_ENTRY(name, function) #name,
  static constexpr std::string_view kNames[] = {BROMO_RUNTIME_ENTRIES(BROMO_ENTRY)
                                                    BROMO_KERNEL_ENTRIES(BROMO_ENTRY)};
#undef BROMO_ENTRY
  auto index = static_cast<size_t>(entry);
  return index < std::size(kNames) ? kNames[index] : "entry";
}

std::string operand(const Node* node) {
  if (node == nullptr) return "_";
  if (node->is(Op::kClassConstant)) return fmt::format("class:{}", node->klass->name);
  if (node->is(Op::kObjectConstant)) return fmt::format("object{}:{}", node->id, node->ref_type.klass->name);
  if (node->is(Op::kThread)) return "thread";
  if (!node->is_constant()) return fmt::format("v{}", node->id);
  if (node->type == Type::kRef) return "null";
  if (node->type == Type::kFloat)
    return fmt::format("{}f", std::bit_cast<float>(static_cast<int32_t>(node->bits)));
  if (node->type == Type::kDouble) return fmt::format("{}d", std::bit_cast<double>(node->bits));
  return fmt::format("{}{}", node->bits, node->type == Type::kLong ? "L" : "");
}

std::string details(const Node& node) {
  static constexpr std::string_view kWidths[] = {"i8", "u8", "i16", "u16", "i32", "i64", "f32", "f64", "ref"};
  static constexpr std::string_view kDispatches[] = {"direct", "virtual", "interface"};
  if ((node.op >= Op::kLoad && node.op <= Op::kFetchAdd) || node.is(Op::kAddressOf)) {
    const MemoryAccess& access = node.access;
    return fmt::format(" {} <<{} +{} alias {}", kWidths[static_cast<int>(access.width)], access.shift,
                       access.offset, static_cast<int>(access.alias));
  }
  switch (node.op) {
    case Op::kParameter:
      return fmt::format(" slot {}", node.slot);
    case Op::kSelect:
      return fmt::format(" {}", name_of(node.condition));
    case Op::kBranch:
      return fmt::format(" {} ({:.3f})", name_of(node.condition), node.probability);
    case Op::kGuard:
      return fmt::format(" {} else {}", name_of(node.condition), name_of(node.trap.reason));
    case Op::kDeoptimize:
      return fmt::format(" {}", name_of(node.trap.reason));
    case Op::kNewInstance:
    case Op::kNewArray:
      return fmt::format(" {}", node.klass->name);
    case Op::kCall:
      return fmt::format(" {} {}.{}", kDispatches[static_cast<int>(node.call.dispatch)],
                         node.call.method->holder->name, node.call.method->name());
    case Op::kCallRuntime:
    case Op::kCallLeaf:
      return fmt::format(" {}", entry_name(node.entry));
    default:
      return "";
  }
}

std::string line(const Node& node) {
  std::string text =
      node.type == Type::kVoid ? "  " : fmt::format("  v{} = {} ", node.id, name_of(node.type));
  text += name_of(node.op);
  for (const Node* input : node.inputs) text += " " + operand(input);
  text += details(node);
  for (const FrameState* state = node.state; state != nullptr; state = state->caller) {
    text += fmt::format("  [{}@{}", state->method != nullptr ? state->method->name() : "", state->bci);
    for (const Node* value : state->values) text += " " + operand(value);
    text += "]";
  }
  return text + "\n";
}

}  // namespace

std::string print(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks()) {
    text +=
        fmt::format("b{}{} ({:.3g}) <-", block->id, block->is_loop_header() ? " loop" : "", block->frequency);
    for (const Block* predecessor : block->predecessors) text += fmt::format(" b{}", predecessor->id);
    text += " ->";
    for (const Block* successor : block->successors) text += fmt::format(" b{}", successor->id);
    text += "\n";
    for (const Node* phi : block->phis) text += line(*phi);
    for (const Node* node : block->nodes) text += line(*node);
  }
  return text;
}

bool is_listed(std::string_view name, std::string_view list) {
  while (!list.empty()) {
    if (take_until(list, ',') == name) return true;
  }
  return false;
}

}  // namespace bromo::compiler
