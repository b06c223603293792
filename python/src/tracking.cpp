#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include <algorithm>
#include <vector>

#include "array.hpp"
#include "bindings.hpp"
#include "core/pixel_format.hpp"
#include "core/text.hpp"
#include "detection_tracker.hpp"
#include "kcf/tracker.hpp"

namespace kcf::python {
namespace {

using namespace nb::literals;

using Box = std::array<float, 4>;

cv::Rect2f to_rect(const Box& box) { return {box[0], box[1], box[2], box[3]}; }

/// Python's `Frame`: an array with its pixel format.
struct Formatted {
  nb::object array;
  PixelFormat format;
};

/// Any Python object, which signatures show as a frame.
class FrameLike : public nb::object {
 public:
  NB_OBJECT_DEFAULT(FrameLike, nb::object, "numpy.typing.ArrayLike | Frame", is_anything)
};

constexpr const char* kFrames =
    "a frame must be an array of uint8 with shape (h, w) for grey, (h, w, 3) for BGR or (h, w, 4) "
    "for BGRA, or of uint16 with shape (h, w)";
constexpr const char* kFormattedFrames =
    "a Frame's array must fit its format: uint8 with shape (h, w) for gray8, (h, w, 3) for bgr8 "
    "and rgb8, (h, w, 4) for bgra8 and rgba8 and (h * 3 / 2, w) for nv12, or uint16 with shape "
    "(h, w) for gray16";

PixelFormat default_format(const Rows& rows) {
  if (rows.holds<std::uint16_t>()) return PixelFormat::gray16;
  if (rows.channels() == 3) return PixelFormat::bgr8;
  return rows.channels() == 4 ? PixelFormat::bgra8 : PixelFormat::gray8;
}

Frame view(const Rows& rows, PixelFormat format) {
  const bool wide = format == PixelFormat::gray16;
  if (!(wide ? rows.holds<std::uint16_t>() : rows.holds<std::uint8_t>())) rows.refuse_type();
  if (rows.channels() != (wide ? 1 : pixel_bytes(format))) rows.refuse_shape();
  cv::Size size(rows.columns(), rows.rows());
  if (size.empty()) rows.refuse_shape();
  if (format == PixelFormat::nv12) {
    if (size.height % 3 != 0 || size.width % 2 != 0) rows.refuse_shape();
    size.height = size.height / 3 * 2;
  }
  return rows.is_on_device() ? Frame::on_device(rows.data(), size, rows.pitch(), format)
                             : Frame::on_host(rows.data(), size, rows.pitch(), format);
}

/// A frame, with the array that keeps its pixels alive.
struct Borrowed {
  Rows rows;
  Frame frame;
};

Borrowed borrow_frame(nb::handle object, int device) {
  const Formatted* formatted =
      nb::isinstance<Formatted>(object) ? nb::cast<Formatted*>(object) : nullptr;
  Rows rows = formatted ? Rows(formatted->array, kFormattedFrames) : Rows(object, kFrames);
  require(!rows.is_on_device() || rows.device() == device, "the frame is on GPU ", rows.device(),
          ", but the tracker has device=", device);
  const Frame frame = view(rows, formatted ? formatted->format : default_format(rows));
  return {std::move(rows), frame};
}

template <typename T>
struct Bound : Released<T> {
  explicit Bound(const Options& options) : Released<T>(options), device(options.device) {}

  /// Runs `work(tracker, frame)` without the GIL.
  template <typename Work>
  auto run_on(nb::handle frame, const Work& work) {
    const Borrowed borrowed = borrow_frame(frame, device);
    return this->run([&](T& tracker) { return work(tracker, borrowed.frame); });
  }

  int device;
};

template <typename T>
void construct(Bound<T>* self, std::string_view preset, std::string_view backend, bool long_term,
               bool follow_camera, int threads, int device, std::optional<std::string_view> kernel,
               std::optional<std::pair<int, int>> patch_size, std::optional<float> learning_rate,
               std::optional<bool> rotation, std::optional<float> lost_threshold,
               const std::optional<std::filesystem::path>& network,
               std::optional<int> network_interval) {
  Options options(parse_preset(preset));
  options.backend = parse_backend(backend);
  options.long_term = long_term;
  options.follow_camera = follow_camera;
  options.threads = threads;
  options.device = device;
  if (kernel)
    options.kernel = parse_name<Kernel>(*kernel, std::array{"gaussian", "linear"}, "kernel");
  if (patch_size) options.patch_size = {patch_size->first, patch_size->second};
  options.learning_rate = learning_rate.value_or(options.learning_rate);
  options.rotation = rotation.value_or(options.rotation);
  options.lost_threshold = lost_threshold.value_or(options.lost_threshold);
  options.network = network.value_or(options.network);
  options.network_interval = network_interval.value_or(options.network_interval);
  new (self) Bound<T>(options);
}

template <typename T>
nb::class_<Bound<T>> bind_tracker_class(nb::module_& module, const char* name, const char* doc) {
  return nb::class_<Bound<T>>(module, name, doc)
      .def("__init__", construct<T>, "preset"_a = "standard", "backend"_a = "cpu",
           "long_term"_a = false, nb::kw_only(), "follow_camera"_a = false, "threads"_a = 0,
           "device"_a = 0, "kernel"_a = nb::none(), "patch_size"_a = nb::none(),
           "learning_rate"_a = nb::none(), "rotation"_a = nb::none(),
           "lost_threshold"_a = nb::none(), "network"_a = nb::none(),
           "network_interval"_a = nb::none(),
           R"(An option left as None takes the preset's value.

Args:
    preset: "classic", "standard", "accurate" or "hybrid".
    backend: "cpu", "opencv", "fftw", "cufft", "cuda" or "automatic".
    long_term: Whether to search the whole frame for lost targets.
    follow_camera: Whether that search also makes up for jerks of the camera.
    threads: CPU threads that share the targets; 0 means all cores.
    device: The GPU to use, as CUDA numbers them.
    kernel: "gaussian" or "linear".
    patch_size: The (width, height) in pixels that each search window is resampled to.
    learning_rate: Weight of the newest frame in the model, in (0, 1].
    rotation: Whether to follow turns in the image plane.
    lost_threshold: The confidence below which a target is lost; 0 means never.
    network: For "hybrid", the folder with NanoTrack's backbone.onnx and head.onnx.
    network_interval: For "hybrid", the most frames between a target's network passes.

Raises:
    ValueError: An option is wrong.
    Unavailable: The back end cannot run here.)");
}

void bind_frame(nb::module_& module) {
  nb::class_<Formatted>(module, "Frame",
                        "An array with its pixel format. A bare array is grey, BGR or BGRA.")
      .def(
          "__init__",
          [](Formatted* self, const ArrayLike& array, std::string_view format) {
            new (self)
                Formatted{array, parse_name<PixelFormat>(format, kPixelFormatNames, "format")};
          },
          "array"_a, "format"_a,
          R"(`format` is "gray8", "gray16", "bgr8", "rgb8", "bgra8", "rgba8" or "nv12".)");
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
  bind_tracker_class<Tracker>(module, "Tracker", "Follows one target through a video.")
      .def(
          "init",
          [](Self& self, const FrameLike& frame, const Box& box) {
            self.run_on(frame, [&](Tracker& t, const Frame& f) { t.init(f, to_rect(box)); });
          },
          "frame"_a.none(), "box"_a,
          "Starts on the target in box, (x, y, w, h), and forgets any earlier one.")
      .def(
          "update",
          [](Self& self, const FrameLike& frame) {
            return self.run_on(frame, [](Tracker& t, const Frame& f) { return t.update(f); });
          },
          "frame"_a.none(), "Finds the target in the next frame, which may be reused on return.")
      .def(
          "correct",
          [](Self& self, const Box& box) {
            self.run([&](Tracker& t) { t.correct(to_rect(box)); });
          },
          "box"_a, "Moves the target to a detector's box, and keeps its model.");
}

Results update_listed(Bound<MultiTracker>& self, nb::handle frames) {
  std::vector<Rows> alive;
  std::vector<Frame> views;
  for (const nb::handle frame : frames) {
    Borrowed borrowed = borrow_frame(frame, self.device);
    alive.push_back(std::move(borrowed.rows));
    views.push_back(borrowed.frame);
  }
  return self.run([&](MultiTracker& t) { return Results(t.update(views)); });
}

Results update_some(Bound<MultiTracker>& self, const std::map<int, FrameLike>& frames) {
  std::vector<Rows> alive;
  MultiTracker::SourceFrames views;
  for (const auto& [source, frame] : frames) {
    Borrowed borrowed = borrow_frame(frame, self.device);
    alive.push_back(std::move(borrowed.rows));
    views.emplace_back(source, borrowed.frame);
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
  bind_tracker_class<MultiTracker>(
      module, "MultiTracker",
      "Follows any number of targets through one or several videos, called sources.")
      .def(
          "add",
          [](Self& self, const FrameLike& frame, const Box& box, int source) {
            return self.run_on(frame, [&](MultiTracker& t, const Frame& f) {
              return t.add(f, to_rect(box), source);
            });
          },
          "frame"_a.none(), "box"_a, "source"_a = 0,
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
          nb::sig("def add_many(self, frame: numpy.typing.ArrayLike | Frame, "
                  "boxes: numpy.typing.ArrayLike, source: int = 0) -> list[int]"),
          "Learns a target in each row of (x, y, w, h) as one batch, and returns their ids.")
      .def("update_sources", update_some, "frames"_a,
           "Takes the next frames of some sources, by their numbers. The targets of the other "
           "sources stand still.")
      .def("update", update_all, "frames"_a.none(),
           nb::sig("def update(self, frames: numpy.typing.ArrayLike | Frame | "
                   "collections.abc.Sequence[numpy.typing.ArrayLike | Frame]) -> Results"),
           "Finds every target in the next frame. A list or tuple holds the next frame of each "
           "source, and all go through as one batch.")
      .def(
          "correct",
          [](Self& self, TargetId id, const Box& box) {
            self.run([&](MultiTracker& t) { t.correct(id, to_rect(box)); });
          },
          "id"_a, "box"_a, "Moves a target to a detector's box, and keeps its id and model.")
      .def(
          "remove",
          [](Self& self, TargetId id) { self.run([&](MultiTracker& t) { t.remove(id); }); }, "id"_a,
          "Forgets a target.")
      .def("__len__",
           [](Self& self) { return self.run([](MultiTracker& t) { return t.size(); }); });
}

}  // namespace

void bind_tracking(nb::module_& module) {
  bind_frame(module);
  bind_result(module);
  bind_results(module);
  bind_tracker(module);
  bind_multi_tracker(module);
  bind_detection_tracker<FrameLike, Results>(bind_tracker_class<RuledTracker>(
      module, "DetectionTracker", "Follows everything that a detector sees, under stable ids."));
}

}  // namespace kcf::python
