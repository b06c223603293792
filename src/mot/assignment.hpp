#pragma once

#include <vector>

namespace kcf::mot {

/// A column that a row may take, and what that is worth.
struct Offer {
  int column;
  double gain;
};

constexpr int kUnassigned = -1;

/// Gives each row one of its `offers` or `kUnassigned`, and no column twice, so that the sum of the
/// gains is greatest. Only rows that compete for columns cost more than their own offers.
std::vector<int> assign(const std::vector<std::vector<Offer>>& offers, int columns);

}  // namespace kcf::mot
