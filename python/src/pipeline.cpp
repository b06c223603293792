// What kcf/_pipeline.py builds on.

#include "kcf/pipeline.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "detector.hpp"
#include "options.hpp"
#include "tracks.hpp"
#include "video.hpp"
#include "waiting.hpp"

namespace kcf::python {
namespace {

using namespace nb::literals;
using BoxLists = std::vector<Detector::Boxes>;

class OpenPipeline {
 public:
  /// `detector` is a `Detector`, or a function from pictures to rows. Only `classes` are kept, if
  /// there are any.
  OpenPipeline(const nb::list& sources, nb::object detector, std::vector<int> classes, int every,
               bool offline, std::string_view decoder, double reconnect, bool ignore_damage,
               const std::string& ca_file, std::string_view preset, const nb::dict& keywords)
      : detector_(std::move(detector)), classes_(std::move(classes)) {
    if (nb::isinstance<HeldDetector>(detector_)) native_ = nb::cast<HeldDetector*>(detector_);
    std::vector<std::string> names;
    for (const nb::handle source : sources) names.push_back(source_name(source));
    const PipelineOptions options{options_from(preset, keywords, true),
                                  every,
                                  offline,
                                  {.decoder = parse_decoder(decoder),
                                   .reconnect = reconnect,
                                   .ignore_damage = ignore_damage,
                                   .notify = notices_.listener(),
                                   .ca_file = ca_file}};
    const Pipeline::Detect call = [this](const auto& pictures) { return detect(pictures); };
    pipeline_.run([&](std::optional<Pipeline>& made) { made.emplace(names, call, options); });
    notices_.deliver();
  }
  OpenPipeline(const OpenPipeline&) = delete;
  OpenPipeline& operator=(const OpenPipeline&) = delete;
  ~OpenPipeline() { pipeline_.discard(); }

  /// A picture, its tracks and the index of the frame whose boxes it was given; or None at the end.
  nb::object read() {
    std::optional<Tracked> frame;
    for (bool answered = false; !answered; notices_.deliver()) {
      pipeline_.run([&](std::optional<Pipeline>& pipeline) {
        answered = !pipeline || pipeline->ready(kPatience);
        if (answered && pipeline) frame = pipeline->read();
      });
    }
    if (!frame) return nb::none();
    return nb::make_tuple(HeldPicture{frame->picture}, table_of(frame->tracks),
                          frame->found ? std::optional(frame->found->index) : std::nullopt);
  }

  void close() {
    pipeline_.run([](std::optional<Pipeline>& pipeline) { pipeline.reset(); });
    notices_.deliver();
  }

  bool is_on_own_thread() const { return own_thread_ == std::this_thread::get_id(); }

 private:
  BoxLists detect(const std::vector<Picture>& pictures) {
    own_thread_ = std::this_thread::get_id();
    if (native_ == nullptr) return call_function(pictures);
    BoxLists found = native_->detector.run_released([&](Detector& detector) {
      return detector.detect(std::vector<Frame>(pictures.begin(), pictures.end()));
    });
    for (Detector::Boxes& boxes : found) {
      std::erase_if(boxes, [this](const mot::Detection& one) {
        return !classes_.empty() && std::ranges::count(classes_, one.class_id) == 0;
      });
    }
    return found;
  }

  BoxLists call_function(const std::vector<Picture>& pictures) const {
    const WithGil gil;
    nb::list given;
    for (const Picture& picture : pictures) given.append(HeldPicture{picture});
    BoxLists found;
    for (const nb::handle rows : PythonFunction{detector_}(given)) {
      found.push_back(detections_in(nb::cast<DetectionRows>(rows)));
    }
    return found;
  }

  nb::object detector_;
  HeldDetector* native_ = nullptr;
  std::vector<int> classes_;
  std::atomic<std::thread::id> own_thread_;
  Notices notices_;
  Released<std::optional<Pipeline>> pipeline_;
};

}  // namespace

void bind_pipeline(nb::module_& module) {
  nb::class_<OpenPipeline>(module, "Pipeline", "The inside of kcf.track.")
      .def(nb::init<const nb::list&, nb::object, std::vector<int>, int, bool, std::string_view,
                    double, bool, const std::string&, std::string_view, const nb::dict&>(),
           "sources"_a, "detector"_a, "classes"_a, "every"_a, "offline"_a, "decoder"_a,
           "reconnect"_a, "ignore_damage"_a, "ca_file"_a, "preset"_a, "keywords"_a)
      .def("read", &OpenPipeline::read, nb::sig("def read(self) -> typing.Any"))
      .def("close", &OpenPipeline::close)
      .def("is_on_own_thread", &OpenPipeline::is_on_own_thread);
}

}  // namespace kcf::python
