#pragma once

#include <string_view>

#include "kcf/detector.hpp"

namespace kcf::detect {

/// Reads Python's text of a dict or a list, as in `{0: 'person', 1: "men's"}`.
ClassNames names_in_metadata(std::string_view written);

}  // namespace kcf::detect
