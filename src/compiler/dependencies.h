#pragma once

#include <unordered_map>
#include <vector>

#include "compiler/installed_code.h"

namespace bromo::compiler {

// Finds the code whose assumptions a change may have broken. Not thread-safe.
class Dependencies {
 public:
  void add(InstalledCode& code);
  void remove(const InstalledCode& code);

  // Both may list a code twice.
  std::vector<InstalledCode*> broken_by(const Class& new_class) const;
  std::vector<InstalledCode*> broken_by_call_sites() const;

 private:
  // Many methods make the same assumption, which is then checked once.
  struct Dependents {
    Assumption assumption;
    std::vector<InstalledCode*> codes;
  };

  void collect_broken(const Class* context, std::vector<InstalledCode*>& broken) const;

  // By the class whose subtypes matter. Call sites are under null.
  std::unordered_map<const Class*, std::vector<Dependents>> by_context_;
};

}  // namespace bromo::compiler
