#pragma once

#include <string>

#include "support/option_table.h"
#include "support/result.h"

// Java 8's logging options, each of which stands for a part of an -Xlog option.
// clang-format off
#define BROMO_LOG_OPTIONS(FLAG, NUMBER, TEXT) \
  FLAG(print_gc, PrintGC, false, "Log `gc`, also `-verbose:gc`") \
  FLAG(print_gc_details, PrintGCDetails, false, "Log `gc*`") \
  FLAG(print_heap_at_gc, PrintHeapAtGC, false, "Log `gc+heap=debug`") \
  FLAG(print_tenuring_distribution, PrintTenuringDistribution, false, "Log `gc+age=trace`") \
  FLAG(print_reference_gc, PrintReferenceGC, false, "Log `gc+ref=debug`") \
  FLAG(print_adaptive_size_policy, PrintAdaptiveSizePolicy, false, "Log `gc+ergo=debug`") \
  FLAG(print_gc_application_stopped_time, PrintGCApplicationStoppedTime, false, "Log `safepoint`") \
  FLAG(print_gc_date_stamps, PrintGCDateStamps, false, "Put the date on each line of those logs") \
  FLAG(print_gc_time_stamps, PrintGCTimeStamps, true, "Put the uptime on each line of those logs") \
  TEXT(gc_log_file, GCLogFile, "", "Send those logs to a file, also `-Xloggc:`") \
  FLAG(use_gc_log_file_rotation, UseGCLogFileRotation, true, "Set that file aside when it is full") \
  NUMBER(int, number_of_gc_log_files, NumberOfGCLogFiles, 5, 0, 1000, "Full files to keep") \
  NUMBER(size_t, gc_log_file_size, GCLogFileSize, 20 * kMiB, 0, kAnySize, "Size of a full file") \
  FLAG(trace_class_loading, TraceClassLoading, false, "Log `class+load`") \
  FLAG(trace_class_unloading, TraceClassUnloading, false, "Log `class+unload`")
// clang-format on

namespace bromo {

struct LogOptions {
  BROMO_OPTION_FIELDS(BROMO_LOG_OPTIONS)
};

inline LogOptions& log_options() {
  static constinit LogOptions options;
  return options;
}

Result<void, std::string> apply_log_options();

// What -Xlog:help prints.
std::string log_help();

}  // namespace bromo
