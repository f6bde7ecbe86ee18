#include "model/method.h"

#include <algorithm>
#include <cstring>

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "classfile/subroutines.h"
#include "model/library.h"
#include "model/metadata_arena.h"
#include "model/method_body.h"
#include "support/log.h"

namespace bromo {
namespace {

constexpr uint32_t kLeastSlots = 8;  // A frame's prologue stores all the argument registers.
constexpr uint32_t kSpareSlots = 2;  // For a call's appendix, or an exception.
constexpr uint16_t kFirstVersionWithoutJsr = 51;
constexpr uint16_t kFirstVersionWithStrictFinals = 53;

// Linking has checked that this succeeds.
classfile::Code without_subroutines(MetadataArena& arena, const classfile::Code& code) {
  const classfile::RewrittenCode rewritten = classfile::inline_subroutines(code).take();
  const classfile::Code view = rewritten.view();
  return {arena.copy(view.bytecode),
          arena.copy(view.handlers),
          arena.copy(view.line_numbers),
          arena.copy(view.local_variables),
          view.max_stack,
          view.max_locals};
}

// Each invokedynamic links on its own, even where several name one constant.
void number_call_sites(MetadataArena& arena, MethodBody& body) {
  constexpr uint32_t kSpareOperand = 3;
  std::span<uint8_t> copy;
  uint16_t count = 0;
  for (const classfile::Instruction instruction : classfile::Instructions(body.code.bytecode)) {
    if (instruction.opcode() != classfile::Opcode::kInvokedynamic) continue;
    if (copy.empty()) copy = arena.copy(body.code.bytecode);
    std::memcpy(&copy[instruction.bci() + kSpareOperand], &count, sizeof(count));
    ++count;
  }
  if (count == 0) return;
  body.code.bytecode = copy;
  body.call_sites = arena.make_array<ConstantEntry>(count).data();
}

uint32_t write_permissions(const Method& method) {
  const bool lenient = method.holder->file->major_version() < kFirstVersionWithStrictFinals;
  return ConstantEntry::kPutField | ConstantEntry::kPutStatic |
         (lenient || method.is_constructor() ? ConstantEntry::kPutFinalField : 0) |
         (lenient || method.is_class_initializer() ? ConstantEntry::kPutFinalStatic : 0);
}

MethodBody* make_body(Method& method) {
  MetadataArena& arena = *method.holder->arena;
  const classfile::ClassFile& file = *method.holder->file;
  MethodBody& body = *arena.make<MethodBody>();
  body.method = &method;
  body.constants = method.holder->constants;
  body.constant_entries = body.constants->entries;
  body.write_permissions = write_permissions(method);
  body.code = method.info->code();
  if (uses_subroutines(method)) body.code = without_subroutines(arena, body.code);
  if (file.bootstrap_method_count() != 0) number_call_sites(arena, body);
  body.bytecode = body.code.bytecode.data();
  body.local_count = std::max<uint32_t>(body.code.max_locals, method.argument_slots);
  body.slot_count = align_up(std::max(body.local_count + body.code.max_stack + kSpareSlots, kLeastSlots), 2);
  BROMO_LOG(kTrace, LogTag::kClassLoad, "{} {} {}", method.holder->name, method.name(), method.descriptor());
  return &body;
}

}  // namespace

bool uses_subroutines(const Method& method) {
  return method.holder->file->major_version() < kFirstVersionWithoutJsr &&
         classfile::has_subroutines(method.info->code());
}

std::string_view Method::name() const { return info->name(); }

std::string_view Method::descriptor() const {
  return handle_intrinsic == HandleIntrinsic::kNone
             ? info->descriptor()
             : static_cast<const HandleIntrinsicMethod*>(this)->erased_descriptor;
}

bool Method::is_signature_polymorphic() const {
  return (holder == library::classes.method_handle || holder == library::classes.var_handle) &&
         flags.is_native() && flags.is_varargs();
}

std::string Method::external_name() const {
  return classfile::external_method_name(holder->external_name(), name(), descriptor());
}

MethodBody& Method::body() {
  MethodBody* existing = current_body.load(std::memory_order_acquire);
  if (existing != nullptr) return *existing;
  MethodBody* const made = make_body(*this);
  return current_body.compare_exchange_strong(existing, made) ? *made : *existing;
}

int32_t MethodBody::line_at(uint32_t bci) const { return code.line_at(bci); }

}  // namespace bromo
