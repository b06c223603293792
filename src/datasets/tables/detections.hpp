#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "datasets/tables/numbered_rows.hpp"
#include "kcf/video.hpp"
#include "media/images/frame_list.hpp"

namespace kcf::io {

/// A detector's boxes, by the frame from 0 on which it ran.
using Detections = std::map<std::size_t, std::vector<mot::Detection>>;

/// The classes of any number of tables. Those that have only a name are numbered as they come. Any
/// thread may call it.
class ClassNumbers {
 public:
  int of(const Row& row);
  ClassNames names() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, int> numbers_;  ///< By a spelling that ignores case.
  ClassNames names_;
  int next_ = 0;  ///< Past all that are named.
};

/// Reads the boxes in a table, by default of MOTChallenge's rows (frame,id,x,y,w,h,score,...),
/// without those that score below `min_score`. Ids are ignored. Under a heading, a row may name one
/// of the `images` in place of a frame; if there are none, the number in the name is the frame.
/// Frames count from 1, unless one is 0. A
/// row that marks an absent target says that the detector ran. Any other box that is empty or not
/// finite stays, for the tracker to skip and count.
class DetectionReader {
 public:
  /// `images` and `classes` must outlive it.
  DetectionReader(double min_score, const FrameList& images, std::string_view columns,
                  ClassNumbers& classes);

  /// For lines as they come.
  void feed(std::string_view line) { rows_.feed(line); }
  void finish() { rows_.finish(); }

  /// For a whole file.
  void read(std::string_view content, std::string_view name);

  /// @throws DataError naming `name` if most boxes so far cannot be meant as they were read.
  void check_boxes(std::string_view name) const;

  /// Those so far. The caller may take some out.
  Detections& detections() { return detections_; }

 private:
  void take(const Row& row, const Label& label);
  std::size_t frame_of(const Row& row);
  std::size_t number_in(std::string_view name);
  std::size_t place_of(std::size_t number, bool from_zero);

  double min_score_;
  const FrameList& images_;
  ClassNumbers& classes_;
  NumberedRows rows_;
  Detections detections_;
  std::size_t first_number_ = 1;  ///< Of the frames.
  std::string first_name_;
  std::multimap<std::string_view, std::size_t> frames_;  ///< By their images' names.
  cv::Rect2d a_normalised_box_;
  std::size_t normalised_ = 0;
  std::size_t in_pixels_ = 0;
  std::size_t flat_ = 0;
};

}  // namespace kcf::io
