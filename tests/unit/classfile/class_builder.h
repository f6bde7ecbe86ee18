#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"

namespace bromo::classfile {

// Bytes, written as a list of opcodes, single bytes and other Data.
struct Data : std::vector<uint8_t> {
  Data() = default;
  Data(Opcode opcode) { push_back(static_cast<uint8_t>(opcode)); }
  Data(int byte) { push_back(static_cast<uint8_t>(byte)); }
  Data(std::initializer_list<Data> parts) {
    for (const Data& part : parts) *this += part;
  }
  void operator+=(const Data& more) { insert(end(), more.begin(), more.end()); }
};

inline Data u2(int64_t value) { return {static_cast<int>(value >> 8), static_cast<int>(value)}; }
inline Data u4(int64_t value) { return {u2(value >> 16), u2(value)}; }

inline Data repeated(const Data& part, size_t times) {
  Data all;
  for (size_t i = 0; i < times; ++i) all += part;
  return all;
}

// A 16-bit count and the entries.
inline Data table(const std::vector<Data>& entries) {
  Data all = u2(static_cast<int64_t>(entries.size()));
  for (const Data& entry : entries) all += entry;
  return all;
}

inline Data handler(int start, int end, int target, const Data& catch_type = u2(0)) {
  return {u2(start), u2(end), u2(target), catch_type};
}

struct Body {
  Data code;
  std::vector<Data> handlers{};
  std::vector<Data> attributes{};
  int max_stack = 6;
  int max_locals = 6;
};

// Owns a parsed class.
class Parsed {
 public:
  explicit Parsed(const Data& bytes, const ParseOptions& options = {}) {
    Result<const ClassFile*, FormatError> result = parse(bytes, options, [this](size_t size) {
      block_.resize(size);
      return block_.data();
    });
    if (!result.ok()) error_ = result.error();
  }

  bool ok() const { return !block_.empty(); }
  const FormatError& error() const { return error_; }
  const ClassFile& file() const {
    if (!ok()) fatal(error_.message);
    return *reinterpret_cast<const ClassFile*>(block_.data());
  }
  Code code(size_t method = 0) const { return file().methods()[method].code(); }

 private:
  std::vector<uint8_t> block_;
  FormatError error_;
};

// Writes class files, right or wrong. Each function for a constant returns its index as two bytes.
struct ClassBuilder {
  int version = kNewestVersion;
  int minor_version = 0;
  int flags = AccessFlags::kPublic;
  std::string name = "p/Test";
  std::string super = "java/lang/Object";
  std::vector<Data> interfaces{};
  std::vector<Data> fields{};
  std::vector<Data> methods{};
  std::vector<Data> attributes{};

  Data constant(ConstantTag tag, const Data& contents) {
    const Data entry = {static_cast<int>(tag), contents};
    const auto [known, is_new] = indices.try_emplace(std::string(entry.begin(), entry.end()), constant_count);
    if (is_new) {
      pool += entry;
      constant_count += tag == ConstantTag::kLong || tag == ConstantTag::kDouble ? 2 : 1;
    }
    return u2(known->second);
  }
  Data text(std::string_view value) {
    Data contents = u2(static_cast<int64_t>(value.size()));
    contents.insert(contents.end(), value.begin(), value.end());
    return constant(ConstantTag::kUtf8, contents);
  }
  Data type(std::string_view class_name) { return constant(ConstantTag::kClass, text(class_name)); }
  Data string(std::string_view value) { return constant(ConstantTag::kString, text(value)); }
  Data name_and_type(std::string_view member, std::string_view descriptor) {
    return constant(ConstantTag::kNameAndType, {text(member), text(descriptor)});
  }
  Data ref(std::string_view holder, std::string_view member, std::string_view descriptor) {
    return constant(descriptor.starts_with('(') ? ConstantTag::kMethodref : ConstantTag::kFieldref,
                    {type(holder), name_and_type(member, descriptor)});
  }

  Data attribute(std::string_view attribute_name, const Data& contents) {
    return {text(attribute_name), u4(static_cast<int64_t>(contents.size())), contents};
  }
  Data code(const Body& body) {
    return attribute("Code",
                     {u2(body.max_stack), u2(body.max_locals), u4(static_cast<int64_t>(body.code.size())),
                      body.code, table(body.handlers), table(body.attributes)});
  }
  Data member(int access, std::string_view member_name, std::string_view descriptor,
              const std::vector<Data>& own_attributes = {}) {
    return {u2(access), text(member_name), text(descriptor), table(own_attributes)};
  }
  ClassBuilder& add_static(std::string_view descriptor, const Body& body) {
    methods.push_back(member(AccessFlags::kStatic, "run", descriptor, {code(body)}));
    return *this;
  }

  Data bytes() {
    const Data rest = {u2(flags),     type(name),     type(super),      table(interfaces),
                       table(fields), table(methods), table(attributes)};
    return {u4(0xCAFEBABE), u2(minor_version), u2(version), u2(constant_count), pool, rest};
  }
  Parsed parsed() { return Parsed(bytes()); }

  Data pool{};
  int constant_count = 1;
  std::map<std::string, int> indices{};
};

}  // namespace bromo::classfile
