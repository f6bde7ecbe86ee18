#include "model/compiled_code.h"

#include <algorithm>

#include "model/code_heap.h"
#include "support/check.h"

namespace bromo {

uint32_t CompiledCode::offset_of(const uint8_t* pc) const { return pc - blob->begin(); }

const CompiledCode::CallSite& CompiledCode::call_site_at(const uint8_t* pc) const {
  const uint32_t offset = offset_of(pc);
  const auto site = std::partition_point(call_sites.begin(), call_sites.end(),
                                         [&](const CallSite& other) { return other.return_offset < offset; });
  BROMO_CHECK(site != call_sites.end() && site->return_offset == offset);
  return *site;
}

void CompiledCode::for_each_reference(const uint8_t* pc, std::byte* sp, FunctionRef<void(Ref&)> visit) const {
  const CallSite* site = &call_site_at(pc);
  const size_t end = site == &call_sites.back() ? reference_slots.size() : site[1].first_reference;
  for (size_t i = site->first_reference; i < end; ++i) {
    visit(*reinterpret_cast<Ref*>(sp + reference_slots[i] * sizeof(uint64_t)));
  }
}

const uint8_t* CompiledCode::exception_target(const uint8_t* pc) const {
  const uint32_t handler = call_site_at(pc).handler_offset;
  if (handler == kNone) return nullptr;
  return is_invalid ? pc : blob->begin() + handler;
}

const uint8_t* CompiledCode::null_check_target(const uint8_t* fault_pc) const {
  const uint32_t offset = offset_of(fault_pc);
  const auto check =
      std::partition_point(null_checks.begin(), null_checks.end(),
                           [&](const NullCheck& other) { return other.fault_offset < offset; });
  if (check == null_checks.end() || check->fault_offset != offset) return nullptr;
  return blob->begin() + check->exit_offset;
}

}  // namespace bromo
