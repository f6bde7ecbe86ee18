#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "classfile/flow.h"
#include "compiler/ir/op.h"

namespace bromo::compiler {

// The order in which the builder visits a method's blocks: each after all that lead to it, back edges apart.
//
// An OSR entry jumps into the middle of the loops around it. So the rest of their current iterations is
// visited separately, and every loop keeps a single way in. A block may thus be visited more than once.
class FlowPlan {
 public:
  struct Visit {
    classfile::BlockIndex block = 0;
    uint32_t unfinished = 0;  // How many of the loops around the OSR entry are still in that iteration.
    bool is_loop_header = false;
    classfile::SlotSet assigned;  // For a header: the locals that its loop writes.
  };

  FlowPlan(const classfile::Code& code, std::optional<uint16_t> osr_bci);

  // False if a loop has two ways in, or the OSR entry is not the start of a block.
  bool is_usable() const { return !visits_.empty(); }
  const classfile::BlockGraph& blocks() const { return blocks_; }
  const classfile::Liveness& liveness() const { return liveness_; }
  const std::vector<Visit>& visits() const { return visits_; }
  // The index of the visit that an edge leads to.
  uint32_t follow(const Visit& from, classfile::BlockIndex to) const;

  // For an OSR entry: the type of a local that is live there, and how many monitorenters are in force.
  Type type_of_local(uint32_t local, classfile::BlockIndex at) const;
  uint32_t locks_held(classfile::BlockIndex at) const;

 private:
  struct EnclosingLoop {
    classfile::BlockIndex header;
    std::vector<bool> members;
  };

  void plan_from(classfile::BlockIndex entry, std::optional<classfile::BlockIndex> osr_entry);
  uint32_t unfinished_after_edge(uint32_t unfinished, classfile::BlockIndex to) const;
  size_t key_of(classfile::BlockIndex block, uint32_t unfinished) const {
    return unfinished * blocks_.blocks().size() + block;
  }
  template <typename Each>
  void for_each_successor(classfile::BlockIndex block, Each each) const;

  classfile::BlockGraph blocks_;
  classfile::Liveness liveness_;
  std::vector<EnclosingLoop> enclosing_;  // Outermost first.
  std::vector<Visit> visits_;
  std::vector<uint32_t> visit_by_key_;
};

}  // namespace bromo::compiler
