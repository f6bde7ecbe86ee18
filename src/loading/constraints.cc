#include "loading/constraints.h"

#include <algorithm>
#include <map>
#include <string>

#include "loading/loader_data.h"
#include "support/immortal.h"

namespace bromo {
namespace {

// Loaders that must all give the same class for one name.
struct Agreement {
  const Class* type = nullptr;  // Null until one of them has loaded it.
  std::vector<const Loader*> loaders;
};

using Agreements = std::vector<Agreement>;
struct Constraints : std::map<std::string, Agreements, std::less<>> {};

// Only the JDK's own loaders may define these, so no two loaders can differ on one.
bool is_protected_name(std::string_view name) { return name.starts_with("java/"); }

Agreements::iterator agreement_of(Agreements& agreements, const Loader& loader) {
  return std::find_if(agreements.begin(), agreements.end(), [&](const Agreement& agreement) {
    return std::find(agreement.loaders.begin(), agreement.loaders.end(), &loader) != agreement.loaders.end();
  });
}

size_t join(Agreements& agreements, const Loader& loader, std::string_view name) {
  const auto index = static_cast<size_t>(agreement_of(agreements, loader) - agreements.begin());
  if (index == agreements.size()) agreements.push_back({loader.classes.find(name), {&loader}});
  return index;
}

bool constrain(std::string_view name, const Loader& first, const Loader& second) {
  if (is_protected_name(name)) return true;
  const std::lock_guard lock(loading_mutex());
  if (const Class* one = first.classes.find(name), *other = second.classes.find(name);
      one != nullptr && other != nullptr)
    return one == other;

  Agreements& agreements = immortal<Constraints>()[std::string(name)];
  const size_t kept_index = join(agreements, first, name);
  const size_t merged_index = join(agreements, second, name);
  if (kept_index == merged_index) return true;
  Agreement& kept = agreements[kept_index];
  const Agreement& merged = agreements[merged_index];
  if (kept.type == nullptr) kept.type = merged.type;
  if (merged.type != nullptr && merged.type != kept.type) return false;
  kept.loaders.insert(kept.loaders.end(), merged.loaders.begin(), merged.loaders.end());
  agreements.erase(agreements.begin() + static_cast<ptrdiff_t>(merged_index));
  return true;
}

}  // namespace

std::string_view constrain_descriptor(std::string_view descriptor, Loader& first, Loader& second) {
  if (&first == &second) return {};
  // Outside a class name, an L can only begin one.
  for (size_t start = descriptor.find('L'); start != std::string_view::npos;) {
    const size_t end = descriptor.find(';', start);
    const std::string_view name = descriptor.substr(start + 1, end - start - 1);
    if (!constrain(name, first, second)) return name;
    start = descriptor.find('L', end);
  }
  return {};
}

const Class* settle_constraint(const Loader& loader, const Class& type) {
  auto& constraints = immortal<Constraints>();
  const auto named = constraints.find(type.name);
  if (named == constraints.end()) return nullptr;
  const auto agreement = agreement_of(named->second, loader);
  if (agreement == named->second.end()) return nullptr;
  if (agreement->type == nullptr) agreement->type = &type;
  return agreement->type != &type ? agreement->type : nullptr;
}

void purge_constraints() {
  auto& constraints = immortal<Constraints>();
  for (auto& [name, agreements] : constraints) {
    for (Agreement& agreement : agreements) {
      std::erase_if(agreement.loaders, [](const Loader* loader) { return loader->group.is_dead(); });
      if (agreement.type != nullptr && ClassGroup::of(*agreement.type).is_dead()) agreement.type = nullptr;
    }
    std::erase_if(agreements, [](const Agreement& agreement) { return agreement.loaders.size() < 2; });
  }
  std::erase_if(constraints, [](const auto& named) { return named.second.empty(); });
}

}  // namespace bromo
