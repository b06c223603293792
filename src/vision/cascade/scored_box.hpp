#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "vision/plane.hpp"

// The two rules of suppression: which box comes first, and when one hides another.

namespace kcf {

/// A `Detection` that kernels can use, and one row of a `DetectionList`.
struct ScoredBox {
  static constexpr int kColumns = 5;

  float x, y, width, height, score;
};

KCF_HOST_DEVICE ScoredBox read_box(const Plane<float>& rows, int row) {
  return {rows(0, row), rows(1, row), rows(2, row), rows(3, row), rows(4, row)};
}

/// Writes nothing past the list's capacity.
KCF_HOST_DEVICE void write_box(const Plane<float>& rows, int row, const ScoredBox& box) {
  if (row >= rows.height) return;
  rows(0, row) = box.x;
  rows(1, row) = box.y;
  rows(2, row) = box.width;
  rows(3, row) = box.height;
  rows(4, row) = box.score;
}

/// How many rows of a list are in use. `count` may be null.
KCF_HOST_DEVICE int rows_in_use(const Plane<float>& rows, const int* count) {
  return count != nullptr ? std::clamp(*count, 0, rows.height) : rows.height;
}

/// An integer that rises with `value` and is lowest for NaN, so that any input has one order.
KCF_HOST_DEVICE std::uint32_t sort_key(float value) {
  if (value != value) return 0;
  if (value == 0) value = 0;  // Not -0.
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
}

/// Depends on the boxes alone, so the result does not depend on the order in which they were found.
KCF_HOST_DEVICE bool comes_before(const ScoredBox& a, const ScoredBox& b) {
  if (sort_key(a.score) != sort_key(b.score)) return sort_key(a.score) > sort_key(b.score);
  if (sort_key(a.y) != sort_key(b.y)) return sort_key(a.y) < sort_key(b.y);
  if (sort_key(a.x) != sort_key(b.x)) return sort_key(a.x) < sort_key(b.x);
  if (sort_key(a.width) != sort_key(b.width)) return sort_key(a.width) < sort_key(b.width);
  return sort_key(a.height) < sort_key(b.height);
}

KCF_HOST_DEVICE bool hides(const ScoredBox& a, const ScoredBox& b, float max_overlap) {
  const float across = std::min(a.x + a.width, b.x + b.width) - std::max(a.x, b.x);
  const float down = std::min(a.y + a.height, b.y + b.height) - std::max(a.y, b.y);
  const float smaller = std::min(a.width * a.height, b.width * b.height);
  // Rounding must not make the intersection larger than a box, or 1 would not keep them all.
  return across > 0 && down > 0 && std::min(across * down, smaller) > max_overlap * smaller;
}

}  // namespace kcf
