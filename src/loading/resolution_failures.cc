#include "loading/resolution_failures.h"

#include <mutex>
#include <optional>

#include "loading/loader.h"
#include "model/metadata_arena.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/strings.h"

namespace bromo {

// Errors are kept as text, because their stack traces would keep other loaders alive.
struct ResolutionFailure {
  struct Error {
    ExceptionName type;  // Empty if there is none.
    std::optional<std::string_view> message;
  };

  const ConstantEntry* entry;
  Error error;
  Error cause;
  ResolutionFailure* next;
};

namespace {

constinit std::mutex settling_mutex;

const ResolutionFailure* find_failure(const ConstantPool& pool, const ConstantEntry& entry) {
  const ResolutionFailure* failure = pool.failures.load(std::memory_order_acquire);
  while (failure != nullptr && failure->entry != &entry) failure = failure->next;
  return failure;
}

ResolutionFailure::Error describe(MetadataArena& arena, Ref exception) {
  const Class* type = &class_of(exception);
  while (type->loader != &boot_loader() || type->is_hidden ||
         type->find_method("<init>", "(Ljava/lang/String;)V") == nullptr)
    type = type->super;
  const Ref message = get(exception, library::fields.throwable_message);
  return {{type->name}, message ? std::optional(arena.copy(string_text(message))) : std::nullopt};
}

void remember(ConstantPool& pool, const ConstantEntry& entry, Ref exception) {
  MetadataArena& arena = *pool.holder->arena;
  ResolutionFailure& failure = *arena.make<ResolutionFailure>();
  failure.entry = &entry;
  failure.error = describe(arena, exception);
  const Ref cause = get(exception, library::fields.throwable_cause);
  if (cause && cause != exception) failure.cause = describe(arena, cause);
  failure.next = pool.failures;
  pool.failures = &failure;
}

Handle recreate(Thread& thread, const ResolutionFailure::Error& error) {
  static_cast<void>(error.message ? throw_message(thread, error.type, *error.message)
                                  : throw_new(thread, error.type));
  return take_exception(thread);
}

Thrown repeat(Thread& thread, const ResolutionFailure& failure) {
  const Handle error = recreate(thread, failure.error);
  if (!failure.cause.type.name.empty() && is_instance_of(*error, *library::classes.linkage_error)) {
    const Handle cause = recreate(thread, failure.cause);
    set(*error, library::fields.throwable_cause, *cause);
  }
  return throw_object(thread, *error);
}

}  // namespace

Result<ConstantEntry> resolve_once(Thread& thread, ConstantPool& pool, ConstantEntry& entry,
                                   FunctionRef<Result<ConstantEntry>()> resolve) {
  if (const ConstantEntry known = entry.load(); known.is_resolved()) return known;
  const HandleScope scope(thread);
  const ResolutionFailure* failure = find_failure(pool, entry);
  if (failure == nullptr) {
    Result<ConstantEntry> outcome = resolve();
    // A lack of memory or stack may pass.
    if (!outcome.ok() && !is_instance_of(thread.pending_exception, *library::classes.linkage_error))
      return outcome;

    const std::lock_guard lock(settling_mutex);
    if (const ConstantEntry known = entry.load(); known.is_resolved()) {
      thread.pending_exception = Ref();
      return known;
    }
    failure = find_failure(pool, entry);
    if (failure == nullptr) {
      if (outcome.ok()) {
        entry.store(outcome.value());
      } else {
        remember(pool, entry, thread.pending_exception);
      }
      return outcome;
    }
  }
  return repeat(thread, *failure);
}

}  // namespace bromo
