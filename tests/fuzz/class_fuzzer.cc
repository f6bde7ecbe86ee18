// Feeds libFuzzer's bytes to the parser, the verifier and the analyses that trust them.
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "verifier/analyses.h"
#include "verifier/verifier.h"

namespace bromo {
namespace {

// Says yes to most questions, so that the fuzzer gets deep into any real class.
class LenientHierarchy final : public verifier::ClassHierarchy {
 public:
  Result<bool> is_interface(std::string_view name) override { return name.ends_with("able"); }
  Result<bool> is_subclass(std::string_view name, std::string_view /*ancestor*/) override {
    if (name.ends_with('?')) return Thrown{};
    return name != "java/lang/Object";
  }
  bool has_superclass_named(std::string_view name) override { return name.size() % 8 != 7; }
  Result<bool> is_protected_in_other_package(std::string_view /*holder*/, std::string_view name,
                                             std::string_view /*descriptor*/) override {
    return name == "clone";
  }
};

void examine(classfile::Bytes bytes) {
  std::vector<std::byte> memory;
  auto parsed = classfile::parse(bytes, {}, [&](size_t size) {
    memory.resize(size);
    return memory.data();
  });
  if (!parsed.ok()) return;
  const classfile::ClassFile& file = *parsed.value();
  for (const classfile::RecordComponent& component : file.record_components())
    component.attributes.signature();
  file.enclosing_method();

  LenientHierarchy hierarchy;
  if (!verifier::verify(file, hierarchy).ok()) return;
  for (const classfile::MethodInfo& method : file.methods()) {
    method.parameters();
    for (const uint16_t index : method.exceptions()) BROMO_CHECK(!file.class_name(index).empty());
    if (method.has_code()) classfile::check_analyses(file, method);
  }
}

}  // namespace
}  // namespace bromo

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  bromo::examine({data, size});
  return 0;
}
