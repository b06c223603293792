// What kcf/mot.py builds on.

#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "datasets/tables/columns.hpp"
#include "saving.hpp"
#include "tracks.hpp"

namespace kcf::python {
namespace {

using namespace nb::literals;

using BoundMot = Bound<mot::Tracker>;
using InputTuple = std::tuple<int, std::optional<FrameLike>, std::optional<DetectionRows>,
                              std::optional<double>, int>;

/// A table for each input.
nb::list step(BoundMot& self, const std::vector<InputTuple>& given) {
  std::vector<Borrowed> alive;
  std::vector<mot::Input> inputs;
  for (const auto& [source, frame, rows, time, delay] : given) {
    mot::Input& input = inputs.emplace_back(
        source, frame ? alive.emplace_back(borrow_frame(*frame, self.device)).frame : Frame());
    input.delay = delay;
    if (rows) input.detections = detections_in(*rows);
    input.time = time;
  }
  const std::vector<mot::Track> tracks =
      self.run([&](mot::Tracker& tracker) { return tracker.update(inputs); });
  nb::list tables;
  for (auto first = tracks.begin(); const mot::Input& input : inputs) {
    const auto end = std::find_if(
        first, tracks.end(), [&](const mot::Track& track) { return track.source != input.source; });
    tables.append(table_of({std::exchange(first, end), end}));
  }
  return tables;
}

/// The form of the box, its columns, and those of the score and the class.
auto columns_named(const std::vector<std::string>& names) {
  const io::Columns columns = io::columns_named(names);
  const auto place = [](std::size_t i) {
    return i == io::Columns::kNone ? std::nullopt : std::optional(i);
  };
  return std::tuple(name_of(columns.form, std::array{"sizes", "corners", "centre", "polygon"}),
                    columns.box, place(columns.score), place(columns.category), columns.unknown);
}

}  // namespace

void bind_mot(nb::module_& module) {
  module.def("columns_named", columns_named, "names"_a);
  bind_saving(
      bind_tracker_class<mot::Tracker>(module, "MotTracker", "The inside of kcf.mot.Tracker."))
      .def("__setstate__",
           [](BoundMot& self, BoundMot& other) {
             new (&self)
                 BoundMot(other.run([](mot::Tracker& tracker) { return std::move(tracker); }));
           })
      .def("step", step, "inputs"_a)
      .def(
          "remove_source",
          [](BoundMot& self, int source) {
            self.run([&](mot::Tracker& tracker) { tracker.remove_source(source); });
          },
          "source"_a, "Ends a source's tracks. Its number may then serve another video.")
      .def_prop_ro(
          "skipped_detections",
          [](BoundMot& self) {
            return self.run([](mot::Tracker& tracker) { return tracker.skipped_detections(); });
          },
          "The detections so far that were empty, not finite or wholly outside their frame.");
}

}  // namespace kcf::python
