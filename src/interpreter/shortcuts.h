#pragma once

// Library methods that a C++ leaf can mostly complete, with no frame, no JNI transition and no bytecode.

#include <cstdint>
#include <span>
#include <string_view>

#include "abi/frames.h"
#include "model/method.h"

namespace bromo::interpreter {

// Comes back in rax and rdx. Unless `done`, the method runs in the ordinary way, and may then throw.
struct Outcome {
  abi::Slot result;
  uint64_t done;
};

struct Shortcut {
  std::string_view name;
  // Gets the first eight argument slots. It reaches no safepoint.
  Outcome (*run)(const abi::Slot* arguments);
  std::string_view descriptor = {};  // Empty if the name is enough.
};

struct ClassShortcuts {
  std::string_view holder;
  std::span<const Shortcut> shortcuts;
};

std::span<const ClassShortcuts> all_shortcuts();

void generate_shortcut_entries();
// For a method that the library marks as an intrinsic candidate. Null if it has no shortcut.
const void* shortcut_entry(const Method& method);

}  // namespace bromo::interpreter
