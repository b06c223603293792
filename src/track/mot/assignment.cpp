#include "track/mot/assignment.hpp"

#include <algorithm>
#include <tuple>

namespace kcf::mot {
namespace {

constexpr int kNone = -1;

// The Hungarian method by shortest augmenting paths (Jonker and Volgenant 1987), on a sparse graph.
// A row is known by its first edge. Each also has a column of its own with no affinity, which
// stands for staying unassigned.
class Solver {
 public:
  Solver(std::span<const Edge> edges, int columns) : edges_(edges), shared_(columns) {
    columns_.reserve(columns + edges.size());
    columns_.resize(columns);
  }

  void add_row(int first_edge) {
    columns_.emplace_back();
    const Row row{first_edge, static_cast<int>(columns_.size()) - 1};
    steps_.clear();
    settled_.clear();
    branch(row, kNone, 0);
    const Step last = find_free_column(first_edge);
    for (const int index : settled_) {
      Column& column = columns_[index];
      column.price += last.loss - column.reached_by.loss;
    }
    for (int index = last.column; index != kNone;) {
      Column& column = columns_[index];
      column.owner = column.reached_by.row;
      column.affinity = column.reached_by.affinity;
      index = column.reached_by.vacated;
    }
  }

  std::vector<Edge> result() const {
    std::vector<Edge> chosen;
    chosen.reserve(shared_);
    for (int index = 0; index < shared_; ++index) {
      const Column& column = columns_[index];
      if (column.owner.first_edge == kNone) continue;
      chosen.push_back({edges_[column.owner.first_edge].row, index, column.affinity});
    }
    return chosen;
  }

 private:
  struct Row {
    int first_edge = kNone;
    int own_column = kNone;
  };

  /// `row` leaves the column `vacated` for `column`. `loss` is that of the whole path, after
  /// prices.
  struct Step {
    double loss;
    int column;
    float affinity;
    Row row;
    int vacated;

    bool operator<(const Step& other) const {
      return std::tie(loss, column, row.first_edge) >
             std::tie(other.loss, other.column, other.row.first_edge);
    }
  };

  struct Column {
    Row owner;
    float affinity = 0;  ///< To its owner.
    int settled_for = kNone;
    double price = 0;  ///< The dual variable: at these prices no row prefers another column.
    Step reached_by{};
  };

  void branch(Row row, int vacated, double loss) {
    const auto push = [&](int column, float affinity) {
      steps_.push_back({loss - affinity + columns_[column].price, column, affinity, row, vacated});
      std::push_heap(steps_.begin(), steps_.end());
    };
    for (const Edge& edge : edges_.subspan(row.first_edge)) {
      if (edge.row != edges_[row.first_edge].row) break;
      push(edge.column, edge.affinity);
    }
    push(row.own_column, 0);
  }

  /// Dijkstra's search. It ends, because the new row's own column is free.
  Step find_free_column(int new_row) {
    while (true) {
      std::pop_heap(steps_.begin(), steps_.end());
      const Step step = steps_.back();
      steps_.pop_back();
      Column& column = columns_[step.column];
      if (column.settled_for == new_row) continue;
      column.settled_for = new_row;
      column.reached_by = step;
      settled_.push_back(step.column);
      if (column.owner.first_edge == kNone) return step;
      branch(column.owner, step.column, step.loss + column.affinity - column.price);
    }
  }

  std::span<const Edge> edges_;
  int shared_;
  std::vector<Column> columns_;
  std::vector<Step> steps_;  ///< A heap.
  std::vector<int> settled_;
};

}  // namespace

std::vector<Edge> assign(std::span<const Edge> edges, int columns) {
  if (edges.empty()) return {};
  Solver solver(edges, columns);
  for (int i = 0; i < std::ssize(edges); ++i) {
    if (i == 0 || edges[i].row != edges[i - 1].row) solver.add_row(i);
  }
  return solver.result();
}

}  // namespace kcf::mot
