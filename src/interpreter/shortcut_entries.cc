#include <atomic>
#include <cstddef>

#include "interpreter/shortcuts.h"
#include "interpreter/tables.h"
#include "x64/frame_assembler.h"
#include "x64/method_stubs.h"

namespace bromo::interpreter {
namespace {

using x64::Cc;
using x64::Label;

// The entries are in the order of all_shortcuts(), and this far apart.
constexpr uint32_t kEntrySize = 32;
const uint8_t* first_entry = nullptr;

using FallbackCell = std::atomic<const void*>;

const void* find_fallback(Method& method, FallbackCell& cell) {
  const void* entry = method.flags.is_native() ? x64::native_wrapper(method) : tables().entry;
  cell.store(entry, std::memory_order_release);
  return entry;
}

// Each entry passes its function in rax and its FallbackCell in r13 to the code that they share.
class ShortcutGenerator : x64::FrameAssembler {
 public:
  const uint8_t* generate() {
    Label shared;
    for (const ClassShortcuts& holder : all_shortcuts()) {
      auto* cell = new FallbackCell[holder.shortcuts.size()]();
      for (const Shortcut& shortcut : holder.shortcuts) {
        mov(rax, reinterpret_cast<uintptr_t>(shortcut.run));
        mov(r13, reinterpret_cast<uintptr_t>(cell++));
        jump(shared);
        align_to(kEntrySize);
      }
    }

    Label declined;
    Label has_fallback;
    bind(shared);
    push_argument_registers();
    mov(rdi, rsp);
    call(rax);
    test(edx, edx);
    jump_if(Cc::kZero, declined, x64::Reach::kShort);
    add(rsp, kPushedArgumentsSize);
    ret();

    bind(declined);
    pop_argument_registers();
    mov(rax, qword[r13]);
    test(rax, rax);
    jump_if(Cc::kNotZero, has_fallback);
    call_keeping_arguments(find_fallback);
    bind(has_fallback);
    jmp(rax);
    return install(CodeKind::kStub, "shortcuts");
  }
};

}  // namespace

void generate_shortcut_entries() { first_entry = ShortcutGenerator().generate(); }

const void* shortcut_entry(const Method& method) {
  const uint8_t* entry = first_entry;
  for (const ClassShortcuts& holder : all_shortcuts()) {
    if (holder.holder != method.holder->name) {
      entry += holder.shortcuts.size() * kEntrySize;
      continue;
    }
    const std::string_view name = method.name();
    for (const Shortcut& shortcut : holder.shortcuts) {
      if (shortcut.name == name &&
          (shortcut.descriptor.empty() || shortcut.descriptor == method.descriptor())) {
        return entry;
      }
      entry += kEntrySize;
    }
  }
  return nullptr;
}

}  // namespace bromo::interpreter
