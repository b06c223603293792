#pragma once

#include "bindings.hpp"
#include "kcf/detector.hpp"

namespace kcf::python {

/// The inside of Python's `Detector`.
struct HeldDetector {
  nb::object function;  ///< The network, if that is one of Python's. It must outlive `detector`.
  Released<Detector> detector;
  int device;  ///< Of frames on a GPU.
};

}  // namespace kcf::python
