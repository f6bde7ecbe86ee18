#include "support/format.h"

#include <fmt/format-inl.h>

// The instantiations that fmt's own library would provide.
template auto fmt::detail::dragonbox::to_decimal(float) noexcept -> decimal_fp<float>;
template auto fmt::detail::dragonbox::to_decimal(double) noexcept -> decimal_fp<double>;
