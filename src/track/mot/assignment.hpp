#pragma once

#include <span>
#include <vector>

#include "kcf/export.hpp"

namespace kcf::mot {

/// A row and a column that may be assigned to each other, and what that is worth.
struct Edge {
  int row;
  int column;
  float affinity;
};

/// Chooses edges that share no row and no column, so that the sum of their affinities is greatest.
/// `edges` must be grouped by row. Only rows that compete for columns cost more than their edges.
KCF_API std::vector<Edge> assign(std::span<const Edge> edges, int columns);

}  // namespace kcf::mot
