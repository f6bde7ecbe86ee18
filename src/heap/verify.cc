#include "heap/verify.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "heap/roots.h"
#include "support/format.h"
#include "support/heap_options.h"

namespace bromo::gc {
namespace {

class Verification {
 public:
  explicit Verification(const HeapShape& shape)
      : shape_(shape), reached_(shape.occupied.back().end), covered_(shape.occupied.back().end) {}

  void add_root(Ref object, std::string_view kind) {
    if (const char* fault = reach(object))
      fail(fmt::format("{} holds {:#x}, which {}", kind, object.bits(), fault));
  }

  Result<void, std::string> finish() {
    while (!pending_.empty() && error_.empty()) {
      const Ref object = pending_.back();
      pending_.pop_back();
      scan(object);
    }
    if (error_.empty()) return {};
    return error_;
  }

 private:
  void fail(std::string error) {
    if (error_.empty()) error_ = std::move(error);
  }

  bool is_old(Ref object) const { return shape_.occupied.front().contains(object); }

  // Null if the object is sound.
  const char* reach(Ref object) {
    if (!object) return nullptr;
    if (immortal_objects().contains(object)) return reached_.test(object.bits()) ? nullptr : enqueue(object);
    const auto space = std::find_if(shape_.occupied.begin(), shape_.occupied.end(),
                                    [&](WordRange range) { return range.contains(object); });
    if (space == shape_.occupied.end()) return "lies outside the used parts of the heap";
    if (reached_.test(object.bits())) return nullptr;
    if (is_old(object) && !shape_.starts.bits().test(object.bits()))
      return "is not the start of an old object";

    const uint64_t head = raw_field<uint64_t>(object, 0);
    if ((head & (header::kSelfForwarded | header::kCollectorBits | uint64_t{1} << 63)) != 0) {
      return "has a collector's bits in its header";
    }
    const Class& type = class_of(object);
    if (type.name.empty() || type.is_primitive() ||
        (!type.is_array() && type.instance_size < header::kSize)) {
      return "has no class";
    }
    const WordRange extent = extent_of(object);
    if (extent.end <= extent.begin || extent.end > space->end) return "runs past the end of its space";
    if (covered_.find_set(extent) != extent.end) return "overlaps another object";
    if (is_old(object) && shape_.starts.bits().find_set({extent.begin + 1, extent.end}) != extent.end) {
      return "has an object start inside it";
    }
    covered_.set_range(extent);
    return enqueue(object);
  }

  const char* enqueue(Ref object) {
    reached_.merge<false>(object.bits(), Bitmap::bit(object.bits()));
    pending_.push_back(object);
    return nullptr;
  }

  bool needs_card(Ref object, Ref target) const {
    if (!target || is_immortal(target)) return false;
    return is_immortal(object) || (is_old(object) && !is_old(target));
  }

  void scan(Ref object) {
    const Class& type = class_of(object);
    if (type.unloadable && !*type.mirror)
      fail(fmt::format("an instance of {} outlived its class", type.name));
    const bool header_is_dirty = !type.is_array() && *card_at(object.bits()) == kDirtyCard;
    for_each_slot(object, type, [&](const Ref* slot) {
      const char* fault = reach(*slot);
      if (fault == nullptr && needs_card(object, *slot) && !header_is_dirty &&
          *card_at(position_of(slot)) != kDirtyCard) {
        fault = "is younger, but the card is clean";
      }
      if (fault == nullptr) return;
      fail(fmt::format("offset {} of the {} at {:#x} holds {:#x}, which {}",
                       reinterpret_cast<const std::byte*>(slot) - object.address(), type.name, object.bits(),
                       slot->bits(), fault));
    });
  }

  const HeapShape& shape_;
  Bitmap reached_;
  Bitmap covered_;
  std::vector<Ref> pending_;
  std::string error_;
};

}  // namespace

Result<void, std::string> verify_heap(const WorldStopped& world, Host& host, const HeapShape& shape) {
  Verification verification(shape);
  for_each_strong_root(
      world, host, [&](Ref& slot) { verification.add_root(slot, "a strong root"); },
      [&](Ref mirror) { verification.add_root(mirror, "a running class's mirror slot"); });
  for (const Ref root : all_roots(RootStrength::kWeak)) verification.add_root(root, "a weak root slot");
  return verification.finish();
}

void poison(WordRange freed) {
  if (heap_options().verify_heap) std::memset(address_at(freed.begin), 0xfd, bytes_in(freed.size()));
}

}  // namespace bromo::gc
