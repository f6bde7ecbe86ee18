#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/format.h"
#include "support/result.h"

// The sets of tags that messages carry, with the names by which -Xlog selects them.
// clang-format off
#define BROMO_LOG_TAGS(TAG) \
  TAG(kCache, "cache") \
  TAG(kClassInit, "class,init") \
  TAG(kClassLoad, "class,load") \
  TAG(kClassResolve, "class,resolve") \
  TAG(kClassUnload, "class,unload") \
  TAG(kCodeCache, "codecache") \
  TAG(kDeoptimization, "deoptimization") \
  TAG(kExceptions, "exceptions") \
  TAG(kGc, "gc") \
  TAG(kGcAge, "gc,age") \
  TAG(kGcCpu, "gc,cpu") \
  TAG(kGcErgo, "gc,ergo") \
  TAG(kGcHeap, "gc,heap") \
  TAG(kGcHeapExit, "gc,heap,exit") \
  TAG(kGcInit, "gc,init") \
  TAG(kGcMarking, "gc,marking") \
  TAG(kGcMetaspace, "gc,metaspace") \
  TAG(kGcPhases, "gc,phases") \
  TAG(kGcRef, "gc,ref") \
  TAG(kGcStart, "gc,start") \
  TAG(kGcTask, "gc,task") \
  TAG(kGcVerify, "gc,verify") \
  TAG(kJit, "jit") \
  TAG(kJitCompilation, "jit,compilation") \
  TAG(kJitInlining, "jit,inlining") \
  TAG(kJni, "jni") \
  TAG(kJniResolve, "jni,resolve") \
  TAG(kLibrary, "library") \
  TAG(kMethodHandles, "methodhandles") \
  TAG(kModuleLoad, "module,load") \
  TAG(kOsThread, "os,thread") \
  TAG(kSafepoint, "safepoint") \
  TAG(kStartupTime, "startuptime") \
  TAG(kVerification, "verification")
// clang-format on

// Evaluates its arguments only if some output wants the message:
//   BROMO_LOG(kInfo, LogTag::kClassLoad, "{} source: {}", name, source);
#define BROMO_LOG(level, tag, ...)                                          \
  (__builtin_expect(::bromo::log_enabled(::bromo::LogLevel::level, tag), 0) \
       ? ::bromo::log_format(::bromo::LogLevel::level, tag, __VA_ARGS__)    \
       : void())

namespace bromo {

// Each level includes those before it. Until -Xlog says otherwise, warnings and errors go to stdout.
enum class LogLevel : int8_t { kOff = -2, kError, kWarning, kInfo, kDebug, kTrace };

enum class LogTag : uint8_t {
#define BROMO_LOG_TAG(tag, names) tag,
  BROMO_LOG_TAGS(BROMO_LOG_TAG)
#undef BROMO_LOG_TAG
      kCount
};

using LogLevels = std::array<LogLevel, static_cast<size_t>(LogTag::kCount)>;

// The most detailed level that any output wants, for each tag.
inline constinit LogLevels wanted_log_levels{};

inline bool log_enabled(LogLevel level, LogTag tag) {
  return level <= wanted_log_levels[static_cast<size_t>(tag)];
}

[[gnu::cold]] void log_message(LogLevel level, LogTag tag, fmt::string_view format,
                               fmt::format_args arguments);

template <typename... Args>
void log_format(LogLevel level, LogTag tag, fmt::format_string<Args...> format, Args&&... arguments) {
  log_message(level, tag, format, fmt::make_format_args(arguments...));
}

// Applies what follows "-Xlog:", which is `selections:output:decorators:output options`.
Result<void, std::string> configure_log(std::string_view specification);

// Prints "Bromo warning: ..." on stderr, whatever -Xlog says.
void warn(std::string_view message);

}  // namespace bromo
