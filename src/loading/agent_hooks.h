#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "classfile/class_file.h"
#include "model/class.h"
#include "runtime/handle.h"

namespace bromo {

struct Module;

// A class file on its way to being defined, or to replacing that of a class.
struct ClassSource {
  Loader* loader;
  std::string_view name;  // Empty if it is not known.
  Handle protection_domain;
  classfile::Bytes bytes;
  Class* redefined = nullptr;
  bool is_retransformation = false;
};

// What agents have made of it. Each part is absent if its agents changed nothing.
struct Transformation {
  std::optional<std::vector<uint8_t>> lasting;     // By those that are not asked again on retransformation.
  std::optional<std::vector<uint8_t>> repeatable;  // By those that are, from the former's result.

  bool changed() const { return lasting || repeatable; }
  // Where a retransformation starts.
  classfile::Bytes base(classfile::Bytes given) const { return lasting ? *lasting : given; }
  classfile::Bytes result(classfile::Bytes given) const { return repeatable ? *repeatable : base(given); }
};

// How agents take part in loading. Those calls that take a Thread may run Java code, but throw nothing.
class AgentHooks {
 public:
  virtual Transformation transform(Thread& thread, const ClassSource& source) = 0;
  // A class of the module was changed, and may now call its agent.
  virtual void module_transformed(Thread& thread, const Module& module) = 0;
  virtual void class_loaded(Thread& thread, Class& type) = 0;
  virtual void class_linked(Thread& thread, Class& type) = 0;

  // In the agents' libraries; null if none has it.
  virtual const void* find_symbol(const char* name) = 0;
  // An agent may put a prefix on a native method's name, and give the old name to a wrapper. Null if none
  // has.
  virtual const Method* wrapper_of(const Method& native) = 0;

 protected:
  ~AgentHooks() = default;
};

// Null until there is an agent.
inline std::atomic<AgentHooks*> agent_hooks = nullptr;

}  // namespace bromo
