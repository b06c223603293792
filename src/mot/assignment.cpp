#include "mot/assignment.hpp"

#include <queue>
#include <tuple>

namespace kcf::mot {
namespace {

// The Hungarian method by shortest augmenting paths (Jonker and Volgenant 1987), on a sparse graph.
// Each row also has a column of its own with no gain, which stands for staying unassigned.
class Solver {
 public:
  Solver(const std::vector<std::vector<Offer>>& offers, int columns)
      : offers_(offers), shared_(columns), columns_(columns + offers.size()) {}

  void add_row(int row) {
    steps_ = {};
    settled_.clear();
    branch(row, kUnassigned, 0);
    const Step last = find_free_column(row);
    for (const int index : settled_) {
      Column& column = columns_[index];
      column.price += last.loss - column.reached_by.loss;
    }
    for (int index = last.offer.column; index != kUnassigned;) {
      Column& column = columns_[index];
      column.owner = column.reached_by.row;
      column.gain = column.reached_by.offer.gain;
      index = column.reached_by.vacated;
    }
  }

  std::vector<int> result() const {
    std::vector<int> taken(offers_.size(), kUnassigned);
    for (int index = 0; index < shared_; ++index) {
      if (columns_[index].owner != kUnassigned) taken[columns_[index].owner] = index;
    }
    return taken;
  }

 private:
  /// `row` leaves the column `vacated` for `offer`. `loss` is that of the whole path, after prices.
  struct Step {
    double loss;
    Offer offer;
    int row;
    int vacated;

    bool operator<(const Step& other) const {
      return std::tie(loss, offer.column, row) >
             std::tie(other.loss, other.offer.column, other.row);
    }
  };

  struct Column {
    int owner = kUnassigned;
    double gain = 0;   ///< To its owner.
    double price = 0;  ///< The dual variable: at these prices no row prefers another column.
    int settled_for = kUnassigned;
    Step reached_by{};
  };

  void branch(int row, int vacated, double loss) {
    const auto push = [&](const Offer& offer) {
      steps_.push({loss - offer.gain + columns_[offer.column].price, offer, row, vacated});
    };
    for (const Offer& offer : offers_[row]) push(offer);
    push({shared_ + row, 0});
  }

  /// Dijkstra's search. It ends, because the new row's own column is free.
  Step find_free_column(int new_row) {
    while (true) {
      const Step step = steps_.top();
      steps_.pop();
      Column& column = columns_[step.offer.column];
      if (column.settled_for == new_row) continue;
      column.settled_for = new_row;
      column.reached_by = step;
      settled_.push_back(step.offer.column);
      if (column.owner == kUnassigned) return step;
      branch(column.owner, step.offer.column, step.loss + column.gain - column.price);
    }
  }

  const std::vector<std::vector<Offer>>& offers_;
  int shared_;
  std::vector<Column> columns_;
  std::priority_queue<Step> steps_;
  std::vector<int> settled_;
};

}  // namespace

std::vector<int> assign(const std::vector<std::vector<Offer>>& offers, int columns) {
  Solver solver(offers, columns);
  for (int row = 0; row < std::ssize(offers); ++row) solver.add_row(row);
  return solver.result();
}

}  // namespace kcf::mot
