// A switch becomes a search tree. Its leaves are jump tables where the keys are dense, and comparisons
// elsewhere. A case that is likelier than all the others together is tested before them.

#include "compiler/backend/switch_emitter.h"

#include <algorithm>
#include <span>

namespace bromo::compiler {
namespace {

using Cases = std::span<const SwitchCase>;

constexpr size_t kMostComparisons = 4;
constexpr int64_t kTableEntriesPerCase = 8;

class SwitchEmitter {
 public:
  SwitchEmitter(CodeGenerator& generator, const Node& node, Xbyak::Reg32 key, Xbyak::Reg64 index,
                Xbyak::Reg64 table)
      : g_(generator), successors_(node.block->successors), key_(key), index_(index), table_(table) {}

  void emit(Cases cases) {
    if (cases.size() > 1) {
      const SwitchCase& likeliest =
          *std::max_element(cases.begin(), cases.end(),
                            [](SwitchCase a, SwitchCase b) { return a.probability < b.probability; });
      if (likeliest.probability > 0.5F) compare(likeliest);
    }
    search(cases, true);
  }

 private:
  Label& label_of(uint32_t successor) { return g_.label_of(successors_[successor]); }

  void compare(const SwitchCase& one) {
    g_.cmp(key_, one.key);
    g_.jump_if(Cc::kEqual, label_of(one.successor));
  }

  void search(Cases cases, bool is_last) {
    if (cases.size() <= kMostComparisons) {
      for (const SwitchCase& one : cases) compare(one);
      return is_last ? g_.jump_to(successors_[0]) : g_.jump(label_of(0));
    }
    if (int64_t{cases.back().key} - cases.front().key < kTableEntriesPerCase * std::ssize(cases)) {
      return jump_through_table(cases);
    }
    const size_t half = cases.size() / 2;
    Label upper_half;
    g_.cmp(key_, cases[half].key);
    g_.jump_if(Cc::kGreaterEqual, upper_half);
    search(cases.first(half), false);
    g_.bind(upper_half);
    search(cases.subspan(half), is_last);
  }

  // Each entry holds the distance from its own end to its target.
  void jump_through_table(Cases cases) {
    const int32_t low = cases.front().key;
    g_.mov(index_.cvt32(), key_);
    if (low != 0) g_.sub(index_.cvt32(), low);
    g_.cmp(index_.cvt32(), cases.back().key - low);
    g_.jump_if(Cc::kAbove, label_of(0));
    g_.load_address(table_, g_.defer([&g = g_, &successors = successors_, cases] {
      int64_t key = cases.front().key;
      for (const SwitchCase& one : cases) {
        for (; key <= one.key; ++key)
          g.emit_distance(g.label_of(successors[key == one.key ? one.successor : 0]));
      }
    }));
    g_.lea(table_, g_.ptr[table_ + index_ * sizeof(int32_t) + sizeof(int32_t)]);
    g_.movsxd(index_, g_.dword[table_ - sizeof(int32_t)]);
    g_.add(table_, index_);
    g_.jmp(table_);
  }

  CodeGenerator& g_;
  const List<Block*>& successors_;
  const Xbyak::Reg32 key_;
  const Xbyak::Reg64 index_;
  const Xbyak::Reg64 table_;
};

}  // namespace

void emit_switch(CodeGenerator& generator, const Node& node, Xbyak::Reg32 key, Xbyak::Reg64 index,
                 Xbyak::Reg64 table) {
  SwitchEmitter(generator, node, key, index, table).emit({node.cases.sorted, node.cases.count});
}

}  // namespace bromo::compiler
