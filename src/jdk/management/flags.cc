// The -XX options as HotSpotDiagnosticMXBean shows them. None can be changed in a running VM.

#include "support/flags.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "heap/access.h"
#include "jdk/management/interface.h"
#include "loading/library_objects.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "support/option_table.h"

namespace bromo::management {
namespace {

using Type = FlagRecord::Type;

// Options in HotSpot and facts here. Libraries ask for them to work out the sizes of objects.
struct LayoutFact {
  std::string_view name;
  Type type;
  jlong value;
};
constexpr std::array<LayoutFact, 4> kLayoutFacts{{
    {"ObjectAlignmentInBytes", Type::kLong, kObjectAlignment},
    {"UseCompactObjectHeaders", Type::kBoolean, 1},
    {"UseCompressedClassPointers", Type::kBoolean, 1},
    {"UseCompressedOops", Type::kBoolean, 1},
}};

// The table's rows are numbered first, then the facts.
std::string_view name_at(size_t number) {
  return number < all_flags().size() ? all_flags()[number].name
                                     : kLayoutFacts[number - all_flags().size()].name;
}

// flag_count() if there is none.
size_t number_named(std::string_view name) {
  size_t number = 0;
  while (number < flag_count() && name_at(number) != name) ++number;
  return number;
}

jobject local_string(JNIEnv* env, std::string_view text) {
  return enter(env, [&](Thread& thread) { return new_string(thread, text); });
}

void describe_value(JNIEnv* env, const Flag& flag, FlagRecord& record) {
  const void* field = flag.field();
  if (was_set(field)) record.origin = FlagRecord::Origin::kCommandLine;
  switch (flag.type) {
    case FlagType::kBool:
      record.type = Type::kBoolean;
      record.value.z = static_cast<jboolean>(*static_cast<const bool*>(field));
      break;
    case FlagType::kInt:
      record.type = Type::kLong;
      record.value.j = *static_cast<const int*>(field);
      break;
    case FlagType::kSize:
      record.type = Type::kLong;
      record.value.j = static_cast<jlong>(*static_cast<const size_t*>(field));
      break;
    case FlagType::kDouble:
      record.type = Type::kDouble;
      record.value.d = *static_cast<const double*>(field);
      break;
    case FlagType::kText:
      record.type = Type::kString;
      record.value.l = local_string(env, flag.value_text());
      break;
  }
}

FlagRecord describe(JNIEnv* env, size_t number) {
  FlagRecord record{};
  if (number >= flag_count()) return record;
  record.name = local_string(env, name_at(number));
  record.origin = FlagRecord::Origin::kDefault;
  record.is_external = 1;
  if (number < all_flags().size()) {
    describe_value(env, all_flags()[number], record);
  } else {
    const LayoutFact& fact = kLayoutFacts[number - all_flags().size()];
    record.type = fact.type;
    record.value.j = fact.value;
  }
  return record;
}

}  // namespace

size_t flag_count() { return all_flags().size() + kLayoutFacts.size(); }

Result<Handle> flag_names(Thread& thread) {
  return new_array_of(thread, *library::classes.string, flag_count(),
                      [&](size_t number) { return new_string(thread, name_at(number)); });
}

// The records hold local references of the caller, so each is made in a visit of its own.
jint describe_flags(JNIEnv* env, Handle names_or_null, FlagRecord* records, jint capacity) {
  jint found = 0;
  for (size_t i = 0; i < static_cast<size_t>(capacity); ++i) {
    const size_t number = enter(env, [&](Thread&) {
      if (!names_or_null) return i;
      const bool is_given = i < static_cast<size_t>(array_length(*names_or_null));
      const Ref name = is_given ? gc::load_element(*names_or_null, i) : Ref();
      return name ? number_named(string_text(name)) : flag_count();
    });
    records[i] = describe(env, number);
    if (records[i].name != nullptr) ++found;
  }
  return found;
}

Result<void> change_flag(Thread& thread, Handle name) {
  return throw_new(thread, kIllegalArgumentException, "VM Option \"{}\" is not writeable",
                   string_text(*name));
}

}  // namespace bromo::management
