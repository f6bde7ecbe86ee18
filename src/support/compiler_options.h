#pragma once

#include "support/option_table.h"

// clang-format off
#define BROMO_COMPILER_OPTIONS(FLAG, NUMBER, TEXT) \
  FLAG(use_compiler, UseCompiler, true, "Compile hot methods; `-Xint` turns it off") \
  FLAG(use_interpreter, UseInterpreter, true, \
       "Interpret methods until they are hot; `-Xcomp` turns it off") \
  FLAG(background_compilation, BackgroundCompilation, true, \
       "Run on while a method compiles; `-Xbatch` and `-Xcomp` turn it off") \
  FLAG(use_on_stack_replacement, UseOnStackReplacement, true, "Enter compiled code from a running loop") \
  NUMBER(int, compile_threshold, CompileThreshold, 2000, 0, kAnyInt, "Calls before a method is compiled") \
  NUMBER(int, back_edge_threshold, BackEdgeThreshold, 20000, 0, kAnyInt, \
         "Iterations before a running loop is compiled") \
  NUMBER(int, tiered_stop_at_level, TieredStopAtLevel, 4, 0, 4, "0 turns the compiler off") \
  NUMBER(int, compiler_count, CICompilerCount, 0, 0, 1024, \
         "Compiler threads. 0 follows the processor count") \
  NUMBER(size_t, reserved_code_cache_size, ReservedCodeCacheSize, 240 * kMiB, 2 * kMiB, 2 * kGiB, \
         "Room for compiled code") \
  FLAG(print_compilation, PrintCompilation, false, "Print a line for each compilation")
// clang-format on

namespace bromo {

struct CompilerOptions {
  BROMO_OPTION_FIELDS(BROMO_COMPILER_OPTIONS)
};

inline CompilerOptions& compiler_options() {
  static constinit CompilerOptions options;
  return options;
}

}  // namespace bromo
