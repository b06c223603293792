#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "engine/engine.hpp"
#include "track/long_term/descriptor.hpp"

namespace kcf {

class Archive;

/// What a target has looked like, and what lay around it, in a fixed amount of memory. It holds
/// only pixels, so that a target that is never lost costs no more than sampling them.
///
/// The `take` calls append the jobs that fill in the pixels, so that many galleries share one wait.
/// A copy of a gallery shares its pixels.
class Gallery {
 public:
  /// The first template, and those of frames on which the tracker was confident.
  static constexpr int kConfidentSlots = 8;

  /// Those of the last frames on which the target was seen well.
  static constexpr int kRecentSlots = 4;
  static constexpr int kSlots = kConfidentSlots + kRecentSlots;

  static constexpr Grid kSurroundings{32, 32};
  static constexpr Grid kOverview{32, 24};

  /// What else was in view in one frame.
  struct Context {
    Pose pose{};                                            ///< The target's.
    cv::Mat surroundings{size_of(kSurroundings), CV_8UC4};  ///< Around it, at a template's scale.
    cv::Mat overview{size_of(kOverview), CV_8UC4};          ///< The whole frame.
  };

  void take_template(const Job& target, bool confident, std::vector<SampleJob>& jobs);
  void take_context(const Job& target, std::vector<SampleJob>& jobs);

  /// Fills every slot with the first template, once that has been sampled.
  void spread_first_template();

  /// Changes with each template.
  unsigned version() const { return version_; }

  /// One below the other, the confident ones first.
  const cv::Mat& templates() const { return templates_; }
  cv::Mat slot(int index) const;

  const Context& context() const { return context_; }

  void transfer(const Archive& archive);

 private:
  cv::Mat templates_{size_of({kTemplate.width, kSlots* kTemplate.height}), CV_8UC4};
  Context context_;
  unsigned confident_ = 0;
  unsigned version_ = 0;
};

}  // namespace kcf
