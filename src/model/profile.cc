#include "model/profile.h"

#include <algorithm>
#include <new>

#include "classfile/bytecodes.h"
#include "model/metadata_arena.h"
#include "model/method_body.h"

namespace bromo {
namespace {

using classfile::Control;
using classfile::Instruction;
using classfile::Instructions;
using classfile::Opcode;

bool has_types(Opcode opcode) {
  return (is_invoke(opcode) && invoke_has_receiver(opcode) && opcode != Opcode::kInvokespecial) ||
         opcode == Opcode::kCheckcast || opcode == Opcode::kInstanceof || opcode == Opcode::kAastore;
}

uint32_t counters_for(const Instruction& instruction) {
  if (has_types(instruction.opcode())) return 1 + sizeof(TypeProfile) / sizeof(uint32_t);
  if (is_invoke(instruction.opcode())) return 1;
  if (instruction.info().control == Control::kSwitch) return 1 + instruction.as_switch().case_count();
  return instruction.info().control == Control::kBranch ? 2 : 0;
}

uint16_t bit_of(TrapReason reason) { return 1U << static_cast<int>(reason); }

}  // namespace

std::string_view name_of(TrapReason reason) {
  static constexpr std::string_view kNames[] = {
      "null check", "range check", "division by zero", "class check", "type profile", "unreached",
      "unresolved", "intrinsic",   "loop predicate",   "exception",   "interpret"};
  return kNames[static_cast<int>(reason)];
}

Profile* Profile::of(const Method* method) {
  const MethodBody* body = method->current_body.load(std::memory_order_acquire);
  return body != nullptr ? body->profile.load(std::memory_order_acquire) : nullptr;
}

Profile* Profile::ensure(Method* method) {
  if (Profile* existing = of(method)) return existing;
  MethodBody& body = method->body();
  uint32_t site_count = 0;
  uint32_t counter_count = 0;
  for (Instruction instruction : Instructions(body.code.bytecode)) {
    uint32_t counters = counters_for(instruction);
    site_count += counters != 0 ? 1 : 0;
    counter_count += counters;
  }
  size_t size = sizeof(Profile) + (site_count + 1) * sizeof(Site) + counter_count * sizeof(uint32_t);
  auto* profile = new (method->holder->arena->allocate(size)) Profile;
  profile->method_ = method;
  profile->site_count_ = site_count;
  Site* site = profile->sites();
  for (Instruction instruction : Instructions(body.code.bytecode)) {
    uint32_t counters = counters_for(instruction);
    if (counters == 0) continue;
    site->bci = static_cast<uint16_t>(instruction.bci());
    site->has_types = has_types(instruction.opcode());
    site[1].first_counter = site->first_counter + counters;
    ++site;
  }
  Profile* winner = nullptr;
  return body.profile.compare_exchange_strong(winner, profile) ? profile : winner;
}

void Profile::forget_classes(FunctionRef<bool(uint32_t class_id)> is_dead) {
  for (const Site& site : std::span(sites(), site_count_)) {
    if (!site.has_types) continue;
    TypeProfile& types = *types_at(site.bci);
    for (int row = 0; row < TypeProfile::kRows; ++row) {
      if (types.class_ids[row] != 0 && is_dead(types.class_ids[row]))
        types.class_ids[row] = types.counts[row] = 0;
    }
  }
}

void Profile::record_trap(uint32_t bci, TrapReason reason) {
  if (traps_ == nullptr) {
    uint16_t* none = nullptr;
    size_t length = method_->body().code.bytecode.size();
    traps_.compare_exchange_strong(none, method_->holder->arena->make_array<uint16_t>(length).data());
  }
  bool is_repeated = reason == TrapReason::kUnresolved && has_trapped(bci, reason);
  std::atomic_ref(traps_.load()[bci]).fetch_or(bit_of(is_repeated ? TrapReason::kInterpret : reason));
  uint8_t& count = trap_counts_[static_cast<int>(reason)];
  if (count < UINT8_MAX) ++count;
}

bool Profile::has_trapped(uint32_t bci, TrapReason reason) const {
  uint16_t* traps = traps_.load();
  return traps != nullptr && (std::atomic_ref(traps[bci]).load() & bit_of(reason)) != 0;
}

std::span<uint32_t> Profile::counters_at(uint32_t bci) {
  Site* end = sites() + site_count_;
  Site* site = std::partition_point(sites(), end, [bci](const Site& other) { return other.bci < bci; });
  if (site == end || site->bci != bci) return {};
  return {counters() + site->first_counter, counters() + site[1].first_counter};
}

TypeProfile* Profile::types_at(uint32_t bci) { return reinterpret_cast<TypeProfile*>(&counters_at(bci)[1]); }

}  // namespace bromo
