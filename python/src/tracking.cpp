#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <vector>

#include "kcf/tracker.hpp"
#include "saving.hpp"

namespace kcf::python {
namespace {

using namespace nb::literals;

using Box = std::array<float, 4>;

cv::Rect2f to_rect(const Box& box) { return {box[0], box[1], box[2], box[3]}; }

/// What a result is pickled as.
using ResultState = std::tuple<TargetId, Box, float, float, Status>;

ResultState state_of(const Result& r) {
  return {r.id, {r.box.x, r.box.y, r.box.width, r.box.height}, r.angle, r.confidence, r.status};
}

Result result_from(const ResultState& state) {
  const auto& [id, box, angle, confidence, status] = state;
  return {id, to_rect(box), angle, confidence, status};
}

void bind_result(nb::module_& module) {
  nb::enum_<Status>(module, "Status", nb::is_str(), "Whether a target is followed. Also a str.")
      .str_value("tracking", Status::tracking, "tracking")
      .str_value("lost", Status::lost, "lost", "The box is a guess.");

  nb::class_<Result>(module, "Result", "Where a target is in one frame.")
      .def_ro("id", &Result::id, "The target's id.")
      .def_prop_ro(
          "box",
          [](const Result& r) { return std::tuple(r.box.x, r.box.y, r.box.width, r.box.height); },
          "(x, y, w, h) before rotation. The top-left pixel covers 0..1.")
      .def_ro("angle", &Result::angle, "Degrees clockwise since the start.")
      .def_ro("confidence", &Result::confidence, "How sure the tracker is, in 0..1.")
      .def_ro("status", &Result::status, "Status.tracking or Status.lost.")
      .def("__getstate__", state_of)
      .def("__setstate__",
           [](Result& self, const ResultState& state) { new (&self) Result(result_from(state)); })
      .def("__repr__", [](nb::handle self) {
        return nb::str(
                   "Result(id={0.id}, box={0.box}, angle={0.angle}, confidence={0.confidence}, "
                   "status={0.status.name})")
            .format(self);
      });
}

/// One update's results. The arrays are views of its columns.
struct Results {
  struct Row {
    Result result;
    bool lost;
  };

  explicit Results(const std::vector<Result>& results) {
    // Even without targets, the columns have a first row to point into.
    rows.reserve(results.size() + 1);
    for (const Result& result : results) rows.push_back({result, result.status == Status::lost});
    rows.emplace_back();
  }

  std::size_t size() const { return rows.size() - 1; }

  template <typename T, std::size_t Width = 1>
  auto column(const T& first) const {
    constexpr std::int64_t kStride = sizeof(Row) / sizeof(T);
    if constexpr (Width == 1) {
      return nb::ndarray<nb::numpy, const T>(&first, {size()}, {}, {kStride});
    } else {
      return nb::ndarray<nb::numpy, const T>(&first, {size(), Width}, {}, {kStride, 1});
    }
  }

  std::vector<Row> rows;
};

void bind_results(nb::module_& module) {
  nb::class_<Results>(module, "Results",
                      "All targets in one frame, in the order of adding: read-only arrays, and a "
                      "sequence of Result.")
      .def_prop_ro(
          "ids", [](const Results& r) { return r.column(r.rows[0].result.id); }, "(n,)")
      .def_prop_ro(
          "boxes", [](const Results& r) { return r.column<float, 4>(r.rows[0].result.box.x); },
          "(n, 4): x, y, w, h before rotation.")
      .def_prop_ro(
          "angles", [](const Results& r) { return r.column(r.rows[0].result.angle); },
          "(n,): degrees clockwise since the start.")
      .def_prop_ro(
          "confidences", [](const Results& r) { return r.column(r.rows[0].result.confidence); },
          "(n,): in 0..1.")
      .def_prop_ro(
          "lost", [](const Results& r) { return r.column(r.rows[0].lost); },
          "(n,): whether each target is lost.")
      .def("__getstate__",
           [](const Results& r) {
             std::vector<Result> results(r.size());
             for (std::size_t i = 0; i < r.size(); ++i) results[i] = r.rows[i].result;
             return results;
           })
      .def("__setstate__",
           [](Results& self, const std::vector<Result>& results) { new (&self) Results(results); })
      .def("__len__", &Results::size)
      .def("__getitem__",
           [](const Results& r, Py_ssize_t index) {
             const auto position = static_cast<std::size_t>(index) + (index < 0 ? r.size() : 0);
             if (position >= r.size()) throw nb::index_error("no result at that position");
             return r.rows[position].result;
           })
      .def("__iter__", [](nb::handle self) {
        return nb::steal<nb::typed<nb::iterator, Result>>(PySeqIter_New(self.ptr()));
      });
}

void bind_tracker(nb::module_& module) {
  using Self = Bound<Tracker>;
  bind_saving(bind_tracker_class<Tracker>(module, "Tracker", "Follows one target through a video."))
      .def(
          "init",
          [](Self& self, const FrameLike& frame, const Box& box) {
            self.run_on(frame, [&](Tracker& t, const Frame& f) { t.init(f, to_rect(box)); });
          },
          "frame"_a.none(), "box"_a,
          nb::sig("def init(self, frame: numpy.typing.ArrayLike | Frame | Picture, "
                  "box: numpy.typing.ArrayLike) -> None"),
          "Starts on the target in box, (x, y, w, h), and forgets any earlier one.")
      .def(
          "update",
          [](Self& self, const FrameLike& frame) {
            return self.run_on(frame, [](Tracker& t, const Frame& f) { return t.update(f); });
          },
          "frame"_a.none(),
          nb::sig("def update(self, frame: numpy.typing.ArrayLike | Frame | Picture) -> Result"),
          "Finds the target in the next frame, which may be reused on return.")
      .def(
          "correct",
          [](Self& self, const Box& box) {
            self.run([&](Tracker& t) { t.correct(to_rect(box)); });
          },
          "box"_a, nb::sig("def correct(self, box: numpy.typing.ArrayLike) -> None"),
          "Moves the target to a detector's box, and keeps its model.");
}

Results update_listed(Bound<MultiTracker>& self, nb::handle frames) {
  std::vector<Borrowed> alive;
  std::vector<Frame> views;
  for (const nb::handle frame : frames) {
    views.push_back(alive.emplace_back(borrow_frame(frame, self.device)).frame);
  }
  return self.run([&](MultiTracker& t) { return Results(t.update(views)); });
}

Results update_some(Bound<MultiTracker>& self, const std::map<int, FrameLike>& frames) {
  std::vector<Borrowed> alive;
  MultiTracker::SourceFrames views;
  for (const auto& [source, frame] : frames) {
    views.emplace_back(source, alive.emplace_back(borrow_frame(frame, self.device)).frame);
  }
  return self.run([&](MultiTracker& t) { return Results(t.update_sources(views)); });
}

Results update_all(Bound<MultiTracker>& self, const nb::object& frames) {
  if (nb::isinstance<nb::list>(frames) || nb::isinstance<nb::tuple>(frames)) {
    return update_listed(self, frames);
  }
  return self.run_on(frames, [](MultiTracker& t, const Frame& f) { return Results(t.update(f)); });
}

void bind_multi_tracker(nb::module_& module) {
  using Self = Bound<MultiTracker>;
  bind_saving(bind_tracker_class<MultiTracker>(
                  module, "MultiTracker",
                  "Follows any number of targets through one or several videos, called sources."))
      .def(
          "add",
          [](Self& self, const FrameLike& frame, const Box& box, int source) {
            return self.run_on(frame, [&](MultiTracker& t, const Frame& f) {
              return t.add(f, to_rect(box), source);
            });
          },
          "frame"_a.none(), "box"_a, "source"_a = 0,
          nb::sig("def add(self, frame: numpy.typing.ArrayLike | Frame | Picture, "
                  "box: numpy.typing.ArrayLike, source: int = 0) -> int"),
          "Learns the target in box, (x, y, w, h), and returns its id. Ids are never reused.")
      .def(
          "add_many",
          [](Self& self, const FrameLike& frame, const std::vector<Box>& boxes, int source) {
            std::vector<cv::Rect2f> rects(boxes.size());
            std::ranges::transform(boxes, rects.begin(), to_rect);
            return self.run_on(frame, [&](MultiTracker& t, const Frame& f) {
              return t.add_many(f, rects, source);
            });
          },
          "frame"_a.none(), "boxes"_a, "source"_a = 0,
          nb::sig("def add_many(self, frame: numpy.typing.ArrayLike | Frame | Picture, "
                  "boxes: numpy.typing.ArrayLike, source: int = 0) -> list[int]"),
          "Learns a target in each row of (x, y, w, h) as one batch, and returns their ids.")
      .def("update_sources", update_some, "frames"_a,
           "Takes the next frames of some sources, by their numbers. The targets of the other "
           "sources stand still.")
      .def(
          "update", update_all, "frames"_a.none(),
          nb::sig("def update(self, frames: numpy.typing.ArrayLike | Frame | Picture | "
                  "collections.abc.Sequence[numpy.typing.ArrayLike | Frame | Picture]) -> Results"),
          "Finds every target in the next frame. A list or tuple holds the next frame of each "
          "source, and all go through as one batch.")
      .def(
          "correct",
          [](Self& self, TargetId id, const Box& box) {
            self.run([&](MultiTracker& t) { t.correct(id, to_rect(box)); });
          },
          "id"_a, "box"_a,
          nb::sig("def correct(self, id: int, box: numpy.typing.ArrayLike) -> None"),
          "Moves a target to a detector's box, and keeps its id and model.")
      .def(
          "remove",
          [](Self& self, TargetId id) { self.run([&](MultiTracker& t) { t.remove(id); }); }, "id"_a,
          "Forgets a target.")
      .def("__len__",
           [](Self& self) { return self.run([](MultiTracker& t) { return t.size(); }); });
}

}  // namespace

void bind_tracking(nb::module_& module) {
  bind_result(module);
  bind_results(module);
  bind_tracker(module);
  bind_multi_tracker(module);
}

}  // namespace kcf::python
