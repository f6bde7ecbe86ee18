#include "support/log_options.h"

#include "support/log.h"
#include "support/text.h"

namespace bromo {

Result<void, std::string> apply_log_options() {
  const LogOptions& options = log_options();
  if (options.trace_class_loading) TRY(configure_log("class+load"));
  if (options.trace_class_unloading) TRY(configure_log("class+unload"));

  std::string selections;
  if (options.print_gc || !options.gc_log_file.empty()) selections += "gc,";
  if (options.print_gc_details) selections += "gc*,";
  if (options.print_heap_at_gc) selections += "gc+heap=debug,";
  if (options.print_tenuring_distribution) selections += "gc+age=trace,";
  if (options.print_reference_gc) selections += "gc+ref=debug,";
  if (options.print_adaptive_size_policy) selections += "gc+ergo=debug,";
  if (options.print_gc_application_stopped_time) selections += "safepoint,";
  if (selections.empty()) return {};

  return configure_log(fmt::format(
      "{}:\"{}\":{}{}level,tags:filecount={},filesize={}", selections, options.gc_log_file,
      options.print_gc_date_stamps ? "time," : "", options.print_gc_time_stamps ? "uptime," : "",
      options.use_gc_log_file_rotation ? options.number_of_gc_log_files : 0, options.gc_log_file_size));
}

std::string log_help() {
#define BROMO_LOG_TAG(tag, names) " " names
  constexpr const char* kTagSets = BROMO_LOG_TAGS(BROMO_LOG_TAG);
#undef BROMO_LOG_TAG
  return fmt::format(
      "Usage: -Xlog[:[tag[+tag...][*][=level],...][:[output][:[decorators][:filecount=N,filesize=SIZE]]]]\n"
      "Example: -Xlog:gc*,class+load=debug:file=vm.log:time,tags\n"
      "Sets of tags:{}\n",
      replace_all(kTagSets, ",", "+"));
}

}  // namespace bromo
