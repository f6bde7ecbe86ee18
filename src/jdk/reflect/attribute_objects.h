#pragma once

// Class-file attributes in the form that the library parses. What is absent becomes null.

#include <optional>
#include <string_view>

#include "classfile/class_file.h"
#include "runtime/allocation.h"
#include "runtime/strings.h"

namespace bromo {

inline Result<Handle> bytes_or_null(Thread& thread, classfile::Bytes bytes) {
  return bytes.empty() ? Handle() : new_byte_array(thread, bytes);
}

inline Result<Handle> string_or_null(Thread& thread, std::optional<std::string_view> text) {
  return text ? new_string(thread, *text) : Handle();
}

}  // namespace bromo
