// Which calls are worth inlining. Sizes count bytes of bytecode.
#include <algorithm>

#include "compiler/builder/method_builder.h"
#include "model/library.h"
#include "support/compiler_options.h"

namespace bromo::compiler {
namespace {

constexpr size_t kTrivialSize = 12;
constexpr size_t kQuickSize = 24;
constexpr int kQuickDepth = 3;

// Calls for each entry into the compiled code.
constexpr float kLoopFrequency = 20;
constexpr float kHotFrequency = 0.2f;
constexpr float kColdFrequency = 0.005f;

// Graph sizes, in nodes, past which only hot calls, then only trivial ones, and at last none are inlined.
constexpr uint32_t kRoomyGraph = 2'500;
constexpr uint32_t kFullGraph = 5'000;
constexpr uint32_t kOverfullGraph = 30'000;

// Beside this many operations, a call costs little, and a second copy costs room in the caches.
constexpr uint32_t kLargeCode = 250;

constexpr int kMaxNesting = 80;
constexpr uint32_t kMaxCalleeSlots = 256;

bool uses_locks(const classfile::Code& code) {
  auto opcode = static_cast<uint8_t>(classfile::Opcode::kMonitorenter);
  if (std::find(code.bytecode.begin(), code.bytecode.end(), opcode) == code.bytecode.end()) return false;
  for (classfile::Instruction instruction : classfile::Instructions(code.bytecode)) {
    if (instruction.opcode() == classfile::Opcode::kMonitorenter) return true;
  }
  return false;
}

}  // namespace

const char* MethodBuilder::reason_not_to_inline(Method& target, Arguments arguments, float frequency) const {
  const CompilerOptions& options = compiler_options();
  if (!options.inline_calls) return "inlining is off";
  if (target.flags.is_native() || target.flags.is_abstract()) return "no bytecode";
  if (target.dont_inline || target.has_reserved_stack || target.changes_current_thread) return "annotated";
  if (is_read_by_stack_walks(target)) return "stack walks read its locals";
  if (!target.holder->is_linked()) return "not linked";
  if (graph_.node_count() > kOverfullGraph) return "the graph is full";
  const classfile::Code& code = target.body().code;
  size_t size = code.bytecode.size();
  if (code.max_locals + code.max_stack > kMaxCalleeSlots) return "too many locals";

  int nesting = 0;
  int recursion = 0;
  for (const MethodBuilder* scope = this; scope != nullptr; scope = scope->caller_) {
    ++nesting;
    // Different handles share a form.
    if (&scope->method_ == &target && !target.is_lambda_form) ++recursion;
  }
  if (nesting >= kMaxNesting) return "too deep";
  if (recursion > 1) return "recursive";

  bool is_forced = target.force_inline || target.is_lambda_form;
  if (compilation_.is_quick()) {
    // Adapters are worth it only where they fold away.
    bool folds = target.is_lambda_form &&
                 std::any_of(arguments.begin(), arguments.end(),
                             [](const Node* argument) { return argument->is(Op::kObjectConstant); });
    bool is_glue = folds || (is_forced && method_.is_lambda_form && caller_ != nullptr);
    if (!is_glue && (size > kQuickSize || nesting > kQuickDepth + (method_.is_lambda_form ? nesting : 0) ||
                     target.flags.is_synchronized() || !code.handlers.empty())) {
      return "too large for quick code";
    }
  } else if (!is_forced) {
    if (depth_ >= options.max_inline_level && size > kTrivialSize) return "too deep";
    if (target.holder->is_subtype_of(*library::classes.throwable) && target.is_constructor())
      return "an exception";
    if (size > kTrivialSize) {
      bool is_hot = frequency >= kHotFrequency;
      if (size > static_cast<size_t>(is_hot ? options.freq_inline_size : options.max_inline_size))
        return "too large";
      if (frequency < kColdFrequency) return "cold";
      if (graph_.node_count() > (frequency >= kLoopFrequency ? 2 * kFullGraph
                                 : is_hot                    ? kFullGraph
                                                             : kRoomyGraph))
        return "the graph is full";
      const Profile* profile = Profile::of(&target);
      bool is_profiled = profile != nullptr && profile->entry_count != 0;
      if (!is_profiled && size > static_cast<size_t>(options.max_inline_size)) return "no profile";
      if (is_profiled && profile->full_size > kLargeCode) return "it has large code of its own";
    }
  }
  // They would make the whole compilation fail.
  if (code.handlers.empty() && uses_locks(code)) return "its locks are unbalanced";
  return compilation_.plan_for(target).is_usable() ? nullptr : "a loop has more than one way in";
}

}  // namespace bromo::compiler
