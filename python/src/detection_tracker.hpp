#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "kcf/detection_tracker.hpp"

namespace kcf::python {

/// Python's `DetectionTracker`. It is made from `Options` like every tracker, and takes its rules
/// afterwards.
struct RuledTracker {
  explicit RuledTracker(const Options& given) : options(given), tracker(given) {}

  Options options;
  DetectionTracker tracker;
};

/// Adds the methods to a class that has the trackers' constructor.
template <typename FrameLike, typename Results, typename Self>
void bind_detection_tracker(nb::class_<Self> bound) {
  using namespace nb::literals;
  using Boxes = std::vector<std::array<float, 4>>;
  constexpr TrackRules kDefault;

  bound.def(
      "update",
      [](Self& self, const FrameLike& frame, const std::optional<Boxes>& detections) {
        return self.run_on(frame, [&](RuledTracker& t, const Frame& f) {
          if (!detections) return Results(t.tracker.update(f));
          std::vector<cv::Rect2f> boxes;
          for (const auto& [x, y, w, h] : *detections) boxes.emplace_back(x, y, w, h);
          return Results(t.tracker.update(f, boxes));
        });
      },
      "frame"_a.none(), "detections"_a = nb::none(),
      nb::sig("def update(self, frame: numpy.typing.ArrayLike | Frame, "
              "detections: numpy.typing.ArrayLike | None = None) -> Results"),
      R"(Takes the next frame, and returns the tracks that are not lost, by rising id.

`detections` has a row of (x, y, w, h) for each object found in the frame. None means that the
detector did not run, and an empty list that it found nothing.)");
  bound.def(
      "reset",
      [](Self& self, int min_detections, int max_misses, int max_lost_frames) {
        self.run([&](RuledTracker& t) {
          t.tracker = DetectionTracker(t.options, {min_detections, max_misses, max_lost_frames});
        });
      },
      nb::kw_only(), "min_detections"_a = kDefault.min_detections,
      "max_misses"_a = kDefault.max_misses, "max_lost_frames"_a = kDefault.max_lost_frames,
      R"(Forgets all tracks, and starts a new video under these rules.

Args:
    min_detections: A track gets its id and is reported from its Nth detection in a row.
    max_misses: The runs of the detector in a row that may miss a track before it is lost.
    max_lost_frames: The frames for which a lost track may come back under its id.)");
}

}  // namespace kcf::python
