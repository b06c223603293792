#pragma once

#include <sstream>
#include <string>

#include "kcf/mot.hpp"
#include "kcf/tracker.hpp"
#include "mot/objects.hpp"

// One video that takes each class of tracker through all that it has to remember.

namespace kcf::test {

/// The first object is hidden in frames 8 to 17, and comes back elsewhere. The second never is.
inline Boxes objects_in(int frame) {
  const cv::Rect2f first = frame < 8    ? at(60 + 3 * frame, 50 + frame)
                           : frame < 18 ? cv::Rect2f()
                                        : at(150 + 2 * frame, 60);
  return {first, at(300 - 4 * frame, 150)};
}

/// The camera shakes from frame 10 on.
inline cv::Mat shot(int frame) {
  const int shake = frame < 10 ? 0 : frame % 3 * 2;
  return picture(objects_in(frame))(cv::Rect(shake, 0, 392, 240));
}

/// All digits of all that a result holds.
inline std::string describe(const Result& r) {
  return cv::format("%ld: %a %a %a %a %a %a %s\n", r.id, r.box.x, r.box.y, r.box.width,
                    r.box.height, r.angle, r.confidence, to_string(r.status));
}

inline std::string describe(const mot::Track& t) {
  return describe(Result{t.id, t.box, t.angle, t.confidence}) +
         cv::format("%d %d %a %d %a %a %ld\n", t.source, t.class_id, t.score, t.detection,
                    t.velocity.x, t.velocity.y, t.age);
}

/// Each `step` takes a tracker through one frame, and returns its results.
inline std::vector<Result> step(Tracker& tracker, int frame) {
  if (frame > 0) return {tracker.update(shot(frame))};
  tracker.init(shot(0), objects_in(0)[0]);
  return {};
}

/// Source 3 is grey, and has only every other frame.
inline std::vector<Result> step(MultiTracker& many, int frame) {
  const cv::Mat colour = shot(frame);
  cv::Mat grey;
  cv::cvtColor(colour, grey, cv::COLOR_BGR2GRAY);
  if (frame == 0) {
    many.remove(many.add(colour, at(0, 0)));
    many.add(colour, objects_in(0)[0]);
    return {};
  }
  if (frame == 20) many.add(grey, objects_in(frame)[1], 3);
  if (frame == 24) many.correct(2, objects_in(frame - 1)[1]);
  MultiTracker::SourceFrames frames{{0, colour}};
  if (frame % 2 == 0) frames.emplace_back(3, grey);
  return many.update_sources(frames);
}

/// The detector runs on every third frame, and scores in percent. Frames are unevenly spaced.
inline std::vector<mot::Track> step(mot::Tracker& tracker, int frame) {
  const cv::Mat image = shot(frame);
  mot::Input input(2, image);
  input.time = 0.04 * frame + 0.01 * (frame % 2);
  if (frame % 3 == 0) {
    const Boxes boxes = objects_in(frame);
    input.detections = {{boxes[0], frame == 0 ? 99.0F : 70.0F, 7}, {boxes[1], 60, 1}};
  }
  return tracker.update({input});
}

/// Takes `tracker` through the frames from `first` to before `end`, and describes its results.
template <typename AnyTracker>
std::string play(AnyTracker& tracker, int first, int end) {
  std::string log;
  for (int frame = first; frame < end; ++frame) {
    for (const auto& result : step(tracker, frame)) log += describe(result);
  }
  return log;
}

template <typename AnyTracker>
AnyTracker make_tracker(const Options& options) {
  if constexpr (std::is_same_v<AnyTracker, mot::Tracker>) {
    mot::Options all;
    all.filter = options;
    all.max_misses = 1;
    return AnyTracker(all);
  } else {
    return AnyTracker(options);
  }
}

template <typename AnyTracker>
std::string saved(const AnyTracker& tracker) {
  std::ostringstream out;
  tracker.save(out);
  return std::move(out).str();
}

template <typename AnyTracker>
AnyTracker loaded(const std::string& bytes, const LoadOptions& where = {}) {
  std::istringstream in(bytes);
  return AnyTracker::load(in, where);
}

}  // namespace kcf::test
