#include "classfile/bytecodes.h"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace bromo::classfile {
namespace {

constexpr uint8_t copy_letters(std::string_view letters, std::span<char> to) {
  uint8_t slots = 0;
  for (size_t i = 0; i < letters.size(); ++i) {
    to[i] = letters[i];
    slots += letters[i] == 'J' || letters[i] == 'D' ? 2 : 1;
  }
  return slots;
}

// `general` is iload or istore, and `first_short` is iload_0 or istore_0.
constexpr void describe_family(OpcodeInfo& info, Opcode opcode, Opcode general, Opcode first_short,
                               LocalUse use) {
  constexpr unsigned kTypes = 5;
  if (opcode - general < kTypes) {
    info.local_use = use;
    info.local_type = kOpcodeTypes[opcode - general];
  } else if (opcode - first_short < 4 * kTypes) {
    info.local_use = use;
    info.local_type = kOpcodeTypes[(opcode - first_short) / 4];
    info.local_index = (opcode - first_short) % 4;
  }
}

constexpr OpcodeInfo describe(Opcode opcode, uint8_t length, std::string_view effect, Control control) {
  OpcodeInfo info{.length = length, .control = control, .has_fixed_effect = !effect.empty()};
  if (info.has_fixed_effect) {
    info.popped_slots = copy_letters(effect.substr(0, effect.find(':')), info.pops);
    info.pushed_slots = copy_letters(effect.substr(effect.find(':') + 1), info.pushes);
  }
  describe_family(info, opcode, Opcode::kIload, Opcode::kIload0, LocalUse::kLoad);
  describe_family(info, opcode, Opcode::kIstore, Opcode::kIstore0, LocalUse::kStore);
  if (opcode == Opcode::kIinc) {
    info.local_use = LocalUse::kIncrement;
    info.local_type = ValueType::kInt;
  } else if (opcode == Opcode::kRet) {
    info.local_use = LocalUse::kRet;
    info.local_type = ValueType::kReference;
  }
  return info;
}

bool is_whole_switch(std::span<const uint8_t> code, uint32_t bci) {
  const bool is_table = Opcode{code[bci]} == Opcode::kTableswitch;
  const uint32_t operands = Switch::operands_bci(bci);
  const int64_t room = static_cast<int64_t>(code.size()) - operands - (is_table ? 12 : 8);
  if (room < 0) return false;
  const int64_t second = read_s4(&code[operands + 4]);
  if (!is_table) return second >= 0 && 8 * second <= room;
  const int64_t high = read_s4(&code[operands + 8]);
  return second <= high && 4 * (high - second + 1) <= room;
}

}  // namespace

constinit const std::array<OpcodeInfo, 256> kOpcodeInfo = {
#define BROMO_OPCODE(enumerator, mnemonic, length, effect, control) \
  describe(Opcode::enumerator, length, effect, Control::control),
    BROMO_OPCODES(BROMO_OPCODE)
#undef BROMO_OPCODE
};

std::string_view mnemonic(Opcode opcode) {
  // Rows of characters, unlike pointers, need no relocation at start-up.
  static constexpr std::array<std::array<char, 16>, kOpcodeCount> kMnemonics = {{
#define BROMO_OPCODE(enumerator, mnemonic, length, effect, control) {mnemonic},
      BROMO_OPCODES(BROMO_OPCODE)
#undef BROMO_OPCODE
  }};
  const auto index = static_cast<unsigned>(opcode);
  return index < kOpcodeCount ? kMnemonics[index].data() : "<illegal>";
}

std::optional<Instruction> Instruction::decode(std::span<const uint8_t> code, uint32_t bci) {
  const Opcode opcode{code[bci]};
  const size_t room = code.size() - bci;
  bool is_whole = false;
  if (info_of(opcode).length != 0) {
    is_whole = info_of(opcode).length <= room;
  } else if (info_of(opcode).control == Control::kSwitch) {
    is_whole = is_whole_switch(code, bci);
  } else if (opcode == Opcode::kWide && room > 1) {
    const OpcodeInfo& widened = kOpcodeInfo[code[bci + 1]];
    is_whole = widened.local_use != LocalUse::kNone && widened.local_index == OpcodeInfo::kIndexIsOperand &&
               size_t{2} * widened.length <= room;
  }
  if (!is_whole) return std::nullopt;
  return Instruction(code, bci);
}

}  // namespace bromo::classfile
