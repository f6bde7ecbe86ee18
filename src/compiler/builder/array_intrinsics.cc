// Loops over arrays and strings, which become calls of the kernels in x64/kernels.
#include <utility>

#include "compiler/builder/intrinsics.h"
#include "x64/entries.h"

namespace bromo::compiler {
namespace {

using x64::Entry;

Node* address_of(Emitter& emit, Node* array, Node* index, ValueType type) {
  return emit.access(Op::kAddressOf, Type::kLong, array, index, element_access(type));
}

// An array argument, read as elements of some type. A UTF-16 string keeps chars in an array of bytes.
class Elements {
 public:
  Elements(const CallSite& site, size_t argument, ValueType type, bool is_packed = false)
      : site_(site),
        array_(site.non_null(argument)),
        type_(type),
        length_(site.builder.array_length(array_)) {
    if (is_packed) length_ = site.emit.binary(Op::kShr, length_, log2_size_of(type));
  }

  Node* length() const { return length_; }
  Node* address(Node* index = nullptr) const { return address_of(site_.emit, array_, index, type_); }
  void require_end(Node* end) const { site_.require({Condition::kBelowEqual, end, length_}); }
  void require_range(Node* start, Node* count) const {
    Node* zero = site_.emit.int_constant(0);
    site_.require({Condition::kGreaterEqual, start, zero});
    site_.require({Condition::kGreaterEqual, count, zero});
    require_end(site_.emit.binary(Op::kAdd, start, count));
  }

 private:
  const CallSite& site_;
  Node* array_;
  ValueType type_;
  Node* length_;
};

enum class Text : uint8_t { kLatin1, kUtf16, kChars };

Elements text(const CallSite& site, size_t argument, Text kind) {
  return {site, argument, kind == Text::kLatin1 ? ValueType::kByte : ValueType::kChar, kind == Text::kUtf16};
}

// The type of element that can be copied with no further check of types, after a guard if need be.
std::optional<ValueType> copied_type(const CallSite& site) {
  RefType from = site.emit.type_of(site[0]);
  RefType to = site.emit.type_of(site[2]);
  auto has_kind = [](RefType type, ObjectKind kind) {
    return type.klass != nullptr && type.klass->kind == kind;
  };
  if (has_kind(from, ObjectKind::kPrimitiveArray) || has_kind(to, ObjectKind::kPrimitiveArray)) {
    Class* klass = has_kind(from, ObjectKind::kPrimitiveArray) ? from.klass : to.klass;
    site.require(site.emit.has_class(site.non_null(0), klass));
    site.require(site.emit.has_class(site.non_null(2), klass));
    return klass->component().value_type;
  }
  if (has_kind(from, ObjectKind::kReferenceArray) &&
      (site[0] == site[2] || (to.exact && to.klass->is_array() && from.klass->is_subtype_of(*to.klass)))) {
    return ValueType::kReference;
  }
  return std::nullopt;
}

Built array_copy(const CallSite& site) {
  Emitter& emit = site.emit;
  if (std::optional<ValueType> type =
          site.builder.has_trapped(TrapReason::kIntrinsic) ? std::nullopt : copied_type(site)) {
    Elements(site, 0, *type).require_range(site[1], site[4]);
    Elements(site, 2, *type).require_range(site[3], site[4]);
    copy_elements(emit, *type, site[0], site[1], site[2], site[3], site[4]);
    return nullptr;
  }
  Node* copied =
      emit.call_leaf(Entry::kTryArrayCopy, Type::kInt, {site[0], site[1], site[2], site[3], site[4]});
  Path done = emit.fork(emit.is_true(copied), 0.9999f);
  site.ordinary_call();
  emit.rejoin(done);
  return nullptr;
}

Built equal_bytes(const CallSite& site) {
  Emitter& emit = site.emit;
  Elements a(site, 0, ValueType::kByte);
  Elements b(site, 1, ValueType::kByte);
  Path unequal = emit.fork({Condition::kNotEqual, a.length(), b.length()}, 0.4f);
  Node* equal = emit.call_leaf(Entry::kEqual, Type::kInt, {a.address(), b.address(), a.length()});
  return emit.rejoin(equal, unequal, emit.int_constant(0));
}

template <Text kFirst, Text kSecond>
Built compare(const CallSite& site) {
  Elements a = text(site, 0, kFirst);
  Elements b = text(site, 1, kSecond);
  auto call = [&](Entry entry, const Elements& x, const Elements& y) {
    return site.emit.call_leaf(entry, Type::kInt, {x.address(), x.length(), y.address(), y.length()});
  };
  if (kFirst == kSecond)
    return call(kFirst == Text::kLatin1 ? Entry::kCompareLatin1 : Entry::kCompareUtf16, a, b);
  if (kFirst == Text::kLatin1) return call(Entry::kCompareLatin1Utf16, a, b);
  return site.emit.add(Op::kNeg, Type::kInt, {call(Entry::kCompareLatin1Utf16, b, a)});
}

// (text, character, from, end)
template <Text kText>
Built index_of_char(const CallSite& site) {
  Elements haystack = text(site, 0, kText);
  haystack.require_end(site[3]);
  site.require({Condition::kGreaterEqual, site[2], site.emit.int_constant(0)});
  site.require(
      {Condition::kBelowEqual, site[1], site.emit.int_constant(kText == Text::kLatin1 ? 0xff : 0xffff)});
  return site.emit.call_leaf(kText == Text::kLatin1 ? Entry::kIndexOfLatin1Char : Entry::kIndexOfUtf16Char,
                             Type::kInt, {haystack.address(), site[1], site[2], site[3]});
}

// (text, word), or (text, end, word, word count, from)
template <Text kText>
Built index_of(const CallSite& site) {
  bool is_whole = site.arguments.size() == 2;
  Elements haystack = text(site, 0, kText);
  Elements word = text(site, is_whole ? 1 : 2, kText);
  Node* zero = site.emit.int_constant(0);
  Node* end = is_whole ? haystack.length() : site[1];
  Node* count = is_whole ? word.length() : site[3];
  Node* from = is_whole ? zero : site[4];
  haystack.require_end(end);
  word.require_end(count);
  site.require({Condition::kBelowEqual, from, end});
  site.require({Condition::kGreater, count, zero});
  return site.emit.call_leaf(kText == Text::kLatin1 ? Entry::kIndexOfLatin1 : Entry::kIndexOfUtf16,
                             Type::kInt, {haystack.address(), end, word.address(), count, from});
}

// (from, from index, to, to index, count)
template <Entry kEntry, Text kFrom, Text kTo>
Built transcode(const CallSite& site) {
  Elements from = text(site, 0, kFrom);
  Elements to = text(site, 2, kTo);
  from.require_range(site[1], site[4]);
  to.require_range(site[3], site[4]);
  return site.emit.call_leaf(kEntry, type_of(site.target.return_type),
                             {from.address(site[1]), to.address(site[3]), site[4]});
}

Built count_positives(const CallSite& site) {
  Elements bytes(site, 0, ValueType::kByte);
  bytes.require_range(site[1], site[2]);
  return site.emit.call_leaf(Entry::kCountPositives, Type::kInt, {bytes.address(site[1]), site[2]});
}

// (string, begin, end, chars, index)
Built get_chars(const CallSite& site) {
  Node* count = site.emit.binary(Op::kSub, site[2], site[1]);
  text(site, 0, Text::kUtf16).require_range(site[1], count);
  text(site, 3, Text::kChars).require_range(site[4], count);
  copy_elements(site.emit, ValueType::kChar, site[0], site[1], site[3], site[4], count);
  return nullptr;
}

// The library has checked the index.
constexpr MemoryAccess kPackedChar{array_base_offset(0), element_access(ValueType::kByte).alias,
                                   Width::kUint16, 1};

Built get_char(const CallSite& site) { return site.emit.load(site.non_null(0), site[1], kPackedChar); }

Built put_char(const CallSite& site) {
  site.emit.store(site.non_null(0), site[1], kPackedChar, site[2]);
  return nullptr;
}

// (a, a's offset, b, b's offset, count, log2 of an element's size). Either base may be null.
Built mismatch(const CallSite& site) {
  Node* a = site.non_null(0);
  Node* b = site.non_null(2);
  auto address = [&](Node* base, Node* offset) {
    return site.emit.access(Op::kAddressOf, Type::kLong, base, offset, {0, Alias::kAny, Width::kInt8, 0});
  };
  return site.emit.call_leaf(Entry::kMismatch, Type::kInt,
                             {address(a, site[1]), address(b, site[3]), site[4], site[5]});
}

// (array, index, count, hash so far, newarray's code for the type). Booleans stand for unsigned bytes.
Built hash_elements(const CallSite& site) {
  constexpr int kFirstTypeCode = 4;
  if (!site[4]->is_constant()) return std::nullopt;
  auto type = static_cast<ValueType>(site[4]->bits - kFirstTypeCode);
  for (auto [hashed, entry] :
       {std::pair(ValueType::kBoolean, Entry::kHashUnsignedBytes),
        std::pair(ValueType::kByte, Entry::kHashSignedBytes), std::pair(ValueType::kChar, Entry::kHashChars),
        std::pair(ValueType::kShort, Entry::kHashShorts), std::pair(ValueType::kInt, Entry::kHashInts)}) {
    if (hashed != type) continue;
    return site.emit.call_leaf(entry, Type::kInt,
                               {address_of(site.emit, site.non_null(0), site[1], type), site[2], site[3]});
  }
  return std::nullopt;
}

using enum Text;
constexpr std::string_view kLatin1Class = "java/lang/StringLatin1";
constexpr std::string_view kUtf16Class = "java/lang/StringUTF16";

constexpr Intrinsic kIntrinsics[] = {
    {"java/lang/System", "arraycopy", "", array_copy},
    {"java/util/Arrays", "equals", "([B", equal_bytes, true},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "", mismatch, true},
    {"jdk/internal/util/ArraysSupport", "vectorizedHashCode", "", hash_elements, true},
    {kLatin1Class, "equals", "", equal_bytes, true},
    {kLatin1Class, "compareTo", "", compare<kLatin1, kLatin1>, true},
    {kLatin1Class, "compareToUTF16", "", compare<kLatin1, kUtf16>, true},
    {kUtf16Class, "compareTo", "", compare<kUtf16, kUtf16>, true},
    {kUtf16Class, "compareToLatin1", "", compare<kUtf16, kLatin1>, true},
    {kLatin1Class, "indexOfChar", "", index_of_char<kLatin1>, true},
    {kUtf16Class, "indexOfChar", "", index_of_char<kUtf16>, true},
    {kLatin1Class, "indexOf", "", index_of<kLatin1>, true},
    {kUtf16Class, "indexOf", "", index_of<kUtf16>, true},
    {kLatin1Class, "inflate", "([BI[C", transcode<Entry::kInflate, kLatin1, kChars>, true},
    {kLatin1Class, "inflate", "([BI[B", transcode<Entry::kInflate, kLatin1, kUtf16>, true},
    {kUtf16Class, "compress", "([C", transcode<Entry::kCompress, kChars, kLatin1>, true},
    {kUtf16Class, "compress", "([B", transcode<Entry::kCompress, kUtf16, kLatin1>, true},
    {kUtf16Class, "getChars", "", get_chars, true},
    {kUtf16Class, "getChar", "", get_char, true},
    {kUtf16Class, "putChar", "", put_char, true},
    {"java/lang/StringCoding", "countPositives", "", count_positives, true},
    {"java/lang/StringCoding", "implEncodeISOArray", "", transcode<Entry::kCompress, kUtf16, kLatin1>, true},
    {"java/lang/StringCoding", "implEncodeAsciiArray", "", transcode<Entry::kCompressAscii, kChars, kLatin1>,
     true},
    {"sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "", transcode<Entry::kCompress, kChars, kLatin1>,
     true},
};

}  // namespace

std::span<const Intrinsic> array_intrinsics() { return kIntrinsics; }

void copy_elements(Emitter& emit, ValueType type, Node* from, Node* from_index, Node* to, Node* to_index,
                   Node* count) {
  if (count->is_constant(0)) return;
  if (type == ValueType::kReference) {
    emit.call_leaf(Entry::kCopyReferences, Type::kVoid, {from, from_index, to, to_index, count});
    return;
  }
  Node* bytes = emit.binary(Op::kShl, emit.add(Op::kZeroExtend, Type::kLong, {count}), log2_size_of(type));
  emit.call_leaf(Entry::kCopyPrimitives, Type::kVoid,
                 {address_of(emit, from, from_index, type), address_of(emit, to, to_index, type), bytes});
}

}  // namespace bromo::compiler
