#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kcf/pipeline.hpp"
#include "pipeline/stillness.hpp"

namespace kcf {

/// Chooses the frames of one source on which the detector runs. See docs/method/pipeline.md.
class Schedule {
 public:
  /// `every` is as in `PipelineOptions`. `turn` is the source's number, and `device` its GPU.
  Schedule(int every, int turn, int device) : every_(every), turn_(turn), stillness_(device) {}

  /// For each picture in turn. It is true until `start` is called.
  bool is_due(const Picture& picture);

  /// Says that the detector runs on `picture`, which is the last that was due.
  void start(const Picture& picture);

  /// Takes each frame's answer. It may be some frames behind.
  void observe(const Tracked& frame);

 private:
  struct Run {
    std::int64_t index;
    double time;
  };

  bool is_wanted(const Picture& picture);

  int every_;
  int turn_;
  Stillness stillness_;
  std::optional<Run> last_;
  bool is_due_ = false;
  bool has_motion_ = false;  ///< Whether a track moves, or is too young to tell.
  double awake_until_ = -1;  ///< The time up to which it acts as if one did.
  double saved_ = 0;         ///< The runs that it may make ahead of their turn.
  std::size_t shown_ = 0;    ///< The tracks in the last answer.
  double doubt_ = 0;         ///< Gathered since the last run.
};

}  // namespace kcf
