#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

#include "kcf/brox_flow.hpp"
#include "tracking/long_term/sampler.hpp"

namespace kcf {

class Archive;

/// How the picture of one video moved between its last two frames. It keeps a thumbnail of each,
/// and works out their flow only when asked.
class CameraMotion {
 public:
  /// Options for the flow between thumbnails, which takes a CPU less time than a GPU needs to
  /// start.
  static BroxOptions flow_options();

  /// Takes the next frame, which is one of the engine's.
  void see(int frame, Vec2 size, Sampler& sampler);

  /// Whether `shift` has nothing left to work out for this frame.
  bool is_known() const { return shift_.has_value(); }

  /// The median of the flow, in the frame's pixels. What moves on its own has no say in it while it
  /// fills less than half the picture.
  Vec2 shift(BroxFlow& flow);

  /// Saves or loads what the next `see` needs.
  void transfer(const Archive& archive);

 private:
  static constexpr Grid kThumbnail{12, 9};

  cv::Mat last_;
  cv::Mat now_;
  Vec2 step_{};  ///< The frame's pixels to one of a thumbnail.
  std::optional<Vec2> shift_;
};

}  // namespace kcf
