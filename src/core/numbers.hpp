#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kcf/export.hpp"

// Numbers from and to text. No locale is consulted.

namespace kcf {

/// The number in `word`, with a point or a comma as its decimal mark. It may be NaN.
KCF_API std::optional<double> to_number(std::string_view word);

/// `value` with exactly `decimals` decimals.
KCF_API std::string fixed(double value, int decimals);

/// `value` rounded to `decimals` decimals, without trailing zeros.
KCF_API std::string rounded(double value, int decimals);

}  // namespace kcf
