#pragma once

#include <cstdint>
#include <string_view>

namespace bromo::compiler {

// Booleans, bytes, chars, shorts and class ids are all kInt. Raw addresses are kLong.
enum class Type : uint8_t { kVoid, kInt, kLong, kFloat, kDouble, kRef };

constexpr bool is_floating(Type type) { return type == Type::kFloat || type == Type::kDouble; }
constexpr bool is_integral(Type type) { return type == Type::kInt || type == Type::kLong; }
constexpr int slot_count(Type type) {
  if (type == Type::kVoid) return 0;
  return type == Type::kLong || type == Type::kDouble ? 2 : 1;
}

// What an operation may do besides computing its value. Passes consult this, not lists of opcodes.
struct Effects {
  bool floats = false;      // In no block: the back end makes the value wherever it is wanted.
  bool pinned = false;      // Safe only after the checks that precede it.
  bool reads = false;       // Reads the memory that its MemoryAccess names.
  bool writes = false;      // Writes it.
  bool clobbers = false;    // May read and write any memory, or orders accesses to it.
  bool required = false;    // Stays even if its value is unused.
  bool exits = false;       // May leave for the interpreter, so it has a FrameState and a Trap.
  bool safepoint = false;   // May collect or be deoptimised while it waits, so it has a FrameState.
  bool throws = false;      // See OnThrow.
  bool terminates = false;  // Ends its block.
};

namespace effects {
inline constexpr Effects kFloating{.floats = true};
inline constexpr Effects kPure{};
inline constexpr Effects kPinned{.pinned = true};
inline constexpr Effects kRead{.pinned = true, .reads = true};
inline constexpr Effects kWrite{.pinned = true, .writes = true, .required = true};
inline constexpr Effects kRequired{.pinned = true, .required = true};
inline constexpr Effects kOrdered{.pinned = true, .clobbers = true, .required = true};
inline constexpr Effects kExit{.pinned = true, .required = true, .exits = true};
inline constexpr Effects kAllocate{.pinned = true, .safepoint = true, .throws = true};
inline constexpr Effects kPause{.pinned = true, .required = true, .safepoint = true};
inline constexpr Effects kLock{.pinned = true, .clobbers = true, .required = true, .safepoint = true};
inline constexpr Effects kCall{
    .pinned = true, .clobbers = true, .required = true, .safepoint = true, .throws = true};
inline constexpr Effects kEnd{.pinned = true, .required = true, .terminates = true};
inline constexpr Effects kEndByExit{.pinned = true, .required = true, .exits = true, .terminates = true};
}  // namespace effects

// Every operation: its name, its effects, and in the comment its inputs and the Node member that it uses.
// Arithmetic has Java's meaning, in the node's type. A constant operand of a commutative one is on the right.
//
// An address is two inputs, `base, index`, and means base + (index << access.shift) + access.offset.
// A kRef base is an object, a kLong base an absolute address, and a kInt base the record of that class id.
// The index is a kLong or a kInt that is not negative; it is the constant 0 if there is none.
// clang-format off
#define BROMO_OPS(X)                                                                                           \
  X(Constant, kFloating)       /* bits: sign-extended if kInt, IEEE bits if floating; a kRef is null */        \
  X(ObjectConstant, kFloating) /* object: the content of a root slot, never null */                            \
  X(ClassConstant, kFloating)  /* klass: its id, a kInt */                                                     \
  X(Thread, kFloating)         /* the address of the current thread */                                         \
  X(Parameter, kPinned)        /* slot: an argument's, or a local's at an OSR entry; first in the entry block */ \
  X(Phi, kPinned)              /* one input for each predecessor, in their order */                            \
  X(Catch, kRequired)          /* takes the exception; first in a landing pad */                               \
  X(Add, kPure) X(Sub, kPure) X(Mul, kPure) X(Neg, kPure)                                                      \
  X(Div, kPinned) X(Rem, kPinned) /* an integral divisor is not 0, but may be -1 */                            \
  X(UnsignedDiv, kPinned) X(UnsignedRem, kPinned)                                                              \
  X(MulHigh, kPure) X(UnsignedMulHigh, kPure) /* kLong only */                                                 \
  X(And, kPure) X(Or, kPure) X(Xor, kPure)                                                                     \
  X(Shl, kPure) X(Shr, kPure) X(UnsignedShr, kPure) X(RotateLeft, kPure) /* value, kInt count taken modulo */  \
  X(BitCount, kPure) X(LeadingZeros, kPure) X(TrailingZeros, kPure) /* a kInt, of a kInt or kLong */           \
  X(ReverseBytes, kPure)                                                                                       \
  X(Abs, kPure) X(Sqrt, kPure) X(Floor, kPure) X(Ceil, kPure) X(Rint, kPure) /* floating only */               \
  X(Fma, kPure)                /* a, b, c: a * b + c, rounded once */                                          \
  X(ToByte, kPure) X(ToShort, kPure) /* kInt to kInt, extending the sign */                                    \
  X(Convert, kPure)            /* a cast among int, long, float and double */                                  \
  X(ZeroExtend, kPure)         /* kInt to kLong */                                                             \
  X(Bitcast, kPure)            /* between kInt and kFloat, or kLong and kDouble */                             \
  X(Select, kPure)             /* a, b, then, else; condition. The result is never floating */                 \
  X(ClassOf, kPinned)          /* object, not null: its class id */                                            \
  X(IsSubtype, kPure)          /* class id, class id of the supertype (mostly constant): 0 or 1 */             \
  X(Load, kRead)               /* base, index; access */                                                       \
  X(Store, kWrite)             /* base, index, value; access */                                                \
  X(WriteBarrier, kRequired)   /* base, index, value; access. Follows the store of a reference */              \
  X(CompareAndSet, kOrdered)   /* base, index, expected, value; access: 0 or 1 */                              \
  X(CompareAndExchange, kOrdered) /* the same, giving the value that it found */                               \
  X(Exchange, kOrdered) X(FetchAdd, kOrdered) /* base, index, value; access: the old value */                  \
  X(Fence, kOrdered)           /* orders earlier stores before later loads */                                  \
  X(Ordering, kOrdered)        /* binds only the compiler: no code */                                          \
  X(SpinWait, kOrdered)                                                                                        \
  X(KeepAlive, kRequired)      /* object: no code, but it is in the stack maps up to here */                   \
  X(NewInstance, kAllocate)    /* klass: initialised. Zeroed */                                                \
  X(NewArray, kAllocate)       /* length, not negative; klass: the array's. Zeroed */                          \
  X(Box, kAllocate)            /* value, cache; klass: what valueOf() gives. Not for the back end */           \
  X(MonitorEnter, kLock)       /* object, not null. Its state is that after locking */                         \
  X(MonitorExit, kOrdered)     /* object, if known: it is the top of the lock stack */                                         \
  X(Call, kCall)               /* the arguments, one input each; call. A receiver is not null */               \
  X(CallRuntime, kCall)        /* up to five arguments, after the thread; entry */                            \
  X(CallLeaf, kOrdered)        /* up to six arguments; entry. Neither collects nor throws */                  \
  X(AddressOf, kPinned)        /* base, index; access: a kLong, used only by the CallLeaf that follows */      \
  X(Poll, kPause)                                                                                              \
  X(Count, kRequired)          /* counter: adds 1 to it */                                                     \
  X(CountType, kRequired)      /* class id; counter, which is a TypeProfile: TypeProfile::record() */          \
  X(CountDown, kPause)         /* counter: subtracts 1, and below 0 tells tiering that the code is hot */      \
  X(Guard, kExit)              /* a, b; condition, trap: leaves unless the condition holds */                  \
  X(Jump, kEnd)                                                                                                \
  X(Branch, kEnd)              /* a, b; condition: to successor 0 if it holds, else to successor 1 */          \
  X(Switch, kEnd)              /* key; cases. Successor 0 is the default */                                    \
  X(Try, kEnd)                 /* right after a node with OnThrow::kEdge: successor 1 is its landing pad */    \
  X(Return, kEnd)              /* the value, if any */                                                         \
  X(Unwind, kEnd)              /* exception, not null: throws it to this frame's caller */                     \
  X(Deoptimize, kEndByExit)    /* trap */                                                                      \
  X(Unreachable, kEnd)         /* follows a call that always throws */                                         \
  X(VirtualObject, kFloating)  /* only in frame states: an allocation removed; its fields; virtual_object */
// clang-format on

enum class Op : uint8_t {
#define BROMO_OP(name, effect) k##name,
  BROMO_OPS(BROMO_OP)
#undef BROMO_OP
};

inline constexpr Effects kOpEffects[] = {
#define BROMO_OP(name, effect) effects::effect,
    BROMO_OPS(BROMO_OP)
#undef BROMO_OP
};

constexpr const Effects& effects_of(Op op) { return kOpEffects[static_cast<int>(op)]; }

// Compares inputs 0 and 1, which have one type. Each even member is negated by the next.
//
// For floating values, kEqual and the signed four are false if either is NaN, and kNotEqual is true. The
// unsigned four then stand for the signed ones "or unordered", as they do in the processor's flags.
enum class Condition : uint8_t {
  kEqual,
  kNotEqual,
  kLess,
  kGreaterEqual,
  kGreater,
  kLessEqual,
  kBelow,
  kAboveEqual,
  kAbove,
  kBelowEqual,
};

// The orders of two operands, as a set.
inline constexpr unsigned kIsLess = 1;
inline constexpr unsigned kIsEqual = 2;
inline constexpr unsigned kIsGreater = 4;

// The orders for which the condition holds.
unsigned outcomes_of(Condition condition);
// The condition that holds exactly when this one does not, for operands of that type.
Condition negate(Condition condition, Type operands);
// The condition that says the same with the operands swapped.
Condition commute(Condition condition);

std::string_view name_of(Op op);
std::string_view name_of(Type type);
std::string_view name_of(Condition condition);

}  // namespace bromo::compiler
