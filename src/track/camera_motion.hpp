#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "engine/engine.hpp"

namespace kcf {

class Archive;

/// A zoom and a roll about the origin, and then a shift. All zeros is no motion.
struct Similarity {
  float zoom = 0;  ///< The scale times the cosine of the roll, less 1.
  float roll = 0;  ///< The scale times its sine.
  Vec2 shift{0, 0};

  /// How far it moves `point`.
  Vec2 at(Vec2 point) const {
    return Vec2{zoom * point.x - roll * point.y, roll * point.x + zoom * point.y} + shift;
  }
  float scale() const { return length_of({1 + zoom, roll}); }
};

void transfer(const Archive& archive, Similarity& motion);

/// How the picture moves from frame to frame. It aligns the blocks of a thumbnail with the last
/// one's (Lucas and Kanade 1981), and fits one similarity to most of them, so that what walks
/// through the scene has no say.
class CameraMotion {
 public:
  /// The job that brings the thumbnail of one of the engine's frames.
  SampleJob look(int frame, cv::Size size);

  /// Follows that job and its wait.
  void estimate();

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

  /// What one block says: the normal equations of its own shift.
  struct Block {
    Vec2 centre;
    float xx, xy, yy;
    Vec2 pull;
  };

  void fit_grid(cv::Size size);
  void build(Pyramid& pyramid) const;
  Similarity search_shift() const;
  float refine(int level, Similarity& motion);
  float measure_blocks(int level, const Similarity& motion);

  cv::Size size_;  ///< Of the frames.
  Grid grid_{};
  std::vector<Pixel> pixels_;
  Pyramid last_;
  Pyramid now_;
  bool has_last_ = false;
  float likeness_ = 1;  ///< The mean correlation of the aligned blocks.
  Similarity motion_;
  Similarity expected_;
  std::vector<Block> blocks_;
};

}  // namespace kcf
