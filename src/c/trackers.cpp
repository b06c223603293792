#include <algorithm>

#include "c/calls.hpp"
#include "kcf/tracker.hpp"

struct kcf_tracker {
  kcf::Tracker tracker;
};

struct kcf_multi_tracker {
  kcf::MultiTracker tracker;
  kcf::MultiTracker::SourceFrames frames{};
  std::vector<kcf_result> results{};
};

struct kcf_mot_tracker {
  kcf::mot::Tracker tracker;
  std::vector<kcf_track> tracks{};
};

namespace kcf::c {
namespace {

mot::Options options_of(const kcf_options* options) {
  return options != nullptr ? options->all : mot::Options();
}

PixelFormat format_of(const kcf_frame& frame) {
  using enum PixelFormat;
  constexpr std::array kFormats{gray8, gray16, bgr8, rgb8, bgra8,      rgba8,
                                nv12,  i420,   yuyv, p010, rgb8_planar};
  require(frame.format >= 0 && frame.format < std::ssize(kFormats), "unknown pixel format ",
          frame.format);
  return kFormats[frame.format];
}

Frame frame_of(const kcf_frame& frame) {
  const cv::Size size(frame.width, frame.height);
  const PixelFormat format = format_of(frame);
  const auto stream = static_cast<Stream>(frame.stream);
  if (frame.chroma == nullptr) {
    return frame.on_device != 0 ? Frame::on_device(frame.data, size, frame.pitch, format, stream)
                                : Frame::on_host(frame.data, size, frame.pitch, format);
  }
  require(format == PixelFormat::nv12, "a frame in ", to_string(format),
          " has no chroma plane of its own");
  return frame.on_device != 0
             ? Frame::on_device(frame.data, frame.pitch, frame.chroma, frame.chroma_pitch, size,
                                stream)
             : Frame::on_host(frame.data, frame.pitch, frame.chroma, frame.chroma_pitch, size);
}

cv::Rect2f rect_of(const kcf_box& box) { return {box.x, box.y, box.width, box.height}; }

mot::Input input_of(const kcf_input& given) {
  const kcf_frame& frame = given.frame;
  const bool is_empty = frame.data == nullptr && frame.width == 0 && frame.height == 0;
  mot::Input input(given.source, is_empty ? Frame() : frame_of(frame));
  input.delay = given.delay;
  if (given.has_time != 0) input.time = given.time;
  if (given.detections == nullptr && given.detection_count == 0) return input;
  std::vector<mot::Detection>& found = input.detections.emplace();
  for (const kcf_detection& one : array_at(given.detections, given.detection_count, "detections")) {
    found.push_back({rect_of(one.box), one.score, one.class_id});
  }
  return input;
}

kcf_box to_c(const cv::Rect2f& box) { return {box.x, box.y, box.width, box.height}; }

kcf_result to_c(const Result& result) {
  return {result.id, to_c(result.box), result.angle, result.confidence,
          result.status == Status::lost ? 1 : 0};
}

kcf_track to_c(const mot::Track& track) {
  return {track.id,         track.source,     to_c(track.box), track.class_id,
          track.score,      track.confidence, track.detection, track.velocity.x,
          track.velocity.y, track.angle,      track.age};
}

/// An array that a call hands out. Its pointers are checked before the tracker changes.
template <typename T>
class Output {
 public:
  Output(const T** first, std::size_t* count)
      : first_(at(first, "the output's pointer")), count_(at(count, "the output's count")) {}

  /// Converts `values`, and keeps them in `kept`.
  template <typename Values>
  void set(const Values& values, std::vector<T>& kept) const {
    kept.clear();
    for (const auto& value : values) kept.push_back(to_c(value));
    first_ = kept.data();
    count_ = kept.size();
  }

 private:
  const T*& first_;
  std::size_t& count_;
};

}  // namespace
}  // namespace kcf::c

using namespace kcf::c;

kcf_status kcf_tracker_create(const kcf_options* options, kcf_tracker** tracker) {
  return guarded([&] {
    kcf_tracker*& made = at(tracker, "tracker");
    made = new kcf_tracker{kcf::Tracker(options_of(options).filter)};
  });
}

void kcf_tracker_destroy(kcf_tracker* tracker) { delete tracker; }

kcf_status kcf_tracker_init(kcf_tracker* tracker, const kcf_frame* frame, kcf_box box) {
  return guarded(
      [&] { at(tracker, "tracker").tracker.init(frame_of(at(frame, "frame")), rect_of(box)); });
}

kcf_status kcf_tracker_update(kcf_tracker* tracker, const kcf_frame* frame, kcf_result* result) {
  return guarded([&] {
    kcf_result& found = at(result, "result");
    found = to_c(at(tracker, "tracker").tracker.update(frame_of(at(frame, "frame"))));
  });
}

kcf_status kcf_tracker_correct(kcf_tracker* tracker, kcf_box box) {
  return guarded([&] { at(tracker, "tracker").tracker.correct(rect_of(box)); });
}

kcf_status kcf_multi_tracker_create(const kcf_options* options, kcf_multi_tracker** tracker) {
  return guarded([&] {
    kcf_multi_tracker*& made = at(tracker, "tracker");
    made = new kcf_multi_tracker{kcf::MultiTracker(options_of(options).filter)};
  });
}

void kcf_multi_tracker_destroy(kcf_multi_tracker* tracker) { delete tracker; }

kcf_status kcf_multi_tracker_add(kcf_multi_tracker* tracker, int source, const kcf_frame* frame,
                                 const kcf_box* boxes, size_t count, int64_t* ids) {
  return guarded([&] {
    const std::span out = array_at(ids, count, "ids");
    std::vector<cv::Rect2f> rects(count);
    std::ranges::transform(array_at(boxes, count, "boxes"), rects.begin(), rect_of);
    std::ranges::copy(
        at(tracker, "tracker").tracker.add_many(frame_of(at(frame, "frame")), rects, source),
        out.begin());
  });
}

kcf_status kcf_multi_tracker_correct(kcf_multi_tracker* tracker, int64_t id, kcf_box box) {
  return guarded([&] { at(tracker, "tracker").tracker.correct(id, rect_of(box)); });
}

kcf_status kcf_multi_tracker_remove(kcf_multi_tracker* tracker, int64_t id) {
  return guarded([&] { at(tracker, "tracker").tracker.remove(id); });
}

kcf_status kcf_multi_tracker_update(kcf_multi_tracker* tracker, const int* sources,
                                    const kcf_frame* frames, size_t frame_count,
                                    const kcf_result** results, size_t* result_count) {
  return guarded([&] {
    kcf_multi_tracker& self = at(tracker, "tracker");
    const Output output(results, result_count);
    self.frames.clear();
    for (const kcf_frame& frame : array_at(frames, frame_count, "frames")) {
      const int index = static_cast<int>(self.frames.size());
      self.frames.emplace_back(sources != nullptr ? sources[index] : index, frame_of(frame));
    }
    output.set(self.tracker.update_sources(self.frames), self.results);
  });
}

kcf_status kcf_mot_tracker_create(const kcf_options* options, kcf_mot_tracker** tracker) {
  return guarded([&] {
    kcf_mot_tracker*& made = at(tracker, "tracker");
    made = new kcf_mot_tracker{kcf::mot::Tracker(options_of(options))};
  });
}

void kcf_mot_tracker_destroy(kcf_mot_tracker* tracker) { delete tracker; }

kcf_status kcf_mot_tracker_update(kcf_mot_tracker* tracker, const kcf_input* inputs,
                                  size_t input_count, const kcf_track** tracks,
                                  size_t* track_count) {
  return guarded([&] {
    kcf_mot_tracker& self = at(tracker, "tracker");
    const Output output(tracks, track_count);
    std::vector<kcf::mot::Input> converted;
    for (const kcf_input& input : array_at(inputs, input_count, "inputs")) {
      converted.push_back(input_of(input));
    }
    output.set(self.tracker.update(converted), self.tracks);
  });
}

kcf_status kcf_mot_tracker_remove_source(kcf_mot_tracker* tracker, int source) {
  return guarded([&] { at(tracker, "tracker").tracker.remove_source(source); });
}
