#include "classfile/class_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "classfile/attribute_rules.h"

namespace bromo::classfile {
namespace {

constexpr size_t kAttributeHeaderSize = 6;

Bytes contents_of(const uint8_t* attribute) {
  return {attribute + kAttributeHeaderSize, read_u4(attribute + 2)};
}
const uint8_t* end_of(Bytes bytes) { return bytes.data() + bytes.size(); }

template <typename T>
std::span<const T> entries_of(Bytes bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <typename Member>
const Member* find_member(std::span<const Member> members, std::span<const uint16_t> by_hash, uint32_t hash,
                          std::string_view name, std::string_view descriptor) {
  const auto matches = [&](const Member& member) {
    return member.hash == hash && member.name() == name && member.descriptor() == descriptor;
  };
  if (by_hash.empty()) {
    const auto found = std::find_if(members.begin(), members.end(), matches);
    return found != members.end() ? &*found : nullptr;
  }
  auto next = std::partition_point(by_hash.begin(), by_hash.end(),
                                   [&](uint16_t index) { return members[index].hash < hash; });
  for (; next != by_hash.end() && members[*next].hash == hash; ++next) {
    if (matches(members[*next])) return &members[*next];
  }
  return nullptr;
}

}  // namespace

uint32_t member_hash(std::string_view name, std::string_view descriptor) {
  const uint64_t of_name = XXH3_64bits(name.data(), name.size());
  return static_cast<uint32_t>(31 * of_name + XXH3_64bits(descriptor.data(), descriptor.size()));
}

int Code::line_at(uint32_t bci) const {
  const LineNumber* best = nullptr;
  for (const LineNumber& entry : line_numbers) {
    if (entry.start == bci) return entry.line;
    if (entry.start < bci && (best == nullptr || entry.start >= best->start)) best = &entry;
  }
  return best != nullptr ? int{best->line} : -1;
}

std::optional<Bytes> Attributes::find(Attribute attribute) const {
  const AttributeRules& rules = rules_for(attribute);
  if (file_->major_version() < rules.since_version) return std::nullopt;
  const uint8_t* next = count_ + 2;
  for (unsigned left = read_u2(count_); left > 0; --left) {
    if (file_->utf8(read_u2(next)) == rules.name) return contents_of(next);
    next = end_of(contents_of(next));
  }
  return std::nullopt;
}

std::optional<std::string_view> Attributes::signature() const {
  const std::optional<Bytes> index = find(Attribute::kSignature);
  if (!index) return std::nullopt;
  return file_->utf8(read_u2(index->data()));
}

Bytes Attributes::annotations() const {
  return find(Attribute::kRuntimeVisibleAnnotations).value_or(Bytes{});
}

Bytes Attributes::type_annotations() const {
  return find(Attribute::kRuntimeVisibleTypeAnnotations).value_or(Bytes{});
}

Bytes Attributes::parameter_annotations() const {
  return find(Attribute::kRuntimeVisibleParameterAnnotations).value_or(Bytes{});
}

Bytes Attributes::annotation_default() const { return find(Attribute::kAnnotationDefault).value_or(Bytes{}); }

Attributes MemberInfo::attributes() const { return {file(), file().bytes().data() + attributes_offset}; }

Code MethodInfo::code() const {
  if (!has_code()) return {};
  const ClassFile& owner = file();
  const uint8_t* header = owner.data() + code_offset;
  const uint32_t length = read_u4(header + 4);
  return {
      .bytecode = {header + 8, length},
      .handlers = owner.table_at<ExceptionHandler>(code_offset + 8 + length),
      .line_numbers = owner.table_at<LineNumber>(line_numbers_offset),
      .local_variables = owner.table_at<LocalVariable>(local_variables_offset),
      .max_stack = read_u2(header),
      .max_locals = read_u2(header + 2),
  };
}

Bytes MethodInfo::stack_map_table() const {
  if (!has_code()) return {};
  const std::span<const ExceptionHandler> handlers = code().handlers;
  const Attributes of_code(file(), reinterpret_cast<const uint8_t*>(handlers.data() + handlers.size()));
  return of_code.find(Attribute::kStackMapTable).value_or(Bytes{});
}

std::span<const U2> MethodInfo::exceptions() const {
  const std::optional<Bytes> table = attributes().find(Attribute::kExceptions);
  return table ? entries_of<U2>(table->subspan(2)) : std::span<const U2>{};
}

std::optional<std::span<const MethodParameter>> MethodInfo::parameters() const {
  const std::optional<Bytes> table = attributes().find(Attribute::kMethodParameters);
  if (!table) return std::nullopt;
  return entries_of<MethodParameter>(table->subspan(1));
}

const FieldInfo* ClassFile::find_field(uint32_t hash, std::string_view name,
                                       std::string_view descriptor) const {
  const uint16_t* const by_hash = part<uint16_t>(member_index_start_);
  return find_member(fields(), {by_hash, indexed_count(field_count_)}, hash, name, descriptor);
}

const MethodInfo* ClassFile::find_method(uint32_t hash, std::string_view name,
                                         std::string_view descriptor) const {
  const uint16_t* const by_hash = part<uint16_t>(member_index_start_) + indexed_count(field_count_);
  return find_member(methods(), {by_hash, indexed_count(method_count_)}, hash, name, descriptor);
}

ValueType ClassFile::loadable_type(uint16_t index) const {
  switch (tag(index)) {
    case ConstantTag::kInteger:
      return ValueType::kInt;
    case ConstantTag::kFloat:
      return ValueType::kFloat;
    case ConstantTag::kLong:
      return ValueType::kLong;
    case ConstantTag::kDouble:
      return ValueType::kDouble;
    case ConstantTag::kDynamic:
      return value_type_of(descriptor_of(index)[0]);
    default:
      return ValueType::kReference;
  }
}

BootstrapMethod ClassFile::bootstrap_method(uint16_t index) const {
  const uint32_t offset = part<uint32_t>(bootstraps_start_)[index];
  return {read_u2(data() + offset), table_at<U2>(offset + 2)};
}

std::optional<std::string_view> ClassFile::source_file() const {
  if (source_file_ == 0) return std::nullopt;
  return utf8(source_file_);
}

std::optional<EnclosingMethod> ClassFile::enclosing_method() const {
  const std::optional<Bytes> contents = attributes().find(Attribute::kEnclosingMethod);
  if (!contents) return std::nullopt;
  return entries_of<EnclosingMethod>(*contents).front();
}

std::vector<RecordComponent> ClassFile::record_components() const {
  std::vector<RecordComponent> components;
  if (!has_record_attribute()) return components;
  const uint8_t* next = data() + record_offset_ + 2;
  for (unsigned left = read_u2(data() + record_offset_); left > 0; --left) {
    components.push_back({utf8(read_u2(next)), utf8(read_u2(next + 2)), Attributes(*this, next + 4)});
    const unsigned attribute_count = read_u2(next + 4);
    next += 6;
    for (unsigned i = 0; i < attribute_count; ++i) next = end_of(contents_of(next));
  }
  return components;
}

const char* FormatError::exception_class() const {
  switch (kind) {
    case Kind::kUnsupportedClassVersion:
      return "java/lang/UnsupportedClassVersionError";
    case Kind::kNoClassDefFound:
      return "java/lang/NoClassDefFoundError";
    case Kind::kOutOfMemory:
      return "java/lang/OutOfMemoryError";
    default:
      return "java/lang/ClassFormatError";
  }
}

}  // namespace bromo::classfile
