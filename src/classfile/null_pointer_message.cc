// A forward analysis finds which instruction pushed each operand. The message then spells out the expression
// that the null came from, as far as it has one source.
#include "classfile/null_pointer_message.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/descriptor.h"
#include "classfile/flow.h"
#include "classfile/worklist.h"
#include "support/format.h"

namespace bromo::classfile {
namespace {

constexpr uint16_t kUnknownSource = UINT16_MAX;
constexpr int kMaxDetail = 5;                 // Nested parts of an expression.
constexpr size_t kMaxSavedSlots = 1'000'000;  // Past this, the message does not say what was null.
constexpr uint32_t kTrackedLocals = 64;

struct State {
  std::vector<uint16_t> sources;  // For each stack slot, the bci that pushed it.
  uint64_t written_locals = 0;

  bool may_have_written(uint32_t local) const {
    return local >= kTrackedLocals || (written_locals >> local & 1) != 0;
  }
};

// Object and String go without their package.
std::string shortened(std::string name) {
  constexpr std::string_view kPackage = "java.lang.";
  if (name == "java.lang.Object" || name == "java.lang.String") name.erase(0, kPackage.size());
  return name;
}

std::string class_text(std::string_view internal_name) {
  return shortened(external_class_name(internal_name));
}

std::string method_text(const MemberRef& method) {
  std::string parameters;
  for (const TypeDescriptor parameter : MethodDescriptor(method.descriptor)) {
    if (!parameters.empty()) parameters += ", ";
    // Here any name that merely begins like those two is shortened, as it is by the JDK's own VM.
    const std::string name = external_type_name(parameter.text);
    const bool is_short = name.starts_with("java.lang.Object") || name.starts_with("java.lang.String");
    parameters += is_short ? name.substr(name.find('.', 5) + 1) : name;
  }
  return fmt::format("{}.{}({})", class_text(method.class_name), method.name, parameters);
}

std::string_view array_kind(Opcode opcode) {
  const ValueType element = array_element_type(opcode);
  return element == ValueType::kByte ? "byte/boolean" : java_name(element);
}

// What could not be done. In every case the null is the instruction's deepest operand.
std::optional<std::string> failed_action(const ClassFile& file, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  if (is_array_load(opcode)) return fmt::format("Cannot load from {} array", array_kind(opcode));
  if (is_array_store(opcode)) return fmt::format("Cannot store to {} array", array_kind(opcode));
  const auto member = [&] { return file.member_ref(instruction.constant_index()); };
  switch (opcode) {
    case Opcode::kArraylength:
      return "Cannot read the array length";
    case Opcode::kAthrow:
      return "Cannot throw exception";
    case Opcode::kMonitorenter:
      return "Cannot enter synchronized block";
    case Opcode::kMonitorexit:
      return "Cannot exit synchronized block";
    case Opcode::kGetfield:
      return fmt::format("Cannot read field \"{}\"", member().name);
    case Opcode::kPutfield:
      return fmt::format("Cannot assign field \"{}\"", member().name);
    case Opcode::kInvokevirtual:
    case Opcode::kInvokespecial:
    case Opcode::kInvokeinterface:
      if (member().name == "<init>") return std::nullopt;
      return fmt::format("Cannot invoke \"{}\"", method_text(member()));
    default:
      return std::nullopt;
  }
}

class Explainer {
 public:
  Explainer(const ClassFile& file, const MethodInfo& method, const Code& code)
      : file_(file), method_(method), code_(code), graph_(code), on_entry_(graph_.blocks().size()) {}

  std::string cause(const Instruction& failed) {
    if (!analyze(failed.bci())) return "";
    const State state = state_at(failed.bci());
    const size_t slot = state.sources.size() - stack_effect(file_, failed).popped;
    const std::optional<std::string> text = expression(state, slot, kMaxDetail);
    if (!text) return "";
    const bool is_result = is_invoke(Instruction(code_.bytecode, state.sources[slot]).opcode());
    return fmt::format(" because {}\"{}\" is null", is_result ? "the return value of " : "", *text);
  }

 private:
  // Blocks go in the order of the code, and only until the failing one has a state. So what a loop does
  // after the failing instruction does not blur the message.
  bool analyze(uint32_t failed_bci) {
    Worklist worklist;
    size_t saved_slots = 0;
    const auto reach = [&](BlockIndex block, const State& state) {
      std::optional<State>& known = on_entry_[block];
      if (!known) {
        known = state;
        saved_slots += state.sources.size();
        worklist.add(block);
        return;
      }
      known->written_locals |= state.written_locals;
      for (size_t i = 0; i < std::min(state.sources.size(), known->sources.size()); ++i) {
        if (known->sources[i] != state.sources[i]) known->sources[i] = kUnknownSource;
      }
    };
    reach(0, State{});
    for (const BasicBlock& block : graph_.blocks()) {
      if (block.is_handler && block.is_reachable)
        reach(graph_.block_at(block.start), State{{kUnknownSource}});
    }
    while (!worklist.empty() && saved_slots <= kMaxSavedSlots) {
      const BlockIndex block = worklist.take();
      if (block == graph_.block_at(failed_bci)) return true;
      const State state = run(block, graph_[block].end);
      for (const BlockIndex successor : graph_[block].successors) reach(successor, state);
    }
    return false;
  }

  State state_at(uint32_t bci) const { return run(graph_.block_at(bci), bci); }

  State run(BlockIndex block, uint32_t end) const {
    State state = *on_entry_[block];
    for (const Instruction instruction : Instructions(code_.bytecode, graph_[block].start, end))
      step(instruction, state);
    return state;
  }

  void step(const Instruction& instruction, State& state) const {
    const OpcodeInfo& info = instruction.info();
    if (instruction.opcode() == Opcode::kCheckcast) return;
    if (info.local_use == LocalUse::kStore && instruction.local_index() < kTrackedLocals) {
      state.written_locals |= uint64_t{is_wide(info.local_type) ? 3U : 1U} << instruction.local_index();
    }
    const StackEffect effect = stack_effect(file_, instruction);
    const size_t base = state.sources.size() - effect.popped;
    const bool is_shuffle = is_between(instruction.opcode(), Opcode::kDup, Opcode::kSwap);
    std::array<uint16_t, 4> popped{};
    if (is_shuffle) std::copy_n(&state.sources[base], effect.popped, popped.begin());
    state.sources.resize(base);
    for (uint32_t i = 0; i < effect.pushed; ++i)
      state.sources.push_back(is_shuffle ? popped[info.pushes[i] - '0'] : instruction.bci());
  }

  std::optional<std::string> expression(const State& state, size_t slot, int detail) const {
    const uint16_t bci = state.sources[slot];
    if (detail == 0 || bci == kUnknownSource) return std::nullopt;
    const Instruction source(code_.bytecode, bci);
    const Opcode opcode = source.opcode();
    if (source.info().local_use == LocalUse::kLoad)
      return local_text(source, !state.may_have_written(source.local_index()));
    if (is_between(opcode, Opcode::kIconstM1, Opcode::kIconst5))
      return std::to_string(static_cast<int>(opcode - Opcode::kIconst0));
    const auto member = [&] { return file_.member_ref(source.constant_index()); };
    switch (opcode) {
      case Opcode::kAconstNull:
        return "null";
      case Opcode::kBipush:
      case Opcode::kSipush:
        return std::to_string(source.immediate());
      case Opcode::kIaload:
      case Opcode::kAaload: {
        const State before = state_at(bci);
        const size_t index = before.sources.size() - 1;
        return fmt::format("{}[{}]", expression(before, index - 1, detail - 1).value_or("<array>"),
                           index_text(before, index, detail));
      }
      case Opcode::kGetstatic:
        return fmt::format("{}.{}", class_text(member().class_name), member().name);
      case Opcode::kGetfield: {
        const State before = state_at(bci);
        const std::optional<std::string> holder = expression(before, before.sources.size() - 1, detail - 1);
        return holder ? fmt::format("{}.{}", *holder, member().name) : std::string(member().name);
      }
      case Opcode::kInvokevirtual:
      case Opcode::kInvokespecial:
      case Opcode::kInvokestatic:
      case Opcode::kInvokeinterface:
        return method_text(member());
      default:
        return std::nullopt;
    }
  }

  // An index costs no detail, so a count of them bounds a[b[c[...]]].
  std::string index_text(const State& state, size_t slot, int detail) const {
    if (indices_left_ == 0) return "...";
    --indices_left_;
    return expression(state, slot, detail).value_or("...");
  }

  std::string local_text(const Instruction& load, bool holds_argument) const {
    const uint32_t local = load.local_index();
    for (const LocalVariable& variable : code_.local_variables) {
      if (variable.slot == local && variable.start <= load.bci() &&
          load.bci() <= uint32_t{variable.start} + variable.length) {
        return std::string(file_.utf8(variable.name_index));
      }
    }
    if (holds_argument && local < method_.argument_slots) {
      uint32_t end = method_.flags.is_static() ? 0 : 1;
      if (local < end) return "this";
      unsigned number = 0;
      for (const TypeDescriptor parameter : MethodDescriptor(method_.descriptor())) {
        ++number;
        end += parameter.slots();
        if (local < end) return fmt::format("<parameter{}>", number);
      }
    }
    return fmt::format("<local{}>", local);
  }

  const ClassFile& file_;
  const MethodInfo& method_;
  const Code& code_;
  const BlockGraph graph_;
  std::vector<std::optional<State>> on_entry_;
  mutable unsigned indices_left_ = 64;
};

}  // namespace

std::optional<std::string> null_pointer_message(const ClassFile& file, const MethodInfo& method,
                                                const Code& code, uint32_t bci) {
  if (bci >= code.bytecode.size()) return std::nullopt;
  const Instruction failed(code.bytecode, bci);
  const std::optional<std::string> action = failed_action(file, failed);
  if (!action) return std::nullopt;
  return *action + Explainer(file, method, code).cause(failed);
}

}  // namespace bromo::classfile
