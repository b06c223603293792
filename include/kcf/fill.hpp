#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <opencv2/core/types.hpp>
#include <string>
#include <vector>

#include "kcf/export.hpp"
#include "kcf/options.hpp"
#include "kcf/video.hpp"

namespace kcf {

/// A row of a MOTChallenge file.
struct LabelledBox {
  std::int64_t frame = 1;  ///< From 1.
  std::int64_t id = 1;
  cv::Rect2d box;
  double confidence = 1;  ///< In 0..1.
};

struct FillOptions {
  /// Left at its preset's value, the learning rate becomes one that suits short runs.
  Options tracker{Preset::accurate};

  /// The most bytes of frames to keep for tracking backwards. A longer gap is crossed only in part.
  std::size_t memory = std::size_t{512} << 20;

  /// Sees each picture as it is read, if it is set. Some before the first keyframe may be left
  /// out. What it throws ends the call.
  std::function<void(const Picture&)> watch{};
};

/// Labels every frame between each object's keyframes, by tracking forwards and backwards through
/// `video`, which is a file or a folder of images. Returns the keyframes, with the confidence 1,
/// and the boxes between them, by frame and then by id. docs/method/fill.md has more.
/// @throws InvalidArgument for a keyframe without area or past the video's end, or two in one
/// place.
/// @throws DataError if the video cannot be read.
KCF_API std::vector<LabelledBox> fill(const std::string& video,
                                      const std::vector<LabelledBox>& keyframes,
                                      const FillOptions& options = {});

}  // namespace kcf
