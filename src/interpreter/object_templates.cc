// Instructions that touch the heap. Their null checks are the accesses themselves.

#include "interpreter/generator.h"
#include "interpreter/slow_paths.h"
#include "model/field.h"
#include "model/library.h"
#include "model/method_body.h"

namespace bromo::interpreter {

// Into rax.
void Generator::load_value(ValueType type, const RegExp& address) {
  switch (type) {
    case ValueType::kBoolean:
    case ValueType::kByte:
      return movsx(eax, byte[address]);
    case ValueType::kChar:
      return movzx(eax, word[address]);
    case ValueType::kShort:
      return movsx(eax, word[address]);
    default:
      return is_wide(type) ? mov(rax, qword[address]) : mov(eax, dword[address]);
  }
}

// From rax.
void Generator::store_value(ValueType type, const RegExp& address) {
  if (type == ValueType::kBoolean) and_(eax, 1);
  mov(ptr[address], rax.changeBit(static_cast<int>(8 * size_of(type))));
}

// Of the array in rdi, and the index in rsi.
void Generator::check_index() {
  mov(edx, dword[object_field(rdi, kArrayLengthOffset)]);
  cmp(esi, edx);
  jump_if(Cc::kAboveEqual, throw_through(Entry::kThrowIndexOutOfBounds));
}

void Generator::emit_array_accesses() {
  const auto element = [this](ValueType type) {
    lea(rdx, ptr[object_field(rdi, array_base_offset(log2_size_of(type)))]);
    return rdx + rsi * static_cast<int>(size_of(type));
  };

  for (unsigned i = 0; i < classfile::kOpcodeTypes.size(); ++i) {
    const ValueType type = classfile::kOpcodeTypes[i];
    const unsigned slots = slot_count(type);

    begin(Opcode::kIaload + i, 1);
    mov(esi, eax);
    mov(edi, dword[operand(2)]);
    check_index();
    load_value(type, element(type));
    push_and_next(2, slots);

    begin(Opcode::kIastore + i, slots);
    mov(esi, dword[operand(slots + 1)]);
    mov(edi, dword[operand(slots + 2)]);
    check_index();
    if (type == ValueType::kByte || type == ValueType::kReference) {
      Label storable;
      load_class(rdx, rdi);
      mov(edx, dword[class_field(rdx, offsetof(Class, element))]);
      if (type == ValueType::kByte) {
        cmp(byte[class_field(rdx, offsetof(Class, value_type))], static_cast<uint8_t>(ValueType::kBoolean));
        jump_if(Cc::kNotEqual, storable, Reach::kShort);
        and_(eax, 1);
      } else {
        test(eax, eax);
        jump_if(Cc::kZero, storable);
        load_class(rcx, rax);
        check_subtype(rcx, rdx, r8, throw_through(Entry::kThrowArrayStore, [this] { mov(esi, eax); }));
      }
      bind(storable);
    }
    const RegExp slot = element(type);
    if (type == ValueType::kReference) log_slot(slot);
    store_value(type, slot);
    if (type == ValueType::kReference) element_store_barrier(rdi, rsi, rdx);
    next(slots + 2);
  }

  begin(Opcode::kArraylength, 1);
  mov(eax, dword[object_field(rax, kArrayLengthOffset)]);
  push_and_next(1, 1);
}

void Generator::load_static_holder(Reg64 mirror) {
  movsxd(mirror, ebx);
  mov(mirror, qword[r12 + mirror + offsetof(Field, holder)]);
  mov(mirror, qword[mirror + offsetof(Class, mirror)]);
  mov(mirror.cvt32(), dword[mirror]);
}

// `access` ends the template. It finds in rdx the address that the field would have in null.
void Generator::for_field_type(std::initializer_list<std::initializer_list<ValueType>> groups,
                               const std::function<void(ValueType)>& access) {
  constexpr unsigned kTypeCount = 1U << (ConstantEntry::kOffsetShift - ConstantEntry::kTypeShift);
  mov(rdx, rbx);
  shr(rdx, 32 + ConstantEntry::kOffsetShift);
  add(rdx, r12);
  mov(rsi, rbx);
  shr(rsi, 32 + ConstantEntry::kTypeShift);

  for (const auto& group : groups) {
    Label other;
    if (&group != groups.end() - 1) {
      // bt reads five bits, one more than the type has, so the set is there twice.
      uint32_t types = 0;
      for (const ValueType type : group) types |= 1U << static_cast<unsigned>(type);
      mov(ecx, types | types << kTypeCount);
      bt(ecx, esi);
      jump_if(Cc::kNoCarry, other, Reach::kShort);
    }
    access(*group.begin());
    bind(other);
  }
}

void Generator::emit_field_read(Opcode opcode) {
  using enum ValueType;
  const bool is_static = opcode == Opcode::kGetstatic;
  const unsigned holder_slots = is_static ? 0 : 1;

  begin(opcode, holder_slots);
  load_resolved_entry(is_static ? ConstantEntry::kGetStatic : ConstantEntry::kGetField);
  if (is_static) load_static_holder(rax);
  for_field_type({{kReference, kInt, kFloat}, {kByte, kBoolean}, {kLong, kDouble}, {kChar}, {kShort}},
                 [&](ValueType type) {
                   if (type == kReference && !is_static) log_if_referent(rax, rdx + rax * 8);
                   load_value(type, rdx + rax * 8);
                   push_and_next(holder_slots, slot_count(type));
                 });
}

void Generator::emit_field_write(Opcode opcode) {
  using enum ValueType;
  const bool is_static = opcode == Opcode::kPutstatic;
  const unsigned holder_slots = is_static ? 0 : 1;
  Label& resolved = new_label();

  begin(opcode);
  load_constant_entry();
  mov(rdx, qword[BROMO_FRAME(body)]);
  mov(rax, rbx);
  shr(rax, 32);
  and_(eax, dword[rdx + offsetof(MethodBody, write_permissions)]);
  test(eax, is_static ? ConstantEntry::kPutStatic | ConstantEntry::kPutFinalStatic
                      : ConstantEntry::kPutField | ConstantEntry::kPutFinalField);
  jump_if(Cc::kZero, resolve_then(resolved));
  bind(resolved);
  if (is_static) load_static_holder(rdi);

  for_field_type({{kReference}, {kInt, kFloat}, {kLong, kDouble}, {kBoolean}, {kByte}, {kChar, kShort}},
                 [&](ValueType type) {
                   const unsigned slots = slot_count(type);
                   Label ordered;
                   mov(rax, qword[operand(slots)]);
                   if (!is_static) mov(edi, dword[operand(slots + 1)]);
                   if (type == kReference) log_slot(rdx + rdi * 8, rdi);
                   store_value(type, rdx + rdi * 8);
                   if (type == kReference) field_store_barrier(rdi, rdi);
                   test_detail(ConstantEntry::kVolatile);
                   jump_if(Cc::kNoCarry, ordered, Reach::kShort);
                   store_load_fence();
                   bind(ordered);
                   next(slots + holder_slots);
                 });
}

void Generator::emit_allocations() {
  Label by_runtime;
  Label unresolved;
  begin(Opcode::kNew);
  load_constant_entry();
  test_detail(ConstantEntry::kInstantiable);
  jump_if(Cc::kNoCarry, unresolved);
  load_named_class(rsi);
  allocate_instance(rax, rsi, rcx, by_runtime);
  push_and_next(0, 1);

  bind(unresolved);
  resolve();
  load_named_class(rsi);
  bind(by_runtime);
  save_state();
  call_entry(Entry::kNewInstance);
  push_and_next(0, 1);

  // From the array's Class* in rsi and the length in eax.
  const auto allocate = [this](std::initializer_list<unsigned> shifts) {
    Label slow;
    mov(edx, eax);
    movzx(edi, byte[rsi + offsetof(Class, element_shift)]);
    to_class_id(rsi);
    for (const unsigned shift : shifts) {
      Label other;
      cmp(edi, shift);
      jump_if(Cc::kNotEqual, other, Reach::kShort);
      allocate_array(rax, rsi, shift, rdx, rcx, slow);
      push_and_next(1, 1);
      bind(other);
    }
    bind(slow);
    save_state();
    call_entry(Entry::kNewArray);
    push_and_next(1, 1);
  };

  constexpr size_t kFirstArrayType = 4;  // The operand that stands for the first ValueType.
  begin(Opcode::kNewarray, 1);
  movzx(ecx, byte[r13 + 1]);
  mov(rsi, reinterpret_cast<uintptr_t>(library::classes.primitives.data()));
  mov(rsi, qword[rsi + rcx * 8 - kFirstArrayType * 8]);
  mov(rsi, qword[rsi + offsetof(Class, array_class)]);
  allocate({0, 2, 1, 3});

  Label& resolved = new_label();
  begin(Opcode::kAnewarray, 1);
  Label& resolve_array_class = resolve_then(resolved);
  load_constant_entry();
  test(ebx, ebx);
  jump_if(Cc::kZero, resolve_array_class);
  bind(resolved);
  load_named_class(rsi);
  mov(rsi, qword[class_field(rsi, offsetof(Class, array_class))]);
  test(rsi, rsi);
  jump_if(Cc::kZero, resolve_array_class);
  allocate({log2_size_of(ValueType::kReference)});

  begin(Opcode::kMultianewarray);
  call_with_frame(slow_paths::new_multi_array);
  movzx(ecx, byte[r13 + 3]);
  shl(ecx, 3);
  sub(r14, rcx);
  push_and_next(0, 1);
}

// Neither instruction resolves its class for a null operand.
void Generator::emit_type_checks() {
  const auto check = [this](Label& is_null, Label& fails) {
    test(eax, eax);
    jump_if(Cc::kZero, is_null);
    load_resolved_entry();
    load_named_class(rdx);
    load_class(rsi, rax);
    check_subtype(rsi, rdx, rcx, fails);
  };

  Label passes;
  begin(Opcode::kCheckcast, 1);
  check(passes, throw_through(Entry::kThrowClassCast, [this] { mov(esi, eax); }));
  bind(passes);
  dispatch(length_, Top::kInRegister);

  Label is_not;
  begin(Opcode::kInstanceof, 1);
  check(is_not, is_not);
  mov(eax, 1);
  push_and_next(1, 1);
  bind(is_not);
  xor_(eax, eax);
  push_and_next(1, 1);
}

void Generator::emit_monitors() {
  Label contended;
  begin(Opcode::kMonitorenter, 1);
  test(eax, eax);
  jump_if(Cc::kZero, null_fault_);
  lock_object(rax, rcx, rdx, contended);
  next(1);
  bind(contended);
  mov(esi, eax);
  save_state();
  call_entry(Entry::kMonitorEnter);
  restore_state();  // A virtual thread may be on another stack by now.
  next(1);

  Label not_on_top;
  begin(Opcode::kMonitorexit, 1);
  test(eax, eax);
  jump_if(Cc::kZero, null_fault_);
  mov(ecx, dword[BROMO_THREAD(lock_top)]);
  cmp(ecx, dword[BROMO_FRAME(lock_base)]);
  jump_if(Cc::kBelowEqual, not_on_top);
  mov(rdx, qword[BROMO_THREAD(lock_stack)]);
  cmp(eax, dword[rdx + rcx * sizeof(abi::LockEntry) - sizeof(abi::LockEntry)]);
  jump_if(Cc::kNotEqual, not_on_top);
  unlock_top(rcx, rdx);
  next(1);
  bind(not_on_top);
  mov(edx, eax);
  call_with_frame(slow_paths::monitor_exit);
  next(1);
}

}  // namespace bromo::interpreter
