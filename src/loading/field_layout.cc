#include <algorithm>
#include <array>
#include <vector>

#include "classfile/class_file.h"
#include "loading/class_record.h"
#include "model/field.h"
#include "model/library.h"
#include "model/object.h"

namespace bromo {
namespace {

using classfile::VmAnnotation;

constexpr uint32_t kContendedPadding = 128;
constexpr uint32_t kMaskedBytes = 64 * sizeof(Ref);

// Packs the chosen fields from `offset` on, always taking the widest that is aligned there. Returns the end.
template <typename Chosen>
uint32_t pack(std::span<Field> fields, uint32_t offset, Chosen chosen) {
  std::array<size_t, 4> next{};  // By log2 of the size: where to look for the next such field.
  const auto peek = [&](unsigned log2_size) -> Field* {
    size_t& index = next[log2_size];
    while (index < fields.size() && (log2_size_of(fields[index].type) != log2_size || !chosen(fields[index])))
      ++index;
    return index < fields.size() ? &fields[index] : nullptr;
  };
  for (auto left = std::count_if(fields.begin(), fields.end(), chosen); left > 0;) {
    int log2_size = std::countr_zero(offset | 8);
    while (log2_size >= 0 && peek(log2_size) == nullptr) --log2_size;
    if (log2_size < 0) {
      ++offset;
      continue;
    }
    fields[next[log2_size]++].offset = offset;
    offset += 1U << log2_size;
    --left;
  }
  return offset;
}

void make_fields(Class& type, std::span<const ValueType> hidden) {
  const std::span<const classfile::FieldInfo> declared = type.file->fields();
  const bool all_stable = type.file->vm_annotations().has(VmAnnotation::kStable);
  type.fields = type.arena->make_array<Field>(declared.size() + hidden.size());
  Field* field = type.fields.data();
  for (const classfile::FieldInfo& info : declared) {
    const bool stable = type.is_privileged && (all_stable || info.vm_annotations.has(VmAnnotation::kStable));
    *field++ = {&type, &info, 0, info.flags, info.type, stable};
  }
  for (const ValueType hidden_type : hidden)
    *field++ = {&type, nullptr, 0, {AccessFlags::kPrivate}, hidden_type, false};
}

// Collectors treat these two fields of Reference themselves.
bool is_traced(const Field& field) {
  if (field.flags.is_static() || field.type != ValueType::kReference) return false;
  const Class& holder = *field.holder;
  const bool in_reference =
      holder.kind == ObjectKind::kReference && holder.super->kind != ObjectKind::kReference;
  return !in_reference || (field.name() != "referent" && field.name() != "discovered");
}

void map_references(Class& type) {
  std::vector<uint32_t> far;
  if (type.super != nullptr) {
    type.reference_mask = type.super->reference_mask;
    type.far_references = type.super->far_references;
  }
  for (const Field& field : type.fields) {
    if (!is_traced(field)) continue;
    if (field.offset < kMaskedBytes) {
      type.reference_mask |= uint64_t{1} << field.offset / sizeof(Ref);
    } else {
      far.push_back(field.offset);
    }
  }
  if (!far.empty()) {
    const std::span<uint32_t> all = type.arena->make_array<uint32_t>(type.far_references.size() + far.size());
    std::copy(far.begin(), far.end(),
              std::copy(type.far_references.begin(), type.far_references.end(), all.begin()));
    type.far_references = all;
  }
  type.has_far_references = !type.far_references.empty();
}

}  // namespace

void lay_out_instance(Class& type, std::span<const ValueType> hidden) {
  make_fields(type, hidden);
  const bool all_contended = type.file->vm_annotations().has(VmAnnotation::kContended);
  const auto is_contended = [&](const Field& field) {
    return !field.flags.is_static() && type.is_privileged && !field.is_hidden() &&
           (all_contended || field.info->vm_annotations.has(VmAnnotation::kContended));
  };

  uint32_t end = type.super != nullptr ? type.super->fields_end : header::kSize;
  if (type.kind == ObjectKind::kMirror) end = mirror_layout::kEnd;
  end = pack(type.fields, end,
             [&](const Field& field) { return !field.flags.is_static() && !is_contended(field); });
  if (std::any_of(type.fields.begin(), type.fields.end(), is_contended)) {
    end = pack(type.fields, end + kContendedPadding, is_contended) + kContendedPadding;
  }
  type.fields_end = end;
  type.instance_size = align_up<uint32_t>(end, kObjectAlignment);
  map_references(type);
}

uint32_t lay_out_statics(Class& type, uint32_t& reference_count) {
  const uint32_t start = library::classes.mirror->instance_size;
  const auto pack_statics = [&](uint32_t offset, bool references) {
    return pack(type.fields, offset, [&](const Field& field) {
      return field.flags.is_static() && (field.type == ValueType::kReference) == references;
    });
  };
  const uint32_t references_end = pack_statics(start, true);
  reference_count = (references_end - start) / sizeof(Ref);
  return align_up<uint32_t>(pack_statics(references_end, false), kObjectAlignment);
}

}  // namespace bromo
