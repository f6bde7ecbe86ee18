// Fields, arrays, allocation and type tests.
#include <cstddef>

#include "compiler/builder/method_builder.h"
#include "model/library.h"
#include "x64/entries.h"

namespace bromo::compiler {

using classfile::Instruction;
using classfile::Opcode;

namespace {

// Collectors clear referents, and closing a shared arena counts on every thread seeing that afterwards.
bool changes_at_safepoints(const Field& field) {
  if (field.holder == library::classes.reference)
    return field.offset == library::fields.reference_referent.offset;
  return field.holder->name == "jdk/internal/foreign/MemorySessionImpl" && field.name() == "state";
}

}  // namespace

RefType MethodBuilder::declared_type(const Class& context, std::string_view descriptor) {
  if (value_type_of(descriptor.front()) != ValueType::kReference) return {};
  // Quick code gains too little from classes to pay for finding them.
  if (compilation_.is_quick() && descriptor.front() != '[') return {};
  Class* klass = vm_.declared_class(context, descriptor);
  return klass != nullptr ? instance_of(klass) : RefType{};
}

// Code that has to ask is slower, so the full budget would rather come back once the class is ready.
void MethodBuilder::ensure_initialized(Class& klass) {
  if (vm_.is_initialized(klass)) return;
  for (const MethodBuilder* scope = this; scope != nullptr; scope = scope->caller_) {
    if (scope->method_.holder == &klass && scope->method_.is_class_initializer()) return;
  }
  if (!klass.is_linked() || (!compilation_.is_quick() && klass.state == ClassState::kLinked &&
                             !has_trapped(TrapReason::kUnresolved))) {
    return leave_unresolved();
  }
  Node* id = graph_.class_constant(&klass);
  Node* state = emit_.load(id, nullptr, {offsetof(Class, state), Alias::kAny, Width::kUint8, 0});
  Path ready = emit_.fork(
      {Condition::kEqual, state, graph_.int_constant(static_cast<int>(ClassState::kInitialized))}, 0.9f);
  Node* initializer =
      emit_.load(id, nullptr, {offsetof(Class, initializing_thread), Alias::kAny, Width::kInt64, 0});
  Path initializing = emit_.fork({Condition::kEqual, initializer, graph_.thread()}, 0.9f);
  call_runtime(x64::Entry::kInitializeClass, Type::kVoid, {id});
  emit_.rejoin(initializing);
  emit_.rejoin(ready);
}

bool MethodBuilder::is_within_constructor_of(const Class& klass) const {
  return (method_.holder == &klass && method_.is_constructor()) ||
         (caller_ != nullptr && caller_->is_within_constructor_of(klass));
}

MemoryAccess MethodBuilder::field_access(const Field& field) {
  Alias alias = field.flags.is_volatile() || changes_at_safepoints(field) ? Alias::kAny
                : is_never_rewritten(field)                               ? Alias::kImmutable
                                                                          : compilation_.alias_of(field);
  return {static_cast<int32_t>(field.offset), alias, width_of(field.type), 0};
}

Node* MethodBuilder::load_field(Node* object, const Field& field) {
  if (object->is(Op::kObjectConstant)) {
    if (std::optional<KnownValue> value = vm_.constant_field(*object->object, field)) {
      return constant(*value, type_of(field.type));
    }
  }
  MemoryAccess access = field_access(field);
  if (access.alias == Alias::kImmutable && is_within_constructor_of(*field.holder))
    access.alias = Alias::kAny;
  Node* value = emit_.load(object, nullptr, access, declared_type(*field.holder, field.descriptor()));
  if (field.flags.is_volatile()) emit_.add(Op::kOrdering, Type::kVoid, {});
  return value;
}

void MethodBuilder::build_field_access(const Instruction& instruction) {
  const Field* field = vm_.field_of(body_, instruction);
  if (field == nullptr) return leave_unresolved();
  bool is_store = instruction.opcode() == Opcode::kPutfield || instruction.opcode() == Opcode::kPutstatic;
  Node* value = is_store ? pop(type_of(field->type)) : nullptr;
  Node* object = nullptr;
  if (field->flags.is_static()) {
    ensure_initialized(*field->holder);
    object = constant({.object = vm_.mirror(*field->holder)}, Type::kRef);
  } else {
    object = pop(Type::kRef);
    check_not_null(object);
  }
  if (!is_store) return push(load_field(object, *field));
  if (field->type == ValueType::kBoolean) value = narrow_to(field->type, value);
  emit_.store(object, nullptr, field_access(*field), value);
  if (field->flags.is_volatile()) emit_.add(Op::kFence, Type::kVoid, {});
}

Node* MethodBuilder::array_length(Node* array) {
  if (array->is(Op::kObjectConstant) && array->object->klass->is_array()) {
    return graph_.int_constant(vm_.array_length(*array->object));
  }
  return emit_.load(array, nullptr, {kArrayLengthOffset, Alias::kArrayLength, Width::kInt32, 0});
}

void MethodBuilder::check_element(Node* array, Node* index) {
  check_not_null(array);
  Node* length = array_length(array);
  check({Condition::kBelow, index, length}, TrapReason::kRangeCheck, x64::Entry::kThrowIndexOutOfBounds,
        {index, length});
}

void MethodBuilder::build_array_load(ValueType type) {
  Node* index = pop(Type::kInt);
  Node* array = pop(Type::kRef);
  check_element(array, index);
  if (array->is(Op::kObjectConstant) && index->is_constant()) {
    if (std::optional<KnownValue> value = vm_.constant_element(*array->object, index->bits)) {
      return push(constant(*value, type_of(type)));
    }
  }
  Class* klass = type == ValueType::kReference ? emit_.type_of(array).klass : nullptr;
  bool is_typed = klass != nullptr && klass->kind == ObjectKind::kReferenceArray;
  push(emit_.load(array, index, element_access(type),
                  is_typed ? instance_of(&klass->component()) : RefType{}));
}

void MethodBuilder::build_array_store(ValueType type) {
  Node* value = pop(type_of(type));
  Node* index = pop(Type::kInt);
  Node* array = pop(Type::kRef);
  check_element(array, index);
  if (type == ValueType::kReference) check_reference_store(array, value);
  if (type == ValueType::kByte) value = mask_if_boolean_array(array, value);
  emit_.store(array, index, element_access(type), value);
}

Node* MethodBuilder::mask_if_boolean_array(Node* array, Node* value) {
  if (emit_.range_of(value).within({0, 1})) return value;
  Class* booleans = &library::classes.primitive_array(ValueType::kBoolean);
  // javac narrows only what it stores in an array of bytes, and a guard can leave the loop.
  if (!emit_.type_of(array).exact && value->is(Op::kToByte) && !has_trapped(TrapReason::kClassCheck)) {
    guard(emit_.has_class(array, &library::classes.primitive_array(ValueType::kByte)),
          TrapReason::kClassCheck);
  }
  return emit_.select(emit_.has_class(array, booleans), emit_.binary(Op::kAnd, value, 1), value);
}

void MethodBuilder::check_reference_store(Node* array, Node* value) {
  if (value->is_constant() || (value->is(Op::kLoad) && value->input(0) == array)) return;
  if (compilation_.is_quick()) count(profile_->types_at(bci_), Op::kCountType, emit_.class_of(array));
  speculate_on_class(array);
  RefType type = emit_.type_of(array);
  Class* component = type.exact && type.klass->is_array() ? &type.klass->component() : nullptr;
  if (component != nullptr && is_instance(emit_.type_of(value), component) == true) return;

  Path null = emit_.fork(emit_.is_null(value), 0.1f);
  Node* wanted = component != nullptr
                     ? graph_.class_constant(component)
                     : emit_.load(emit_.class_of(array), nullptr,
                                  {offsetof(Class, element), Alias::kImmutable, Width::kInt32, 0});
  check(emit_.is_true(emit_.add(Op::kIsSubtype, Type::kInt, {emit_.class_of(value), wanted})),
        TrapReason::kClassCheck, x64::Entry::kThrowArrayStore, {value});
  emit_.rejoin(null);
}

Node* MethodBuilder::new_instance(Class& klass) {
  RefType type{.klass = &klass, .exact = true, .non_null = true};
  if (klass.has_finalizer) {
    return call_runtime(x64::Entry::kNewInstance, Type::kRef, {graph_.class_constant(&klass)}, type);
  }
  Node* node = graph_.new_node(Op::kNewInstance, Type::kRef);
  node->klass = &klass;
  node->ref_type = type;
  node->state = state_before();
  return add_throwing(node);
}

Node* MethodBuilder::new_array(Class& klass, Node* length) {
  Node* node = graph_.new_node(Op::kNewArray, Type::kRef, {length});
  node->klass = &klass;
  node->ref_type = {.klass = &klass, .exact = true, .non_null = true};
  node->state = state_before();
  return add_throwing(node);
}

Node* MethodBuilder::new_box(Class& klass, Node* value, Node* cache) {
  if (compilation_.is_quick() || value->is_constant() || !cache->is(Op::kObjectConstant)) return nullptr;
  Node* node = graph_.new_node(Op::kBox, Type::kRef, {value, cache});
  if (handling_for(*node) == OnThrow::kEdge) return nullptr;
  node->klass = &klass;
  node->ref_type = {.klass = &klass, .exact = true, .non_null = true};
  node->state = state_before();
  return add_throwing(node);
}

void MethodBuilder::build_new(const Instruction& instruction) {
  Class* klass = vm_.class_constant(body_, instruction.constant_index());
  if (klass == nullptr) return leave_unresolved();
  if (klass->flags.is_abstract() || klass->is_interface() || klass->kind == ObjectKind::kMirror) {
    return deoptimize(TrapReason::kInterpret, state_before());
  }
  ensure_initialized(*klass);
  push(new_instance(*klass));
}

void MethodBuilder::build_new_array(const Instruction& instruction) {
  Class* component = instruction.opcode() == Opcode::kNewarray
                         ? &library::classes.primitive(instruction.newarray_type())
                         : vm_.class_constant(body_, instruction.constant_index());
  Class* klass = component != nullptr ? component->array_class.load() : nullptr;
  if (klass == nullptr) return leave_unresolved();
  Node* length = pop(Type::kInt);
  check({Condition::kGreaterEqual, length, graph_.int_constant(0)}, TrapReason::kRangeCheck,
        x64::Entry::kThrowNegativeArraySize, {length});
  push(new_array(*klass, length));
}

void MethodBuilder::build_multi_array(const Instruction& instruction) {
  Class* klass = vm_.class_constant(body_, instruction.constant_index());
  if (klass == nullptr) return leave_unresolved();
  int dimensions = instruction.dimensions();
  Node* lengths =
      new_array(library::classes.primitive_array(ValueType::kInt), graph_.int_constant(dimensions));
  for (int i = dimensions; i-- > 0;) {
    emit_.store(lengths, graph_.int_constant(i), element_access(ValueType::kInt), pop(Type::kInt));
  }
  push(call_runtime(x64::Entry::kNewMultiArray, Type::kRef, {graph_.class_constant(klass), lengths},
                    {.klass = klass, .exact = true, .non_null = true}));
}

// Returns the path on which the operand of a type test is null, and profiles both.
Path MethodBuilder::split_off_null(Node* object) {
  std::span<uint32_t> counts = counters();
  uint64_t nulls = 0;
  uint64_t objects = 0;
  if (!counts.empty() && !compilation_.is_quick()) {
    const TypeProfile& types = *profile_->types_at(bci_);
    nulls = counts[0];
    objects = uint64_t{types.counts[0]} + types.counts[1] + types.other_count;
  }
  Comparison is_null = emit_.is_null(object);
  if (nulls == 0 && may_prune(objects) && !emit_.decide(is_null)) {
    guard(is_null.negated(), TrapReason::kUnreached);
    return {};
  }
  Path null =
      emit_.fork(is_null, (static_cast<float>(nulls) + 0.1f) / static_cast<float>(nulls + objects + 1));
  if (!compilation_.is_quick()) return null;
  count(profile_->types_at(bci_), Op::kCountType, emit_.class_of(object));
  Path present = emit_.leave();
  emit_.resume(null);
  count(&counts[0]);
  null = emit_.leave();
  emit_.resume(present);
  return null;
}

// Where only one class has been seen, one comparison answers this test and all later ones.
void MethodBuilder::speculate_on_class(Node* object) {
  if (emit_.type_of(object).exact) return;
  SeenTypes seen = seen_types();
  if (!seen.is_complete || seen.count != 1) return;
  Comparison same = emit_.has_class(object, seen.classes[0]);
  if (emit_.decide(same) != false) guard(same, TrapReason::kTypeProfile);
}

Comparison MethodBuilder::test_instance(Node* object, Class& klass) {
  auto is_open = [&] { return !is_instance(emit_.type_of(object), &klass); };
  if (is_open() && !instance_of(&klass).exact && !compilation_.is_quick()) {
    if (vm_.has_no_subclass(klass)) return emit_.has_class(object, &klass);
    speculate_on_class(object);
  }
  return emit_.is_instance(object, &klass);
}

void MethodBuilder::build_checkcast(const Instruction& instruction) {
  Node* object = values_[top_ - 1];
  Class* klass = vm_.class_constant(body_, instruction.constant_index());
  if (klass == nullptr) {
    // Null passes without the class ever being loaded.
    Path null = emit_.fork(emit_.is_null(object), 0.99f);
    leave_unresolved();
    return emit_.resume(null);
  }
  if (is_instance(emit_.type_of(object), klass) == true) return;
  Path null = split_off_null(object);
  if (emit_.is_reachable()) {
    check(test_instance(object, *klass), TrapReason::kClassCheck, x64::Entry::kThrowClassCast,
          {object, graph_.class_constant(klass)});
  }
  if (!null) return;
  RefType type = emit_.is_reachable() ? emit_.type_of(object) : RefType{};
  emit_.rejoin(null);
  emit_.assume_type(object, {.klass = type.klass, .exact = type.exact});
}

void MethodBuilder::build_instanceof(const Instruction& instruction) {
  Node* object = pop(Type::kRef);
  Class* klass = vm_.class_constant(body_, instruction.constant_index());
  Outcomes outcomes;
  Path null = split_off_null(object);
  if (klass == nullptr) {
    leave_unresolved();
  } else if (emit_.is_reachable()) {
    emit_.finish(outcomes, emit_.truth_of(test_instance(object, *klass)));
  }
  emit_.resume(null);
  emit_.finish(outcomes, graph_.int_constant(0));
  deliver(outcomes);
}

}  // namespace bromo::compiler
