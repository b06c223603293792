#include "datasets/tables/corners.hpp"

#include <algorithm>

namespace kcf::io {

void CornerTest::add(const cv::Vec4d& cells) {
  constexpr std::size_t kMostRows = 100'000;
  in_order_ = in_order_ && cells[2] >= cells[0] && cells[3] >= cells[1];
  if (in_order_ && rows_.size() < kMostRows) rows_.push_back(cells);
}

bool CornerTest::holds(const FrameSize& frame_size) const {
  constexpr std::size_t kLeastRows = 4;
  constexpr double kMargin = 2;  // in pixels, for rounding and an origin of 1
  if (!frame_size || !in_order_ || rows_.size() < kLeastRows) return false;
  const cv::Size frame = frame_size();
  if (frame.empty()) return moves_as_one();
  const auto is_outside = [&](double right, double bottom) {
    return right > frame.width + kMargin || bottom > frame.height + kMargin;
  };
  std::size_t as_sizes = 0;
  std::size_t as_corners = 0;
  for (const cv::Vec4d& row : rows_) {
    as_sizes += is_outside(row[0] + row[2], row[1] + row[3]) ? 1 : 0;
    as_corners += is_outside(row[2], row[3]) ? 1 : 0;
  }
  return as_sizes > as_corners && (2 * (as_sizes - as_corners) > rows_.size() || moves_as_one());
}

bool CornerTest::starts_alike() const {
  return std::ranges::all_of(rows_, [&](const cv::Vec4d& row) { return row[0] == rows_[0][0]; });
}

bool CornerTest::moves_as_one() const {
  constexpr double kLeastVariance = 9;  // in square pixels
  const double share = 1 / static_cast<double>(rows_.size());
  cv::Vec4d mean;  // of the second corner, and of its offset from the first
  cv::Vec4d squares;
  for (const cv::Vec4d& row : rows_) {
    const cv::Vec4d values(row[2], row[3], row[2] - row[0], row[3] - row[1]);
    mean += values * share;
    squares += values.mul(values) * share;
  }
  const cv::Vec4d variance = squares - mean.mul(mean);
  const double moves = variance[0] + variance[1];
  return moves > kLeastVariance && variance[2] + variance[3] < moves / 4;
}

}  // namespace kcf::io
