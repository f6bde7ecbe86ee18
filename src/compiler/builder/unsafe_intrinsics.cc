// Unsafe's several hundred accessors, whose names spell out what they do: an action, a type and an order.
#include "compiler/builder/intrinsics.h"
#include "support/text.h"

namespace bromo::compiler {
namespace {

struct Action {
  std::string_view prefix;
  Op op;
};

constexpr Action kActions[] = {
    {"getAndAdd", Op::kFetchAdd},
    {"getAndSet", Op::kExchange},
    {"get", Op::kLoad},
    {"put", Op::kStore},
    {"compareAndSet", Op::kCompareAndSet},
    {"weakCompareAndSet", Op::kCompareAndSet},
    {"compareAndExchange", Op::kCompareAndExchange},
};

// In the order of ValueType.
constexpr std::string_view kTypeNames[] = {"Boolean", "Char", "Float", "Double",   "Byte",
                                           "Short",   "Int",  "Long",  "Reference"};

struct Accessor {
  Op op;
  ValueType type;
  bool is_plain;
  bool is_volatile;
};

std::optional<Accessor> parse(std::string_view name) {
  for (const Action& action : kActions) {
    if (!consume(name, action.prefix)) continue;
    for (size_t type = 0; type < std::size(kTypeNames); ++type) {
      if (!consume(name, kTypeNames[type])) continue;
      return Accessor{action.op, static_cast<ValueType>(type), name.empty() || name == "Unaligned",
                      name == "Volatile"};
    }
  }
  return std::nullopt;
}

// Only a plain access to an array of primitives is known to leave all other memory alone.
Alias alias_for(const CallSite& site, const Accessor& accessor, const Node* base) {
  Class* klass = base->type == Type::kRef && accessor.is_plain ? site.emit.type_of(base).klass : nullptr;
  if (klass == nullptr || klass->kind != ObjectKind::kPrimitiveArray) return Alias::kAny;
  return element_access(klass->component().value_type).alias;
}

Node* access(const CallSite& site, const Accessor& accessor, Node* base, Node* offset) {
  Emitter& emit = site.emit;
  MemoryAccess how{0, alias_for(site, accessor, base), width_of(accessor.type), 0};
  if (accessor.op == Op::kLoad) return emit.load(base, offset, how);
  Node* value = site.arguments.back();
  if (accessor.op == Op::kStore) {
    emit.store(base, offset, how, value);
    return nullptr;
  }
  Type result = accessor.op == Op::kCompareAndSet ? Type::kInt : value->type;
  Node* node = site.arguments.size() == 5
                   ? emit.access(accessor.op, result, base, offset, how, {site[3], value})
                   : emit.access(accessor.op, result, base, offset, how, {value});
  if (how.width == Width::kRef) emit.access(Op::kWriteBarrier, Type::kVoid, base, offset, how, {value});
  return node;
}

}  // namespace

Built build_unsafe_access(const CallSite& site) {
  std::optional<Accessor> accessor = parse(site.target.name());
  if (!accessor) return std::nullopt;
  bool is_atomic = accessor->op != Op::kLoad && accessor->op != Op::kStore;
  if (is_atomic && size_of(accessor->type) < 4) return std::nullopt;

  Emitter& emit = site.emit;
  if (accessor->op == Op::kStore && !accessor->is_plain) emit.add(Op::kOrdering, Type::kVoid, {});
  Outcomes outcomes;
  // Without a base the offset is an address, where no reference can be.
  Path absolute = accessor->type == ValueType::kReference ? Path{} : emit.fork(emit.is_null(site[1]), 0.3f);
  emit.finish(outcomes, access(site, *accessor, site[1], site[2]));
  emit.resume(absolute);
  if (absolute) emit.finish(outcomes, access(site, *accessor, site[2], nullptr));
  Node* value = emit.join(outcomes);
  if (!accessor->is_plain && !is_atomic) {
    emit.add(accessor->op == Op::kStore && accessor->is_volatile ? Op::kFence : Op::kOrdering, Type::kVoid,
             {});
  }
  return value != nullptr && accessor->type == ValueType::kBoolean ? emit.truth_of(emit.is_true(value))
                                                                   : value;
}

}  // namespace bromo::compiler
