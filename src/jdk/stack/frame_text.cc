#include "jdk/stack/frame_text.h"

#include "loading/modules.h"
#include "support/format.h"

namespace bromo {
namespace {

std::string module_prefix(const Module& module) {
  if (!module.is_named()) return "";
  return fmt::format("{}{}{}/", module.name, module.version.empty() ? "" : "@", module.version);
}

std::string source_position(TracePoint point) {
  if (point.method().flags.is_native()) return "Native Method";
  const auto file = point.method().holder->file->source_file();
  if (!file) return "Unknown Source";
  const int32_t line = point.body().line_at(point.bci);
  return line >= 0 ? fmt::format("{}:{}", *file, line) : std::string(*file);
}

}  // namespace

std::string describe_frame(TracePoint point) {
  const Class& holder = *point.method().holder;
  return fmt::format("{}.{}({}{})", holder.external_name(), point.method().name(),
                     module_prefix(*holder.package->module), source_position(point));
}

}  // namespace bromo
