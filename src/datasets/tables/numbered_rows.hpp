#pragma once

#include <functional>
#include <optional>
#include <string>

#include "datasets/tables/corners.hpp"
#include "datasets/tables/table.hpp"

// What keyframes, MOTChallenge's labels and detections have in common: each row names its frame.

namespace kcf::io {

/// Whether `box` is one by which data sets say "absent".
bool is_placeholder(const cv::Rect2d& box);

bool is_whole(double value, std::size_t least);

/// @throws DataError naming `what` unless `cell` is such a number.
std::size_t whole_number(std::string_view cell, std::size_t least, const char* what);

std::optional<double> score_of(const Row& row);

/// Gives `visit` each row with its box. A row of kcf's own that says "lost" holds only a guess, and
/// gets an empty one. Where the `wanted` column is missing, an unknown one may be meant for it.
class NumberedRows {
 public:
  using Visit = std::function<void(const Row&, const Label&)>;

  NumberedRows(std::string_view columns, std::size_t Columns::*wanted, Visit visit,
               FrameSize frame_size = unknown_frame_size);
  NumberedRows(const NumberedRows&) = delete;
  NumberedRows& operator=(const NumberedRows&) = delete;

  /// As those of `RowReader`.
  void feed(std::string_view line);
  void finish();

  /// Both, for a whole file.
  /// @throws DataError with `name` and the line.
  void read(std::string_view content, std::string_view name);

 private:
  void take(const Row& row);
  void note_time(std::string_view cell);

  std::size_t Columns::*wanted_;
  Visit visit_;
  FrameSize frame_size_;
  RowReader reader_;
  std::optional<std::string> source_;
  bool has_text_ = false;
  std::array<CornerTest, 2> corners_;  ///< Without a heading: after the frame, and after the id.

  // Of times that stand for frames.
  std::optional<double> last_time_;
  bool times_count_ = false;
};

}  // namespace kcf::io
