#include "heap/immortal.h"

#include "heap/cards.h"
#include "support/check.h"

namespace bromo::gc {
namespace {

constinit WordRange objects{kImmortalStart, kImmortalStart};
constinit std::span<const uint32_t> first_objects;

}  // namespace

void adopt_immortal(size_t bytes, std::span<const uint32_t> first_object_of_card) {
  BROMO_CHECK(bytes <= kImmortalCapacity && first_object_of_card.size() * kCardWords >= words_in(bytes));
  objects.end = objects.begin + words_in(bytes);
  first_objects = first_object_of_card;
}

WordRange immortal_objects() { return objects; }

void for_each_immortal_root(FunctionRef<void(Ref&)> visit) {
  Ref last_instance;
  const WordRange carded{objects.begin, align_up(objects.end, kCardWords)};
  for_each_dirty_run(card_at(carded.begin), carded, [&](WordRange run) {
    const Word end = std::min(run.end, objects.end);
    for (Word at = first_objects[(run.begin - objects.begin) / kCardWords]; at < end;
         at = extent_of(ref_at(at)).end) {
      const Ref object = ref_at(at);
      // An instance is visited whole, and may reach into several runs.
      if (!class_of(object).is_array() && std::exchange(last_instance, object) == object) continue;
      for_each_carded_slot(object, run, [&](Ref* slot) {
        if (!is_immortal(*slot)) visit(*slot);
      });
    }
  });
}

void for_each_reference_offset(Ref object, FunctionRef<void(size_t)> visit) {
  for_each_slot(object, class_of(object), [&](const Ref* slot) {
    visit(static_cast<size_t>(reinterpret_cast<const std::byte*>(slot) - object.address()));
  });
}

}  // namespace bromo::gc
