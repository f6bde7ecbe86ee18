#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/bits.h"

// The -XX options form one table in four parts: {vm,heap,compiler,log}_options.h.
// A row yields a struct's field, its parser, its line in -XX:+PrintFlagsFinal and its entry in
// docs/options.md. There are three kinds of row:
//
//   FLAG(field, Name, default, help)                            -XX:+Name, -XX:-Name
//   NUMBER(type, field, Name, default, minimum, maximum, help)  -XX:Name=64m; int, size_t or double
//   TEXT(field, Name, default, help)                            -XX:Name=text; always NUL-terminated

#define BROMO_FLAG_FIELD(field, name, initial, help) bool field = initial;
#define BROMO_NUMBER_FIELD(type, field, name, initial, minimum, maximum, help) type field = initial;
#define BROMO_TEXT_FIELD(field, name, initial, help) std::string_view field = initial;
#define BROMO_OPTION_FIELDS(TABLE) TABLE(BROMO_FLAG_FIELD, BROMO_NUMBER_FIELD, BROMO_TEXT_FIELD)

namespace bromo {

inline constexpr int kAnyInt = INT32_MAX;
inline constexpr size_t kAnySize = INT64_MAX;

// Whether the user gave a row a value, as in `was_set(&heap_options().max_heap_size)`.
bool was_set(const void* field);

}  // namespace bromo
