#include "verifier/stack_map.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace bromo::verifier {
namespace {

using classfile::Reader;

// The first of each range of frame types.
constexpr uint8_t kSameWithOneItem = 64;
constexpr uint8_t kReserved = 128;
constexpr uint8_t kSameWithOneItemExtended = 247;
constexpr uint8_t kSameExtended = 251;  // Those just below it chop, and those just above append.
constexpr uint8_t kFull = 255;

constexpr std::array kSimpleItems = {kTop,
                                     kInt,
                                     Type::of(ValueType::kFloat),
                                     Type::of(ValueType::kDouble),
                                     Type::of(ValueType::kLong),
                                     kNull,
                                     kUninitializedThis};
constexpr uint8_t kObjectItem = 7;
constexpr uint8_t kUninitializedItem = 8;

constexpr size_t kMaxSlots = size_t{1} << 24;
constexpr std::string_view kTruncated = "access beyond the end of attribute";

}  // namespace

Status StackMap::decode(classfile::Bytes table) {
  entries_.clear();
  if (table.empty()) return {};
  const FrameView on_entry = verifier_.frame().view();
  locals_.assign(on_entry.locals.begin(), on_entry.locals.end());
  stacks_.clear();
  Entry entry{.local_count = static_cast<uint32_t>(locals_.size()),
              .is_this_uninitialized = on_entry.is_this_uninitialized};

  Reader in(table);
  const uint16_t count = TRY(decode_u2(in));
  while (entries_.size() < count) {
    TRY(decode_entry(in, entry));
    if (locals_.size() + stacks_.size() > kMaxSlots) return verifier_.too_complex();
    if (!verifier_.starts_instruction(entry.bci)) {
      return verifier_.report("StackMapTable error: bad offset", "Invalid stackmap specification.");
    }
    entries_.push_back(entry);
  }
  if (count != 0 && in.has(1)) return garbled("wrong attribute size");
  return {};
}

Status StackMap::decode_entry(Reader& in, Entry& entry) {
  if (!in.has(1)) return garbled(kTruncated);
  const uint8_t form = in.u1();
  uint32_t delta = form % kSameWithOneItem;
  if (form >= kReserved) {
    if (form < kSameWithOneItemExtended) return garbled("reserved frame type");
    delta = TRY(decode_u2(in));
  }
  entry.bci += delta + 1;
  entry.depth = 0;

  if (form < kSameWithOneItem || form == kSameExtended) return {};
  if (form <= kSameWithOneItemExtended) return decode_stack(in, 1, entry);
  if (form < kSameExtended) return chop_locals(kSameExtended - form, entry);
  if (form < kFull) return append_locals(in, form - kSameExtended, entry);
  entry = {.bci = entry.bci, .locals_start = static_cast<uint32_t>(locals_.size())};
  const uint16_t local_count = TRY(decode_u2(in));
  TRY(append_locals(in, local_count, entry));
  const uint16_t depth = TRY(decode_u2(in));
  return decode_stack(in, depth, entry);
}

Status StackMap::chop_locals(unsigned count, Entry& entry) {
  const Type* locals = locals_.data() + entry.locals_start;
  for (; count > 0; --count) {
    if (entry.local_count == 0) return malformed("bad chop");
    entry.local_count -= locals[entry.local_count - 1].is_high() ? 2 : 1;
  }
  entry.is_this_uninitialized =
      std::find(locals, locals + entry.local_count, kUninitializedThis) != locals + entry.local_count;
  return verifier_.spend(entry.local_count);
}

Status StackMap::append_locals(Reader& in, unsigned count, Entry& entry) {
  if (entry.locals_start + entry.local_count != locals_.size()) {
    const auto start = static_cast<uint32_t>(locals_.size());
    locals_.resize(start + entry.local_count);
    std::copy_n(locals_.data() + entry.locals_start, entry.local_count, locals_.data() + start);
    entry.locals_start = start;
  }
  TRY(decode_types(in, count, locals_, entry));
  entry.local_count = static_cast<uint32_t>(locals_.size() - entry.locals_start);
  if (entry.local_count > verifier_.code().max_locals) return malformed("bad type array size");
  return {};
}

Status StackMap::decode_stack(Reader& in, unsigned count, Entry& entry) {
  entry.stack_start = static_cast<uint32_t>(stacks_.size());
  TRY(decode_types(in, count, stacks_, entry));
  entry.depth = static_cast<uint32_t>(stacks_.size() - entry.stack_start);
  if (entry.depth > verifier_.code().max_stack) return malformed("bad type array size");
  return {};
}

Status StackMap::decode_types(Reader& in, unsigned count, std::vector<Type>& slots, Entry& entry) {
  for (; count > 0; --count) {
    if (!in.has(1)) return garbled(kTruncated);
    const uint8_t item = in.u1();
    if (item < kSimpleItems.size()) {
      const Type type = kSimpleItems[item];
      slots.push_back(type);
      if (type.is_wide()) slots.push_back(type.high());
      entry.is_this_uninitialized |= type == kUninitializedThis;
    } else if (item == kObjectItem) {
      const uint16_t index = TRY(decode_u2(in));
      if (verifier_.file().tag(index) != classfile::ConstantTag::kClass) return garbled("bad class index");
      slots.push_back(verifier_.constants().class_type(index));
    } else if (item == kUninitializedItem) {
      const uint16_t bci = TRY(decode_u2(in));
      if (!verifier_.starts_instruction(bci) || Opcode{verifier_.code().bytecode[bci]} != Opcode::kNew) {
        return malformed("bad offset for Uninitialized");
      }
      slots.emplace_back(Type::Kind::kUninitialized, bci);
    } else {
      return garbled("bad verification type");
    }
  }
  return {};
}

Result<uint16_t, Rejected> StackMap::decode_u2(Reader& in) {
  if (!in.has(2)) return garbled(kTruncated);
  return in.u2();
}

Rejected StackMap::malformed(std::string_view fault) {
  return verifier_.malformed(fmt::format("StackMapTable format error: {}", fault));
}

Rejected StackMap::garbled(std::string_view fault) {
  is_garbled_ = true;
  return malformed(fault);
}

size_t StackMap::find(uint32_t bci) const {
  const auto found = std::partition_point(entries_.begin(), entries_.end(),
                                          [bci](const Entry& entry) { return entry.bci < bci; });
  return found != entries_.end() && found->bci == bci ? found - entries_.begin() : size();
}

}  // namespace bromo::verifier
