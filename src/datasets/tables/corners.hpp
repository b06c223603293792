#pragma once

#include <functional>
#include <opencv2/core/types.hpp>
#include <vector>

namespace kcf::io {

/// The size of the frames that a table is for, or an empty one. It is asked only in doubt. Null is
/// for a table that is not to be tested, such as a tracker's results.
using FrameSize = std::function<cv::Size()>;

inline cv::Size unknown_frame_size() { return {}; }

/// Tells whether four columns of rows hold two corners. The second then lies past the first, and
/// most boxes fit the frame only so. If only some do, or the frame is not known, the second must
/// also move with the first.
class CornerTest {
 public:
  void add(const cv::Vec4d& cells);
  bool holds(const FrameSize& frame_size) const;

  /// Whether the first column is the same in every row, as an id may be.
  bool starts_alike() const;

 private:
  bool moves_as_one() const;

  bool in_order_ = true;
  std::vector<cv::Vec4d> rows_;  // while they are in order, up to a limit
};

}  // namespace kcf::io
