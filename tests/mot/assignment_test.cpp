#include "track/mot/assignment.hpp"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>
#include <set>

namespace kcf::test {
namespace {

using mot::Edge;

double best_by_brute_force(std::span<const Edge> edges, unsigned rows = 0, unsigned columns = 0) {
  double best = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const unsigned row = 1U << edges[i].row;
    const unsigned column = 1U << edges[i].column;
    if ((rows & row) != 0 || (columns & column) != 0) continue;
    best = std::max(best, edges[i].affinity + best_by_brute_force(edges.subspan(i + 1), rows | row,
                                                                  columns | column));
  }
  return best;
}

/// With whole affinities there are many ties.
std::vector<Edge> random_edges(cv::RNG& rng, int columns, bool whole) {
  std::vector<Edge> edges;
  const double density = rng.uniform(0.2, 1.2);
  for (int row = rng.uniform(0, 7); row-- > 0;) {
    for (int column = 0; column < columns; ++column) {
      if (rng.uniform(0.0, 1.0) > density) continue;
      edges.push_back({row, column, whole ? 1.0F * rng.uniform(-1, 4) : rng.uniform(-0.3F, 1.0F)});
    }
  }
  return edges;
}

TEST(Assignment, GainsAsMuchAsBruteForce) {
  cv::RNG rng(7);
  for (int trial = 0; trial < 2000; ++trial) {
    const int columns = rng.uniform(0, 7);
    const std::vector<Edge> edges = random_edges(rng, columns, trial % 2 == 0);
    std::set<int> used_rows;
    std::set<int> used_columns;
    double total = 0;
    for (const Edge& chosen : mot::assign(edges, columns)) {
      const auto edge = std::ranges::find_if(edges, [&](const Edge& one) {
        return one.row == chosen.row && one.column == chosen.column;
      });
      ASSERT_NE(edge, edges.end()) << "trial " << trial;
      ASSERT_TRUE(used_rows.insert(chosen.row).second) << "trial " << trial;
      ASSERT_TRUE(used_columns.insert(chosen.column).second) << "trial " << trial;
      total += edge->affinity;
    }
    ASSERT_NEAR(total, best_by_brute_force(edges), 1e-9) << "trial " << trial;
  }
}

TEST(Assignment, ShiftsALongChainForItsLastRow) {
  constexpr int kRows = 100'000;
  std::vector<Edge> edges;
  for (int row = 0; row + 1 < kRows; ++row) {
    edges.insert(edges.end(), {{row, row, 1}, {row, row + 1, 1 - 1e-6F}});
  }
  edges.push_back({kRows - 1, 0, 1});
  const std::vector<Edge> chosen = mot::assign(edges, kRows);
  ASSERT_EQ(std::ssize(chosen), kRows);
  for (const Edge& edge : chosen) ASSERT_EQ(edge.column, (edge.row + 1) % kRows);
}

}  // namespace
}  // namespace kcf::test
