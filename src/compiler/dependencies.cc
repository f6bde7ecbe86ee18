#include "compiler/dependencies.h"

#include <algorithm>

#include "model/class.h"

namespace bromo::compiler {
namespace {

const Class* context_of(const Assumption& assumption) {
  return assumption.kind == Assumption::Kind::kCallSiteTarget ? nullptr : assumption.klass;
}

}  // namespace

void Dependencies::add(InstalledCode& code) {
  for (const Assumption& assumption : code.assumptions) {
    std::vector<Dependents>& known = by_context_[context_of(assumption)];
    const auto same = std::find_if(known.begin(), known.end(),
                                   [&](const Dependents& other) { return other.assumption == assumption; });
    if (same != known.end()) {
      same->codes.push_back(&code);
    } else {
      known.push_back({assumption, {&code}});
    }
  }
}

void Dependencies::remove(const InstalledCode& code) {
  for (const Assumption& assumption : code.assumptions) {
    const auto known = by_context_.find(context_of(assumption));
    if (known == by_context_.end()) continue;
    for (Dependents& dependents : known->second) {
      if (dependents.assumption == assumption) std::erase(dependents.codes, &code);
    }
    std::erase_if(known->second, [](const Dependents& dependents) { return dependents.codes.empty(); });
    if (known->second.empty()) by_context_.erase(known);
  }
}

void Dependencies::collect_broken(const Class* context, std::vector<InstalledCode*>& broken) const {
  const auto known = by_context_.find(context);
  if (known == by_context_.end()) return;
  for (const auto& [assumption, codes] : known->second) {
    if (!holds(assumption)) broken.insert(broken.end(), codes.begin(), codes.end());
  }
}

std::vector<InstalledCode*> Dependencies::broken_by(const Class& new_class) const {
  std::vector<InstalledCode*> broken;
  for (const Class* super = new_class.super; super != nullptr; super = super->super) {
    collect_broken(super, broken);
  }
  for (const SupertypeSlot& slot : new_class.supertype_table()) {
    if (slot.type != ClassId{} && class_at(slot.type).is_interface())
      collect_broken(&class_at(slot.type), broken);
  }
  return broken;
}

std::vector<InstalledCode*> Dependencies::broken_by_call_sites() const {
  std::vector<InstalledCode*> broken;
  collect_broken(nullptr, broken);
  return broken;
}

}  // namespace bromo::compiler
