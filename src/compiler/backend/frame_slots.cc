#include "compiler/backend/frame_slots.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <queue>
#include <utility>

namespace bromo::compiler::lir {
namespace {

// Instruction i reads its inputs at 3i, is a safepoint at 3i + 1 and writes its results at 3i + 2.
constexpr uint32_t input_position(uint32_t instruction) { return 3 * instruction; }
constexpr uint32_t safepoint_position(uint32_t instruction) { return 3 * instruction + 1; }
constexpr uint32_t result_position(uint32_t instruction) { return 3 * instruction + 2; }

// Disjoint and ascending.
using Lifetime = std::vector<Range>;

std::vector<Lifetime> compute_lifetimes(const Function& function, const Liveness& liveness,
                                        const std::vector<uint8_t>& needs_slot) {
  std::vector<Lifetime> lifetimes(function.values.size());
  for (BlockId block = function.blocks.size(); block-- > 0;) {
    const Range instructions = function.blocks[block].instructions;
    const uint32_t start = input_position(instructions.begin);
    const auto live_until = [&](ValueId value, uint32_t end) {
      if (needs_slot[value] == 0) return;
      Lifetime& lifetime = lifetimes[value];
      if (!lifetime.empty() && lifetime.back().begin <= end) {
        lifetime.back() = {start, std::max(end, lifetime.back().end)};
      } else {
        lifetime.push_back({start, end});
      }
    };
    liveness.for_each_live_out(
        block, [&](LiveValue live) { live_until(live.value, input_position(instructions.end)); });
    for (uint32_t i = instructions.end; i-- > instructions.begin;) {
      for (const Operand& operand : function.instructions[i].operands.of(function.operands)) {
        if (operand.is_input()) {
          live_until(operand.value,
                     operand.role == Role::kState ? result_position(i) : safepoint_position(i));
        } else if (!lifetimes[operand.value].empty()) {
          lifetimes[operand.value].back().begin = result_position(i);
        }
      }
    }
  }
  for (Lifetime& lifetime : lifetimes) std::reverse(lifetime.begin(), lifetime.end());
  return lifetimes;
}

bool overlap(const Lifetime& first, const Lifetime& second) {
  auto a = first.begin();
  auto b = second.begin();
  while (a != first.end() && b != second.end()) {
    if (a->end <= b->begin) {
      ++a;
    } else if (b->end <= a->begin) {
      ++b;
    } else {
      return true;
    }
  }
  return false;
}

// Pairs of a safepoint's instruction and a reference that is live there, in order.
std::vector<std::pair<uint32_t, ValueId>> find_live_references(const Function& function,
                                                               const std::vector<Lifetime>& lifetimes) {
  std::vector<uint32_t> safepoints;
  for (uint32_t i = 0; i < function.instructions.size(); ++i) {
    if (function.instructions[i].safepoint != Safepoint::kNone) safepoints.push_back(i);
  }
  std::vector<std::pair<uint32_t, ValueId>> references;
  for (ValueId value = 0; value < lifetimes.size(); ++value) {
    if (function.values[value].type != Type::kRef) continue;
    for (const Range range : lifetimes[value]) {
      auto safepoint = std::partition_point(safepoints.begin(), safepoints.end(),
                                            [&](uint32_t i) { return safepoint_position(i) < range.begin; });
      for (; safepoint != safepoints.end() && safepoint_position(*safepoint) < range.end; ++safepoint) {
        references.emplace_back(*safepoint, value);
      }
    }
  }
  std::sort(references.begin(), references.end());
  return references;
}

// Values that share a slot. The leader of a group holds the lifetime of all its members.
class Groups {
 public:
  explicit Groups(std::vector<Lifetime> lifetimes)
      : lifetimes_(std::move(lifetimes)), leaders_(lifetimes_.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  ValueId leader(ValueId value) {
    while (leaders_[value] != value) value = leaders_[value] = leaders_[leaders_[value]];
    return value;
  }
  const Lifetime& lifetime(ValueId leader) const { return lifetimes_[leader]; }

  void try_to_join(ValueId first, ValueId second) {
    Lifetime& a = lifetimes_[leader(first)];
    Lifetime& b = lifetimes_[leader(second)];
    if (a.empty() || b.empty() || overlap(a, b)) return;
    Lifetime both;
    both.reserve(a.size() + b.size());
    std::merge(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both),
               [](Range x, Range y) { return x.begin < y.begin; });
    a = std::move(both);
    b.clear();
    leaders_[leader(second)] = leader(first);
  }

 private:
  std::vector<Lifetime> lifetimes_;
  std::vector<ValueId> leaders_;
};

}  // namespace

std::vector<uint32_t> assign_frame_slots(Function& function, const Liveness& liveness,
                                         const std::vector<uint8_t>& needs_slot) {
  std::vector<Lifetime> lifetimes = compute_lifetimes(function, liveness, needs_slot);
  const auto references = find_live_references(function, lifetimes);

  Groups groups(std::move(lifetimes));
  for (BlockId block = function.blocks.size(); block-- > 0;) {
    for (const Phi& phi : function.blocks[block].phis.of(function.phis)) {
      for (uint32_t i = function.predecessors(block).size(); i-- > 0;) {
        groups.try_to_join(phi.value, function.phi_inputs[phi.first_input + i]);
      }
    }
  }

  std::vector<std::pair<uint32_t, ValueId>> starts;
  for (ValueId value = 0; value < function.values.size(); ++value) {
    if (!groups.lifetime(value).empty()) starts.emplace_back(groups.lifetime(value).front().begin, value);
  }
  std::sort(starts.begin(), starts.end());

  using Tenancy = std::pair<uint32_t, uint32_t>;  // When it ends, and the slot.
  std::priority_queue<Tenancy, std::vector<Tenancy>, std::greater<>> tenancies;
  std::vector<uint32_t> slots(function.values.size());
  for (const auto& [start, value] : starts) {
    if (!tenancies.empty() && tenancies.top().first <= start) {
      slots[value] = tenancies.top().second;
      tenancies.pop();
    } else {
      slots[value] = function.slot_count++;
    }
    tenancies.emplace(groups.lifetime(value).back().end, slots[value]);
  }
  for (ValueId value = 0; value < slots.size(); ++value) slots[value] = slots[groups.leader(value)];

  for (const auto& [instruction, value] : references) {
    Range& range = function.instructions[instruction].reference_slots;
    if (range.begin == range.end) range.begin = function.reference_slots.size();
    function.reference_slots.push_back(slots[value]);
    range.end = function.reference_slots.size();
  }
  return slots;
}

}  // namespace bromo::compiler::lir
