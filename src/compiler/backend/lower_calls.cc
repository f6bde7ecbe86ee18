// Calls, and the operations that may call: allocation, locks, polls and the counters of quick code.

#include <array>

#include "compiler/backend/compiler_entries.h"
#include "compiler/backend/lowering.h"
#include "model/method.h"

namespace bromo::compiler {
namespace {

using lir::Role;
using lir::Safepoint;
using x64::Entry;

constexpr std::array kLeafArguments{Register::kRdi, Register::kRsi, Register::kRdx,
                                    Register::kRcx, Register::kR8,  Register::kR9};
// All but rbx, rbp, r13 and r14.
constexpr RegisterSet kDestroyedByLeaves = (kGeneralRegisters - RegisterSet(0x6028)) | kVectorRegisters;

void pass_receiver_and_interface(CodeGenerator& g, const Class& interface) {
  g.mov(g.esi, g.edi);
  g.load_class_id(g.edx, interface);
}

// Leaves the callee in rbx, which holds the receiver's class id unless the call is direct.
void select_callee(CodeGenerator& g, const CallTarget& call) {
  const Method& method = *call.method;
  switch (call.dispatch) {
    case Dispatch::kDirect:
      g.lea(g.rbx, g.ptr[g.at_base(displacement_of(&method))]);
      return g.relocate(Relocation::Kind::kMethod);
    case Dispatch::kVirtual:
      return g.select_virtual(g.rbx, g.rbx, method.dispatch_index);
    case Dispatch::kInterface:
      return g.select_interface(g.rbx, g.rbx, *method.holder, method.dispatch_index, g.rax,
                                g.out_of_line([&g, &method] {
                                  pass_receiver_and_interface(g, *method.holder);
                                  g.call_entry(Entry::kThrowMissingInterface);
                                  g.record_call();
                                }));
  }
}

Xbyak::Address counter_word(CodeGenerator& g, const Counter& counter, uint32_t offset = 0) {
  return g.dword[g.at_base(displacement_of(counter.profile) + static_cast<int32_t>(counter.offset + offset))];
}

void relocate_counter(CodeGenerator& g, const Counter& counter, uint32_t offset = 0) {
  g.relocate(Relocation::Kind::kProfile, static_cast<int32_t>(counter.offset + offset));
}

}  // namespace

void Lowering::lower_call(const Node* node) {
  const bool is_direct = node->call.dispatch == Dispatch::kDirect;
  uint32_t slot = 0;
  for (const Node* argument : node->inputs) {
    if (slot >= abi::kArgumentRegisters.size()) {
      const OperandId value = use(argument);
      emit([=](CodeGenerator& g) {
        const Xbyak::Address extra = g.qword[g.BROMO_THREAD(extra_arguments) + slot * sizeof(abi::Slot)];
        is_floating(argument->type) ? g.vmovq(extra, g.xmm(value)) : g.mov(extra, g.r64(value));
      });
    }
    slot += slot_count(argument->type);
  }

  slot = 0;
  for (const Node* argument : node->inputs) {
    if (slot < abi::kArgumentRegisters.size()) use_in(argument, register_of(abi::kArgumentRegisters[slot]));
    slot += slot_count(argument->type);
  }
  if (node->type != Type::kVoid) define_arrival(node, Register::kRax);
  use_state(node, Safepoint::kCall);
  const bool widens = needs_widening(node);
  emit([=](CodeGenerator& g) {
    if (!is_direct) g.load_class(g.rbx, g.rdi);
    select_callee(g, node->call);
    g.call_method();
    g.record_call();
    if (widens) g.mov(g.eax, g.eax);
  });
  convert_arrivals();
}

void Lowering::lower_runtime_call(const Node* node) {
  // The stub supplies the first argument, which is the thread.
  for (size_t i = 0; i < node->inputs.size(); ++i) use_in(node->input(i), kLeafArguments[i + 1]);
  if (node->type != Type::kVoid) define_arrival(node, Register::kRax);
  use_state(node, Safepoint::kCall);
  const bool widens = needs_widening(node);
  emit([=](CodeGenerator& g) {
    g.call_entry(node->entry);
    g.record_call();
    if (widens) g.mov(g.eax, g.eax);
  });
  convert_arrivals();
}

void Lowering::lower_leaf_call(const Node* node, Entry entry) {
  size_t integers = 0;
  int vector = index_of(Register::kXmm0);
  for (const Node* argument : node->inputs) {
    use_in(argument,
           is_floating(argument->type) ? static_cast<Register>(vector++) : kLeafArguments[integers++]);
  }
  if (node->type != Type::kVoid) define(node, is_floating(node->type) ? Register::kXmm0 : Register::kRax);
  const bool widens = needs_widening(node);
  instruction_.destroyed = kDestroyedByLeaves;
  out_.calls_leaves = true;
  object_addresses_.clear();
  emit([=](CodeGenerator& g) {
    g.call_entry(entry);
    if (widens) g.mov(g.eax, g.eax);
  });
}

void Lowering::lower_new_instance(const Node* node) {
  const OperandId result = define_early(node);
  const OperandId scratch = temporary();
  use_state(node, Safepoint::kSlowPath);
  emit([=](CodeGenerator& g) {
    Label& done = g.new_label();
    g.allocate_instance(g.r64(result), *node->klass, g.r64(scratch), g.slow_path(done, [=, &g] {
      g.load_class_id(g.esi, *node->klass);
      g.call_entry(Entry::kNewInstance);
      g.record_call();
      g.mov(g.r32(result), g.eax);
    }));
    g.bind(done);
  });
}

void Lowering::lower_new_array(const Node* node) {
  const Node* count = node->input(0);
  const bool is_small = count->is_constant() && count->bits >= 0 && count->bits <= UINT16_MAX;
  const OperandId length = is_small ? OperandId::kNone : use(count);
  const OperandId result = define_early(node);
  const OperandId scratch = temporary();
  use_state(node, Safepoint::kSlowPath);
  emit([=](CodeGenerator& g) {
    const Class& type = *node->klass;
    Label& done = g.new_label();
    Label& slow = g.slow_path(done, [=, &g, &type] {
      is_small ? g.mov(g.edx, count->bits) : g.mov(g.edx, g.r32(length));
      g.load_class_id(g.esi, type);
      g.call_entry(Entry::kNewArray);
      g.record_call();
      g.mov(g.r32(result), g.eax);
    });
    if (is_small) {
      g.allocate_array(g.r64(result), type, count->bits, g.r64(scratch), slow);
    } else {
      g.allocate_array(g.r64(result), type, type.element_shift, g.r64(length), g.r64(scratch), slow);
    }
    g.bind(done);
  });
}

void Lowering::lower_monitor(const Node* node) {
  const OperandId first = temporary();
  const OperandId second = temporary();
  if (node->is(Op::kMonitorExit)) {
    out_.calls_leaves = true;
    return emit([=](CodeGenerator& g) { g.unlock_top(g.r64(first), g.r64(second)); });
  }
  const OperandId object = use(node->input(0));
  use_state(node, Safepoint::kSlowPath);
  emit([=](CodeGenerator& g) {
    Label& done = g.new_label();
    g.lock_object(g.r64(object), g.r64(first), g.r64(second), g.slow_path(done, [=, &g] {
      g.mov(g.esi, g.r32(object));
      g.call_entry(Entry::kMonitorEnter);
      g.record_call();
    }));
    g.bind(done);
  });
}

void Lowering::lower_poll(const Node* node) {
  use_state(node, Safepoint::kSlowPath);
  emit([](CodeGenerator& g) {
    Label& done = g.new_label();
    g.poll(g.slow_path(done, [&g] {
      g.call_entry(Entry::kPoll);
      g.record_call();
    }));
    g.bind(done);
  });
}

void Lowering::lower_count(const Node* node) {
  emit([=](CodeGenerator& g) {
    g.inc(counter_word(g, node->counter));
    relocate_counter(g, node->counter);
  });
}

// Only the commonest case, a class that is in the first row, is done in line.
void Lowering::lower_count_type(const Node* node) {
  const OperandId id = use(node->input(0));
  emit([=](CodeGenerator& g) {
    const Counter& counter = node->counter;
    Label& done = g.new_label();
    g.cmp(g.r32(id), counter_word(g, counter, offsetof(TypeProfile, class_ids)));
    relocate_counter(g, counter, offsetof(TypeProfile, class_ids));
    g.jump_if(Cc::kNotEqual, g.defer([=, &g, &counter, &done] {
      g.push(g.r64(id));
      g.push(displacement_of(counter.profile) + counter.offset);
      relocate_counter(g, counter);
      g.call_entry(entries::kRecordType);
      g.jump(done);
    }));
    g.inc(counter_word(g, counter, offsetof(TypeProfile, counts)));
    relocate_counter(g, counter, offsetof(TypeProfile, counts));
    g.bind(done);
  });
}

void Lowering::lower_count_down(const Node* node) {
  const bool is_loop = node->counter.offset == offsetof(Profile, iterations_until_hot);
  use_state(node, Safepoint::kSlowPath);
  emit([=](CodeGenerator& g) {
    Label& done = g.new_label();
    g.dec(counter_word(g, node->counter));
    relocate_counter(g, node->counter);
    g.jump_if(Cc::kSign, g.slow_path(done, [=, &g] {
      g.call_entry(is_loop ? entries::kLoopIsHot : entries::kMethodIsHot);
      g.record_call();
      if (!is_loop) return;
      g.test(g.al, g.al);
      g.jump_if(Cc::kNotZero, g.exit_without_blame());
    }));
    g.bind(done);
  });
}

}  // namespace bromo::compiler
