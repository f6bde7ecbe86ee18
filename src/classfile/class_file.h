#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/access_flags.h"
#include "classfile/big_endian.h"
#include "classfile/code.h"
#include "classfile/value_type.h"
#include "support/function_ref.h"
#include "support/result.h"

// All text here is modified UTF-8 and not NUL-terminated. An absent index is 0, and an absent view is empty.
namespace bromo::classfile {

class ClassFile;
class Parser;
using Bytes = std::span<const uint8_t>;

inline constexpr uint16_t kOldestVersion = 45;
inline constexpr uint16_t kNewestVersion = 69;

enum class ConstantTag : uint8_t {
  kInvalid = 0,  // Index 0, and the second half of a long or double.
  kUtf8 = 1,
  kInteger = 3,
  kFloat = 4,
  kLong = 5,
  kDouble = 6,
  kClass = 7,
  kString = 8,
  kFieldref = 9,
  kMethodref = 10,
  kInterfaceMethodref = 11,
  kNameAndType = 12,
  kMethodHandle = 15,
  kMethodType = 16,
  kDynamic = 17,
  kInvokeDynamic = 18,
  kModule = 19,
  kPackage = 20,
};

enum class ReferenceKind : uint8_t {
  kGetField = 1,
  kGetStatic,
  kPutField,
  kPutStatic,
  kInvokeVirtual,
  kInvokeStatic,
  kInvokeSpecial,
  kNewInvokeSpecial,
  kInvokeInterface,
};

// The attributes that the VM knows.
enum class Attribute : uint8_t {
  kAnnotationDefault,
  kBootstrapMethods,
  kCode,
  kConstantValue,
  kDeprecated,
  kEnclosingMethod,
  kExceptions,
  kInnerClasses,
  kLineNumberTable,
  kLocalVariableTable,
  kLocalVariableTypeTable,
  kMethodParameters,
  kNestHost,
  kNestMembers,
  kPermittedSubclasses,
  kRecord,
  kRuntimeInvisibleAnnotations,
  kRuntimeInvisibleParameterAnnotations,
  kRuntimeInvisibleTypeAnnotations,
  kRuntimeVisibleAnnotations,
  kRuntimeVisibleParameterAnnotations,
  kRuntimeVisibleTypeAnnotations,
  kSignature,
  kSourceDebugExtension,
  kSourceFile,
  kStackMapTable,
  kSynthetic,
  kUnknown,
};

enum class VmAnnotation : uint16_t {
  kCallerSensitive = 1 << 0,
  kHidden = 1 << 1,
  kForceInline = 1 << 2,
  kDontInline = 1 << 3,
  kStable = 1 << 4,
  kContended = 1 << 5,
  kIntrinsicCandidate = 1 << 6,
  kReservedStackAccess = 1 << 7,
  kChangesCurrentThread = 1 << 8,
  kScoped = 1 << 9,
  kLambdaFormCompiled = 1 << 10,
};

// What the file claims. Only the JDK's own classes are to be believed.
struct VmAnnotations {
  uint16_t bits = 0;
  bool has(VmAnnotation annotation) const { return (bits & static_cast<uint16_t>(annotation)) != 0; }
};

// The same in every process.
uint32_t member_hash(std::string_view name, std::string_view descriptor);

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

struct MemberRef {
  uint16_t class_index;
  std::string_view class_name;
  std::string_view name;
  std::string_view descriptor;
};

struct MethodHandleRef {
  ReferenceKind kind;
  uint16_t member_index;
};

// A Dynamic or InvokeDynamic constant.
struct DynamicRef {
  uint16_t bootstrap_index;
  std::string_view name;
  std::string_view descriptor;
};

struct BootstrapMethod {
  uint16_t method_handle_index;
  std::span<const U2> arguments;
};

struct InnerClass {
  U2 inner_class_index;
  U2 outer_class_index;
  U2 name_index;
  U2 flags;
};

struct EnclosingMethod {
  U2 class_index;
  U2 name_and_type_index;
};

struct MethodParameter {
  U2 name_index;
  U2 flags;
};

// The attributes of a class, member, record component or Code. Each call searches them, as only reflection
// and verification ask.
class Attributes {
 public:
  Attributes(const ClassFile& file, const uint8_t* count) : file_(&file), count_(count) {}

  // An attribute's contents. One that the file's version predates is absent.
  std::optional<Bytes> find(Attribute attribute) const;

  std::optional<std::string_view> signature() const;

  // Unchecked contents of the RuntimeVisible attributes and AnnotationDefault, as the library parses them.
  Bytes annotations() const;
  Bytes type_annotations() const;
  Bytes parameter_annotations() const;
  Bytes annotation_default() const;

 private:
  const ClassFile* file_;
  const uint8_t* count_;
};

struct RecordComponent {
  std::string_view name;
  std::string_view descriptor;
  Attributes attributes;
};

// What fields and methods share. They find their file by their own address, so use them in place.
struct MemberInfo {
  uint32_t hash;  // member_hash(name(), descriptor())
  AccessFlags flags;
  VmAnnotations vm_annotations;
  uint16_t name_index;
  uint16_t descriptor_index;
  uint32_t own_offset;         // From the ClassFile.
  uint32_t attributes_offset;  // This and the offsets below are into the file's bytes.

  const ClassFile& file() const {
    return *reinterpret_cast<const ClassFile*>(reinterpret_cast<const uint8_t*>(this) - own_offset);
  }
  inline std::string_view name() const;
  inline std::string_view descriptor() const;
  Attributes attributes() const;
};

struct FieldInfo : MemberInfo {
  uint16_t constant_value_index;  // For static fields only.
  ValueType type;
};

struct MethodInfo : MemberInfo {
  uint8_t argument_slots;  // The receiver included.
  ValueType return_type;
  uint32_t code_offset;
  uint32_t line_numbers_offset;
  uint32_t local_variables_offset;

  bool has_code() const { return code_offset != 0; }
  Code code() const;  // Empty for abstract and native methods.
  Bytes stack_map_table() const;
  std::span<const U2> exceptions() const;  // Class constants.
  std::optional<std::span<const MethodParameter>> parameters() const;
};

// A checked class file. It is the head of one block of size() bytes, which holds no address and so may be
// copied or mapped anywhere:
//
//   ClassFile | constant offsets | fields | methods | bootstrap method offsets | member index | bytes |
//   joined debug tables
class ClassFile {
 public:
  ClassFile(const ClassFile&) = delete;
  ClassFile& operator=(const ClassFile&) = delete;

  size_t size() const { return size_; }
  Bytes bytes() const { return {data(), byte_count_}; }  // As given to parse().

  uint16_t major_version() const { return read_u2(data() + 6); }
  uint16_t minor_version() const { return read_u2(data() + 4); }
  AccessFlags flags() const { return flags_; }
  VmAnnotations vm_annotations() const { return vm_annotations_; }
  uint16_t this_class_index() const { return this_class_; }
  uint16_t super_class_index() const { return super_class_; }
  std::string_view name() const { return class_name(this_class_); }
  std::string_view super_name() const { return super_class_ != 0 ? class_name(super_class_) : ""; }
  std::span<const U2> interfaces() const { return table_at<U2>(interfaces_offset_); }  // Class constants.
  std::span<const FieldInfo> fields() const { return {part<FieldInfo>(fields_start_), field_count_}; }
  std::span<const MethodInfo> methods() const { return {part<MethodInfo>(methods_start_), method_count_}; }

  // Declared here, or null. `hash` is their member_hash().
  const FieldInfo* find_field(uint32_t hash, std::string_view name, std::string_view descriptor) const;
  const MethodInfo* find_method(uint32_t hash, std::string_view name, std::string_view descriptor) const;

  // Constants. tag() takes any index; the others need one with the right tag.
  uint16_t constant_count() const { return constant_count_; }
  ConstantTag tag(uint32_t index) const {
    return index < constant_count_ ? ConstantTag{constant(index)[-1]} : ConstantTag::kInvalid;
  }
  std::string_view utf8(uint16_t index) const {
    const uint8_t* entry = constant(index);
    return {reinterpret_cast<const char*>(entry + 2), read_u2(entry)};
  }
  uint32_t bits32(uint16_t index) const { return read_u4(constant(index)); }
  uint64_t bits64(uint16_t index) const { return read_u8(constant(index)); }
  int32_t int_value(uint16_t index) const { return static_cast<int32_t>(bits32(index)); }
  int64_t long_value(uint16_t index) const { return static_cast<int64_t>(bits64(index)); }
  float float_value(uint16_t index) const { return std::bit_cast<float>(bits32(index)); }
  double double_value(uint16_t index) const { return std::bit_cast<double>(bits64(index)); }
  std::string_view class_name(uint16_t index) const { return utf8(first_operand(index)); }
  std::string_view string_value(uint16_t index) const { return utf8(first_operand(index)); }
  std::string_view method_type(uint16_t index) const { return utf8(first_operand(index)); }
  NameAndType name_and_type(uint16_t index) const {
    return {utf8(first_operand(index)), utf8(second_operand(index))};
  }
  MemberRef member_ref(uint16_t index) const {
    const NameAndType member = name_and_type(second_operand(index));
    return {first_operand(index), class_name(first_operand(index)), member.name, member.descriptor};
  }
  MethodHandleRef method_handle(uint16_t index) const {
    return {ReferenceKind{*constant(index)}, read_u2(constant(index) + 1)};
  }
  DynamicRef dynamic_ref(uint16_t index) const {
    const NameAndType site = name_and_type(second_operand(index));
    return {first_operand(index), site.name, site.descriptor};
  }
  // For a field, method, Dynamic or InvokeDynamic constant.
  std::string_view descriptor_of(uint16_t index) const { return utf8(second_operand(second_operand(index))); }
  // What ldc pushes.
  ValueType loadable_type(uint16_t index) const;

  // The indices that a constant holds.
  uint16_t first_operand(uint16_t index) const { return read_u2(constant(index)); }
  uint16_t second_operand(uint16_t index) const { return read_u2(constant(index) + 2); }

  Attributes attributes() const { return {*this, data() + attributes_offset_}; }
  uint16_t bootstrap_method_count() const { return bootstrap_count_; }
  BootstrapMethod bootstrap_method(uint16_t index) const;
  std::optional<std::string_view> source_file() const;
  std::span<const InnerClass> inner_classes() const { return table_at<InnerClass>(inner_classes_offset_); }
  std::optional<EnclosingMethod> enclosing_method() const;
  uint16_t nest_host_index() const { return nest_host_; }
  std::span<const U2> nest_members() const { return table_at<U2>(nest_members_offset_); }
  bool is_sealed() const { return permitted_subclasses_offset_ != 0; }
  std::span<const U2> permitted_subclasses() const { return table_at<U2>(permitted_subclasses_offset_); }
  bool has_record_attribute() const { return record_offset_ != 0; }
  std::vector<RecordComponent> record_components() const;

 private:
  friend class Parser;
  friend struct MethodInfo;

  // The member index lists the fields, then the methods, in order of hash. It omits a kind that has few.
  static constexpr size_t kFewMembers = 64;
  static constexpr size_t indexed_count(size_t members) { return members > kFewMembers ? members : 0; }

  ClassFile() = default;

  template <typename T>
  const T* part(uint32_t start) const {
    return reinterpret_cast<const T*>(reinterpret_cast<const uint8_t*>(this) + start);
  }
  const uint8_t* data() const { return part<uint8_t>(bytes_start_); }
  const uint8_t* constant(uint32_t index) const { return data() + part<uint32_t>(sizeof(ClassFile))[index]; }

  // A count and its entries, or nothing at offset 0.
  template <typename T>
  std::span<const T> table_at(uint32_t offset) const {
    return {reinterpret_cast<const T*>(data() + offset + 2), offset != 0 ? read_u2(data() + offset) : 0U};
  }

  // A start counts from the ClassFile, an offset from its bytes.
  uint32_t size_ = 0;
  uint32_t bytes_start_ = 0;
  uint32_t byte_count_ = 0;
  uint32_t fields_start_ = 0;
  uint32_t methods_start_ = 0;
  uint32_t bootstraps_start_ = 0;
  uint32_t member_index_start_ = 0;
  uint32_t interfaces_offset_ = 0;
  uint32_t attributes_offset_ = 0;
  uint32_t inner_classes_offset_ = 0;
  uint32_t nest_members_offset_ = 0;
  uint32_t permitted_subclasses_offset_ = 0;
  uint32_t record_offset_ = 0;
  uint16_t constant_count_ = 0;
  uint16_t field_count_ = 0;
  uint16_t method_count_ = 0;
  uint16_t bootstrap_count_ = 0;
  uint16_t this_class_ = 0;
  uint16_t super_class_ = 0;
  uint16_t nest_host_ = 0;
  uint16_t source_file_ = 0;
  AccessFlags flags_;
  VmAnnotations vm_annotations_;
};

std::string_view MemberInfo::name() const { return file().utf8(name_index); }
std::string_view MemberInfo::descriptor() const { return file().utf8(descriptor_index); }

struct FormatError {
  enum class Kind : uint8_t { kClassFormat, kUnsupportedClassVersion, kNoClassDefFound, kOutOfMemory };

  Kind kind = Kind::kClassFormat;
  std::string message;

  const char* exception_class() const;  // As in "java/lang/ClassFormatError".
};

struct ParseOptions {
  // For messages, until the file has named itself. Whether the two names agree is the loader's business.
  std::string_view expected_name;
  // Spares the checks of names, descriptors, text, flags and duplicates. Structure is always checked.
  bool trusted = false;
  bool enable_preview = false;
};

// Calls `allocate` at most once, after all checks have passed, for memory aligned to 4 bytes. If that
// returns null, the error is kOutOfMemory. Nothing refers to `bytes` afterwards.
Result<const ClassFile*, FormatError> parse(Bytes bytes, const ParseOptions& options,
                                            FunctionRef<void*(size_t)> allocate);

}  // namespace bromo::classfile
