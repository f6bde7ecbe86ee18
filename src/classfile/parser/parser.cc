#include "classfile/parser/parser.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace bromo::classfile {
namespace {

using Kind = FormatError::Kind;

constexpr uint32_t kMagic = 0xCAFEBABE;
constexpr uint16_t kPreviewMinorVersion = 65535;
constexpr size_t kMaxFileSize = INT32_MAX / 2;  // Keeps the whole block within 32-bit offsets.
constexpr std::string_view kObject = "java/lang/Object";

constexpr uint16_t kClassFlags = AccessFlags::kPublic | AccessFlags::kFinal | AccessFlags::kSuper |
                                 AccessFlags::kInterface | AccessFlags::kAbstract | AccessFlags::kSynthetic |
                                 AccessFlags::kAnnotation | AccessFlags::kEnum;

}  // namespace

Parser::Parser(Bytes bytes, const ParseOptions& options)
    : bytes_(bytes),
      checks_all_(!options.trusted),
      allows_preview_(options.enable_preview),
      in_(bytes),
      name_(options.expected_name.empty() ? "<Unknown>" : options.expected_name) {}

Result<const ClassFile*, FormatError> Parser::run(FunctionRef<void*(size_t)> allocate) {
  if (!parse_class().ok()) return std::move(error_);
  const ClassFile* file = assemble(allocate);
  if (file == nullptr) return FormatError{Kind::kOutOfMemory, "Metaspace"};
  return file;
}

Parser::Status Parser::parse_class() {
  if (bytes_.size() > kMaxFileSize) return reject("More than {} bytes", kMaxFileSize);
  TRY(parse_version());
  TRY(scan_constants());
  TRY(check_constant_indices());
  if (checks_all_) TRY(check_constant_texts());
  TRY(parse_flags_and_supertypes());
  TRY(parse_members("field", fields_, &Parser::parse_field));
  TRY(parse_members("method", methods_, &Parser::parse_method));
  TRY(parse_class_attributes());
  if (in_.has(1)) return fail(Kind::kClassFormat, "Extra bytes at the end of class file {}", name_);
  return {};
}

Parser::Status Parser::parse_version() {
  if (!in_.has(8)) return truncated();
  const uint32_t magic = in_.u4();
  if (magic != kMagic) return reject("Incompatible magic value {}", magic);
  const uint16_t minor = in_.u2();
  version_ = in_.u2();
  if (version_ < 49) name_rules_ = NameRules::kIdentifiers;
  if (!checks_all_) name_rules_ = NameRules::kAnything;

  constexpr Kind kUnsupported = Kind::kUnsupportedClassVersion;
  if (version_ < kOldestVersion) {
    return fail(kUnsupported, "{} (class file version {}.{}) was compiled with an invalid major version",
                name_, version_, minor);
  }
  if (version_ > kNewestVersion) {
    return fail(
        kUnsupported,
        "{} has been compiled by a more recent version of the Java Runtime (class file version {}.{}), "
        "this version of the Java Runtime only recognizes class file versions up to {}.0",
        name_, version_, minor, kNewestVersion);
  }
  if (version_ < 56 || minor == 0) return {};
  if (minor != kPreviewMinorVersion) {
    return fail(kUnsupported,
                "{} (class file version {}.{}) was compiled with an invalid non-zero minor version", name_,
                version_, minor);
  }
  if (version_ != kNewestVersion) {
    return fail(kUnsupported,
                "{} (class file version {}.{}) was compiled with preview features that are unsupported. This "
                "version of the Java Runtime only recognizes preview features for class file version {}.{}",
                name_, version_, minor, kNewestVersion, minor);
  }
  if (allows_preview_) return {};
  return fail(kUnsupported,
              "Preview features are not enabled for {} (class file version {}.{}). Try running with "
              "'--enable-preview'",
              name_, version_, minor);
}

// Also serves the entries of InnerClasses.
Parser::Status Parser::check_class_flags(AccessFlags& flags) {
  if (version_ >= 53 && flags.is_module()) {
    return fail(Kind::kNoClassDefFound, "{} is not a class because access_flag ACC_MODULE is set", name_);
  }
  if (version_ < 50 && flags.is_interface()) flags.bits |= AccessFlags::kAbstract;
  bool is_illegal = flags.is_abstract() ? flags.is_final() : flags.is_interface();
  if (version_ >= 49)
    is_illegal |= flags.is_interface() ? flags.is_super() || flags.is_enum() : flags.is_annotation();
  if (is_illegal && checks_all_)
    return fail(Kind::kClassFormat, "Illegal class modifiers in class {}: 0x{:X}", name_, flags.bits);
  return {};
}

Parser::Status Parser::parse_flags_and_supertypes() {
  if (!in_.has(8)) return truncated();
  head_.flags_.bits = in_.u2() & (kClassFlags | AccessFlags::kModule);
  TRY(check_class_flags(head_.flags_));
  head_.flags_.bits &= kClassFlags;
  if (module_constant_ != ConstantTag::kInvalid)
    return reject("Unknown constant tag {}", static_cast<int>(module_constant_));

  const uint16_t self = head_.this_class_ = in_.u2();
  if (!is_class(self)) return reject("Invalid this class index {} in constant pool", self);
  if (class_name(self).starts_with('[')) return reject("Bad class name");
  name_ = class_name(self);

  const uint16_t super = head_.super_class_ = in_.u2();
  if (super == 0 ? name_ != kObject : !is_class(super)) return reject("Invalid superclass index {}", super);
  if (super != 0 && class_name(super).starts_with('[')) return reject("Bad superclass name");
  if (head_.flags_.is_interface() && (super == 0 || class_name(super) != kObject)) {
    return reject("Interfaces must have java.lang.Object as superclass");
  }

  head_.interfaces_offset_ = offset_of(in_.position());
  const size_t count = in_.u2();
  if (!in_.has(count * sizeof(U2))) return truncated();
  std::vector<std::string_view> names;
  for (const uint16_t index : in_.entries<U2>(count)) {
    if (!is_class(index)) return reject("Interface name has bad constant pool index {}", index);
    if (class_name(index).starts_with('[')) return reject("Bad interface name");
    if (checks_all_ && count > 1) names.push_back(class_name(index));
  }
  if (const std::string_view* name = find_repeated(names))
    return reject("Duplicate interface name \"{}\"", *name);
  return {};
}

const ClassFile* Parser::assemble(FunctionRef<void*(size_t)> allocate) {
  std::vector<uint16_t> member_index;
  const auto index_members = [&member_index](const auto& members) {
    const auto first = member_index.insert(member_index.end(), ClassFile::indexed_count(members.size()), 0);
    std::iota(first, member_index.end(), 0);
    std::sort(first, member_index.end(),
              [&](uint16_t one, uint16_t other) { return members[one].hash < members[other].hash; });
  };
  index_members(fields_);
  index_members(methods_);

  size_t size = sizeof(ClassFile);
  const auto place = [&size](const auto& part) {
    return static_cast<uint32_t>(std::exchange(size, size + std::span(part).size_bytes()));
  };
  const uint32_t constants_start = place(constant_offsets_);
  head_.fields_start_ = place(fields_);
  head_.methods_start_ = place(methods_);
  head_.bootstraps_start_ = place(bootstrap_offsets_);
  head_.member_index_start_ = place(member_index);
  head_.bytes_start_ = place(bytes_);
  const uint32_t joined_start = place(joined_tables_);
  head_.size_ = static_cast<uint32_t>(size);
  head_.byte_count_ = static_cast<uint32_t>(bytes_.size());
  head_.constant_count_ = static_cast<uint16_t>(constants_.size());
  head_.field_count_ = static_cast<uint16_t>(fields_.size());
  head_.method_count_ = static_cast<uint16_t>(methods_.size());
  head_.bootstrap_count_ = static_cast<uint16_t>(bootstrap_offsets_.size());
  for (size_t i = 0; i < fields_.size(); ++i)
    fields_[i].own_offset = head_.fields_start_ + i * sizeof(FieldInfo);
  for (size_t i = 0; i < methods_.size(); ++i)
    methods_[i].own_offset = head_.methods_start_ + i * sizeof(MethodInfo);

  auto* block = static_cast<uint8_t*>(allocate(size));
  if (block == nullptr) return nullptr;
  const auto copy = [block](uint32_t start, const auto& part) {
    if (!part.empty()) std::memcpy(block + start, part.data(), std::span(part).size_bytes());
  };
  copy(0, std::span(&head_, 1));
  copy(constants_start, constant_offsets_);
  copy(head_.fields_start_, fields_);
  copy(head_.methods_start_, methods_);
  copy(head_.bootstraps_start_, bootstrap_offsets_);
  copy(head_.member_index_start_, member_index);
  copy(head_.bytes_start_, bytes_);
  copy(joined_start, joined_tables_);
  return reinterpret_cast<const ClassFile*>(block);
}

Result<const ClassFile*, FormatError> parse(Bytes bytes, const ParseOptions& options,
                                            FunctionRef<void*(size_t)> allocate) {
  return Parser(bytes, options).run(allocate);
}

}  // namespace bromo::classfile
