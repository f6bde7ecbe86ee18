#include "compiler/ir/analysis.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace bromo::compiler {
namespace {

constexpr uint32_t kUnvisited = UINT32_MAX;
constexpr float kExceptionProbability = 1e-4f;
constexpr float kMaxTripCount = 1000;

void number(List<Block*>& blocks) {
  for (uint32_t i = 0; i < blocks.size(); ++i) blocks[i]->id = i;
}

void sort_in_reverse_postorder(Graph& graph) {
  for (Block* block : graph.blocks()) block->id = kUnvisited;
  std::vector<Block*> postorder;
  postorder.reserve(graph.blocks().size());
  // Successors are visited last to first, so that the first comes next in the order.
  std::vector<std::pair<Block*, size_t>> path{{graph.entry(), graph.entry()->successors.size()}};
  graph.entry()->id = 0;
  while (!path.empty()) {
    auto& [block, remaining] = path.back();
    if (remaining == 0) {
      postorder.push_back(block);
      path.pop_back();
    } else if (Block* next = block->successors[--remaining]; next->id == kUnvisited) {
      next->id = 0;
      path.emplace_back(next, next->successors.size());
    }
  }
  for (Block* block : graph.blocks()) {
    if (block->id != kUnvisited) continue;
    for (Block* successor : block->successors) {
      if (successor->id != kUnvisited) successor->remove_predecessor(block);
    }
  }
  graph.blocks().assign(postorder.rbegin(), postorder.rend());
  number(graph.blocks());
}

// In a reducible graph back edges do not matter, so one sweep is enough.
void find_dominators(Graph& graph) {
  for (Block* block : graph.blocks()) {
    Block* dominator = nullptr;
    for (Block* predecessor : block->predecessors) {
      if (predecessor->id >= block->id) continue;
      dominator = dominator == nullptr ? predecessor : common_dominator(dominator, predecessor);
    }
    block->set_dominator(dominator);
    block->loop = nullptr;
  }
}

bool is_reducible(const Graph& graph) {
  for (const Block* block : graph.blocks()) {
    for (const Block* successor : block->successors) {
      if (successor->id <= block->id && !successor->dominates(block)) return false;
    }
  }
  return true;
}

// Inner loops come first, so that an outer one can step over them by their headers.
void find_loops(Graph& graph) {
  graph.loops().clear();
  std::vector<Block*> work;
  for (size_t i = graph.blocks().size(); i-- > 0;) {
    Block* header = graph.blocks()[i];
    for (Block* predecessor : header->predecessors) {
      if (predecessor->id >= header->id) work.push_back(predecessor);
    }
    if (work.empty()) {
      header->entry_state = nullptr;
      continue;
    }
    Loop* loop = graph.make<Loop>(header, nullptr, 0u, List<Block*>(graph.arena()));
    graph.loops().push_back(loop);
    header->loop = loop;
    while (!work.empty()) {
      Block* block = work.back();
      work.pop_back();
      if (block->loop == nullptr) {
        block->loop = loop;
        work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
        continue;
      }
      Loop* inner = block->loop;
      while (inner->parent != nullptr) inner = inner->parent;
      if (inner == loop) continue;
      inner->parent = loop;
      work.insert(work.end(), inner->header->predecessors.begin(), inner->header->predecessors.end());
    }
  }
  std::reverse(graph.loops().begin(), graph.loops().end());
  for (Loop* loop : graph.loops()) loop->depth = loop->parent != nullptr ? loop->parent->depth + 1 : 1;
}

void fill_loops(Graph& graph) {
  for (Loop* loop : graph.loops()) loop->blocks.clear();
  for (Block* block : graph.blocks()) {
    for (Loop* loop = block->loop; loop != nullptr; loop = loop->parent) loop->blocks.push_back(block);
  }
}

void append_region(const List<Block*>& blocks, const Loop* region, std::vector<Block*>& order) {
  for (Block* block : blocks) {
    if (block->loop == region) {
      order.push_back(block);
    } else if (block->is_loop_header() && block->loop->parent == region) {
      append_region(block->loop->blocks, block->loop, order);
    }
  }
}

// Spreads a frequency of 1 from the first block, and returns how much comes back to it.
float propagate(const List<Block*>& blocks, const std::vector<float>& trip_counts) {
  Block* first = blocks.front();
  for (Block* block : blocks) block->frequency = 0;
  first->frequency = 1;
  float returning = 0;
  for (Block* block : blocks) {
    if (block != first) block->frequency *= trip_counts[block->id];
    for (size_t i = 0; i < block->successors.size(); ++i) {
      Block* successor = block->successors[i];
      float flow = block->frequency * edge_probability(*block, i);
      if (successor == first) returning += flow;
      if (successor->id > block->id) successor->frequency += flow;
    }
  }
  return returning;
}

}  // namespace

bool analyze_control_flow(Graph& graph) {
  sort_in_reverse_postorder(graph);
  find_dominators(graph);
  if (!is_reducible(graph)) return false;
  find_loops(graph);
  if (graph.loops().empty()) return true;
  fill_loops(graph);
  std::vector<Block*> order;
  order.reserve(graph.blocks().size());
  append_region(graph.blocks(), nullptr, order);
  graph.blocks().assign(order.begin(), order.end());
  number(graph.blocks());
  fill_loops(graph);
  return true;
}

float edge_probability(const Block& block, size_t successor) {
  const Node& end = *block.terminator();
  switch (end.op) {
    case Op::kBranch:
      return successor == 0 ? end.probability : 1 - end.probability;
    case Op::kTry:
      return successor == 0 ? 1 - kExceptionProbability : kExceptionProbability;
    case Op::kSwitch: {
      float own = 0;
      float all = 0;
      for (const SwitchCase& entry : std::span(end.cases.sorted, end.cases.count)) {
        all += entry.probability;
        if (entry.successor == successor) own += entry.probability;
      }
      return successor == 0 ? own + std::max(1 - all, 0.0f) : own;
    }
    default:
      return 1;
  }
}

void estimate_frequencies(Graph& graph) {
  std::vector<float> trip_counts(graph.blocks().size(), 1);
  for (size_t i = graph.loops().size(); i-- > 0;) {
    Loop* loop = graph.loops()[i];
    trip_counts[loop->header->id] = 1 / std::max(1 - propagate(loop->blocks, trip_counts), 1 / kMaxTripCount);
  }
  propagate(graph.blocks(), trip_counts);
  for (Block* block : graph.blocks()) block->frequency = std::clamp(block->frequency, 1e-9f, 1e12f);
}

void split_critical_edges(Graph& graph) {
  for (size_t i = 0, count = graph.blocks().size(); i < count; ++i) {
    Block* block = graph.blocks()[i];
    if (block->successors.size() < 2) continue;
    for (Block* successor : block->successors) {
      if (successor->predecessors.size() > 1) graph.split_edge(block, successor);
    }
  }
  analyze_control_flow(graph);
}

}  // namespace bromo::compiler
