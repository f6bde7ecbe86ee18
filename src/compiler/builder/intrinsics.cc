// Finding intrinsics, and those of objects, classes, threads and method handles.
#include "compiler/builder/intrinsics.h"

#include <cstddef>

#include "abi/thread_state.h"
#include "compiler/ir/print.h"
#include "model/library.h"
#include "support/compiler_options.h"
#include "x64/entries.h"

namespace bromo::compiler {
namespace {

constexpr MemoryAccess kMirrorSlot{offsetof(Class, mirror), Alias::kImmutable, Width::kInt64, 0};
constexpr MemoryAccess kSlotContent{0, Alias::kImmutable, Width::kRef, 0};
constexpr MemoryAccess kMirroredClass{mirror_layout::kClassOffset, Alias::kImmutable, Width::kInt32, 0};

Node* mirror_constant(const CallSite& site, Class& klass) {
  return site.builder.constant({.object = site.builder.vm().mirror(klass)}, Type::kRef);
}

// `record` is a class id, or the address of a Class.
Node* mirror_of(const CallSite& site, Node* record) {
  if (record->is(Op::kClassConstant)) return mirror_constant(site, *record->klass);
  return site.emit.load(site.emit.load(record, nullptr, kMirrorSlot), nullptr, kSlotContent,
                        {.klass = library::classes.mirror, .exact = true, .non_null = true});
}

Node* class_id(const CallSite& site, Node* mirror) {
  Node* known = known_class_id(site.builder, mirror);
  return known != nullptr ? known : site.emit.load(mirror, nullptr, kMirroredClass);
}

Class* constant_class(const CallSite& site, Node* mirror) {
  return mirror->is(Op::kObjectConstant) ? site.builder.vm().mirrored_class(*mirror->object) : nullptr;
}

Node* test_instance(const CallSite& site, Node* object, Node* mirror) {
  return site.emit.add(Op::kIsSubtype, Type::kInt, {site.emit.class_of(object), class_id(site, mirror)});
}

Built get_class(const CallSite& site) { return mirror_of(site, site.emit.class_of(site[0])); }

Built identity_hash(const CallSite& site) {
  Emitter& emit = site.emit;
  Path null = emit.fork(emit.is_null(site[0]), 0.01f);
  Node* word = emit.load(site[0], nullptr, {header::kHashOffset, Alias::kAny, Width::kInt32, 0});
  Node* hash = emit.binary(Op::kAnd, word, header::kHashMask);
  Path assigned = emit.fork(emit.is_true(hash), 0.99f);
  Node* fresh = emit.call_leaf(x64::Entry::kIdentityHash, Type::kInt, {site[0]});
  return emit.rejoin(emit.rejoin(fresh, assigned, hash), null, emit.int_constant(0));
}

Built clone(const CallSite& site) {
  RefType type = site.emit.type_of(site[0]);
  if (!type.exact || !type.klass->is_array()) {
    return site.builder.call_runtime(x64::Entry::kClone, Type::kRef, {site[0]}, type);
  }
  Node* length = site.builder.array_length(site[0]);
  Node* copy = site.builder.new_array(*type.klass, length);
  Node* zero = site.emit.int_constant(0);
  copy_elements(site.emit, type.klass->component().value_type, site[0], zero, copy, zero, length);
  return copy;
}

Built class_is_instance(const CallSite& site) {
  Path null = site.emit.fork(site.emit.is_null(site[1]), 0.1f);
  return site.emit.rejoin(test_instance(site, site[1], site[0]), null, site.emit.int_constant(0));
}

Built class_cast(const CallSite& site) {
  Class* klass = constant_class(site, site[0]);
  if (klass != nullptr && is_instance(site.emit.type_of(site[1]), klass) == true) return site[1];
  Path null = site.emit.fork(site.emit.is_null(site[1]), 0.1f);
  site.require(site.emit.is_true(test_instance(site, site[1], site[0])));
  site.emit.rejoin(null);
  if (klass != nullptr && !klass->is_primitive()) site.emit.assume_type(site[1], instance_of(klass));
  return site[1];
}

Built class_is_assignable_from(const CallSite& site) {
  return site.emit.add(Op::kIsSubtype, Type::kInt,
                       {class_id(site, site.non_null(1)), class_id(site, site[0])});
}

Built class_get_superclass(const CallSite& site) {
  Emitter& emit = site.emit;
  if (Class* klass = constant_class(site, site[0])) {
    return klass->is_interface() || klass->super == nullptr
               ? emit.graph().null()
               : mirror_of(site, emit.graph().class_constant(klass->super));
  }
  Node* id = class_id(site, site[0]);
  Node* flags = emit.load(id, nullptr, {offsetof(Class, flags), Alias::kImmutable, Width::kUint16, 0});
  Path interface = emit.fork(emit.is_true(emit.binary(Op::kAnd, flags, AccessFlags::kInterface)), 0.1f);
  Node* super = emit.load(id, nullptr, {offsetof(Class, super), Alias::kImmutable, Width::kInt64, 0});
  Path root = emit.fork({Condition::kEqual, super, emit.graph().long_constant(0)}, 0.1f);
  return emit.rejoin(emit.rejoin(mirror_of(site, super), root, emit.graph().null()), interface,
                     emit.graph().null());
}

Built new_array_of(const CallSite& site, Node* component, Node* length) {
  Class* klass = constant_class(site, component);
  Class* array = klass != nullptr ? klass->array_class.load() : nullptr;
  if (array == nullptr) return std::nullopt;
  site.require({Condition::kGreaterEqual, length, site.emit.int_constant(0)});
  return site.builder.new_array(*array, length);
}

Built reflective_new_array(const CallSite& site) {
  if (Built known = new_array_of(site, site[0], site[1])) return known;
  Emitter& emit = site.emit;
  Node* record = emit.load(class_id(site, site.non_null(0)), nullptr,
                           {offsetof(Class, array_class), Alias::kAny, Width::kInt64, 0});
  site.require({Condition::kGreaterEqual, site[1], emit.int_constant(0)});
  Path first_of_its_kind = emit.fork({Condition::kEqual, record, emit.graph().long_constant(0)}, 0.001f);
  Node* id = emit.load(mirror_of(site, record), nullptr, kMirroredClass);
  Node* array =
      site.builder.call_runtime(x64::Entry::kNewArray, Type::kRef, {id, site[1]}, {.non_null = true});
  Path made = emit.leave();
  emit.resume(first_of_its_kind);
  return emit.rejoin(site.ordinary_call(), made, array);
}

Built reflective_array_length(const CallSite& site) {
  Node* kind = site.emit.load(site.emit.class_of(site.non_null(0)), nullptr,
                              {offsetof(Class, kind), Alias::kImmutable, Width::kUint8, 0});
  site.require({Condition::kGreaterEqual, kind,
                site.emit.int_constant(static_cast<int>(ObjectKind::kReferenceArray))});
  return site.builder.array_length(site[0]);
}

Built allocate_instance(const CallSite& site) {
  Class* klass = constant_class(site, site[1]);
  if (klass == nullptr || klass->kind > ObjectKind::kReference || klass->is_interface() ||
      klass->flags.is_abstract() || !site.builder.vm().is_initialized(*klass)) {
    return std::nullopt;
  }
  return site.builder.new_instance(*klass);
}

Built get_caller_class(const CallSite& site) {
  const MethodBuilder* asker = site.builder.caller();
  if (asker == nullptr || !site.builder.method().is_caller_sensitive) return std::nullopt;
  const Method& caller = asker->method();
  bool may_be_skipped = caller.is_hidden || caller.is_lambda_form ||
                        caller.holder == library::classes.method ||
                        caller.holder->name.starts_with("jdk/internal/reflect/");
  if (may_be_skipped) return std::nullopt;
  return mirror_constant(site, *caller.holder);
}

Node* thread_field(const CallSite& site, int32_t offset, Alias alias, RefType type) {
  return site.emit.load(site.emit.graph().thread(), nullptr, {offset, alias, Width::kRef, 0}, type);
}

// A method that changes the current thread is never inlined, and puts it back before it returns.
Built current_thread(const CallSite& site) {
  const MethodBuilder* root = &site.builder;
  while (root->caller() != nullptr) root = root->caller();
  return thread_field(site, offsetof(abi::ThreadState, java_thread),
                      root->method().changes_current_thread ? Alias::kAny : Alias::kImmutable,
                      {.klass = library::classes.thread, .non_null = true});
}

// A virtual thread may move to another carrier in any call.
Built current_carrier(const CallSite& site) {
  return thread_field(site, offsetof(abi::ThreadState, carrier_thread), Alias::kAny,
                      {.klass = library::classes.thread, .non_null = true});
}

Built scoped_value_cache(const CallSite& site) {
  return thread_field(site, offsetof(abi::ThreadState, scoped_value_cache), Alias::kAny, {});
}

template <x64::Entry kEntry>
Built clock(const CallSite& site) {
  return site.emit.call_leaf(kEntry, Type::kLong, {});
}

template <Op kOp>
Built effect(const CallSite& site) {
  site.emit.add(kOp, Type::kVoid, {});
  return nullptr;
}

Built keep_alive(const CallSite& site) {
  if (!site[0]->effects().floats) site.emit.add(Op::kKeepAlive, Type::kVoid, {site[0]});
  return nullptr;
}

Built refers_to(const CallSite& site) {
  auto offset = static_cast<int32_t>(library::fields.reference_referent.offset);
  Node* referent = site.emit.load(site[0], nullptr, {offset, Alias::kAny, Width::kRef, 0});
  if (referent->is(Op::kLoad)) referent->is_unlogged = true;
  return site.emit.truth_of({Condition::kEqual, referent, site[1]});
}

Built check_index(const CallSite& site) {
  site.require({Condition::kGreaterEqual, site[1], site.emit.graph().constant(site[1]->type, 0)});
  site.require({Condition::kBelow, site[0], site[1]});
  return site[0];
}

constexpr Intrinsic kIntrinsics[] = {
    {"java/lang/Object", "<init>", "", [](const CallSite&) -> Built { return nullptr; }},
    {"java/lang/Object", "getClass", "", get_class},
    {"java/lang/Object", "hashCode", "", identity_hash},
    {"java/lang/Object", "clone", "", clone},
    {"java/lang/System", "identityHashCode", "", identity_hash},
    {"java/lang/System", "nanoTime", "", clock<x64::Entry::kNanoTime>},
    {"java/lang/System", "currentTimeMillis", "", clock<x64::Entry::kCurrentTimeMillis>},
    {"java/lang/Class", "isInstance", "", class_is_instance},
    {"java/lang/Class", "cast", "", class_cast, true},
    {"java/lang/Class", "isAssignableFrom", "", class_is_assignable_from, true},
    {"java/lang/Class", "getSuperclass", "", class_get_superclass},
    {"java/lang/Thread", "currentThread", "", current_thread},
    {"java/lang/Thread", "currentCarrierThread", "", current_carrier},
    {"java/lang/Thread", "scopedValueCache", "", scoped_value_cache},
    {"java/lang/Thread", "onSpinWait", "", effect<Op::kSpinWait>},
    {"java/lang/reflect/Array", "newArray", "", reflective_new_array, true},
    {"java/lang/reflect/Array", "getLength", "", reflective_array_length, true},
    {"java/lang/ref/Reference", "reachabilityFence", "", keep_alive},
    {"java/lang/ref/Reference", "refersTo0", "", refers_to},
    {"java/lang/ref/PhantomReference", "refersTo0", "", refers_to},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "",
     [](const CallSite& site) -> Built { return site[0]; }},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "",
     [](const CallSite& site) -> Built { return site.emit.int_constant(site[0]->effects().floats); }},
    {"jdk/internal/reflect/Reflection", "getCallerClass", "", get_caller_class},
    {"jdk/internal/util/Preconditions", "checkIndex", "", check_index, true},
    {"jdk/internal/misc/Unsafe", "allocateInstance", "", allocate_instance},
    {"jdk/internal/misc/Unsafe", "allocateUninitializedArray0", "",
     [](const CallSite& site) { return new_array_of(site, site[1], site[2]); }, true},
    {"jdk/internal/misc/Unsafe", "fullFence", "", effect<Op::kFence>},
    {"jdk/internal/misc/Unsafe", "loadFence", "", effect<Op::kOrdering>},
    {"jdk/internal/misc/Unsafe", "storeFence", "", effect<Op::kOrdering>},
    {"jdk/internal/misc/Unsafe", "storeStoreFence", "", effect<Op::kOrdering>},
};

}  // namespace

std::span<const Intrinsic> object_intrinsics() { return kIntrinsics; }

Node* known_class_id(MethodBuilder& builder, Node* mirror) {
  if (mirror->is(Op::kObjectConstant)) {
    Class* klass = builder.vm().mirrored_class(*mirror->object);
    return klass != nullptr ? builder.emit().graph().class_constant(klass) : nullptr;
  }
  if (!mirror->is(Op::kLoad) || mirror->access != kSlotContent) return nullptr;
  Node* slot = mirror->input(0);
  bool is_from_id = slot->is(Op::kLoad) && slot->access == kMirrorSlot && slot->input(0)->type == Type::kInt;
  return is_from_id ? slot->input(0) : nullptr;
}

Built build_intrinsic(MethodBuilder& builder, Method& target, Arguments arguments) {
  // reachabilityFence() is the one that the library does not mark.
  if (!target.is_intrinsic_candidate && target.holder != library::classes.reference) return std::nullopt;
  std::string_view name = target.name();
  if (is_listed(name, compiler_options().disable_intrinsics)) return std::nullopt;
  CallSite site{builder, builder.emit(), target, arguments};
  if (target.holder == library::classes.unsafe) {
    if (Built access = build_unsafe_access(site)) return access;
  }
  for (std::span<const Intrinsic> table : {object_intrinsics(), number_intrinsics(), array_intrinsics()}) {
    for (const Intrinsic& intrinsic : table) {
      if (intrinsic.name != name || intrinsic.holder != target.holder->name ||
          !target.descriptor().starts_with(intrinsic.parameters)) {
        continue;
      }
      if (intrinsic.uses_guards && builder.has_trapped(TrapReason::kIntrinsic)) return std::nullopt;
      return intrinsic.build(site);
    }
  }
  return std::nullopt;
}

}  // namespace bromo::compiler
