#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/builder/emitter.h"
#include "compiler/builder/flow_plan.h"
#include "compiler/builder/value_types.h"
#include "compiler/front.h"
#include "compiler/vm_view.h"
#include "model/method_body.h"

namespace bromo::compiler {

// What the scopes of one compilation share.
struct Compilation {
  Compilation(const Request& what, VmView& view, Graph& graph) : request(what), vm(view), emit(graph) {}

  const FlowPlan& plan_for(Method& method);
  Alias alias_of(const Field& field);
  bool is_quick() const { return request.budget == Budget::kQuick; }

  const Request& request;
  VmView& vm;
  Emitter emit;
  bool trusts_profiles = false;
  size_t copied_slots = 0;  // Into frame states and edges.
  std::optional<Bailout> bailout;
  std::unordered_map<const Method*, std::unique_ptr<FlowPlan>> plans;
  std::vector<const Field*> aliased_fields;
};

// Such a method is neither compiled nor inlined.
bool is_read_by_stack_walks(const Method& method);

// One node for each argument, whatever its width.
using Arguments = std::span<Node* const>;

// Turns one method's bytecode into nodes, in a single forward walk that keeps the JVM frame as SSA values.
// Inlining a call runs another builder, on the same graph, from within this one.
//
// An instruction pops its operands, then checks, and only then pushes. Until it pushes, its operands are
// still in the frame, so state_before() can describe them to the interpreter.
class MethodBuilder {
 public:
  MethodBuilder(Compilation& compilation, Method& method, const FlowPlan& plan, MethodBuilder* caller,
                float frequency);

  void build_root();

  // What intrinsics build with.
  Emitter& emit() const { return emit_; }
  VmView& vm() const { return vm_; }
  const Method& method() const { return method_; }
  const MethodBuilder* caller() const { return caller_; }
  bool has_trapped(TrapReason reason) const;
  // Leaves for the interpreter, before the current instruction, unless the comparison holds.
  void guard(Comparison comparison, TrapReason reason);
  Node* constant(KnownValue value, Type type);
  Node* array_length(Node* array);
  Node* load_field(Node* object, const Field& field);
  MemoryAccess field_access(const Field& field);
  Node* new_instance(Class& klass);
  Node* new_array(Class& klass, Node* length);
  // What valueOf() gives, as one node for escape analysis. Null where that would not pay.
  Node* new_box(Class& klass, Node* value, Node* cache);
  // For helpers that may be run again if the frame is deoptimised during them.
  Node* call_runtime(x64::Entry entry, Type type, std::initializer_list<Node*> arguments,
                     RefType result = {});
  Node* call(Method& method, Dispatch dispatch, Arguments arguments);

 private:
  // A monitorenter in force. The object is null where it is not known.
  struct Lock {
    Node* object;
    const Lock* outer;
    uint16_t count;
  };

  // A path with the frame as it stands there.
  struct Edge {
    Path path;
    std::span<Node*> values;
    const Lock* locks;
    Edge* next;
  };

  struct Arrivals {
    Edge* edges = nullptr;
    Block* loop_header = nullptr;  // Once it has been built.
    const Lock* loop_locks = nullptr;
  };

  // The classes that a site has seen, the more frequent first.
  struct SeenTypes {
    Class* classes[TypeProfile::kRows] = {};
    float shares[TypeProfile::kRows] = {};
    int count = 0;
    bool is_complete = false;  // It has seen no others, and betting on that has not failed.
  };

  // method_builder.cc: frames, blocks and loops.
  void build_inlined(Arguments arguments);
  void enter_method(Arguments arguments);
  void enter_loop_of_running_frame();
  void hold_unknown_locks(uint16_t held);
  void build_blocks();
  void build_block(const classfile::BasicBlock& block);
  void begin_loop(Arrivals& arrivals, uint32_t bci);
  void flow_to(uint32_t bci);
  void add_edge(Edge*& edges);
  void merge(Edge* edges, const classfile::SlotSet& live);
  FrameState* make_state(uint32_t bci, uint32_t top);
  FrameState* state_before();
  FrameState* state_in_call() { return make_state(bci_, top_); }
  void push(Node* value);
  Node* pop(Type type) { return values_[top_ -= slot_count(type)]; }
  const classfile::BasicBlock& current_block() const { return plan_.blocks()[visit_->block]; }
  void bail_out(std::string_view reason);
  static uint16_t count_of(const Lock* locks) { return locks != nullptr ? locks->count : 0; }

  // bytecodes.cc
  void build_instruction(const classfile::Instruction& instruction);
  void build_local_access(const classfile::Instruction& instruction);
  void build_constant(const classfile::Instruction& instruction);
  void build_stack_shuffle(const classfile::OpcodeInfo& info);
  void build_arithmetic(classfile::Opcode opcode);
  void build_conversion(classfile::Opcode opcode);
  void build_three_way_comparison(classfile::Opcode opcode);
  Node* narrow_to(ValueType type, Node* value);

  // control_flow.cc
  void build_branch(const classfile::Instruction& instruction, bool is_threaded);
  void build_switch(const classfile::Switch& cases);
  void build_return();
  void deliver(Outcomes& outcomes);
  bool may_prune(uint64_t executions) const;
  void exit_unless(Comparison comparison, TrapReason reason, FrameState* state);
  void deoptimize(TrapReason reason, FrameState* state);
  void leave_unresolved();
  void count(const void* counter, Op op = Op::kCount, Node* class_id = nullptr);
  std::span<uint32_t> counters() const;
  SeenTypes seen_types();

  // exceptions.cc, with locks.
  void check(Comparison comparison, TrapReason reason, x64::Entry thrower,
             std::initializer_list<Node*> details = {});
  void check_not_null(Node* object);
  Node* add_throwing(Node* node);
  OnThrow handling_for(const Node& node) const;
  void throw_from_here(Node* exception);
  void dispatch_exceptions(const classfile::BasicBlock& block);
  void lock(Node* object, uint32_t next_bci);
  void unlock(Node* object);
  Node* leave_method(Outcomes& outcomes);
  void release_method_lock();

  // objects.cc
  void build_field_access(const classfile::Instruction& instruction);
  void build_array_load(ValueType type);
  void build_array_store(ValueType type);
  void check_element(Node* array, Node* index);
  void check_reference_store(Node* array, Node* value);
  Node* mask_if_boolean_array(Node* array, Node* value);
  void build_new(const classfile::Instruction& instruction);
  void build_new_array(const classfile::Instruction& instruction);
  void build_multi_array(const classfile::Instruction& instruction);
  void build_checkcast(const classfile::Instruction& instruction);
  void build_instanceof(const classfile::Instruction& instruction);
  Path split_off_null(Node* object);
  void speculate_on_class(Node* object);
  Comparison test_instance(Node* object, Class& klass);
  void ensure_initialized(Class& klass);
  bool is_within_constructor_of(const Class& klass) const;
  RefType declared_type(const Class& context, std::string_view descriptor);

  // calls.cc
  void build_invoke(const classfile::Instruction& instruction);
  void invoke_virtually(Method& method, Class& named, Arguments arguments, Outcomes& outcomes);
  bool invoke_by_profile(Method& method, Arguments arguments, Outcomes& outcomes);
  void invoke_directly(Method& target, Arguments arguments, Outcomes& outcomes, float share = 1);
  bool invoke_through_handle(Method& intrinsic, Arguments arguments, Outcomes& outcomes);
  void check_interface(Node* receiver, Class& named, const Method& method);
  float site_frequency() const;

  // inlining_policy.cc. Null means yes.
  const char* reason_not_to_inline(Method& target, Arguments arguments, float frequency) const;

  Compilation& compilation_;
  Emitter& emit_;
  Graph& graph_;
  VmView& vm_;
  Method& method_;
  const MethodBody& body_;
  const FlowPlan& plan_;
  Profile* profile_;  // Null if there is none; never so in quick code.
  MethodBuilder* caller_;
  FrameState* caller_state_;
  float frequency_;  // Of entering this scope, for each entry into the code.
  int depth_;        // Of inlining, without the method handles' adapters.

  std::span<Node*> values_;  // The locals, then the operand stack.
  uint32_t top_;             // In values_.
  const Lock* locks_ = nullptr;

  uint32_t bci_ = 0;
  uint32_t top_before_ = 0;
  FrameState* state_before_ = nullptr;
  const FlowPlan::Visit* visit_ = nullptr;  // Null before the first block and after the last.

  std::span<Arrivals> arrivals_;  // By visit.
  Edge* thrown_ = nullptr;        // Exceptions from the current block, each alone on its stack.
  Outcomes returns_;
  Outcomes escapes_;  // Exceptions that leave the method.
};

}  // namespace bromo::compiler
