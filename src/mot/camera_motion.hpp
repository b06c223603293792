#pragma once

#include <array>
#include <vector>

#include "tracking/target.hpp"

namespace kcf::mot {

/// Camera-motion compensation. A few more correlation filters watch patches of the scene, in the
/// same batch as the tracks, and their medians give the picture's shift. So it needs no optical
/// flow, and what walks through one or two of them has no say.
class CameraMotion {
 public:
  static constexpr int kPatches = 5;

  /// The models that the next `list_jobs` may take from its engine.
  int missing_models() const { return patches_[0].model ? 0 : kPatches; }

  /// Appends its jobs for a frame. The probes must run before the starts.
  void list_jobs(Engine& engine, int frame, Vec2 frame_size, std::vector<Job*>& probes,
                 std::vector<Job*>& starts);

  /// Follows those jobs, and returns how far the picture has moved since the last frame.
  Vec2 estimate();

  /// The part of its last two shifts that is likely to go on.
  Vec2 expected_shift() const { return expected_; }

  /// Forgets the scene, and keeps the memory.
  void reset() {
    frame_size_ = expected_ = {0, 0};
    probed_.clear();
  }

  void transfer(const Archive& archive, Engine& engine);

 private:
  std::array<Target, kPatches> patches_;
  std::array<Job, kPatches> probes_;
  std::array<bool, kPatches> stale_{};
  std::vector<int> probed_;
  int restarted_ = -1;  ///< The patch that was started again in this frame.
  int turn_ = 0;
  int frames_still_ = 0;
  bool agreed_ = false;
  Vec2 frame_size_{0, 0};
  Vec2 last_{0, 0};
  Vec2 expected_{0, 0};
};

}  // namespace kcf::mot
