#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "verifier/verifier.h"

namespace bromo::verifier {

// p/Test extends q/Base, whose members called `guarded` are protected. Dog and Cat extend Animal.
class FakeHierarchy final : public ClassHierarchy {
 public:
  std::set<std::string> loaded;

  Result<bool> is_interface(std::string_view name) override {
    TRY(load(name));
    return name == "Face";
  }
  Result<bool> is_subclass(std::string_view name, std::string_view ancestor) override {
    TRY(load(name));
    return descends(name, ancestor);
  }
  bool has_superclass_named(std::string_view name) override { return descends("q/Base", name); }
  Result<bool> is_protected_in_other_package(std::string_view, std::string_view name,
                                             std::string_view) override {
    return name == "guarded" || name == "clone";
  }

 private:
  static constexpr std::string_view kRoot = "java/lang/Object";

  Result<void> load(std::string_view name) {
    loaded.emplace(name);
    if (name != kRoot && !superclasses_.contains(name)) return Thrown{};
    return {};
  }
  bool descends(std::string_view name, std::string_view ancestor) const {
    return name == ancestor || (name != kRoot && descends(superclasses_.at(name), ancestor));
  }

  const std::map<std::string_view, std::string_view> superclasses_ = {
      {"p/Test", "q/Base"}, {"q/Base", kRoot}, {"Dog", "Animal"},           {"Cat", "Animal"},
      {"Animal", kRoot},    {"Face", kRoot},   {"java/lang/String", kRoot}, {"java/lang/Throwable", kRoot},
  };
};

}  // namespace bromo::verifier
