#include <string_view>

#include "compiler/ir/analysis.h"
#include "compiler/ir/check.h"
#include "compiler/ir/print.h"
#include "compiler/passes/passes.h"
#include "compiler/vm_view.h"
#include "heap/heap.h"
#include "support/compiler_options.h"
#include "support/format.h"
#include "support/os.h"

namespace bromo::compiler {
namespace {

// Runs passes under the options that name them.
class Pipeline {
 public:
  Pipeline(Graph& graph, const Request& request, VmView& vm) : graph_(graph), request_(request), vm_(vm) {}

  // True if the pass has made nodes, which another may then simplify.
  bool run(std::string_view name, void (*pass)(Graph&)) {
    if (is_listed(name, compiler_options().disable_passes)) return false;
    uint32_t node_count = graph_.node_count();
    pass(graph_);
    inspect(name);
    return graph_.node_count() != node_count;
  }

  void inspect(std::string_view after) {
    const CompilerOptions& options = compiler_options();
    auto describe = [&] {
      return fmt::format("{} after {}\n{}", request_.method->external_name(), after, print(graph_));
    };
    if (is_listed(after, options.print_graph) || is_listed("all", options.print_graph))
      write_text(1, describe());
    if (options.verify_graph) {
      if (std::optional<std::string> fault = find_fault(graph_))
        fatal(fmt::format("{}, in {}", *fault, describe()));
    }
    vm_.poll();
  }

 private:
  Graph& graph_;
  const Request& request_;
  VmView& vm_;
};

// Their values would otherwise stay alive for no one.
void drop_entry_states(Graph& graph) {
  for (Block* block : graph.blocks()) block->entry_state = nullptr;
}

// For the passes that weigh code, or count its uses.
void tidy(Graph& graph) {
  remove_dead_code(graph);
  merge_blocks(graph);
  estimate_frequencies(graph);
}

void optimize_fully(Graph& graph, Pipeline& pipeline) {
  auto simplify = [&] {
    pipeline.run("number_values", number_values);
    tidy(graph);
  };
  simplify();
  if (pipeline.run("thread_jumps", thread_jumps)) simplify();
  if (pipeline.run("flatten_loops", flatten_loops)) simplify();
  if (pipeline.run("remove_allocations", remove_allocations)) simplify();
  expand_boxes(graph);
  pipeline.run("convert_branches", convert_branches);
  if (!graph.loops().empty()) {
    estimate_frequencies(graph);
    pipeline.run("hoist_from_loops", hoist_from_loops);
    simplify();
    if (pipeline.run("peel_loops", peel_loops)) simplify();
    if (pipeline.run("unroll_loops", unroll_loops)) pipeline.run("number_values", number_values);
    pipeline.run("remove_polls", remove_polls);
  }
  pipeline.run("remove_dead_stores", remove_dead_stores);
}

}  // namespace

void optimize(Graph& graph, const Request& request, VmView& vm) {
  Pipeline pipeline(graph, request, vm);
  analyze_control_flow(graph);
  pipeline.inspect("build");
  pipeline.run("remove_redundant_phis", remove_redundant_phis);
  if (request.budget == Budget::kFull) optimize_fully(graph, pipeline);
  pipeline.run("merge_blocks", merge_blocks);
  remove_redundant_phis(graph);
  drop_entry_states(graph);
  remove_dead_code(graph);
  if (gc::contract().new_instances_are_young) pipeline.run("elide_card_marks", elide_card_marks);
  split_critical_edges(graph);
  estimate_frequencies(graph);
  pipeline.inspect("final");
}

}  // namespace bromo::compiler
