#include "x64/macro_assembler.h"

#include <bit>
#include <utility>

#include "heap/access.h"
#include "heap/heap.h"
#include "model/method.h"

namespace bromo::x64 {
namespace {

uint32_t bits_of(const Class& type) { return static_cast<uint32_t>(type.id()); }

}  // namespace

void MacroAssembler::load_class(Reg64 id, Reg64 object) {
  mov(id.cvt32(), dword[object_field(object, 0)]);
  and_(id.cvt32(), header::kClassMask);
}

void MacroAssembler::to_class_id(Reg64 record) {
  sub(record, r12);
  sub(record.cvt32(), static_cast<uint32_t>(kClassRegion.start));
}

void MacroAssembler::load_mirror(Reg64 mirror, Reg64 id) {
  mov(mirror, qword[class_field(id, offsetof(Class, mirror))]);
  mov(mirror.cvt32(), dword[mirror]);
}

void MacroAssembler::compare_class(const Address& slot, ClassOperand type) {
  if (type.known() == nullptr) return cmp(slot, type.id().cvt32());
  cmp(slot, INT32_MAX);  // Keeps the immediate four bytes wide, however small the id.
  rewrite(offset() - sizeof(ClassId), bits_of(*type.known()), sizeof(ClassId));
  class_id_emitted(*type.known());
}

void MacroAssembler::store_header(Reg64 object, ClassOperand type) {
  if (type.known() == nullptr) return mov(dword[object_field(object, 0)], type.id().cvt32());
  mov(dword[object_field(object, 0)], bits_of(*type.known()));
  class_id_emitted(*type.known());
}

void MacroAssembler::claim(Reg64 new_top, Label& slow) {
  cmp(new_top, qword[BROMO_THREAD(mutator.end)]);
  jump_if(Cc::kAbove, slow);
  mov(qword[BROMO_THREAD(mutator.top)], new_top);
  prefetcht0(ptr[r12 + new_top * 8 + gc::kAllocationPrefetchDistance]);
}

void MacroAssembler::bump(Reg64 result, size_t bytes, Reg64 scratch, Label& slow) {
  mov(result, qword[BROMO_THREAD(mutator.top)]);
  lea(scratch, ptr[result + (bytes >> kRefShift)]);
  claim(scratch, slow);
}

void MacroAssembler::allocate_instance(Reg64 result, ClassOperand type, Reg64 scratch, Label& slow) {
  if (type.known() != nullptr) {
    bump(result, type.known()->instance_size, scratch, slow);
  } else {
    mov(scratch.cvt32(), dword[class_field(type.id(), offsetof(Class, instance_size))]);
    shr(scratch.cvt32(), kRefShift);
    mov(result, qword[BROMO_THREAD(mutator.top)]);
    add(scratch, result);
    claim(scratch, slow);
  }
  store_header(result, type);
}

// A negative length, read as unsigned, asks for 2 GiB or more, which no buffer has.
void MacroAssembler::allocate_array(Reg64 result, ClassOperand type, unsigned element_shift, Reg64 length,
                                    Reg64 scratch, Label& slow) {
  const uint32_t header_size = array_base_offset(element_shift);
  mov(scratch.cvt32(), length.cvt32());
  mov(result, qword[BROMO_THREAD(mutator.top)]);
  if (element_shift == kRefShift) {
    lea(scratch, ptr[result + scratch + (header_size >> kRefShift)]);
  } else {
    add(scratch, static_cast<uint32_t>((header_size + kObjectAlignment - 1) >> element_shift));
    shr(scratch, static_cast<int>(kRefShift - element_shift));
    add(scratch, result);
  }
  claim(scratch, slow);
  store_header(result, type);
  mov(dword[object_field(result, kArrayLengthOffset)], length.cvt32());
}

void MacroAssembler::allocate_array(Reg64 result, const Class& type, uint16_t length, Reg64 scratch,
                                    Label& slow) {
  bump(result, array_size(type.element_shift, length), scratch, slow);
  store_header(result, type);
  mov(dword[object_field(result, kArrayLengthOffset)], length);
}

void MacroAssembler::while_logging(std::function<void(Label& skip)> emit) {
  if (!gc::contract().logs_references()) return;
  Label& done = new_label();
  cmp(qword[BROMO_THREAD(mutator.log)], 0);
  jump_if(Cc::kNotEqual, defer([this, emit = std::move(emit), &done] {
            Label skip;
            push(rax);
            emit(skip);
            bind(skip);
            pop(rax);
            jump(done);
          }));
  bind(done);
}

void MacroAssembler::log_slot(const RegExp& slot, std::optional<Reg64> holder) {
  while_logging([=, this](Label& skip) {
    if (holder) {
      test(holder->cvt32(), holder->cvt32());
      jump_if(Cc::kZero, skip, Reach::kShort);
    }
    mov(eax, dword[slot]);
    call_entry(Entry::kLogReference);
  });
}

void MacroAssembler::log_reference(Reg64 object) {
  while_logging([=, this](Label& /*skip*/) {
    mov(eax, object.cvt32());
    call_entry(Entry::kLogReference);
  });
}

void MacroAssembler::log_if_referent(Reg64 holder, const RegExp& slot) {
  while_logging([=, this](Label& /*skip*/) {
    push(holder);
    lea(rax, ptr[slot]);
    call_entry(Entry::kLogIfReferent);
  });
}

// `position` is a distance from the base, in units of 1 << position_shift bytes.
void MacroAssembler::mark_card(Reg64 position, unsigned position_shift) {
  shr(position, static_cast<int>(gc::kCardShift - position_shift));
  mov(byte[r12 + position + kCardRegion.start], gc::kDirtyCard);
}

void MacroAssembler::field_store_barrier(Reg64 object, Reg64 scratch) {
  if (scratch != object) mov(scratch.cvt32(), object.cvt32());
  mark_card(scratch, kRefShift);
}

void MacroAssembler::element_store_barrier(Reg64 array, Reg64 index, Reg64 scratch) {
  slot_store_barrier(array, index, 2, gc::element_offset(0), scratch);
}

// Counts in units of the index, so that one lea does the sum. Rounding the offset down to such a unit cannot
// change the card.
void MacroAssembler::slot_store_barrier(Reg64 object, std::optional<Reg64> index, unsigned shift,
                                        int32_t offset, Reg64 scratch) {
  if (index) {
    lea(scratch, ptr[*index + object * (1 << (kRefShift - shift)) + (offset >> shift)]);
    mark_card(scratch, shift);
  } else {
    lea(scratch, ptr[object + (offset >> kRefShift)]);
    mark_card(scratch, kRefShift);
  }
}

void MacroAssembler::lock_object(Reg64 object, Reg64 scratch1, Reg64 scratch2, Label& slow) {
  const RegExp entry = scratch2 + scratch1 * sizeof(abi::LockEntry);
  Label& locked = new_label();
  mov(scratch1.cvt32(), dword[BROMO_THREAD(lock_top)]);
  cmp(scratch1.cvt32(), dword[BROMO_THREAD(lock_capacity)]);
  jump_if(Cc::kAboveEqual, slow);
  mov(scratch2, qword[BROMO_THREAD(lock_stack)]);
  mov(qword[entry], object);

  cmp(dword[entry - sizeof(abi::LockEntry)], object.cvt32());
  jump_if(Cc::kEqual, defer([this, entry, &locked] {
            mov(dword[entry + offsetof(abi::LockEntry, recursive)], 1);
            jump(locked);
          }));
  lock();
  bts(dword[object_field(object, 0)], std::countr_zero(header::kLocked));
  jump_if(Cc::kCarry, slow);

  bind(locked);
  inc(scratch1.cvt32());
  mov(dword[BROMO_THREAD(lock_top)], scratch1.cvt32());
}

void MacroAssembler::unlock_top(Reg64 scratch1, Reg64 scratch2) {
  const RegExp entry = scratch2 + scratch1 * sizeof(abi::LockEntry);
  Label done;
  mov(scratch1.cvt32(), dword[BROMO_THREAD(lock_top)]);
  mov(scratch2, qword[BROMO_THREAD(lock_stack)]);
  dec(scratch1.cvt32());
  mov(dword[BROMO_THREAD(lock_top)], scratch1.cvt32());
  cmp(dword[entry + offsetof(abi::LockEntry, recursive)], 0);
  jump_if(Cc::kNotEqual, done, Reach::kShort);

  mov(scratch1.cvt32(), dword[entry]);
  lock();
  and_(dword[object_field(scratch1, 0)], ~header::kLocked);
  test(byte[object_field(scratch1, 0)], header::kParked);
  jump_if(Cc::kZero, done, Reach::kShort);
  push(scratch1);
  call_entry(Entry::kWakeContender);
  bind(done);
}

void MacroAssembler::find_supertype(Reg64 slot, Reg64 id, ClassOperand type, Label& absent) {
  if (type.known() != nullptr) {
    mov(slot.cvt32(), type.known()->supertype_hash);
  } else {
    mov(slot.cvt32(), dword[class_field(type.id(), offsetof(Class, supertype_hash))]);
  }
  Label probe;
  bind(probe);
  or_(slot.cvt32(), dword[class_field(id, offsetof(Class, supertype_mask))]);
  add(slot.cvt32(), id.cvt32());
  compare_class(dword[class_field(slot, offsetof(SupertypeSlot, type))], type);

  Label found;
  jump_if(Cc::kEqual, found, Reach::kShort);
  cmp(dword[class_field(slot, offsetof(SupertypeSlot, type))], 0);
  jump_if(Cc::kEqual, absent);
  sub(slot.cvt32(), id.cvt32());
  add(slot.cvt32(), sizeof(SupertypeSlot));
  jump(probe);
  bind(found);
}

void MacroAssembler::check_subtype(Reg64 id, ClassOperand type, Reg64 scratch, Label& no) {
  if (const Class* known = type.known()) {
    if (!known->in_display) return find_supertype(scratch, id, type, no);
    compare_class(dword[class_field(id, offsetof(Class, display) + known->depth * sizeof(ClassId))], type);
    return jump_if(Cc::kNotEqual, no);
  }

  Label in_display;
  Label yes;
  cmp(byte[class_field(type.id(), offsetof(Class, in_display))], 0);
  jump_if(Cc::kNotEqual, in_display, Reach::kShort);
  find_supertype(scratch, id, type, no);
  jump(yes, Reach::kShort);

  bind(in_display);
  mov(scratch.cvt32(), dword[class_field(type.id(), offsetof(Class, depth))]);
  lea(scratch.cvt32(), ptr[id + scratch * sizeof(ClassId)]);
  compare_class(dword[class_field(scratch, offsetof(Class, display))], type);
  jump_if(Cc::kNotEqual, no);
  bind(yes);
}

void MacroAssembler::select_virtual(Reg64 method, Reg64 id, uint32_t dispatch_index) {
  mov(method, qword[class_field(id, sizeof(Class) + dispatch_index * sizeof(void*))]);
}

void MacroAssembler::select_virtual(Reg64 method, Reg64 id) {
  mov(method.cvt32(), dword[method + offsetof(Method, dispatch_index)]);
  lea(method.cvt32(), ptr[id + method * sizeof(void*)]);
  mov(method, qword[class_field(method, sizeof(Class))]);
}

void MacroAssembler::select_interface(Reg64 method, Reg64 id, const Class& interface, uint32_t dispatch_index,
                                      Reg64 scratch, Label& missing) {
  find_supertype(scratch, id, interface, missing);
  movsxd(scratch, dword[class_field(scratch, offsetof(SupertypeSlot, methods))]);
  mov(method, qword[r12 + scratch + dispatch_index * sizeof(void*)]);
}

void MacroAssembler::select_interface(Reg64 method, Reg64 id, Reg64 interface, Reg64 scratch,
                                      Label& missing) {
  mov(interface, qword[method + offsetof(Method, holder)]);
  to_class_id(interface);
  find_supertype(scratch, id, interface, missing);
  movsxd(scratch, dword[class_field(scratch, offsetof(SupertypeSlot, methods))]);
  add(scratch, r12);
  mov(method.cvt32(), dword[method + offsetof(Method, dispatch_index)]);
  mov(method, qword[scratch + method * sizeof(void*)]);
}

void MacroAssembler::call_method() { call(qword[rbx + offsetof(Method, entry)]); }
void MacroAssembler::jump_to_method() { jmp(qword[rbx + offsetof(Method, entry)]); }

void MacroAssembler::poll(Label& slow) {
  cmp(rsp, qword[BROMO_THREAD(stack_limit)]);
  jump_if(Cc::kBelowEqual, slow);
}

// Cheaper than mfence. Below the frame, it waits for no slot in use.
void MacroAssembler::store_load_fence() {
  lock();
  add(dword[rsp - 64], 0);
}

// The instruction gives the least integer for NaN and for any value out of range.
void MacroAssembler::truncate(const Xbyak::Reg32e& result, Xmm value, bool is_double, Xmm scratch) {
  Label& done = new_label();
  is_double ? cvttsd2si(result, value) : cvttss2si(result, value);
  cmp(result, 1);
  jump_if(Cc::kOverflow, defer([=, this, &done] {
            Label not_a_number;
            xorps(scratch, scratch);
            is_double ? ucomisd(value, scratch) : ucomiss(value, scratch);
            jump_if(Cc::kParity, not_a_number, Reach::kShort);
            jump_if(Cc::kBelow, done);
            not_(result);
            jump(done);
            bind(not_a_number);
            xor_(result.cvt32(), result.cvt32());
            jump(done);
          }));
  bind(done);
}

}  // namespace bromo::x64
