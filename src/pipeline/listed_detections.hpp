#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>

#include "datasets/tables/detections.hpp"
#include "kcf/pipeline.hpp"
#include "pipeline/run_spacing.hpp"

namespace kcf {

struct ListingOptions {
  double min_score = std::numeric_limits<double>::lowest();
  std::string columns;
  int every = 0;                    ///< The frames from one run to the next; 0 goes by the rows.
  std::function<bool()> cancelled;  ///< Ends a wait for rows.
};

/// One input's detections from a table: a file, or with `-` standard input as it comes. A frame
/// without rows is one on which the detector found nothing, if a run was due there.
class ListedDetections {
 public:
  /// `images` are the input's frames, or none for a video. `classes` must outlive it.
  ListedDetections(const std::filesystem::path& path, ListingOptions options, io::FrameList images,
                   io::ClassNumbers& classes);

  /// The boxes of the frame `index`, which must rise. It waits for them.
  std::optional<Found> take(std::int64_t index);

  /// The newest boxes that have come for that frame of a live source, or for an earlier one. After
  /// `patience` frames of silence, a run that was due has found nothing.
  std::optional<Found> take_newest(std::int64_t index, int patience);

  /// Whether there are rows for that frame or a later one. It waits to find out.
  bool reaches(std::int64_t index);

  /// The last frame that has rows so far.
  std::int64_t last_frame() const { return last_; }
  const std::string& name() const { return name_; }

 private:
  /// Reads what comes within `patience`, and returns whether anything did.
  bool receive(std::chrono::milliseconds patience);
  void feed(std::string_view line);
  void note_frames();
  std::int64_t spacing() const;
  std::optional<Found> give(std::int64_t frame_done, std::int64_t index, int patience);

  std::string name_;
  ListingOptions options_;
  io::FrameList images_;
  io::DetectionReader reader_;
  bool is_open_;  ///< Whether more may come.
  bool is_of_every_frame_ = false;
  std::string unfinished_line_;
  bool after_return_ = false;  ///< Whether the last line ended in CR, which LF may follow.
  std::size_t lines_ = 0;
  std::int64_t last_ = -1;
  std::int64_t complete_ = -1;  ///< The last frame of which all rows have come.
  std::int64_t given_ = -1;     ///< The last frame whose rows were taken,
  std::int64_t heard_ = -1;     ///< and the frame from which the silence since then counts.
  std::int64_t phase_ = 0;
  RunSpacing runs_;
  RunSpacing given_runs_;
};

}  // namespace kcf
