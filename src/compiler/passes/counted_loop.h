#pragma once

#include <cstdint>
#include <optional>

#include "compiler/ir/graph.h"

namespace bromo::compiler {

// A loop that goes on only while `counter condition limit`, and adds a constant to the counter each time.
struct CountedLoop {
  Node* counter;  // A phi of the header.
  int64_t step;
  Node* limit;          // Invariant.
  Condition condition;  // Signed: kNotEqual, or one that stepping comes to make false.
  bool tests_next;      // It is the stepped counter that is tested, as in a `do` loop.
  Node* test;           // A Branch or Guard that every iteration passes.
  Block* passed;        // If a Branch: its successor in the loop.

  Node* first() const { return counter->input(0); }
};

std::optional<CountedLoop> as_counted(const Loop& loop);

inline Block* preheader_of(const Loop& loop) { return loop.header->predecessors.front(); }
inline bool is_invariant(const Node* value, const Loop& loop) { return !loop.contains(value->block); }

// How often the header runs for each entry. Below kMinRepayingTrips, work done ahead of the loop saves
// nothing.
inline float mean_trips(const Loop& loop) { return loop.header->frequency / preheader_of(loop)->frequency; }
inline constexpr float kMinRepayingTrips = 2.5f;

bool is_innermost(const Loop& loop);

// Whether no iteration comes round without passing the block.
bool runs_every_iteration(const Block& block, const Loop& loop);

// An int that, but for overflow, is scale * counter + an invariant. Gives the scale, which is small.
std::optional<int64_t> scale_in(const Node* value, const Node* counter, const Loop& loop);

}  // namespace bromo::compiler
