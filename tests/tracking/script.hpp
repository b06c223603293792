#pragma once

#include <deque>
#include <map>
#include <optional>
#include <sstream>
#include <vector>

#include "core/pixel_format.hpp"
#include "support/device_image.hpp"
#include "support/fenced_image.hpp"
#include "support/yuv_planes.hpp"
#include "tracking/fixtures.hpp"

// A tracker's life as data, so that it can be played again in ways that must not matter.

namespace kcf::test {

/// One source: a texture that pans by up to 3 pixels a frame.
struct Video {
  static constexpr int kFrames = 32;

  Video(cv::Size frame_size, PixelFormat pixel_format, cv::RNG& random)
      : size(frame_size),
        format(pixel_format),
        step{random.uniform(-3, 4), random.uniform(-3, 4)},
        world(texture(size + cv::Size(6, 6) * kFrames, random.uniform(0, 1000))) {}

  /// The planes of a frame, in the video's format.
  std::vector<cv::Mat> planes(int frame) const {
    const auto cut = cuts.find(frame);
    const cv::Mat bgr = cut != cuts.end()
                            ? cut->second
                            : world(cv::Rect(cv::Point(3, 3) * kFrames - step * frame, size));
    const auto as = [&](cv::ColorConversionCodes code) {
      cv::Mat image;
      cv::cvtColor(bgr, image, code);
      return image;
    };
    if (format == PixelFormat::rgb8_planar) {
      std::vector<cv::Mat> channels;
      cv::split(bgr, channels);
      return channels;
    }
    if (pixel_bytes(format) == 3) return {bgr};
    if (pixel_bytes(format) == 4) return {as(cv::COLOR_BGR2BGRA)};
    const cv::Mat grey = as(cv::COLOR_BGR2GRAY);
    if (format == PixelFormat::gray8) return {grey};
    if (format == PixelFormat::gray16) return {cv::Mat(cv::Mat1w(grey) * 257)};
    cv::Mat half;
    cv::resize(as(cv::COLOR_BGR2YUV), half, {(size.width + 1) / 2, (size.height + 1) / 2});
    cv::Mat chroma(half.size(), CV_8UC2);
    cv::mixChannels(half, chroma, std::vector{1, 0, 2, 1});
    return yuv_planes(grey, chroma, format);
  }

  cv::Size size;
  PixelFormat format;
  cv::Point step;
  cv::Mat world;
  std::map<int, cv::Mat> cuts;  ///< BGR pictures that replace some frames.
  bool on_device = false;
};

struct Call {
  /// `update` and `submit` move on to the next frame. `misuse` is a call that must be refused.
  enum Kind { add, correct, remove, update, submit, inspect, misuse };

  Kind kind;
  int target = 0;  ///< Numbered in the order of adding.
  int source = 0;
  cv::Rect2f box = {};
};

struct Script {
  Options options;
  std::vector<Video> videos = {};
  std::vector<Call> calls = {};
};

/// How a script is played.
struct Manner {
  int threads = 1;
  int layout = 0;          ///< Seeds the frames' strides and places in memory.
  bool idle_calls = true;  ///< Whether to make the `inspect` and `misuse` calls.
  std::optional<int> only_target = std::nullopt;  ///< Leaves out all calls about the others.
  bool reloads = false;  ///< Whether the tracker is saved and loaded after each call.
};

/// Each target's results, from its adding to its removal.
using Histories = std::map<int, std::vector<Result>>;

/// Plays a script, and fails the test for a result that breaks a promise of `Result`.
class Player {
 public:
  Player(const Script& script, const Manner& manner)
      : script_(script), manner_(manner), layout_(manner.layout + 1), many_(options()) {}

  Histories play() {
    show_frame();
    for (const Call& call : script_.calls) {
      const bool about_all = call.kind == Call::update || call.kind == Call::submit;
      const bool idle = call.kind == Call::inspect || call.kind == Call::misuse;
      if (!about_all && call.target != manner_.only_target.value_or(call.target)) continue;
      if (!idle || manner_.idle_calls) make(call);
      if (manner_.reloads) reload();
    }
    return histories_;
  }

 private:
  struct Target {
    TargetId id;
    int source;
  };

  Options options() const {
    Options options = script_.options;
    options.threads = manner_.threads;
    return options;
  }

  void reload() {
    std::stringstream file;
    many_.save(file);
    many_ = MultiTracker::load(file);
  }

  void make(const Call& call) {
    const Frame frame = frames_[call.source];
    switch (call.kind) {
      case Call::add:
        targets_[call.target] = {many_.add(frame, call.box, call.source), call.source};
        return;
      case Call::correct:
        return many_.correct(targets_.at(call.target).id, call.box);
      case Call::remove:
        return many_.remove(targets_.extract(call.target).mapped().id);
      case Call::update:
        show_frame();
        return record(many_.update(frames_));
      case Call::submit:
        show_frame();
        many_.submit(frames_);
        return record(many_.collect());
      case Call::inspect: {
        const auto maps = many_.inspect(frame, targets_.at(call.target).id).responses;
        EXPECT_FALSE(maps.empty());
        for (const cv::Mat& map : maps) EXPECT_TRUE(cv::checkRange(map));
        return;
      }
      case Call::misuse:
        EXPECT_THROW(many_.add(frame, {NAN, 0, 9, 9}, call.source), InvalidArgument);
        EXPECT_THROW(many_.update(std::vector<Frame>()), InvalidArgument);
        EXPECT_THROW(many_.remove(-1), InvalidArgument);
        EXPECT_THROW(many_.collect(), InvalidArgument);
        return;
    }
  }

  void record(const std::vector<Result>& results) {
    ASSERT_EQ(results.size(), targets_.size());
    auto result = results.begin();
    for (const auto& [number, target] : targets_) {
      const cv::Size2f size = script_.videos[target.source].size;
      const cv::Rect2f& box = result->box;
      EXPECT_EQ(result->id, target.id);
      EXPECT_TRUE(sane(*result));
      EXPECT_TRUE(box.x <= size.width && box.y <= size.height && box.br().x >= 0 && box.br().y >= 0)
          << box << " does not touch a frame of " << size;
      histories_[number].push_back(*result++);
    }
  }

  void show_frame() {
    frames_.clear();
    host_planes_.clear();
    device_planes_.clear();
    for (const Video& video : script_.videos) frames_.push_back(placed(video));
    ++frame_;
  }

  Frame placed(const Video& video) {
    Frame::Planes planes;
    std::size_t count = 0;
    for (const cv::Mat& plane : video.planes(frame_)) {
      if (video.on_device) {
        const DeviceImage& copy = device_planes_.emplace_back(plane);
        planes.at(count++) = {copy.data(), copy.pitch()};
        continue;
      }
      const int gap = std::max(layout_.uniform(-10, 40), 0);
      const cv::Mat& copy = host_planes_.emplace_back(plane, kFences[layout_(2)], gap).pixels();
      planes.at(count++) = {copy.data, copy.step[0]};
    }
    return video.on_device ? Frame::on_device(planes, video.size, video.format)
                           : Frame::on_host(planes, video.size, video.format);
  }

  const Script& script_;
  Manner manner_;
  cv::RNG layout_;
  MultiTracker many_;
  int frame_ = 0;
  std::vector<FencedImage> host_planes_;
  std::deque<DeviceImage> device_planes_;
  std::vector<Frame> frames_;
  std::map<int, Target> targets_;
  Histories histories_;
};

inline Histories play(const Script& script, const Manner& manner = {}) {
  return Player(script, manner).play();
}

}  // namespace kcf::test
