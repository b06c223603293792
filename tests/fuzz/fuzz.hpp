#pragma once

#include <cfloat>
#include <cmath>
#include <opencv2/core/types.hpp>
#include <stdexcept>
#include <string_view>

#include "files/data_error.hpp"

namespace kcf::fuzz {

/// Each target defines this. Any exception that leaves it is a finding.
void test(std::string_view input);

inline void check(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

/// Runs `read`, which may refuse its input with a `Refusal` that says why.
template <typename Refusal = DataError, typename Read>
void unless_refused(const Read& read) {
  try {
    read();
  } catch (const Refusal& error) {
    check(*error.what() != '\0', "a refusal has a message");
  }
}

/// Whether the tracker's floats can hold the box.
inline bool is_finite(const cv::Rect2d& box) {
  return std::abs(box.x) + std::abs(box.y) + std::abs(box.width) + std::abs(box.height) <= FLT_MAX;
}

}  // namespace kcf::fuzz
