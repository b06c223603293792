#pragma once

#include <nanobind/ndarray.h>

#include <span>
#include <vector>

#include "kcf/mot.hpp"

// The arrays that stand for detections and tracks in kcf/mot.py.

namespace kcf::python {

namespace nb = nanobind;

/// Rows of x1, y1, x2, y2, score and class. A score that is left out is 1, and a class 0.
using DetectionRows = nb::ndarray<const double, nb::shape<-1, -1>, nb::c_contig, nb::device::cpu>;

/// @throws InvalidArgument for a class that is not a whole number.
std::vector<mot::Detection> detections_in(const DetectionRows& rows);

/// The columns are in the order of `_Column` in kcf/mot.py. A double holds each exactly.
nb::object table_of(std::span<const mot::Track> tracks);
std::vector<mot::Track> tracks_in(nb::handle table);

/// The reverse of `detections_in`.
nb::object rows_of(const std::vector<mot::Detection>& boxes);

/// A NumPy array with a copy of each row.
template <std::size_t Width>
nb::object array_of(std::vector<std::array<double, Width>> rows) {
  const std::size_t count = rows.size();
  rows.emplace_back();  // Even without rows there is then one to point at.
  return nb::ndarray<nb::numpy, double>(rows.data(), {count, Width}).cast(nb::rv_policy::copy);
}

}  // namespace kcf::python
