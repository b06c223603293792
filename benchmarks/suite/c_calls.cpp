// The C interface beside the C++ calls, on the street's host frames. The two take turns.

#include "kcf/kcf.h"
#include "suite/suite.hpp"

namespace kcf::benchmark {
namespace {

template <typename T>
using Handle = std::unique_ptr<T, void (*)(T*)>;

void check(kcf_status status) {
  if (status != KCF_OK) throw Error(kcf_last_error());
}

template <typename T>
Handle<T> make(const Suite& suite, kcf_status (*create)(const kcf_options*, T**),
               void (*destroy)(T*)) {
  kcf_options* options = nullptr;
  check(kcf_options_create("standard", &options));
  const Handle<kcf_options> owner(options, kcf_options_destroy);
  check(kcf_options_set_text(options, "backend", to_string(suite.options().backend)));
  check(kcf_options_set_number(options, "threads", suite.options().threads));
  T* tracker = nullptr;
  check(create(options, &tracker));
  return {tracker, destroy};
}

kcf_frame frame_of(const cv::Mat& image) {
  return {image.data, image.cols, image.rows, image.step, KCF_BGR8, nullptr, 0, 0, nullptr};
}

kcf_box box_of(const cv::Rect2f& box) { return {box.x, box.y, box.width, box.height}; }

/// The second to see a frame finds it in the cache, so each is the first in every other one.
template <typename InC, typename InCpp>
Row in_turns(const Suite& suite, const InC& in_c, const InCpp& in_cpp) {
  Row row{0, "C++", 0};
  for (int i = 1; i < Street::kFrames; ++i) {
    for (const bool is_c : {i % 2 == 0, i % 2 != 0}) {
      (is_c ? row.seconds : row.baseline_seconds) +=
          suite.time([&] { is_c ? in_c(i) : in_cpp(i); }) / (Street::kFrames - 1);
    }
  }
  return row;
}

Row one_target(Suite& suite) {
  const Street& street = suite.street();
  const auto own = make(suite, kcf_tracker_create, kcf_tracker_destroy);
  Tracker peer(suite.options());
  const kcf_frame first = frame_of(street.image(0));
  check(kcf_tracker_init(own.get(), &first, box_of(street.person(0, 0))));
  peer.init(street.image(0), street.person(0, 0));
  const auto in_c = [&](int i) {
    const kcf_frame frame = frame_of(street.image(i));
    kcf_result result{};
    check(kcf_tracker_update(own.get(), &frame, &result));
  };
  return in_turns(suite, in_c, [&](int i) { peer.update(street.image(i)); });
}

Row detections(Suite& suite) {
  const Street& street = suite.street();
  const auto own = make(suite, kcf_mot_tracker_create, kcf_mot_tracker_destroy);
  mot::Options options;
  options.filter = suite.options();
  mot::Tracker peer(options);
  const auto in_c = [&](int i) {
    std::vector<kcf_detection> found;
    for (const auto& [box, score, class_id] : street.detections(i))
      found.push_back({box_of(box), score, class_id});
    const kcf_input input{0, frame_of(street.image(i)), found.data(), found.size(), 0, 0, 0};
    const kcf_track* tracks = nullptr;
    std::size_t count = 0;
    check(kcf_mot_tracker_update(own.get(), &input, 1, &tracks, &count));
  };
  return in_turns(suite, in_c, [&](int i) {
    peer.update({{0, street.image(i), street.detections(i)}});
  });
}

}  // namespace

void measure_c(Suite& suite) {
  suite.row("C, 1 target", [&] { return one_target(suite); });
  suite.row("C, 1 camera with detections", [&] { return detections(suite); });
}

}  // namespace kcf::benchmark
