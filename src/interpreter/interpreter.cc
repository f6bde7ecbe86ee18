#include "interpreter/interpreter.h"

#include "interpreter/generator.h"
#include "interpreter/shortcuts.h"
#include "interpreter/tables.h"
#include "runtime/services.h"
#include "x64/method_stubs.h"

namespace bromo::interpreter {
namespace {

const void* default_entry(const Method& method) {
  if (method.handle_intrinsic != HandleIntrinsic::kNone)
    return x64::handle_intrinsic_entry(method.handle_intrinsic);
  if (method.flags.is_abstract()) return x64::abstract_method_entry();
  if (method.is_intrinsic_candidate) {
    if (const void* shortcut = shortcut_entry(method)) return shortcut;
  }
  return method.flags.is_native() ? x64::unwrapped_native_entry() : tables().entry;
}

}  // namespace

void generate() {
  x64::generate_stubs();
  Generator().generate();
  generate_shortcut_entries();
  set_tiering({UINT32_MAX, UINT32_MAX, nullptr, nullptr});
  generated_code.default_entry = default_entry;
}

const ResumePoints& resume_points() { return tables().resume_points; }

void set_tiering(const Tiering& tiering) { tables().tiering = tiering; }

}  // namespace bromo::interpreter
