// A shortcut is a function with the Java method's parameters, the receiver first. If it returns an optional,
// it may decline. It must decline wherever the method would throw.

#include "interpreter/shortcuts.h"

#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "heap/access.h"
#include "model/object.h"
#include "runtime/thread.h"
#include "x64/kernels/kernels.h"
#include "x64/kernels/vectors.h"

namespace bromo::interpreter {
namespace {

namespace kernels = x64::kernels;
using std::nullopt;
using std::optional;

struct Void {};

template <typename T>
Outcome outcome_of(T value) {
  abi::Slot slot = 0;
  if constexpr (std::is_integral_v<T>) {
    slot = static_cast<abi::Slot>(int64_t{value});
  } else if constexpr (!std::is_same_v<T, Void>) {
    std::memcpy(&slot, &value, sizeof value);
  }
  return {slot, 1};
}

template <typename T>
Outcome outcome_of(optional<T> value) {
  return value ? outcome_of(*value) : Outcome{};
}

template <typename T>
T take_argument(const abi::Slot*& slot) {
  return kernels::load<T>(std::exchange(slot, slot + (sizeof(T) == 8 ? 2 : 1)));
}

// The braces make the arguments be taken in order.
template <typename Returned, typename... Parameters>
Outcome call_with_slots(Returned (*function)(Parameters...), [[maybe_unused]] const abi::Slot* slot) {
  return outcome_of(std::apply(function, std::tuple<Parameters...>{take_argument<Parameters>(slot)...}));
}

template <auto kFunction>
[[gnu::flatten]] Outcome run(const abi::Slot* arguments) {
  return call_with_slots(kFunction, arguments);
}

template <typename T>
T same_bits(T value) {
  return value;
}

// Objects, classes and threads

Ref get_class(Ref object) { return gc::load_root(class_of(object).mirror); }
bool is_instance(Ref mirror, Ref object) { return is_instance_of(object, mirrored_class(mirror)); }

optional<bool> is_assignable_from(Ref mirror, Ref other) {
  if (!other) return nullopt;
  const Class& type = mirrored_class(mirror);
  return mirror == other || (!type.is_primitive() && !mirrored_class(other).is_primitive() &&
                             mirrored_class(other).is_subtype_of(type));
}

optional<int32_t> get_length(Ref array) {
  return array && class_of(array).is_array() ? optional(array_length(array)) : nullopt;
}

optional<Void> array_copy(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  return kernels::try_array_copy(from, from_index, to, to_index, count) != 0 ? optional(Void{}) : nullopt;
}

template <Ref abi::ThreadState::*kMember>
Ref of_thread() {
  return Thread::current()->*kMember;
}

Void set_current_thread(Ref /*carrier*/, Ref java_thread) {
  Thread::current()->java_thread = java_thread;
  return {};
}

Void set_scoped_value_cache(Ref cache) {
  Thread::current()->scoped_value_cache = cache;
  return {};
}

Void do_nothing() { return {}; }

double square_root(double value) { return std::sqrt(value); }

template <typename T>
T fused_multiply_add(T a, T b, T c) {
  return std::fma(a, b, c);
}

// Unsafe. Memory outside the heap may be a file that has shrunk, which takes the ordinary path's guard.

enum class Order : uint8_t { kPlain, kVolatile };

template <typename T>
optional<T> unsafe_get(Ref /*unsafe*/, Ref object, int64_t offset) {
  if (!object) return nullopt;
  if constexpr (std::is_same_v<T, Ref>) return gc::load_ref(object, offset);
  return kernels::load<T>(object.address() + offset);
}

template <typename T, Order kOrder>
optional<Void> unsafe_put(Ref /*unsafe*/, Ref object, int64_t offset, T value) {
  if (!object) return nullopt;
  if constexpr (std::is_same_v<T, Ref>) {
    gc::store_ref(object, offset, value);
  } else {
    kernels::store(object.address() + offset, value);
  }
  if constexpr (kOrder == Order::kVolatile) std::atomic_thread_fence(std::memory_order_seq_cst);
  return Void{};
}

template <typename T>
optional<T> compare_and_exchange(Ref /*unsafe*/, Ref object, int64_t offset, T expected, T value) {
  if (!object) return nullopt;
  if constexpr (std::is_same_v<T, Ref>) {
    return gc::compare_and_exchange_ref(object, offset, expected, value);
  } else {
    raw_field<std::atomic<T>>(object, offset).compare_exchange_strong(expected, value);
    return expected;
  }
}

template <typename T>
optional<bool> compare_and_set(Ref unsafe, Ref object, int64_t offset, T expected, T value) {
  const optional<T> found = compare_and_exchange(unsafe, object, offset, expected, value);
  return found ? optional(*found == expected) : nullopt;
}

Void full_fence() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return {};
}

// Strings and arrays. UTF-16 text lies in byte arrays too.

// In units of T.
template <typename T>
int32_t length_of(Ref array) {
  return static_cast<int32_t>((int64_t{array_length(array)} << class_of(array).element_shift) / sizeof(T));
}

// Null unless the array has `count` units of T at `index`.
template <typename T>
T* range(Ref array, int32_t index, int32_t count) {
  if (!array || (index | count) < 0 || count > length_of<T>(array) - index) return nullptr;
  return &raw_field<T>(array, array_base_offset(0)) + index;
}

optional<bool> latin1_equals(Ref a, Ref b) {
  if (!a || !b) return nullopt;
  const std::span<uint8_t> first = array_elements<uint8_t>(a);
  const std::span<uint8_t> second = array_elements<uint8_t>(b);
  return first.size() == second.size() && kernels::equal(first.data(), second.data(), array_length(a)) != 0;
}

template <typename A, typename B, int32_t (*kCompare)(const A*, int32_t, const B*, int32_t)>
optional<int32_t> compare_to(Ref a, Ref b) {
  if (!a || !b) return nullopt;
  return kCompare(range<A>(a, 0, 0), length_of<A>(a), range<B>(b, 0, 0), length_of<B>(b));
}

template <typename Char, int32_t (*kIndexOf)(const Char*, int32_t, int32_t, int32_t)>
optional<int32_t> index_of_char(Ref array, int32_t character, int32_t from, int32_t end) {
  const Char* text = range<Char>(array, 0, end);
  return text != nullptr && from >= 0 ? optional(kIndexOf(text, character, from, end)) : nullopt;
}

optional<int32_t> latin1_index_of(Ref array, int32_t end, Ref word_array, int32_t word_count, int32_t from) {
  const auto* text = range<uint8_t>(array, 0, end);
  const auto* word = range<uint8_t>(word_array, 0, word_count);
  if (text == nullptr || word == nullptr || word_count == 0 || from < 0) return nullopt;
  return kernels::index_of_latin1(text, end, word, word_count, from);
}

optional<Void> inflate(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  const auto* source = range<uint8_t>(from, from_index, count);
  auto* target = range<uint16_t>(to, to_index, count);
  if (source == nullptr || target == nullptr || from == to) return nullopt;
  kernels::inflate(source, target, count);
  return Void{};
}

template <int32_t (*kCompress)(const uint16_t*, uint8_t*, int32_t)>
optional<int32_t> compress(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  const auto* source = range<uint16_t>(from, from_index, count);
  auto* target = range<uint8_t>(to, to_index, count);
  if (source == nullptr || target == nullptr || from == to) return nullopt;
  return kCompress(source, target, count);
}

optional<int32_t> count_positives(Ref array, int32_t index, int32_t count) {
  const auto* bytes = range<uint8_t>(array, index, count);
  return bytes != nullptr ? optional(kernels::count_positives(bytes, count)) : nullopt;
}

optional<int32_t> mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t count, int32_t shift) {
  if (!a || !b || count < 0) return nullopt;
  return kernels::mismatch(a.address() + a_offset, b.address() + b_offset, count, shift);
}

// `array_type` is newarray's operand, with boolean standing for unsigned bytes.
optional<int32_t> hash_code(Ref array, int32_t index, int32_t count, int32_t hash, int32_t array_type) {
  const auto with = [&]<typename T>(int32_t (*kernel)(const T*, int32_t, int32_t)) {
    const T* elements = range<T>(array, index, count);
    return elements != nullptr ? optional(kernel(elements, count, hash)) : nullopt;
  };
  switch (static_cast<ValueType>(array_type - 4)) {
    case ValueType::kBoolean:
      return with(kernels::hash_unsigned_bytes);
    case ValueType::kByte:
      return with(kernels::hash_signed_bytes);
    case ValueType::kChar:
      return with(kernels::hash_chars);
    case ValueType::kShort:
      return with(kernels::hash_shorts);
    case ValueType::kInt:
      return with(kernels::hash_ints);
    default:
      return nullopt;
  }
}

constexpr Shortcut kObject[] = {{"getClass", run<get_class>}, {"hashCode", run<kernels::identity_hash>}};
constexpr Shortcut kClass[] = {{"isInstance", run<is_instance>},
                               {"isAssignableFrom", run<is_assignable_from>}};
constexpr Shortcut kSystem[] = {{"arraycopy", run<array_copy>},
                                {"identityHashCode", run<kernels::identity_hash>},
                                {"nanoTime", run<kernels::nano_time>},
                                {"currentTimeMillis", run<kernels::current_time_millis>}};
constexpr Shortcut kThread[] = {{"currentThread", run<of_thread<&abi::ThreadState::java_thread>>},
                                {"currentCarrierThread", run<of_thread<&abi::ThreadState::carrier_thread>>},
                                {"scopedValueCache", run<of_thread<&abi::ThreadState::scoped_value_cache>>},
                                {"setCurrentThread", run<set_current_thread>},
                                {"setScopedValueCache", run<set_scoped_value_cache>}};
constexpr Shortcut kVirtualThread[] = {{"notifyJvmtiStart", run<do_nothing>},
                                       {"notifyJvmtiEnd", run<do_nothing>},
                                       {"notifyJvmtiMount", run<do_nothing>},
                                       {"notifyJvmtiUnmount", run<do_nothing>},
                                       {"notifyJvmtiDisableSuspend", run<do_nothing>}};
constexpr Shortcut kFloat[] = {{"floatToRawIntBits", run<same_bits<int32_t>>},
                               {"intBitsToFloat", run<same_bits<int32_t>>}};
constexpr Shortcut kDouble[] = {{"doubleToRawLongBits", run<same_bits<int64_t>>},
                                {"longBitsToDouble", run<same_bits<int64_t>>}};
constexpr Shortcut kMath[] = {{"sqrt", run<square_root>},
                              {"fma", run<fused_multiply_add<double>>, "(DDD)D"},
                              {"fma", run<fused_multiply_add<float>>, "(FFF)F"}};
constexpr Shortcut kStrictMath[] = {{"sqrt", run<square_root>}};
constexpr Shortcut kArray[] = {{"getLength", run<get_length>}};
constexpr Shortcut kReference[] = {{"get", run<gc::load_referent>}, {"refersTo0", run<gc::refers_to>}};
constexpr Shortcut kPhantomReference[] = {{"refersTo0", run<gc::refers_to>}};

// The descriptor tells these from the overloads that take an address.
#define BROMO_ACCESSES(Name, letter, T)                                                    \
  {"get" Name, run<unsafe_get<T>>, "(Ljava/lang/Object;J)" letter},                        \
      {"put" Name, run<unsafe_put<T, Order::kPlain>>, "(Ljava/lang/Object;J" letter ")V"}, \
      {"get" Name "Volatile", run<unsafe_get<T>>}, {                                       \
    "put" Name "Volatile", run<unsafe_put<T, Order::kVolatile>>                            \
  }

constexpr Shortcut kUnsafe[] = {BROMO_ACCESSES("Reference", "Ljava/lang/Object;", Ref),
                                BROMO_ACCESSES("Int", "I", int32_t),
                                BROMO_ACCESSES("Long", "J", int64_t),
                                BROMO_ACCESSES("Byte", "B", int8_t),
                                BROMO_ACCESSES("Short", "S", int16_t),
                                BROMO_ACCESSES("Char", "C", uint16_t),
                                BROMO_ACCESSES("Float", "F", int32_t),
                                BROMO_ACCESSES("Double", "D", int64_t),
                                {"getLongUnaligned", run<unsafe_get<int64_t>>, "(Ljava/lang/Object;J)J"},
                                {"getIntUnaligned", run<unsafe_get<int32_t>>, "(Ljava/lang/Object;J)I"},
                                {"compareAndSetReference", run<compare_and_set<Ref>>},
                                {"compareAndSetInt", run<compare_and_set<int32_t>>},
                                {"compareAndSetLong", run<compare_and_set<int64_t>>},
                                {"compareAndExchangeReference", run<compare_and_exchange<Ref>>},
                                {"compareAndExchangeInt", run<compare_and_exchange<int32_t>>},
                                {"compareAndExchangeLong", run<compare_and_exchange<int64_t>>},
                                {"fullFence", run<full_fence>}};
#undef BROMO_ACCESSES

constexpr Shortcut kLatin1[] = {
    {"equals", run<latin1_equals>},
    {"compareTo", run<compare_to<uint8_t, uint8_t, kernels::compare_latin1>>, "([B[B)I"},
    {"compareToUTF16", run<compare_to<uint8_t, uint16_t, kernels::compare_latin1_utf16>>, "([B[B)I"},
    {"indexOfChar", run<index_of_char<uint8_t, kernels::index_of_latin1_char>>},
    {"indexOf", run<latin1_index_of>, "([BI[BII)I"},
    {"inflate", run<inflate>}};
constexpr Shortcut kUtf16[] = {
    {"compareTo", run<compare_to<uint16_t, uint16_t, kernels::compare_utf16>>, "([B[B)I"},
    {"indexOfChar", run<index_of_char<uint16_t, kernels::index_of_utf16_char>>},
    {"compress", run<compress<kernels::compress>>, "([CI[BII)I"},
    {"compress", run<compress<kernels::compress>>, "([BI[BII)I"}};
constexpr Shortcut kStringCoding[] = {{"countPositives", run<count_positives>},
                                      {"implEncodeISOArray", run<compress<kernels::compress>>},
                                      {"implEncodeAsciiArray", run<compress<kernels::compress_ascii>>}};
constexpr Shortcut kArraysSupport[] = {{"vectorizedMismatch", run<mismatch>},
                                       {"vectorizedHashCode", run<hash_code>}};

constexpr ClassShortcuts kAll[] = {{"java/lang/Object", kObject},
                                   {"java/lang/Class", kClass},
                                   {"java/lang/System", kSystem},
                                   {"java/lang/Thread", kThread},
                                   {"java/lang/VirtualThread", kVirtualThread},
                                   {"java/lang/Float", kFloat},
                                   {"java/lang/Double", kDouble},
                                   {"java/lang/Math", kMath},
                                   {"java/lang/StrictMath", kStrictMath},
                                   {"java/lang/StringLatin1", kLatin1},
                                   {"java/lang/StringUTF16", kUtf16},
                                   {"java/lang/StringCoding", kStringCoding},
                                   {"java/lang/reflect/Array", kArray},
                                   {"java/lang/ref/Reference", kReference},
                                   {"java/lang/ref/PhantomReference", kPhantomReference},
                                   {"jdk/internal/misc/Unsafe", kUnsafe},
                                   {"jdk/internal/util/ArraysSupport", kArraysSupport}};

}  // namespace

std::span<const ClassShortcuts> all_shortcuts() { return kAll; }

}  // namespace bromo::interpreter
