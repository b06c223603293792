#include "engine/belief.hpp"

#include "core/archive.hpp"

namespace kcf {

void Belief::transfer(const Archive& archive) {
  archive.field("gathered", gathered_, 0, 1);
  archive.field("confidence", confidence_, 0, 1);
  archive.field("lost", lost_);
  archive.field("recent_lock", recent_lock_, -1, 10);
  archive.field("shock", shock_, 0, 1);
  archive.field("doubt", doubt_, 0, 1);
  archive.field("frames", frames_, 0, kUsualFrames);
  archive.field("usual_steadiness", usual_steadiness_, -1, 10);
  archive.field("usual_lock", usual_lock_, -1, 10);
}

Belief Belief::of_one_frame(float confidence, bool lost) {
  Belief belief;
  belief.gathered_ = belief.confidence_ = confidence;
  belief.lost_ = lost;
  return belief;
}

}  // namespace kcf
