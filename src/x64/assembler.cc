#include "x64/assembler.h"

#include <cstdlib>
#include <cstring>
#include <utility>

#include "support/bits.h"

namespace bromo::x64 {
namespace {

// The buffer is never run, so it needs neither whole pages nor protection.
struct BufferAllocator final : Xbyak::Allocator {
  uint8_t* alloc(size_t size) override { return static_cast<uint8_t*>(std::malloc(size)); }
  void free(uint8_t* buffer) override { std::free(buffer); }
  bool useProtect() const override { return false; }
};

BufferAllocator* buffer_allocator() {
  static auto* const allocator = new BufferAllocator;
  return allocator;
}

uint8_t code_of(Cc condition) { return static_cast<uint8_t>(condition); }

}  // namespace

Assembler::Assembler(size_t initial_capacity)
    : CodeGenerator(initial_capacity, Xbyak::AutoGrow, buffer_allocator()) {}

void Assembler::bind(Label& label) {
  BROMO_CHECK(!label.is_bound());
  const uint32_t here = offset();
  label.position_ = static_cast<int32_t>(here);

  for (uint32_t use = label.last_use_; use != 0; --unbound_uses_) {
    uint8_t* field = top_ + use - sizeof(uint32_t);
    const uint32_t distance = here - use;
    std::memcpy(&use, field, sizeof use);
    std::memcpy(field, &distance, sizeof distance);
  }
  for (uint32_t use = label.last_short_use_; use != 0; --unbound_uses_) {
    BROMO_CHECK(here - use <= INT8_MAX);
    const uint8_t gap = std::exchange(top_[use - 1], static_cast<uint8_t>(here - use));
    use = gap == 0 ? 0 : use - gap;
  }
}

void Assembler::emit_distance(Label& label) {
  if (label.is_bound()) return dd(label.position() - (offset() + 4));
  dd(label.last_use_);
  label.last_use_ = offset();
  ++unbound_uses_;
}

void Assembler::retarget(Label& label) {
  setSize(getSize() - sizeof(uint32_t));
  emit_distance(label);
}

bool Assembler::try_short_jump(uint8_t opcode, Label& target, Reach reach) {
  const uint32_t end = offset() + 2;
  if (target.is_bound()) {
    const auto distance = static_cast<int32_t>(target.position() - end);
    if (distance < INT8_MIN) return false;
    db(opcode);
    db(distance);
    return true;
  }
  if (reach == Reach::kFar) return false;
  const uint32_t gap = target.last_short_use_ == 0 ? 0 : end - target.last_short_use_;
  BROMO_CHECK(gap <= INT8_MAX);
  db(opcode);
  db(static_cast<int>(gap));
  target.last_short_use_ = end;
  ++unbound_uses_;
  return true;
}

void Assembler::jump(Label& target, Reach reach) {
  if (try_short_jump(0xeb, target, reach)) return;
  db(0xe9);
  emit_distance(target);
}

void Assembler::jump_if(Cc condition, Label& target, Reach reach) {
  if (try_short_jump(0x70 | code_of(condition), target, reach)) return;
  db(0x0f);
  db(0x80 | code_of(condition));
  emit_distance(target);
}

void Assembler::call_label(Label& target) {
  db(0xe8);
  emit_distance(target);
}

void Assembler::load_address(Reg64 result, Label& label) {
  lea(result, ptr[rip]);
  retarget(label);
}

// Xbyak has a function for each condition. These two emit the first, and put the wanted one in its opcode.
void Assembler::set_if(Cc condition, Reg64 result) {
  seto(result.cvt8());
  top_[offset() - 2] |= code_of(condition);
}

void Assembler::move_if(Cc condition, const Xbyak::Reg& result, const Xbyak::Reg& source) {
  cmovo(result, source);
  top_[offset() - 2] |= code_of(condition);
}

void Assembler::align_to(uint32_t alignment) { nop(align_up(offset(), alignment) - offset()); }

Label& Assembler::defer(std::function<void()> emit) {
  deferred_.push_back({&new_label(), std::move(emit)});
  return *deferred_.back().label;
}

void Assembler::emit_deferred() {
  while (!deferred_.empty()) {
    for (const Deferred& path : std::exchange(deferred_, {})) {
      bind(*path.label);
      path.emit();
    }
  }
}

CodeBlob* Assembler::try_install(CodeKind kind, const char* name) {
  emit_deferred();
  if (Xbyak::GetError() != 0) fatal(Xbyak::ConvertErrorToString(Xbyak::GetError()));
  BROMO_CHECK(unbound_uses_ == 0);
  int3();  // So that the address after a final call still lies inside the blob.

  CodeBlob* blob = allocate_code(kind, getSize(), name);
  if (blob != nullptr) std::memcpy(blob->begin(), getCode(), getSize());
  return blob;
}

const uint8_t* Assembler::install(CodeKind kind, const char* name) {
  const CodeBlob* blob = try_install(kind, name);
  if (blob == nullptr) fatal("the code heap is full; raise -XX:ReservedCodeCacheSize");
  return blob->begin();
}

}  // namespace bromo::x64
