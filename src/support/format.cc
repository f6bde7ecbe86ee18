// What fmt's own library holds, less its use of std::locale.
#define FMT_STATIC_THOUSANDS_SEPARATOR ','

#include "support/format.h"

#include <fmt/format-inl.h>

namespace fmt {

template auto detail::dragonbox::to_decimal(float) noexcept -> decimal_fp<float>;
template auto detail::dragonbox::to_decimal(double) noexcept -> decimal_fp<double>;
template auto detail::thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;
template auto detail::decimal_point_impl(locale_ref) -> char;
template void detail::buffer<char>::append(const char*, const char*);
template void detail::vformat_to(buffer<char>&, string_view, format_args, locale_ref);

}  // namespace fmt
