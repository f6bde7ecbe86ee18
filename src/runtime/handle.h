#pragma once

#include "model/class.h"
#include "model/ref.h"
#include "runtime/thread.h"

namespace bromo {

// A reference that survives safepoints: the address of a slot that collectors update. It is a JNI jobject
// too. Functions that may reach a safepoint take and return Handles; those that cannot may use Refs.
class Handle {
 public:
  Handle() = default;
  explicit Handle(Ref* slot) : slot_(slot) {}
  // Lasts until the innermost HandleScope ends, or the native method returns. Null takes no slot.
  Handle(Thread& thread, Ref object) {
    if (!object) return;
    if (thread.handle_top == thread.handle_limit) fatal("too many local references");
    slot_ = thread.handle_top++;
    *slot_ = object;
  }

  Ref operator*() const { return slot_ != nullptr ? *slot_ : Ref(); }
  explicit operator bool() const { return static_cast<bool>(**this); }
  Ref* slot() const { return slot_; }

 private:
  Ref* slot_ = nullptr;
};

class HandleScope {
 public:
  explicit HandleScope(Thread& thread) : thread_(thread), top_(thread.handle_top) {}
  ~HandleScope() { thread_.handle_top = top_; }
  HandleScope(const HandleScope&) = delete;

  // Frees the scope's handles, and makes one for `object` in the enclosing scope.
  Handle escape(Ref object) {
    thread_.handle_top = top_;
    const Handle escaped(thread_, object);
    top_ = thread_.handle_top;
    return escaped;
  }

 private:
  Thread& thread_;
  Ref* top_;
};

// Keeps the class from being unloaded, as any handle to its mirror, loader or an instance does.
Handle mirror_of(Thread& thread, const Class& type);

}  // namespace bromo
