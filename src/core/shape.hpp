#pragma once

#include <ostream>

#include "kcf/matrix.hpp"

namespace kcf {

/// Writes a shape as error messages give it.
inline std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  return out << shape.width << "x" << shape.height << " (channels " << shape.channels << ", batch "
             << shape.batch << ")";
}

/// The shape of the spectrum of real planes.
constexpr Shape spectrum_shape(Shape real) {
  real.width = real.width / 2 + 1;
  return real;
}

}  // namespace kcf
