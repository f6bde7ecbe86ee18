#include "compiler/builder/method_builder.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "compiler/passes/passes.h"

namespace bromo::compiler {
namespace {

// They bound a compilation's time and memory.
constexpr uint32_t kMaxNodes = 120'000;
constexpr uint32_t kMaxFrameSlots = 1'000;
constexpr size_t kMaxCopiedSlots = 4'000'000;
// A method that keeps being recompiled stops betting on what profiles have not seen.
constexpr uint32_t kMaxSpeculativeCompilations = 10;

}  // namespace

Result<void, Bailout> build_optimized_graph(const Request& request, VmView& vm, Graph& graph) {
  const classfile::Code& code = request.method->body().code;
  if (code.bytecode.empty()) return Bailout{"it has no bytecode"};
  if (is_read_by_stack_walks(*request.method)) return Bailout{"stack walks read its locals"};
  if (code.max_locals + code.max_stack > kMaxFrameSlots) return Bailout{"its frame is too large"};
  FlowPlan plan(code, request.osr_bci);
  if (!plan.is_usable()) return Bailout{"a loop has more than one way in"};

  Compilation compilation(request, vm, graph);
  if (!compilation.is_quick()) {
    compilation.trusts_profiles =
        Profile::ensure(request.method)->full_compilations++ < kMaxSpeculativeCompilations;
  }
  MethodBuilder(compilation, *request.method, plan, nullptr, 1).build_root();
  if (compilation.bailout) return *compilation.bailout;
  optimize(graph, request, vm);
  if (!compilation.is_quick() && !request.osr_bci) {
    size_t size = 0;
    for (const Block* block : graph.blocks()) size += block->nodes.size();
    Profile::of(request.method)->full_size = size;
  }
  return {};
}

// Scoped values' bindings are found among the arguments of these methods' interpreter frames.
bool is_read_by_stack_walks(const Method& method) {
  return method.holder->is_privileged && method.name() == "runWith" &&
         method.holder->name.starts_with("java/lang/");
}

const FlowPlan& Compilation::plan_for(Method& method) {
  std::unique_ptr<FlowPlan>& plan = plans[&method];
  if (plan == nullptr) plan = std::make_unique<FlowPlan>(method.body().code, std::nullopt);
  return *plan;
}

Alias Compilation::alias_of(const Field& field) {
  size_t index = std::find(aliased_fields.begin(), aliased_fields.end(), &field) - aliased_fields.begin();
  if (index == aliased_fields.size()) aliased_fields.push_back(&field);
  return static_cast<Alias>(static_cast<size_t>(Alias::kFirstField) + index);
}

MethodBuilder::MethodBuilder(Compilation& compilation, Method& method, const FlowPlan& plan,
                             MethodBuilder* caller, float frequency)
    : compilation_(compilation),
      emit_(compilation.emit),
      graph_(emit_.graph()),
      vm_(compilation.vm),
      method_(method),
      body_(method.body()),
      plan_(plan),
      profile_(compilation.is_quick() ? Profile::ensure(&method) : Profile::of(&method)),
      caller_(caller),
      caller_state_(caller != nullptr ? caller->state_in_call() : nullptr),
      frequency_(frequency),
      depth_(caller == nullptr ? 0 : caller->depth_ + (method.force_inline || method.is_lambda_form ? 0 : 1)),
      values_(graph_.make_array<Node*>(body_.code.max_locals + body_.code.max_stack + 1)),
      top_(body_.code.max_locals),
      arrivals_(graph_.make_array<Arrivals>(plan.visits().size())) {
  vm_.note_inlined(method);
}

void MethodBuilder::build_root() {
  if (compilation_.request.osr_bci) {
    enter_loop_of_running_frame();
  } else {
    std::vector<Node*> parameters;
    uint32_t slot = 0;
    auto add_parameter = [&](Type type, RefType ref_type) {
      parameters.push_back(emit_.add(Op::kParameter, type, {}));
      parameters.back()->slot = slot;
      parameters.back()->ref_type = ref_type;
      slot += slot_count(type);
    };
    if (!method_.flags.is_static()) {
      RefType receiver = instance_of(method_.holder);
      receiver.non_null = true;
      add_parameter(Type::kRef, receiver);
    }
    for (classfile::TypeDescriptor parameter : classfile::MethodDescriptor(method_.descriptor())) {
      add_parameter(type_of(parameter.type()), declared_type(*method_.holder, parameter.text));
    }
    enter_method(parameters);
  }
  build_blocks();
  if (Node* exception = leave_method(escapes_))
    emit_.end(graph_.new_node(Op::kUnwind, Type::kVoid, {exception}));
}

void MethodBuilder::build_inlined(Arguments arguments) {
  if (!method_.flags.is_static() && !method_.holder->is_interface() &&
      is_instance(emit_.type_of(arguments.front()), method_.holder) != true) {
    emit_.assume_type(arguments.front(), instance_of(method_.holder));
  }
  enter_method(arguments);
  build_blocks();
  if (method_.flags.is_synchronized()) {
    Node* result = leave_method(returns_);
    returns_.clear();
    emit_.finish(returns_, result);
  }
  if (Node* exception = leave_method(escapes_)) caller_->throw_from_here(exception);
}

void MethodBuilder::enter_method(Arguments arguments) {
  uint32_t slot = 0;
  for (Node* argument : arguments) {
    values_[slot] = argument;
    slot += slot_count(argument->type);
  }
  top_before_ = top_;
  if (method_.flags.is_synchronized()) {
    lock(method_.flags.is_static() ? constant({.object = vm_.mirror(*method_.holder)}, Type::kRef)
                                   : values_[0],
         0);
  }
  if (!compilation_.is_quick()) return;
  count(&profile_->entry_count);
  if (caller_ == nullptr) count(&profile_->calls_until_hot, Op::kCountDown);
}

void MethodBuilder::enter_loop_of_running_frame() {
  uint32_t bci = *compilation_.request.osr_bci;
  classfile::BlockIndex block = plan_.blocks().block_at(bci);
  if (classfile::FrameMaps(*body_.constants->file, plan_.blocks()).at(bci).stack_depth != 0) {
    return bail_out("the operand stack is not empty");
  }
  plan_.liveness().live_at(bci).for_each([&](uint32_t local) {
    Type type = plan_.type_of_local(local, block);
    if (type == Type::kVoid) return bail_out("a local has no type");
    values_[local] = emit_.add(Op::kParameter, type, {});
    values_[local]->slot = local;
  });
  hold_unknown_locks(plan_.locks_held(block) + (method_.flags.is_synchronized() ? 1 : 0));
}

void MethodBuilder::hold_unknown_locks(uint16_t held) {
  locks_ = nullptr;
  for (uint16_t count = 1; count <= held; ++count) locks_ = graph_.make<Lock>(nullptr, locks_, count);
}

void MethodBuilder::build_blocks() {
  const Lock* entry_locks = locks_;
  bool starts_with_loop = plan_.visits().front().is_loop_header;
  if (starts_with_loop) add_edge(arrivals_.front().edges);
  for (size_t i = 0; i < arrivals_.size() && !compilation_.bailout; ++i) {
    Arrivals& arrivals = arrivals_[i];
    if (arrivals.edges == nullptr && !emit_.is_reachable()) continue;
    vm_.poll();
    visit_ = &plan_.visits()[i];
    const classfile::BasicBlock& block = current_block();
    if (arrivals.edges != nullptr) merge(arrivals.edges, plan_.liveness().live_at(block.start));
    if (visit_->is_loop_header) begin_loop(arrivals, block.start);
    build_block(block);
    dispatch_exceptions(block);
  }
  if (compilation_.bailout) emit_.leave();
  visit_ = nullptr;
  locks_ = entry_locks;
  while (count_of(locks_) > 1) locks_ = locks_->outer;
}

void MethodBuilder::build_block(const classfile::BasicBlock& block) {
  for (classfile::Instruction instruction : plan_.blocks().instructions(block)) {
    if (graph_.node_count() > kMaxNodes || compilation_.copied_slots > kMaxCopiedSlots)
      bail_out("it is too large");
    if (!emit_.is_reachable()) return;
    bci_ = instruction.bci();
    top_before_ = top_;
    state_before_ = nullptr;
    build_instruction(instruction);
  }
  flow_to(block.end);
}

void MethodBuilder::begin_loop(Arrivals& arrivals, uint32_t bci) {
  Block* header = emit_.begin_loop();
  for (uint32_t slot = 0; slot < top_; ++slot) {
    Node*& value = values_[slot];
    if (value == nullptr || (slot < body_.code.max_locals && !visit_->assigned.contains(slot))) continue;
    value = graph_.new_node(Op::kPhi, value->type, {value});
    value->slot = slot;
    value->block = header;
    header->phis.push_back(value);
  }
  arrivals.loop_header = header;
  arrivals.loop_locks = locks_;
  bci_ = bci;
  top_before_ = top_;
  state_before_ = nullptr;
  header->entry_state = state_before();
  Node* poll = graph_.new_node(Op::kPoll, Type::kVoid);
  poll->state = state_before();
  emit_.add(poll);
  if (compilation_.is_quick()) count(&profile_->iterations_until_hot, Op::kCountDown);
}

void MethodBuilder::flow_to(uint32_t bci) {
  if (!emit_.is_reachable()) return;
  classfile::BlockIndex target = plan_.blocks().block_at(bci);
  Arrivals& arrivals = arrivals_[plan_.follow(*visit_, target)];
  if (Block* header = arrivals.loop_header) {
    if (count_of(locks_) != count_of(arrivals.loop_locks)) return bail_out("its locks are unbalanced");
    for (Node* phi : header->phis) {
      Node* value = values_[phi->slot];
      if (value == nullptr || value->type != phi->type) return bail_out("a local changes its type in a loop");
      graph_.append_input(phi, value);
    }
    return emit_.jump_back(header);
  }
  // Returning from each path, not from their join, lets the caller branch on each constant.
  if (caller_ != nullptr && classfile::Opcode{body_.code.bytecode[bci]} == classfile::Opcode::kIreturn) {
    uint32_t top = top_;
    build_return();
    top_ = top;
    return;
  }
  add_edge(arrivals.edges);
}

void MethodBuilder::add_edge(Edge*& edges) {
  if (!emit_.is_reachable()) return;
  compilation_.copied_slots += top_;
  std::span<Node*> values = graph_.make_array<Node*>(top_);
  std::copy_n(values_.begin(), top_, values.begin());
  edges = graph_.make<Edge>(emit_.leave(), values, locks_, edges);
}

void MethodBuilder::merge(Edge* edges, const classfile::SlotSet& live) {
  top_ = edges->values.size();
  locks_ = edges->locks;
  auto is_dead = [&](uint32_t slot) { return slot < body_.code.max_locals && !live.contains(slot); };
  if (edges->next == nullptr) {
    for (uint32_t slot = 0; slot < top_; ++slot)
      values_[slot] = is_dead(slot) ? nullptr : edges->values[slot];
    return emit_.resume(edges->path);
  }

  std::vector<const Edge*> all;
  for (const Edge* edge = edges; edge != nullptr; edge = edge->next) all.push_back(edge);
  std::reverse(all.begin(), all.end());
  std::vector<const Path*> paths;
  bool locks_differ = false;
  for (const Edge* edge : all) {
    paths.push_back(&edge->path);
    locks_differ |= edge->locks != locks_;
    if (count_of(edge->locks) != count_of(locks_)) bail_out("its locks are unbalanced");
  }
  // Only the copies of a loop around an OSR entry may disagree on what they have locked.
  if (locks_differ && !compilation_.request.osr_bci) bail_out("its locks are unbalanced");
  if (locks_differ) hold_unknown_locks(count_of(locks_));
  emit_.join(paths);
  std::vector<Node*> inputs(all.size());
  for (uint32_t slot = 0; slot < top_; ++slot) {
    for (size_t i = 0; i < all.size(); ++i) inputs[i] = all[i]->values[slot];
    values_[slot] = is_dead(slot) ? nullptr : emit_.phi(inputs);
  }
}

FrameState* MethodBuilder::make_state(uint32_t bci, uint32_t top) {
  uint16_t locals = body_.code.max_locals;
  compilation_.copied_slots += top;
  std::span<Node*> values = graph_.make_array<Node*>(top);
  plan_.liveness().live_at(bci).for_each([&](uint32_t local) { values[local] = values_[local]; });
  std::copy(values_.begin() + locals, values_.begin() + top, values.begin() + locals);
  return graph_.make<FrameState>(caller_state_, &method_, static_cast<uint16_t>(bci), locals,
                                 count_of(locks_), 0U, values);
}

FrameState* MethodBuilder::state_before() {
  if (state_before_ == nullptr) state_before_ = make_state(bci_, top_before_);
  return state_before_;
}

void MethodBuilder::push(Node* value) {
  if (!emit_.is_reachable() || value == nullptr || value->type == Type::kVoid) return;
  values_[top_++] = value;
  if (slot_count(value->type) == 2) values_[top_++] = nullptr;
}

void MethodBuilder::bail_out(std::string_view reason) {
  compilation_.bailout = Bailout{reason};
  emit_.leave();
}

}  // namespace bromo::compiler
