#pragma once

#include <string>

#include "frame.hpp"

namespace kcf::python {

/// A path, a URL or a camera's number.
std::string source_name(nb::handle source);

}  // namespace kcf::python
