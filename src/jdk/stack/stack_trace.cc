#include "jdk/stack/stack_trace.h"

#include <algorithm>

#include "loading/library_objects.h"
#include "loading/modules.h"
#include "runtime/fields.h"
#include "runtime/strings.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

using library::fields;

constexpr int32_t kNativeMethodLine = -2;

Result<void> describe_class(Thread& thread, Handle element, const Class& type) {
  const Handle mirror = mirror_of(thread, type);
  set(*element, fields.trace_element_declaring_class_object, *mirror);
  if (!get(*mirror, fields.mirror_name)) {
    TRY(set_made(mirror, fields.mirror_name, intern_string(thread, type.external_name())));
  }
  set(*element, fields.trace_element_declaring_class, get(*mirror, fields.mirror_name));

  if (const Ref loader = get(*mirror, fields.mirror_loader)) {
    set(*element, fields.trace_element_loader_name, get(loader, fields.class_loader_name));
  }
  if (const Module& module = *type.package->module; module.is_named()) {
    TRY(set_made(element, fields.trace_element_module_name, intern_string(thread, module.name)));
    if (!module.version.empty()) {
      TRY(set_made(element, fields.trace_element_module_version, intern_string(thread, module.version)));
    }
  }
  if (const auto source_file = type.file->source_file()) {
    TRY(set_made(element, fields.trace_element_file_name, intern_string(thread, *source_file)));
  }
  return {};
}

}  // namespace

bool is_hidden_in_traces(const Method& method) {
  return method.is_hidden && !vm_options().show_hidden_frames;
}

std::vector<Class*> unloadable_classes(std::span<const TracePoint> points) {
  std::vector<Class*> classes;
  for (const TracePoint point : points) {
    Class* holder = point.method().holder;
    if (holder->unloadable && (classes.empty() || classes.back() != holder)) classes.push_back(holder);
  }
  std::sort(classes.begin(), classes.end());
  classes.erase(std::unique(classes.begin(), classes.end()), classes.end());
  return classes;
}

Result<void> describe_trace_point(Thread& thread, Handle element, TracePoint point) {
  const HandleScope scope(thread);
  const Method& method = point.method();
  TRY(describe_class(thread, element, *method.holder));
  TRY(set_made(element, fields.trace_element_method_name, intern_string(thread, method.name())));
  set(*element, fields.trace_element_line_number,
      method.flags.is_native() ? kNativeMethodLine : point.body().line_at(point.bci));
  return {};
}

Result<Handle> new_stack_trace(Thread& thread, std::span<const TracePoint> points) {
  Class& type = *library::classes.trace_element;
  return new_array_of(thread, type, points.size(), [&](size_t i) -> Result<Handle> {
    const Handle element = TRY(new_blank_instance(thread, type));
    TRY(describe_trace_point(thread, element, points[i]));
    return element;
  });
}

}  // namespace bromo
