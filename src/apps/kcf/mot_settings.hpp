#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "apps/kcf/detector.hpp"
#include "datasets/tables/result_format.hpp"
#include "kcf/pipeline.hpp"

namespace kcf::apps {

/// What the flags of `kcf mot` say.
struct MotSettings {
  Arguments inputs;                               ///< None for boxes only.
  std::vector<std::filesystem::path> detections;  ///< One for each source, or none.
  std::string columns;
  ModelSettings detector;
  std::optional<cv::Size2f> fill;
  std::optional<double> fps;  ///< Of boxes only.
  PipelineOptions pipeline;
  std::filesystem::path output;
  io::Format format = io::Format::mot;
  std::filesystem::path video_out;

  bool is_csv() const { return format == io::Format::csv; }

  /// The inputs, or without any the files of boxes.
  Arguments sources() const;
};

MotSettings parse_mot_settings(const Arguments& arguments);

}  // namespace kcf::apps
