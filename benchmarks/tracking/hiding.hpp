#pragma once

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "core/overlap.hpp"
#include "tracking/clip.hpp"

// Alters real frames so that a target is hidden, and then comes back in another place.

namespace kcf::benchmark {

/// A trial shows the target, covers it, and shows it again.
constexpr int kLeadFrames = 20;
constexpr int kCoveredFrames = 30;
constexpr int kTrialFrames = kLeadFrames + kCoveredFrames + 10;

enum class Cover { grey, mean_colour, background };

/// `frame` moved by `shift`. What leaves on one side comes back on the other.
inline cv::Mat rolled(const cv::Mat& frame, cv::Point shift) {
  const cv::Point from((frame.cols - shift.x % frame.cols) % frame.cols,
                       (frame.rows - shift.y % frame.rows) % frame.rows);
  cv::Mat wrapped;
  cv::copyMakeBorder(frame, wrapped, 0, from.y, 0, from.x, cv::BORDER_WRAP);
  return wrapped(cv::Rect(from, frame.size()));
}

/// `frame` with `box` and a quarter of its size on each side covered.
inline cv::Mat covered(const cv::Mat& frame, const cv::Rect2d& box, Cover cover) {
  const cv::Rect area = cv::Rect(cv::Rect2d(box.x - box.width / 4, box.y - box.height / 4,
                                            box.width * 1.5, box.height * 1.5)) &
                        cv::Rect({}, frame.size());
  cv::Mat result = frame.clone();
  if (cover == Cover::background) {
    rolled(frame, {frame.cols / 2, frame.rows / 2})(area).copyTo(result(area));
  } else {
    result(area).setTo(cover == Cover::grey ? cv::Scalar::all(128) : cv::mean(frame));
  }
  return result;
}

/// A shift that takes `box` to a random place in a frame of `size`: the furthest of three.
inline cv::Point shift_elsewhere(const cv::Rect2d& box, cv::Size size, cv::RNG& random) {
  const auto along = [&](double side, int length) {
    const double margin = std::min(side * 0.5 + length * 0.1, length * 0.5);
    return random.uniform(margin, length - margin);
  };
  cv::Point2d best;
  for (int i = 0; i < 3; ++i) {
    const cv::Point2d shift =
        cv::Point2d{along(box.width, size.width), along(box.height, size.height)} - centre_of(box);
    if (cv::norm(shift) > cv::norm(best)) best = shift;
  }
  return best;
}

/// A clip of `kTrialFrames` that stands still for as long as the target will be covered.
inline Clip paused(const Clip& running) {
  Clip clip = running;
  for (int i = kLeadFrames; i < clip.size(); ++i) {
    const int from = std::max(i - kCoveredFrames, kLeadFrames - 1);
    clip.frames[i] = running.frames[from];
    clip.labels[i] = running.labels[from];
  }
  return clip;
}

/// The trial for a clip of `kTrialFrames`. The picture rolls while the target is covered.
inline Clip hidden(Clip clip, Cover cover, cv::RNG& random) {
  constexpr int kReturn = kLeadFrames + kCoveredFrames;
  const cv::Point shift = shift_elsewhere(clip.box(kReturn), clip.frames[0].size(), random);
  const int roll = random.uniform(kLeadFrames + 1, kReturn + 1);
  for (int i = kLeadFrames; i < clip.size(); ++i) {
    if (i < kReturn) clip.frames[i] = covered(clip.frames[i], clip.box(i), cover);
    if (i < roll) continue;
    clip.frames[i] = rolled(clip.frames[i], shift);
    clip.labels[i] = clip.box(i) + cv::Point2d(shift);
  }
  return clip;
}

/// `clip` with frames of another size.
inline Clip resized(Clip clip, cv::Size size) {
  const double x = 1.0 * size.width / clip.frames[0].cols;
  const double y = 1.0 * size.height / clip.frames[0].rows;
  for (int i = 0; i < clip.size(); ++i) {
    cv::Mat frame;
    cv::resize(clip.frames[i], frame, size);
    clip.frames[i] = frame;
    if (Label& box = clip.labels[i]) {
      box = cv::Rect2d(box->x * x, box->y * y, box->width * x, box->height * y);
    }
  }
  return clip;
}

/// The first `kLeadFrames` of a clip, and then `other`, which has no target.
inline Clip cut_to(const Clip& whole, const Clip& other) {
  Clip clip = whole.part(0, kLeadFrames);
  for (const cv::Mat& frame : resized(other, clip.frames[0].size()).frames) {
    clip.frames.push_back(frame);
    clip.labels.emplace_back();
  }
  return clip;
}

/// The start of a clip, stretched to 1280x720, in which the target is covered for good.
inline Clip gone_at_720p(const Clip& whole) {
  Clip clip = resized(whole.part(0, std::min(whole.size(), 2 * kTrialFrames)), {1280, 720});
  for (int i = kLeadFrames; i < clip.size(); ++i) {
    clip.frames[i] = covered(clip.frames[i], clip.box(i), Cover::mean_colour);
  }
  return clip;
}

}  // namespace kcf::benchmark
