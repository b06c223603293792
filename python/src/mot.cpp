// What kcf/mot.py builds on.

#include "kcf/mot.hpp"

#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "saving.hpp"

namespace kcf::python {
namespace {

using namespace nb::literals;

/// It is made from `Options` like every tracker, and is started with the rest afterwards.
struct MotTracker {
  explicit MotTracker(const Options& filter) { settings.filter = filter; }

  static MotTracker load(std::istream& in, const LoadOptions& where) {
    MotTracker loaded{Options()};
    loaded.settings = loaded.tracker.emplace(mot::Tracker::load(in, where)).options();
    return loaded;
  }

  void save(std::ostream& out) const { tracker.value().save(out); }
  const Options& options() const { return settings.filter; }

  mot::Options settings;
  std::optional<mot::Tracker> tracker;
};

using Self = Bound<MotTracker>;

/// Rows of x1, y1, x2, y2, score and class.
using DetectionRows = nb::ndarray<const double, nb::shape<-1, 6>, nb::c_contig, nb::device::cpu>;
using InputTuple = std::tuple<int, FrameLike, std::optional<DetectionRows>, std::optional<double>>;

/// The columns are in the order of `_Column` in kcf/mot.py. A double holds each exactly.
using TrackRow = std::array<double, 14>;

TrackRow row_of(const mot::Track& track) {
  return {static_cast<double>(track.source),
          static_cast<double>(track.id),
          track.box.x,
          track.box.y,
          track.box.br().x,
          track.box.br().y,
          static_cast<double>(track.class_id),
          track.score,
          track.confidence,
          static_cast<double>(track.detection),
          track.velocity.x,
          track.velocity.y,
          static_cast<double>(track.age),
          track.angle};
}

std::vector<mot::Detection> detections_in(const DetectionRows& rows) {
  std::vector<mot::Detection> found(rows.shape(0));
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double* row = rows.data() + 6 * i;
    // Corners the wrong way round must stay an empty box.
    found[i] = {cv::Rect2d(row[0], row[1], row[2] - row[0], row[3] - row[1]),
                static_cast<float>(row[4]), cv::saturate_cast<int>(row[5])};
  }
  return found;
}

auto update(Self& self, const std::vector<InputTuple>& given) {
  std::vector<Rows> alive;
  std::vector<mot::Input> inputs;
  for (const auto& [source, frame, rows, time] : given) {
    Borrowed borrowed = borrow_frame(frame, self.device);
    alive.push_back(std::move(borrowed.rows));
    mot::Input& input = inputs.emplace_back(source, borrowed.frame);
    if (rows) input.detections = detections_in(*rows);
    input.time = time;
  }
  std::vector<TrackRow> table = self.run([&](MotTracker& mot) {
    const std::vector<mot::Track>& tracks = mot.tracker.value().update(inputs);
    std::vector<TrackRow> rows(tracks.size());
    std::ranges::transform(tracks, rows.begin(), row_of);
    return rows;
  });
  const std::size_t count = table.size();
  table.emplace_back();  // Even without tracks there is then a row to point at.
  return nb::ndarray<nb::numpy, double>(table.data(), {count, table[0].size()})
      .cast(nb::rv_policy::copy);
}

void start(Self& self, std::optional<float> start_score, std::optional<int> min_detections,
           std::optional<int> max_misses, std::optional<int> max_lost_frames, bool smooth,
           bool camera_motion, bool match_across_classes) {
  self.run([&](MotTracker& mot) {
    mot::Options& options = mot.settings;
    options.start_score = start_score;
    options.min_detections = min_detections.value_or(options.min_detections);
    options.max_misses = max_misses.value_or(options.max_misses);
    options.max_lost_frames = max_lost_frames.value_or(options.max_lost_frames);
    options.smooth = smooth;
    options.camera_motion = camera_motion;
    options.match_across_classes = match_across_classes;
    mot.tracker.emplace(options);
  });
}

}  // namespace

void bind_mot(nb::module_& module) {
  bind_saving(
      bind_tracker_class<MotTracker>(module, "MotTracker", "The inside of kcf.mot.Tracker."))
      .def("start", start, "start_score"_a.none(), "min_detections"_a.none(), "max_misses"_a.none(),
           "max_lost_frames"_a.none(), "smooth"_a, "camera_motion"_a, "match_across_classes"_a)
      .def("update", update, "inputs"_a)
      .def("remove_source",
           [](Self& self, int source) {
             self.run([&](MotTracker& mot) { mot.tracker.value().remove_source(source); });
           })
      .def("skipped_detections", [](Self& self) {
        return self.run([](MotTracker& mot) { return mot.tracker.value().skipped_detections(); });
      });
}

}  // namespace kcf::python
