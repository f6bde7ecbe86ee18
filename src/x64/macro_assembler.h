#pragma once

// The sequences that the interpreter, the stubs and compiled code share.
//
// A register that holds a reference, a class id or an index is zero-extended. Unless a comment says
// otherwise, all registers given to an emitter differ, its inputs survive, and it changes the flags.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "abi/thread_state.h"
#include "model/class.h"
#include "model/object.h"
#include "x64/assembler.h"

// The address of a member of the current thread's abi::ThreadState, for use inside a MacroAssembler.
#define BROMO_THREAD(member) thread_field(offsetof(::bromo::abi::ThreadState, member))

namespace bromo::x64 {

// A class that is either known now or given by its id in a register.
class ClassOperand {
 public:
  ClassOperand(const Class& known) : known_(&known) {}
  ClassOperand(const Reg64& id) : id_(id) {}

  const Class* known() const { return known_; }
  Reg64 id() const { return id_; }

 private:
  const Class* known_ = nullptr;
  Reg64 id_;
};

class MacroAssembler : public Assembler {
 public:
  using Assembler::Assembler;

  RegExp thread_field(size_t offset) const { return r15 + offset; }
  RegExp at_base(Displacement displacement) const { return r12 + displacement; }
  RegExp object_field(Reg64 object, size_t offset) const { return r12 + object * 8 + offset; }
  RegExp class_field(Reg64 id, size_t offset) const { return r12 + id + kClassRegion.start + offset; }

  // Faults on null. `id` may be `object`.
  void load_class(Reg64 id, Reg64 object);
  void to_class_id(Reg64 record);            // From a Class*, in place.
  void load_mirror(Reg64 mirror, Reg64 id);  // `mirror` may be `id`.

  // The slow paths call kNewInstance and kNewArray. The class has no finaliser. A negative length goes to
  // `slow`, and the upper half of `length` may hold anything.
  void allocate_instance(Reg64 result, ClassOperand type, Reg64 scratch, Label& slow);
  void allocate_array(Reg64 result, ClassOperand type, unsigned element_shift, Reg64 length, Reg64 scratch,
                      Label& slow);
  void allocate_array(Reg64 result, const Class& type, uint16_t length, Reg64 scratch, Label& slow);

  // The logging barrier. These emit nothing unless the collector asks for it, and keep all registers.
  //
  // Precedes a store to `slot`, or goes with a load from a weak root slot. If `holder` is given it may be
  // null, and then the access is left to fault.
  void log_slot(const RegExp& slot, std::optional<Reg64> holder = std::nullopt);
  void log_reference(Reg64 object);
  // Precedes a load that may be of a Reference's referent. `holder` may be null.
  void log_if_referent(Reg64 holder, const RegExp& slot);

  // Each follows the store of a reference. `scratch` may be one of the inputs.
  void field_store_barrier(Reg64 object, Reg64 scratch);
  void element_store_barrier(Reg64 array, Reg64 index, Reg64 scratch);
  // For a slot in any kind of object, at (index << shift) + offset bytes from its start.
  void slot_store_barrier(Reg64 object, std::optional<Reg64> index, unsigned shift, int32_t offset,
                          Reg64 scratch);

  // `object` is not null. The slow path calls kMonitorEnter.
  void lock_object(Reg64 object, Reg64 scratch1, Reg64 scratch2, Label& slow);
  // Releases the top of the lock stack. It cannot fail, and is no safepoint.
  void unlock_top(Reg64 scratch1, Reg64 scratch2);

  void compare_class(const Address& slot, ClassOperand type);
  // Falls through if the class `id` is a subtype of `type`. A known type that is in_display needs no scratch.
  void check_subtype(Reg64 id, ClassOperand type, Reg64 scratch, Label& no);

  // Both leave the Method in `method`, which may be `id`.
  void select_virtual(Reg64 method, Reg64 id, uint32_t dispatch_index);
  void select_interface(Reg64 method, Reg64 id, const Class& interface, uint32_t dispatch_index,
                        Reg64 scratch, Label& missing);
  // For a resolved Method known only at run time, which they replace with the selected one. On the way to
  // `missing`, `interface` holds the id of the method's holder.
  void select_virtual(Reg64 method, Reg64 id);
  void select_interface(Reg64 method, Reg64 id, Reg64 interface, Reg64 scratch, Label& missing);

  // Of the Method in rbx.
  void call_method();
  void jump_to_method();

  // The stack check too. The slow path calls kPoll.
  void poll(Label& slow);

  // A runtime call of a function with no row in the entry table, for code that is made anew in each run.
  template <typename Function>
  void call_runtime(Function* function) {
    mov(rax, reinterpret_cast<uintptr_t>(function));
    call_entry(Entry::kCallRuntime);
  }
  // Likewise, a plain C call.
  template <typename Function>
  void call_leaf(Function* function) {
    mov(rax, reinterpret_cast<uintptr_t>(function));
    call(rax);
  }

  // Orders earlier stores before later loads.
  void store_load_fence();
  // Java's cast of a float or double to the int or long `result`. `scratch` is an xmm register to spare.
  void truncate(const Xbyak::Reg32e& result, Xmm value, bool is_double, Xmm scratch);

 protected:
  // Called just after each instruction that ends in the id of a known class.
  virtual void class_id_emitted(const Class& /*type*/) {}

 private:
  void store_header(Reg64 object, ClassOperand type);
  // Takes the words from `result`, the buffer's top, up to `new_top`.
  void claim(Reg64 new_top, Label& slow);
  void bump(Reg64 result, size_t bytes, Reg64 scratch, Label& slow);
  // Leaves in `slot` the offset in the class region of the SupertypeSlot.
  void find_supertype(Reg64 slot, Reg64 id, ClassOperand type, Label& absent);
  // Runs what `emit` writes while a snapshot is being marked. That may change rax, and jump to its label.
  void while_logging(std::function<void(Label& skip)> emit);
  void mark_card(Reg64 position, unsigned position_shift);
};

}  // namespace bromo::x64
