#pragma once

#include <span>

#include "heap/heap.h"
#include "model/class.h"
#include "runtime/handle.h"

namespace bromo {

// How the compiler hears of changes that may break its assumptions.
class LoadingObserver {
 public:
  // The class has joined the hierarchy, but cannot be used until this returns. No lock is held.
  virtual void class_added(Thread& thread, Class& type) = 0;
  // Called after every collection that cleared weak root slots, with the classes about to be freed, if any.
  virtual void classes_unloading(const gc::WorldStopped& world, std::span<Class* const> dead) = 0;
  // CallSite.target has just been changed.
  virtual void call_site_retargeted(Thread& thread, Handle call_site) = 0;
  // Runs `replace`, which gives the classes' methods new bodies, once no compiled code holds the old ones.
  virtual void redefine(Thread& thread, std::span<Class* const> classes,
                        FunctionRef<void(const gc::WorldStopped&)> replace) = 0;

 protected:
  ~LoadingObserver() = default;
};

// Null when nothing is compiled.
extern LoadingObserver* loading_observer;

}  // namespace bromo
