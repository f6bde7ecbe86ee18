#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "support/check.h"

namespace bromo {

// The error of a call that threw a Java exception, which is now pending on the current thread.
struct [[nodiscard]] Thrown {};

// A value, or the reason why there is none. Both convert implicitly, so T and E must differ.
template <typename T, typename E = Thrown>
class [[nodiscard]] Result {
 public:
  template <typename U = T>
  requires(std::is_convertible_v<U, T> && !std::is_same_v<std::decay_t<U>, E> &&
           !std::is_same_v<std::decay_t<U>, Result>) Result(U&& value)
      : value_(std::in_place, std::forward<U>(value)) {}
  Result(E error) : error_(std::move(error)) {}

  bool ok() const { return value_.has_value(); }
  T& value() {
    BROMO_CHECK(ok());
    return *value_;
  }
  T take() { return std::move(value()); }
  T value_or(T fallback) { return ok() ? std::move(*value_) : std::move(fallback); }
  E& error() { return error_; }

 private:
  std::optional<T> value_;
  [[no_unique_address]] E error_{};
};

// `return {};` is success.
template <typename E>
class [[nodiscard]] Result<void, E> {
 public:
  Result() = default;
  Result(E error) : ok_(false), error_(std::move(error)) {}

  bool ok() const { return ok_; }
  void take() const { BROMO_CHECK(ok_); }
  E& error() { return error_; }

 private:
  bool ok_ = true;
  [[no_unique_address]] E error_{};
};

}  // namespace bromo

// Yields a Result's value, or returns its error. Write it as a statement or as the right side of an
// assignment, never among a call's arguments, so that the early return stays in sight.
#define TRY(...)                                                           \
  ({                                                                       \
    auto&& tried = (__VA_ARGS__);                                          \
    if (__builtin_expect(!tried.ok(), 0)) return std::move(tried.error()); \
    tried.take();                                                          \
  })
