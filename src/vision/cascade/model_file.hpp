#pragma once

#include <string_view>

#include "kcf/soft_cascade.hpp"

namespace kcf {

/// The valid model that `xml` holds.
/// @throws InvalidArgument with what is wrong, for any other text.
CascadeModel parse_cascade_model(std::string_view xml);

}  // namespace kcf
