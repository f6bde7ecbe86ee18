#include "heap/references.h"

#include <atomic>

#include "heap/object_scan.h"
#include "model/root_table.h"
#include "support/heap_options.h"
#include "support/log.h"
#include "support/os.h"

namespace bromo::gc {

References::References() : pending_(new_root(RootStrength::kStrong, Ref())) {}

void References::keep_soft_for(size_t free_bytes) {
  soft_lifetime_millis_ =
      static_cast<int64_t>(free_bytes / kMiB) * heap_options().soft_ref_lru_policy_ms_per_mb;
}

bool References::is_discoverable(Ref reference, const Class& type) const {
  const LibraryFields& fields = library::fields;
  switch (type.reference_strength) {
    case ReferenceStrength::kStrong:
      return false;
    case ReferenceStrength::kSoft:
      return clock_millis_ - raw_field<int64_t>(reference, fields.soft_reference_timestamp.offset) >
             soft_lifetime_millis_;
    case ReferenceStrength::kFinal:
      return !*slot_at(reference, fields.reference_next.offset);
    default:
      return true;
  }
}

void References::enqueue(Ref reference) {
  store_ref(reference, library::fields.reference_discovered.offset, *pending_);
  store_root(pending_, reference);
  enqueued_ = true;
}

void References::process(Discovered& discovered, Trace& trace) {
  if (discovered.empty()) return;
  std::vector<Ref> dead;
  Discovered finals;
  Discovered phantoms;
  const auto clear_if_dead = [&](Ref reference) {
    Ref* referent = referent_slot(reference);
    if (!*referent) return;
    if (trace.is_live(*referent)) return trace.keep_alive(referent);
    *referent = Ref();
    dead.push_back(reference);
  };

  for (const Ref reference : discovered) {
    const ReferenceStrength strength = class_of(reference).reference_strength;
    if (strength == ReferenceStrength::kFinal) {
      finals.push_back(reference);
    } else if (strength == ReferenceStrength::kPhantom) {
      phantoms.push_back(reference);
    } else {
      clear_if_dead(reference);
    }
  }

  // All are judged before any is revived, so that objects that die together are finalised together.
  for (const Ref reference : finals) {
    const Ref referent = *referent_slot(reference);
    const uint32_t next = library::fields.reference_next.offset;
    if (!referent || trace.is_live(referent) || *slot_at(reference, next)) continue;
    store_ref(reference, next, reference);
    dead.push_back(reference);
  }
  for (const Ref reference : finals) trace.keep_alive(referent_slot(reference));
  trace.finish();

  for (const Ref reference : phantoms) clear_if_dead(reference);
  trace.finish();

  for (const Ref reference : dead) enqueue(reference);
  BROMO_LOG(kDebug, LogTag::kGcRef, "Discovered {} references, enqueued {}", discovered.size(), dead.size());
  discovered.clear();
}

void References::publish(const WorldStopped& world, Host& host) {
  clock_millis_ = uptime_nanos() / 1'000'000;
  const Class* soft = library::classes.soft_reference;
  if (soft != nullptr && soft->mirror != nullptr && *soft->mirror) {
    raw_field<int64_t>(*soft->mirror, library::fields.soft_reference_clock.offset) = clock_millis_;
  }
  if (std::exchange(enqueued_, false)) host.references_pending(world);
}

bool References::has_pending() const { return static_cast<bool>(load_root(pending_)); }

Ref References::take_pending() { return std::atomic_ref(*pending_).exchange(Ref()); }

bool clear_dead_weak_roots(const Trace& trace) {
  bool cleared = false;
  for (Ref& slot : all_roots(RootStrength::kWeak)) {
    if (!slot || trace.is_live(slot)) continue;
    slot = Ref();
    cleared = true;
  }
  return cleared;
}

}  // namespace bromo::gc
