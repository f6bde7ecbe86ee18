#include "verifier/verifier.h"

#include <cstdint>
#include <utility>

#include "support/function_ref.h"
#include "verifier/method_verifier.h"
#include "verifier/type_checker.h"
#include "verifier/type_inference.h"

namespace bromo::verifier {
namespace {

using classfile::MethodInfo;

constexpr uint16_t kFirstVersionWithStackMaps = 50;

Status verify_methods(MethodVerifier& verifier, FunctionRef<Status(const MethodInfo&)> verify_one) {
  for (const MethodInfo& method : verifier.file().methods()) {
    if (!method.has_code()) continue;
    const Status status = verify_one(method);
    const bool has_thrown = !status.ok() && verifier.failure().kind == VerifyFailure::Kind::kThrown;
    if (verifier.types().has_overflowed() && !has_thrown) return verifier.too_complex();
    if (!status.ok()) return status;
  }
  return {};
}

}  // namespace

Result<void, VerifyFailure> verify(const classfile::ClassFile& file, ClassHierarchy& hierarchy) {
  MethodVerifier verifier(file, hierarchy);
  if (file.major_version() >= kFirstVersionWithStackMaps) {
    TypeChecker checker(verifier);
    if (verify_methods(verifier, [&](const MethodInfo& method) { return checker.check(method); }).ok())
      return {};
    const bool may_fail_over = file.major_version() == kFirstVersionWithStackMaps &&
                               !checker.met_garbled_stack_map() &&
                               verifier.failure().kind != VerifyFailure::Kind::kThrown;
    if (!may_fail_over) return std::move(verifier.failure());
  }
  if (verify_methods(verifier, [&](const MethodInfo& method) { return infer_types(verifier, method); }).ok())
    return {};
  return std::move(verifier.failure());
}

}  // namespace bromo::verifier
