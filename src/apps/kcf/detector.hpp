#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "apps/command_line.hpp"
#include "kcf/detector.hpp"
#include "kcf/soft_cascade.hpp"

namespace kcf::apps {

struct ModelSettings {
  std::filesystem::path model;
  std::filesystem::path names;
  std::optional<double> min_score;
  DetectorOptions network;
  CascadeOptions cascade;

  /// Whether the model is a soft cascade, and not a network.
  bool is_cascade() const;
};

/// `settings` must stay in place until `line` has parsed.
void add_model_flags(CommandLine& line, ModelSettings& settings);

/// What `--model` names.
class ModelDetector {
 public:
  explicit ModelDetector(const ModelSettings& settings);

  std::vector<Detector::Boxes> detect(const std::vector<Picture>& pictures);

  const ClassNames& names() const { return names_; }

  /// The share of a box's sides that its object fills.
  cv::Size2f fill() const { return fill_; }

 private:
  std::optional<double> min_score_;
  std::optional<Detector> network_;
  std::optional<SoftCascade> cascade_;
  ClassNames names_;
  cv::Size2f fill_{1, 1};
};

}  // namespace kcf::apps
