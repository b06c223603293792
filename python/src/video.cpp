#include "video.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "core/text.hpp"
#include "tracks.hpp"
#include "waiting.hpp"

namespace kcf::python {
namespace {

using namespace nb::literals;

nb::object numpy_of(const cv::Mat& bgr) {
  return nb::ndarray<nb::numpy, std::uint8_t>(
             bgr.data, {static_cast<std::size_t>(bgr.rows), static_cast<std::size_t>(bgr.cols), 3},
             owning(bgr))
      .cast();
}

nb::object image_of(HeldPicture& self) {
  if (self.image.is_valid()) return self.image;
  cv::Mat image;
  {
    const WithoutGil release;
    image = self.picture.image();
    if (image.data == self.picture.frame().data() || image.u->refcount > 1) image = image.clone();
  }
  return self.image = numpy_of(image);
}

/// It is finished on return, so the consumer's stream has nothing to wait for.
nb::object to_dlpack(HeldPicture& self, const nb::kwargs& arguments) {
  const std::optional<int> device = self.picture.device();
  if (!device) return image_of(self).attr("__dlpack__")(**arguments);
  std::shared_ptr<std::uint8_t> pixels;
  {
    const WithoutGil release;
    pixels = self.picture.device_image();
  }
  const cv::Size_<std::size_t> size = self.picture.size();
  return nb::ndarray<std::uint8_t>(pixels.get(), {size.height, size.width, 3}, owning(pixels), {},
                                   nb::dtype<std::uint8_t>(), nb::device::cuda::value, *device)
      .cast();
}

void bind_picture(nb::module_& module) {
  nb::class_<HeldPicture>(
      module, "Picture",
      "One frame of a video. Every tracker takes it as a frame, and it stays where it was decoded.")
      .def_prop_ro(
          "source", [](const HeldPicture& p) { return p.picture.source; }, "Its video's number.")
      .def_prop_ro(
          "index", [](const HeldPicture& p) { return p.picture.index; },
          "From 0. Frames that were dropped count.")
      .def_prop_ro(
          "time", [](const HeldPicture& p) { return p.picture.time; },
          "Seconds since its video's first frame.")
      .def_prop_ro(
          "fps", [](const HeldPicture& p) { return p.picture.fps; }, "Its video's usual rate.")
      .def_prop_ro(
          "shape",
          [](const HeldPicture& p) {
            return std::tuple(p.picture.size().height, p.picture.size().width, 3);
          },
          "That of `image`.")
      .def_prop_ro(
          "device", [](const HeldPicture& p) { return p.picture.device(); },
          "The GPU that holds it, or None.")
      .def_prop_ro("image", image_of,
                   nb::sig("def image(self) -> numpy.typing.NDArray[numpy.uint8]"),
                   "BGR in NumPy, converted when first asked for. What you draw on it is written "
                   "by a VideoWriter, and not seen by a tracker.")
      .def(
          "__array__",
          [](HeldPicture& self, const nb::args& arguments, const nb::kwargs& named) {
            return image_of(self).attr("__array__")(*arguments, **named);
          },
          nb::sig("def __array__(self, *args: object, **kwargs: object) -> "
                  "numpy.typing.NDArray[numpy.uint8]"))
      .def("__dlpack__", to_dlpack, nb::sig("def __dlpack__(self, **kwargs: object) -> object"),
           "BGR of shape (h, w, 3), where the picture is.")
      .def("__dlpack_device__",
           [](const HeldPicture& p) {
             const std::optional<int> device = p.picture.device();
             return std::pair(device ? nb::device::cuda::value : nb::device::cpu::value,
                              device.value_or(0));
           })
      .def("__repr__", [](const HeldPicture& p) {
        return text("Picture(source=", p.picture.source, ", index=", p.picture.index,
                    ", time=", p.picture.time, ")");
      });
}

class OpenVideo {
 public:
  OpenVideo(nb::handle source, std::string_view decoder, int device, int threads, double reconnect,
            bool ignore_damage, int number, const std::optional<std::filesystem::path>& ca_file) {
    const std::string name = source_name(source);
    const VideoOptions options{parse_decoder(decoder),
                               device,
                               threads,
                               number,
                               reconnect,
                               ignore_damage,
                               notices_.listener(),
                               false,
                               ca_file.value_or("")};
    video_.run([&](std::optional<Video>& video) { video.emplace(name, options); });
    notices_.deliver();
  }
  OpenVideo(const OpenVideo&) = delete;
  OpenVideo& operator=(const OpenVideo&) = delete;
  ~OpenVideo() { video_.discard(); }

  template <typename Work>
  auto run(const Work& work) {
    return video_.run([&](std::optional<Video>& video) {
      require(video.has_value(), "the video is closed");
      return work(*video);
    });
  }

  HeldPicture next() {
    std::optional<Picture> picture;
    for (bool answered = false; !answered; notices_.deliver()) {
      run([&](Video& video) {
        answered = video.ready(kPatience);
        if (answered) picture = video.read();
      });
    }
    if (!picture) throw nb::stop_iteration();
    return {std::move(*picture)};
  }

  void close() {
    video_.run([](std::optional<Video>& video) { video.reset(); });
    notices_.deliver();
  }

 private:
  Notices notices_;
  Released<std::optional<Video>> video_;
};

void bind_reader(nb::module_& module) {
  nb::class_<OpenVideo>(module, "Video",
                        "The pictures of a file, a folder of images, a camera or a URL, decoded "
                        "ahead on other threads.")
      .def(nb::init<nb::handle, std::string_view, int, int, double, bool, int,
                    const std::optional<std::filesystem::path>&>(),
           "source"_a, "decoder"_a = "auto", nb::kw_only(), "device"_a = 0, "threads"_a = 0,
           "reconnect"_a = VideoOptions().reconnect, "ignore_damage"_a = false, "number"_a = 0,
           "ca_file"_a = nb::none(),
           R"(Args:
    source: A path, a URL or a camera's number.
    decoder: "cpu", "cuda", or "auto" for a GPU that can decode it.
    device: That GPU's number.
    threads: That decode on the CPU; 0 suits the machine.
    reconnect: The seconds for which a live source that drops is tried again.
    ignore_damage: Whether to read on through a damaged file.
    number: The `source` of its pictures.
    ca_file: A PEM file with the authority to trust for TLS, in place of the system's.

Raises:
    OSError: It cannot be read. Iterating raises that too, at a damaged frame.)")
      .def(
          "__iter__", [](OpenVideo& self) -> OpenVideo& { return self; }, nb::rv_policy::reference)
      .def("__next__", &OpenVideo::next)
      .def(
          "__enter__", [](OpenVideo& self) -> OpenVideo& { return self; }, nb::rv_policy::reference)
      .def(
          "__exit__", [](OpenVideo& self, const nb::args&) { self.close(); },
          nb::sig("def __exit__(self, *args: object) -> None"))
      .def("close", &OpenVideo::close, "Ends its threads and its connection.")
      .def_prop_ro(
          "fps", [](OpenVideo& self) { return self.run(std::mem_fn(&Video::fps)); },
          "Its usual number of frames a second.")
      .def_prop_ro(
          "frame_count", [](OpenVideo& self) { return self.run(std::mem_fn(&Video::size)); },
          "The frames to expect; 0 if that is not known.")
      .def_prop_ro(
          "is_live", [](OpenVideo& self) { return self.run(std::mem_fn(&Video::is_live)); },
          "Whether its frames come in their own time.");
}

/// What there is to draw on, with what the user has drawn. An array is a picture without a time.
struct Canvas {
  explicit Canvas(nb::handle frame) : picture(blank()) {
    const HeldPicture* held =
        nb::isinstance<HeldPicture>(frame) ? nb::cast<HeldPicture*>(frame) : nullptr;
    is_timed = held != nullptr;
    if (is_timed) picture = held->picture;
    if (is_timed && !held->image.is_valid()) return;
    constexpr const char* kImages =
        "an image must be a Picture, or a NumPy array of uint8 with shape (h, w), (h, w, 3) or (h, "
        "w, 4)";
    const Rows& rows = array.emplace(is_timed ? nb::handle(held->image) : frame, kImages);
    if (rows.is_on_device() || !rows.holds<std::uint8_t>()) rows.refuse_type();
    if (rows.channels() > 4) rows.refuse_shape();
    Picture drawn(cv::Mat(rows.rows(), rows.columns(), CV_8UC(rows.channels()),
                          const_cast<void*>(rows.data()), rows.pitch()));
    std::tie(drawn.time, drawn.fps) = std::pair(picture.time, picture.fps);
    drawn.pixel_aspect = picture.pixel_aspect;
    picture = drawn;
  }

  static Picture blank() { return Picture(cv::Mat1b(1, 1)); }

  Picture picture;
  std::optional<Rows> array;
  bool is_timed;
};

/// Calls `draw` with tracks and their names, or with results.
template <typename Draw>
auto with_marks(nb::handle marks, const Draw& draw) {
  if (nb::hasattr(marks, "_table"))
    return draw(tracks_in(marks.attr("_table")), nb::cast<ClassNames>(marks.attr("_names")));
  std::vector<Result> results;
  if (nb::isinstance<Result>(marks)) {
    results.push_back(nb::cast<Result>(marks));
  } else if (!marks.is_none() && !nb::try_cast(marks, results)) {
    throw nb::type_error("what is drawn must be Tracks, Results, a Result or a list of them");
  }
  return draw(results);
}

class OpenWriter {
 public:
  OpenWriter(const std::filesystem::path& path, std::optional<double> fps)
      : writer_(path, WriterOptions{fps.value_or(0)}), fps_(fps) {
    require(fps.value_or(1) > 0, "fps must be above 0, got ", fps.value_or(1));
  }

  void write(nb::handle frame, nb::handle marks) {
    Canvas canvas(frame);
    Picture& picture = canvas.picture;
    // Pictures that are written at another rate than their own are evenly spaced, as arrays are.
    if (!canvas.is_timed || fps_)
      picture.time = static_cast<double>(written_) / fps_.value_or(picture.fps);
    with_marks(marks, [&](const auto&... drawn) {
      writer_.run([&](VideoWriter& writer) { writer.write(picture, drawn...); });
    });
    ++written_;
  }

  void close() {
    writer_.run([](VideoWriter& writer) { writer.close(); });
  }

 private:
  Released<VideoWriter> writer_;
  std::optional<double> fps_;
  std::int64_t written_ = 0;
};

void bind_writer(nb::module_& module) {
  nb::class_<OpenWriter>(module, "VideoWriter",
                         "Writes a video in the container that its file's extension names.")
      .def(nb::init<const std::filesystem::path&, std::optional<double>>(), "path"_a,
           "fps"_a = nb::none(),
           "Without `fps`, pictures keep their times, and arrays come 30 a second.")
      .def("write", &OpenWriter::write, "picture"_a, "tracks"_a = nb::none(),
           "Takes a Picture or a BGR array. Draws Tracks, Results or a Result, with their trails.")
      .def(
          "__enter__", [](OpenWriter& self) -> OpenWriter& { return self; },
          nb::rv_policy::reference)
      .def(
          "__exit__", [](OpenWriter& self, const nb::args&) { self.close(); },
          nb::sig("def __exit__(self, *args: object) -> None"))
      .def("close", &OpenWriter::close, "Finishes the file.");
  module.def(
      "draw",
      [](nb::handle frame, nb::handle marks) {
        const Canvas canvas(frame);
        return numpy_of(with_marks(marks, [&](const auto&... drawn) {
          const WithoutGil release;
          return draw(canvas.picture.image(), drawn...);
        }));
      },
      "picture"_a, "tracks"_a,
      nb::sig("def draw(picture: Picture | numpy.typing.ArrayLike, tracks: object) -> "
              "numpy.typing.NDArray[numpy.uint8]"),
      "A BGR copy with the box, id and confidence of each of some Tracks or Results.");
}

}  // namespace

std::string source_name(nb::handle source) {
  if (nb::isinstance<nb::int_>(source)) return text("/dev/video", nb::cast<int>(source));
  return nb::cast<std::filesystem::path>(nb::module_::import_("os").attr("fspath")(source))
      .string();
}

void bind_video(nb::module_& module) {
  bind_picture(module);
  bind_reader(module);
  bind_writer(module);
}

}  // namespace kcf::python
