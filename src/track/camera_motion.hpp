#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

#include "engine/engine.hpp"
#include "track/block_alignment.hpp"

namespace kcf {

class Archive;

void transfer(const Archive& archive, Similarity& motion);

/// How the picture moves from frame to frame. It aligns the blocks of a thumbnail with the last
/// one's (Lucas and Kanade 1981), and fits one similarity to most of them, so that what walks
/// through the scene has no say.
class CameraMotion {
 public:
  /// The thumbnail that it needs of one of the engine's frames.
  Patch look(int frame, cv::Size size);

  /// Takes that thumbnail's pixels.
  void estimate(const Pixel* pixels);

  /// Since the last frame, in the frame's pixels.
  const Similarity& motion() const { return motion_; }

  /// The part of its last two motions that is likely to go on.
  const Similarity& expected() const { return expected_; }

  /// Whether the picture has nothing in common with the last one that showed anything.
  bool saw_a_cut() const;

  /// Forgets the scene, and keeps the memory.
  void reset();

  void transfer(const Archive& archive);

 private:
  static constexpr int kLevels = 3;
  using Pyramid = std::array<cv::Mat1f, kLevels>;

  void fit_grid(cv::Size size);
  static void build(Pyramid& pyramid);
  Similarity search_shift() const;
  float refine(int level, Similarity& motion) const;

  cv::Size size_;  ///< Of the frames.
  Grid grid_{};
  Pyramid last_;
  Pyramid now_;
  bool has_last_ = false;
  float likeness_ = 1;  ///< The mean correlation of the aligned blocks.
  Similarity motion_;
  Similarity expected_;
};

}  // namespace kcf
