#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "support/result.h"

// The option table seen by name: what -XX options, their listings and the reference page work on.
namespace bromo {

enum class FlagType : uint8_t { kBool, kInt, kSize, kDouble, kText };
enum class FlagPart : uint8_t { kVm, kHeap, kCompiler, kLog };

struct Flag {
  std::string_view name;
  FlagType type;
  FlagPart part;
  size_t offset;  // In its part's struct.
  double minimum;
  double maximum;
  std::string_view help;

  void* field() const;
  std::string value_text() const;
};

std::span<const Flag> all_flags();

// An older name of a flag.
struct FlagAlias {
  std::string_view name;
  std::string_view current_name;
};

std::span<const FlagAlias> flag_aliases();

// Null if the table has no such row.
const Flag* find_flag(std::string_view name);

struct FlagError {
  std::string message;
  bool is_unknown_name = false;
};

// Applies what follows "-XX:", such as "+UseG1GC" or "NewRatio=3".
Result<void, FlagError> set_flag(std::string_view text);

// Puts every option back as it was before parsing.
void reset_options();

// In the forms of -XX:+PrintFlagsFinal and -XX:+PrintCommandLineFlags.
std::string describe_all_flags();
std::string describe_set_flags();

}  // namespace bromo
