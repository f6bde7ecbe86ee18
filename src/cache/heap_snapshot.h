#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "heap/heap.h"
#include "model/ref.h"

namespace bromo::cache {

// A copy of all that the strong root slots reach, laid out as the immortal space. Threads are not roots, and
// references of every strength count as strong.
class HeapSnapshot {
 public:
  explicit HeapSnapshot(const gc::WorldStopped& world);

  // Where an object will be, or null if it was not reached.
  Ref copy_of(Ref object) const;

  std::vector<std::byte> objects;
  std::vector<Ref> roots;
  std::vector<uint32_t> first_object_of_card;

 private:
  Ref reach(Ref object);
  void copy_reached();

  std::unordered_map<uint32_t, Ref> copies_;
  std::vector<Ref> unfinished_;
};

}  // namespace bromo::cache
