#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "apps/command_line.hpp"
#include "datasets/tables/detections.hpp"
#include "datasets/tables/labels.hpp"
#include "kcf/soft_cascade.hpp"
#include "kcf/video.hpp"

namespace kcf::apps {

struct DetectorSettings {
  std::vector<std::filesystem::path> detections;  ///< One for each input.
  std::string columns;
  std::string model;
  std::optional<int> every;
  std::optional<cv::Size2f> fill;
  double min_score = std::numeric_limits<double>::lowest();
  CascadeOptions cascade;
};

/// `settings` must stay in place until `line` has parsed.
void add_detector_flags(CommandLine& line, DetectorSettings& settings);

/// Where `kcf mot` gets its boxes: from a file, or from a cascade on every Nth frame.
class Detector {
 public:
  using Boxes = std::vector<mot::Detection>;

  /// For the input of that number. `images` are its frames, or none for a video.
  Detector(const DetectorSettings& settings, std::size_t input, const io::FrameList& images);

  /// Nothing if the detector does not run on this frame.
  std::optional<Boxes> detect(const Picture& picture);

  void warn_of_rows_past(std::size_t frames) const;

 private:
  DetectorSettings settings_;
  std::string file_;
  io::Detections listed_;
  std::optional<SoftCascade> cascade_;
  cv::Size2f fill_{1, 1};
  std::size_t next_run_ = 0;  // the cascade's, as a frame's index
};

}  // namespace kcf::apps
