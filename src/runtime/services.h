#pragma once

// What the runtime needs from later layers. Each fills in its own part before Java runs.

#include <cstdint>
#include <string_view>

#include "abi/frames.h"
#include "support/result.h"

namespace bromo {

class Thread;
struct Class;
struct Method;
namespace gc {
class WorldStopped;
}

struct GeneratedCode {
  // Makes an abi::EntryFrame from last_java_sp, calls the method, and restores last_java_sp. `slots` holds
  // the first eight argument slots; the rest are in extra_arguments already.
  abi::Slot (*call_java)(Thread* thread, Method* method, const abi::Slot* slots) = nullptr;

  // Where an exception goes on, still pending, with rsp at the frame's sp. A native wrapper's frame is never
  // the target: it looks for an exception itself when its function returns.
  const uint8_t* entry_frame_catch = nullptr;
  const uint8_t* interpreter_catch = nullptr;

  // Where the interpreter goes on, with its registers as they were, when it touches null.
  const uint8_t* interpreter_null_fault = nullptr;

  // Where a continuation's oldest frame returns to, and where its newest goes once it has been frozen.
  const uint8_t* continuation_return = nullptr;
  const uint8_t* leave_continuation = nullptr;

  // A method's entry when it has no compiled code. Called for every method as its class is defined.
  const void* (*default_entry)(const Method& method) = nullptr;
};

struct ClassServices {
  Result<Class*> (*load_boot_class)(Thread& thread, std::string_view name) = nullptr;
  Result<void> (*initialize)(Thread& thread, Class& type) = nullptr;
  void (*unload_dead_classes)(const gc::WorldStopped& world) = nullptr;
};

extern GeneratedCode generated_code;
extern ClassServices class_services;

}  // namespace bromo
