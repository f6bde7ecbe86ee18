#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/handle.h"
#include "support/function_ref.h"
#include "support/result.h"

namespace bromo {

// Text in C++ is modified UTF-8, as in class files and JNI. Standard four-byte sequences are accepted too,
// and a byte that starts no valid sequence stands for the character of its value.
Result<Handle> new_string(Thread& thread, std::string_view text);
Result<Handle> new_string(Thread& thread, std::span<const uint16_t> units);

std::vector<uint16_t> text_units(std::string_view text);

Result<Handle> intern_string(Thread& thread, std::string_view text);
Handle intern_string(Thread& thread, Handle string);
// Drops the entries of strings that have died. The world is stopped.
void sweep_interned_strings();

// For the boot image: moves the table into metadata, with each string's address there. Null drops a string.
void freeze_interned_strings(MetadataArena& arena, FunctionRef<Ref(Ref)> image_address);

int32_t string_length(Ref string);
void copy_string_units(Ref string, int32_t start, std::span<uint16_t> units);
std::string string_text(Ref string);
std::string string_text(Ref string, int32_t start, int32_t count);

}  // namespace bromo
