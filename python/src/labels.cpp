// Filling and scoring, which kcf/labels.py builds on.

#include <nanobind/stl/array.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "core/text.hpp"
#include "kcf/fill.hpp"
#include "kcf/scores.hpp"
#include "options.hpp"
#include "tracks.hpp"
#include "video.hpp"

namespace kcf::python {
namespace {

using namespace nb::literals;

std::vector<LabelledBox> boxes_in(const std::vector<std::array<double, 6>>& rows) {
  std::vector<LabelledBox> boxes;
  for (const auto& [frame, id, x, y, w, h] : rows) {
    for (const double count : {frame, id}) {
      require(count == std::floor(count) && std::abs(count) < 1e15,
              "a frame and an id must be whole numbers, got ", count);
    }
    boxes.push_back(
        {static_cast<std::int64_t>(frame), static_cast<std::int64_t>(id), {x, y, w, h}});
  }
  return boxes;
}

nb::object filled(nb::handle video, const std::vector<std::array<double, 6>>& keyframes,
                  std::string_view preset, std::size_t memory, const nb::dict& keywords) {
  const std::string name = source_name(video);
  const FillOptions options{options_from(preset, keywords, false).filter, memory,
                            [](const Picture&) {
                              const nb::gil_scoped_acquire acquire;
                              if (PyErr_CheckSignals() < 0) throw nb::python_error();
                            }};
  std::vector<std::array<double, 7>> rows;
  {
    const WithoutGil release;
    for (const auto& [frame, id, box, confidence] : fill(name, boxes_in(keyframes), options)) {
      rows.push_back({static_cast<double>(frame), static_cast<double>(id), box.x, box.y, box.width,
                      box.height, confidence});
    }
  }
  return array_of(std::move(rows));
}

std::vector<Label> labels_in(const std::vector<std::array<double, 4>>& rows) {
  std::vector<Label> labels;
  labels.reserve(rows.size());
  for (const auto& [x, y, w, h] : rows) {
    labels.push_back(w > 0 && h > 0 && std::isfinite(x + y + w + h) ? Label({x, y, w, h})
                                                                    : std::nullopt);
  }
  return labels;
}

}  // namespace

void bind_labels(nb::module_& module) {
  module.def("fill", filled, "video"_a, "keyframes"_a, "preset"_a, "memory"_a, "options"_a);
  nb::class_<Score>(module, "Score", "OTB's measures of one run.")
      .def_prop_ro("auc", &Score::auc, "The area under the success curve.")
      .def_prop_ro("precision", &Score::precision,
                   "The share of frames whose centre is within 20 pixels.")
      .def_ro("success", &Score::success,
              "The share of frames whose overlap is above 0, 0.05, ... 1.")
      .def_ro("within", &Score::within,
              "The share of frames whose centre is within 0, 1, ... 50 pixels.")
      .def("__repr__", [](const Score& self) {
        return nb::str(
            text("Score(auc=", self.auc(), ", precision=", self.precision(), ")").c_str());
      });
  module.def(
      "score",
      [](const std::vector<std::array<double, 4>>& labels,
         const std::vector<std::array<double, 4>>& boxes) {
        return score(labels_in(labels), labels_in(boxes));
      },
      "labels"_a, "boxes"_a);
}

}  // namespace kcf::python
