#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <new>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "model/ref.h"

namespace bromo {

// Holds all metadata of one class loader or weak hidden class, and gives it back at once when destroyed.
// Thread-safe, and never reaches a safepoint. Memory comes zeroed and 8-aligned, within reach of the base.
// Allocation does not fail: class definition checks metadata_committed() against the limit beforehand.
class MetadataArena {
 public:
  explicit MetadataArena(bool unloadable) : unloadable_(unloadable) {}
  ~MetadataArena();

  bool unloadable() const { return unloadable_; }

  // For what is written once, so that its pages can be shared between processes.
  void* allocate_stable(size_t bytes);
  void* allocate(size_t bytes);
  // For what is often never touched, so that its pages need not be resident.
  void* allocate_sparse(size_t bytes);
  // In the class region, 64-aligned.
  void* allocate_class(size_t bytes);

  // A root slot that lasts as long as the arena: weak if the arena is unloadable. See
  // runtime/metadata_roots.h.
  Ref* new_root(Ref value);

  template <typename T, typename... Args>
  T* make(Args&&... arguments) {
    return new (allocate(sizeof(T))) T(std::forward<Args>(arguments)...);
  }
  template <typename T>
  std::span<T> copy(std::span<const T> source) {
    const std::span<T> stored = make_array<T>(source.size());
    std::copy(source.begin(), source.end(), stored.begin());
    return stored;
  }
  // The elements are zero bytes; no constructor runs.
  template <typename T>
  std::span<T> make_array(size_t count) {
    return {static_cast<T*>(allocate(sizeof(T) * count)), count};  // NOLINT(bugprone-sizeof-expression)
  }
  std::string_view copy(std::string_view text);

 private:
  struct Cursor {
    std::byte* next = nullptr;
    std::byte* end = nullptr;
    size_t chunk_size = 0;
  };

  void* bump(Cursor& cursor, size_t bytes);

  const bool unloadable_;
  std::mutex mutex_;
  Cursor stable_;
  Cursor changing_;
  Cursor sparse_;
  Cursor classes_;
  // Both stay empty unless it is unloadable, which leaves the others plain data.
  std::vector<std::span<std::byte>> chunks_;
  std::vector<Ref*> roots_;
};

// The parts of the two regions that have ever been handed out.
std::span<std::byte> used_metadata_region();
std::span<std::byte> used_class_region();

// Bytes that arenas hold now.
size_t metadata_committed();
// Whether the regions have room for `bytes` more, and a margin for what existing classes may yet need.
bool metadata_has_room(size_t bytes);

}  // namespace bromo
