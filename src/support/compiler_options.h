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
  FLAG(tiered_compilation, TieredCompilation, true, \
       "Compile with the quick budget first, which gathers the profiles that the full budget uses") \
  NUMBER(int, compile_threshold, CompileThreshold, 200, 0, kAnyInt, \
         "Interpreted calls before a method is compiled") \
  NUMBER(int, back_edge_threshold, BackEdgeThreshold, 4000, 0, kAnyInt, \
         "Interpreted iterations before a running loop is compiled") \
  NUMBER(int, full_compile_threshold, Tier4InvocationThreshold, 5000, 0, kAnyInt, \
         "Calls of quick code before the method gets the full budget") \
  NUMBER(int, full_back_edge_threshold, Tier4BackEdgeThreshold, 40000, 0, kAnyInt, \
         "Iterations in quick code before the method gets the full budget") \
  NUMBER(int, tiered_stop_at_level, TieredStopAtLevel, 4, 0, 4, \
         "0 turns the compiler off, and 3 stops at the quick budget. The others use both budgets") \
  NUMBER(int, compiler_count, CICompilerCount, 0, 0, 1024, \
         "Compiler threads. 0 follows the processor count") \
  NUMBER(size_t, reserved_code_cache_size, ReservedCodeCacheSize, 240 * kMiB, 2 * kMiB, 2 * kGiB, \
         "Room for compiled code") \
  FLAG(inline_calls, Inline, true, "Inline calls") \
  NUMBER(int, max_inline_size, MaxInlineSize, 35, 0, kAnyInt, "Bytecodes in a method inlined at any site") \
  NUMBER(int, freq_inline_size, FreqInlineSize, 325, 0, kAnyInt, \
         "Bytecodes in a method inlined at a hot site") \
  NUMBER(int, max_inline_level, MaxInlineLevel, 15, 0, 100, "Depth of inlining") \
  FLAG(print_compilation, PrintCompilation, false, "Print a line for each compilation") \
  FLAG(print_inlining, PrintInlining, false, "Print each decision about inlining") \
  TEXT(print_graph, PrintGraph, "", "Print the graph after these passes, or `all` or `final`") \
  FLAG(dump_perf_map, DumpPerfMapAtExit, false, "Name compiled code for perf, in `/tmp/perf-PID.map`") \
  TEXT(dump_code_to, DumpCodeTo, "", "Write each method's machine code to a file in this directory") \
  TEXT(disable_passes, DisablePasses, "", "Skip these passes") \
  TEXT(disable_intrinsics, DisableIntrinsics, "", "Call these methods instead of using their intrinsics") \
  TEXT(compile_only, CompileOnly, "", \
       "Compile only methods whose `java.lang.String::length` name contains one of these") \
  NUMBER(int, compile_first, CIStart, 0, 0, kAnyInt, "Skip the compilations with lower numbers") \
  NUMBER(int, compile_stop, CIStop, kAnyInt, 0, kAnyInt, "Skip the compilations from this number on") \
  FLAG(verify_graph, VerifyGraph, false, "Check the graph after each pass") \
  FLAG(verify_registers, VerifyRegisterAllocator, false, "Check each method's register allocation") \
  NUMBER(int, deoptimize_one_in, DeoptimizeOneIn, 0, 0, kAnyInt, \
         "Deoptimise at random, at about one in this many guards and slow paths. 0 is never")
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
