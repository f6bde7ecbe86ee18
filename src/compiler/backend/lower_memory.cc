#include <algorithm>
#include <optional>

#include "compiler/backend/lowering.h"
#include "heap/heap.h"
#include "model/library.h"

namespace bromo::compiler {
namespace {

using lir::Role;

int bits_of(Width width) { return static_cast<int>(8 * size_in_bytes(width)); }

Xbyak::Reg sized(const Xbyak::Reg64& reg, Width width) { return reg.changeBit(bits_of(width)); }

// Makes an int of a narrow value, or copies a wider one.
void widen(CodeGenerator& g, const Xbyak::Reg32e& result, const Xbyak::Operand& value, Width width) {
  switch (width) {
    case Width::kInt8:
    case Width::kInt16:
      return g.movsx(result, value);
    case Width::kUint8:
    case Width::kUint16:
      return g.movzx(result, value);
    default:
      return g.mov(result, value);
  }
}

// The whole offset of an access whose index is a constant, if it leaves room for a base's displacement.
std::optional<int32_t> constant_offset(const Node* node) {
  constexpr int64_t kLimit = int64_t{1} << 24;
  const Node* index = node->input(1);
  if (!index->is_constant() || index->bits <= -kLimit || index->bits >= kLimit) return std::nullopt;
  return static_cast<int32_t>(index->bits * (1 << node->access.shift) + node->access.offset);
}

bool may_need_logging(const Node* node) {
  return gc::contract().logs_references() && node->access.width == Width::kRef &&
         node->input(0)->type == Type::kRef && !node->is_unlogged;
}

// Besides Reference's own code, Unsafe can do that.
bool may_load_referent(const Node* load) {
  const std::optional<int32_t> offset = constant_offset(load);
  if (load->access.alias != Alias::kAny ||
      (offset && static_cast<uint32_t>(*offset) != library::fields.reference_referent.offset)) {
    return false;
  }
  const Class* klass = load->input(0)->ref_type.klass;
  return klass == nullptr || klass == library::classes.object || klass->is_interface() ||
         klass->kind == ObjectKind::kReference;
}

void log_overwritten(CodeGenerator& g, const Node* node, const Place& place) {
  if (!may_need_logging(node)) return;
  // Only an access at a constant offset can stand in for a null check.
  g.log_slot(place.address(g),
             place.kind == Place::Base::kObject ? std::optional(g.r64(place.base)) : std::nullopt);
}

}  // namespace

Xbyak::RegExp Place::address(const CodeGenerator& g) const {
  const auto origin = [&]() -> Xbyak::RegExp {
    switch (kind) {
      case Base::kObject:
        return g.object_field(g.r64(base), 0);
      case Base::kThread:
        return g.thread_field(0);
      case Base::kClassId:
        return g.class_field(g.r64(base), 0);
      case Base::kKnownClass:
        return g.at_base(displacement_of(klass));
      default:
        return g.r64(base);
    }
  };
  return index == OperandId::kNone ? origin() + offset : origin() + g.r64(index) * (1 << shift) + offset;
}

Xbyak::Address Place::address(const CodeGenerator& g, Width width) const {
  return {static_cast<uint32_t>(bits_of(width)), false, address(g)};
}

// Call it before declaring the instruction's other operands, since it may emit one of its own.
Place Lowering::place_of(const Node* node, Role role) {
  const Node* base = node->input(0);
  const std::optional<int32_t> offset = constant_offset(node);
  Place place{.kind = Place::Base::kAddress,
              .shift = node->access.shift,
              .offset = offset.value_or(node->access.offset)};
  if (base->is(Op::kThread)) {
    place.kind = Place::Base::kThread;
  } else if (base->is(Op::kClassConstant) && node->is(Op::kLoad)) {
    place.kind = Place::Base::kKnownClass;
    place.klass = base->klass;
  } else if (base->type == Type::kLong || offset) {
    if (base->type != Type::kLong)
      place.kind = base->type == Type::kRef ? Place::Base::kObject : Place::Base::kClassId;
    place.base = add_operand(value_of(base), role);
  } else {
    place.base = add_operand(address_of_object(base), role);
  }
  if (!offset) place.index = add_operand(value_of(node->input(1)), role);
  return place;
}

// An indexed access needs the address of its object or class record. That is good until the next safepoint.
lir::ValueId Lowering::address_of_object(const Node* object) {
  constexpr size_t kMostRemembered = 3;  // Each may hold a register.
  for (const auto& [node, address] : object_addresses_) {
    if (node == object) return address;
  }
  if (object_addresses_.size() == kMostRemembered) object_addresses_.erase(object_addresses_.begin());
  object_addresses_.emplace_back(object, new_value(Type::kLong));
  const OperandId base = use(object);
  const OperandId result = add_operand(object_addresses_.back().second, Role::kDef);
  emit([=](CodeGenerator& g) {
    g.lea(g.r64(result),
          g.ptr[object->type == Type::kRef ? g.object_field(g.r64(base), 0) : g.class_field(g.r64(base), 0)]);
  });
  return object_addresses_.back().second;
}

bool Lowering::can_check_implicitly(const Node* guard, const Node* access) const {
  const Node* object = guard->input(0);
  if (guard->condition != Condition::kNotEqual || object->type != Type::kRef ||
      !guard->input(1)->is_constant(0)) {
    return false;
  }
  if (access->is(Op::kClassOf)) return access->input(0) == object;
  if ((!access->is(Op::kLoad) && !access->is(Op::kStore)) || access->input(0) != object) return false;
  return static_cast<uint32_t>(constant_offset(access).value_or(-1)) < kNullGuardSize;
}

void Lowering::take_null_check() {
  if (null_check_ != nullptr) use_state(std::exchange(null_check_, nullptr));
}

// Whether `user`, which comes next, can read the memory itself: as an unsigned byte, or to compare it.
bool Lowering::can_fold_load(const Node* load, const Node* user) const {
  if (use_counts_[load->id] != 1 || user->inputs.size() != 2 || user->input(0) != load ||
      !user->input(1)->is_constant() || load->input(0)->type != Type::kRef || is_floating(load->type)) {
    return false;
  }
  const int64_t constant = user->input(1)->bits;
  const Width width = load->access.width;
  if (user->is(Op::kAnd)) return width == Width::kInt8 && constant == UINT8_MAX && !is_absorbed_[user->id];
  if ((!user->is(Op::kGuard) && !user->is(Op::kBranch)) || null_check_ != nullptr) return false;
  if (bits_of(width) >= 32) return constant == static_cast<int32_t>(constant);
  return bits_of(width) == 8 && user->condition <= Condition::kNotEqual && constant >= 0 &&
         constant <= INT8_MAX;
}

// Defines `value` as what the Load `node` finds, read with that width.
void Lowering::lower_load(const Node* node, const Node* value, Width width) {
  const Place place = place_of(node);
  const OperandId holder =
      may_need_logging(node) && may_load_referent(node) ? use(node->input(0)) : OperandId::kNone;
  const OperandId result = define(value);
  take_null_check();
  emit([=](CodeGenerator& g) {
    if (holder != OperandId::kNone) g.log_if_referent(g.r64(holder), place.address(g));
    const Xbyak::Address address = place.address(g, width);
    g.mark_access();
    if (is_floating(node->type)) {
      width == Width::kDouble ? g.vmovsd(g.xmm(result), address) : g.vmovss(g.xmm(result), address);
    } else {
      widen(g, g.gpr(result), address, width);
    }
    if (place.klass != nullptr) g.relocate(Relocation::Kind::kClassRecord, place.offset);
  });
}

void Lowering::lower_store(const Node* node) {
  const Place place = place_of(node);
  const Source value = use_or_immediate(node->input(2), Role::kUse);
  take_null_check();
  emit([=](CodeGenerator& g) {
    const Width width = node->access.width;
    const Xbyak::Address address = place.address(g, width);
    log_overwritten(g, node, place);
    g.mark_access();
    if (value.is_immediate()) {
      const int excess = 32 - std::min(bits_of(width), 32);
      g.mov(address, value.immediate << excess >> excess);
      if (value.klass != nullptr) g.class_id_emitted(*value.klass);
    } else if (is_floating(node->input(2)->type)) {
      width == Width::kDouble ? g.vmovsd(address, g.xmm(value.operand))
                              : g.vmovss(address, g.xmm(value.operand));
    } else {
      g.mov(address, sized(g.r64(value.operand), width));
    }
  });
}

void Lowering::lower_class_of(const Node* node) {
  const OperandId object = use(node->input(0));
  const OperandId result = define(node);
  take_null_check();
  emit([=](CodeGenerator& g) {
    g.mark_access();
    g.load_class(g.r64(result), g.r64(object));
  });
}

void Lowering::lower_barrier(const Node* node) {
  const std::optional<int32_t> offset = constant_offset(node);
  const OperandId object = use(node->input(0));
  const OperandId index = offset ? OperandId::kNone : use(node->input(1));
  // A result that nothing uses, and not a temporary, so that it can take over an input's register.
  const OperandId scratch = add_operand(new_value(Type::kLong), Role::kDef);
  emit([=](CodeGenerator& g) {
    const MemoryAccess& access = node->access;
    if (access.alias >= Alias::kFirstField || access.alias == Alias::kImmutable) {
      g.field_store_barrier(g.r64(object), g.r64(scratch));
    } else if (offset) {
      g.slot_store_barrier(g.r64(object), std::nullopt, 0, *offset, g.r64(scratch));
    } else {
      g.slot_store_barrier(g.r64(object), g.r64(index), access.shift, access.offset, g.r64(scratch));
    }
  });
}

void Lowering::lower_compare_exchange(const Node* node) {
  const Place place = place_of(node);
  use_in(node->input(2), Register::kRax);
  const OperandId value = use(node->input(3));
  const OperandId result = define(node, Register::kRax);
  emit([=](CodeGenerator& g) {
    const Width width = node->access.width;
    log_overwritten(g, node, place);
    g.lock();
    g.cmpxchg(place.address(g, width), sized(g.r64(value), width));
    if (node->is(Op::kCompareAndSet)) {
      g.set_if(Cc::kEqual, g.rax);
      g.movzx(g.eax, g.al);
    } else if (bits_of(width) < 32) {
      widen(g, g.gpr(result), sized(g.rax, width), width);
    }
  });
}

void Lowering::lower_exchange(const Node* node) {
  const Place place = place_of(node, Role::kLateUse);
  const OperandId value = use_any(node->input(2));
  const OperandId result = define(node);
  emit([=](CodeGenerator& g) {
    const Width width = node->access.width;
    const Xbyak::Address address = place.address(g, width);
    const Xbyak::Reg reg = sized(g.r64(result), width);
    log_overwritten(g, node, place);
    g.copy(result, value);
    if (node->is(Op::kExchange)) {
      g.xchg(address, reg);
    } else {
      g.lock();
      g.xadd(address, reg);
    }
    if (bits_of(width) < 32) widen(g, g.gpr(result), reg, width);
  });
}

void Lowering::lower_address_of(const Node* node) {
  const Place place = place_of(node);
  const OperandId result = define(node);
  emit([=](CodeGenerator& g) { g.lea(g.r64(result), g.ptr[place.address(g)]); });
}

}  // namespace bromo::compiler
