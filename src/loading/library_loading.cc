#include "loading/library_loading.h"

#include <algorithm>

#include "loading/class_record.h"
#include "loading/linking.h"
#include "loading/loader.h"
#include "loading/unloading.h"
#include "model/field.h"
#include "model/image_state.h"
#include "model/library.h"
#include "runtime/services.h"
#include "support/format.h"

namespace bromo {
namespace {

using library::classes;
using library::fields;

BROMO_IMAGE_STATE bool loading_library = true;

struct ClassRow {
  Class** type;
  std::string_view name;
};

struct FieldRow {
  Class** holder;
  uint32_t* offset;
  unsigned size;
  bool is_reference;
  std::string_view name;  // Empty if hidden.
};

#define BROMO_CLASS_ROW(identifier, name) ClassRow{&classes.identifier, name},
#define BROMO_FIELD_ROW(holder, identifier, type, name)                                                    \
  FieldRow{&classes.holder, &fields.holder##_##identifier.offset, sizeof(type), std::is_same_v<type, Ref>, \
           name},
#define BROMO_HIDDEN_ROW(holder, identifier, type) BROMO_FIELD_ROW(holder, identifier, type, "")
constexpr ClassRow kClassRows[] = {BROMO_LIBRARY_CLASSES(BROMO_CLASS_ROW)};
constexpr FieldRow kFieldRows[] = {BROMO_LIBRARY_FIELDS(BROMO_FIELD_ROW, BROMO_HIDDEN_ROW)};

// A class's hidden fields are in the order of their rows, so the first not yet found is the next.
void find_field(const FieldRow& row, const Field*& last_hidden) {
  const Class& holder = **row.holder;
  const auto field = std::find_if(holder.fields.begin(), holder.fields.end(), [&](const Field& candidate) {
    if (!candidate.is_hidden()) return candidate.name() == row.name;
    return row.name.empty() &&
           (last_hidden == nullptr || last_hidden->holder != &holder || &candidate > last_hidden);
  });
  if (field == holder.fields.end() || size_of(field->type) != row.size ||
      (field->type == ValueType::kReference) != row.is_reference) {
    fatal(fmt::format("this is not the JDK 25 library: {}.{} is missing or has another type",
                      holder.external_name(), row.name));
  }
  if (field->is_hidden()) last_hidden = &*field;
  *row.offset = field->offset;
}

}  // namespace

bool is_loading_library() { return loading_library; }

std::vector<ValueType> adapt_library_class(Class& type) {
  const auto* const row = std::find_if(std::begin(kClassRows), std::end(kClassRows),
                                       [&](const ClassRow& known) { return known.name == type.name; });
  if (row == std::end(kClassRows)) return {};
  *row->type = &type;
  if (&type == classes.mirror) type.kind = ObjectKind::kMirror;
  if (&type == classes.reference) type.kind = ObjectKind::kReference;
  if (&type == classes.cloneable) type.is_cloneable = true;
  if (&type == classes.soft_reference) type.reference_strength = ReferenceStrength::kSoft;
  if (&type == classes.weak_reference) type.reference_strength = ReferenceStrength::kWeak;
  if (&type == classes.final_reference) type.reference_strength = ReferenceStrength::kFinal;
  if (&type == classes.phantom_reference) type.reference_strength = ReferenceStrength::kPhantom;

  std::vector<ValueType> hidden;
  for (const FieldRow& field : kFieldRows) {
    if (field.holder != row->type || !field.name.empty()) continue;
    hidden.push_back(field.is_reference ? ValueType::kReference
                     : field.size == 8  ? ValueType::kLong
                                        : ValueType::kInt);
  }
  return hidden;
}

void install_class_services() {
  class_services = {
      [](Thread& thread, std::string_view name) { return load_class(thread, boot_loader(), name); },
      initialize_class, unload_dead_classes};
}

void load_library_classes(Thread& thread) {
  const HandleScope scope(thread);
  for (const ClassRow& row : kClassRows) load_class(thread, boot_loader(), row.name).take();
  make_primitive_classes(thread);
  classes.object_array = array_class_of(thread, *classes.object).take();

  uint32_t static_references = 0;
  const Field* last_hidden = nullptr;
  for (const ClassRow& row : kClassRows) lay_out_statics(**row.type, static_references);
  for (const FieldRow& row : kFieldRows) find_field(row, last_hidden);

  loading_library = false;
  // In the order of loading, so that each array's component has its mirror already.
  for (Class* type : boot_loader().group.classes) create_mirror(thread, *type, {}, {}).take();
}

}  // namespace bromo
