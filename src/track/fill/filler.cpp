#include "track/fill/filler.hpp"

#include <algorithm>
#include <array>

namespace kcf::filling {
namespace {

/// Each direction has a run for each of these shares of the box's sides. The inner parts hold less
/// background, and fail in other frames than the whole.
constexpr std::array kScales{1.0F, 0.8F, 0.65F};

/// A gap is short, so following a change of looks matters more than drift.
constexpr float kLearningRate = 0.1F;

Options adapted(Options options) {
  if (options.learning_rate == Options(options.preset()).learning_rate)
    options.learning_rate = kLearningRate;
  return options;
}

cv::Rect2f scaled(const cv::Rect2f& box, float scale) {
  const cv::Size2f size = box.size() * scale;
  return {box.x + (box.width - size.width) / 2, box.y + (box.height - size.height) / 2, size.width,
          size.height};
}

/// Labels may lie outside the frame, or be too small or large to have a look.
bool can_be_tracked(const cv::Rect2f& box, cv::Size frame) {
  const cv::Rect2f inside = box & cv::Rect2f({}, cv::Size2f(frame));
  return std::min(inside.width, inside.height) >= 1 &&
         std::max(box.width, box.height) <= Frame::kMaxSide;
}

}  // namespace

void Filler::Batch::start(const cv::Mat& frame, const std::vector<Gap*>& gaps) {
  std::vector<cv::Rect2f> boxes;
  std::vector<Follower> started;
  for (Gap* gap : gaps) {
    const Keyframe& keyframe = *gap->keyframe;
    for (const float scale : kScales) {
      const cv::Rect2f box =
          scaled(backward_ ? keyframe.next.value_or(cv::Rect2d()) : keyframe.box, scale);
      if (!can_be_tracked(box, frame.size())) continue;
      boxes.push_back(box);
      started.push_back({gap, &gap->runs.emplace_back(Run{backward_}), scale});
    }
  }
  if (boxes.empty()) return;
  const std::vector<TargetId> ids = tracker_.add_many(frame, boxes);
  for (std::size_t i = 0; i < ids.size(); ++i) followers_.emplace(ids[i], started[i]);
}

void Filler::Batch::step(const cv::Mat& frame, std::size_t index) {
  if (followers_.empty()) return;
  std::vector<TargetId> arrived;
  for (Result result : tracker_.update(frame)) {
    const auto [gap, run, scale] = followers_.at(result.id);
    result.box = scaled(result.box, 1 / scale);
    run->results.push_back(result);
    if (index == (backward_ ? gap->keyframe->frame : gap->keyframe->end)) {
      arrived.push_back(result.id);
    }
  }
  for (const TargetId id : arrived) {
    tracker_.remove(id);
    followers_.erase(id);
  }
}

void Filler::Batch::clear() {
  for (const auto& [id, follower] : followers_) tracker_.remove(id);
  followers_.clear();
}

Filler::Filler(Objects& objects, const Options& options, std::size_t memory)
    : objects_(objects),
      bend_(mean_bend(objects)),
      memory_(memory),
      forward_(adapted(options), false),
      backward_(adapted(options), true) {
  for (Object& object : objects) {
    for (Keyframe& keyframe : object.keyframes)
      waiting_.emplace(keyframe.frame, Gap{&object, &keyframe});
  }
}

void Filler::take(const cv::Mat& frame) {
  forward_.step(frame, frames_);
  std::list<Gap> ending;
  for (auto gap = open_.begin(); gap != open_.end();) {
    const auto current = gap++;
    if (current->keyframe->end == frames_) ending.splice(ending.end(), open_, current);
  }
  close(ending, frame);

  std::vector<Gap*> starting;
  for (; !waiting_.empty() && waiting_.begin()->first == frames_;
       waiting_.erase(waiting_.begin())) {
    const Gap& gap = waiting_.begin()->second;
    if (gap.keyframe->gap() > 0) starting.push_back(&open_.emplace_back(gap));
  }
  forward_.start(frame, starting);
  keep(frame);
  ++frames_;
}

std::optional<std::size_t> Filler::next_keyframe() const {
  return waiting_.empty() ? std::nullopt : std::optional(waiting_.begin()->first);
}

void Filler::finish() {
  forward_.clear();
  for (Gap& gap : open_) gap.keyframe->end = frames_;
  close(open_, {});
  open_.clear();
}

/// Tracks back from the keyframes in `frame`, and blends.
void Filler::close(std::list<Gap>& gaps, const cv::Mat& frame) {
  if (gaps.empty()) return;
  std::vector<Gap*> closed;
  for (Gap& gap : gaps) {
    if (gap.keyframe->next) closed.push_back(&gap);
  }
  backward_.start(frame, closed);
  for (std::size_t age = 0; age < kept_.size(); ++age)
    backward_.step(kept_[age], frames_ - 1 - age);
  backward_.clear();
  for (Gap& gap : gaps) {
    gap.keyframe->filled = blend(*gap.keyframe, {gap.runs.begin(), gap.runs.end()},
                                 straight_path(objects_, *gap.object, *gap.keyframe, bend_));
  }
}

/// Keeps the frames since the oldest keyframe that a run will go back to, as far as they fit.
void Filler::keep(const cv::Mat& frame) {
  const auto oldest =
      std::ranges::find_if(open_, [](const Gap& gap) { return gap.keyframe->next.has_value(); });
  const std::size_t wanted = oldest == open_.end() ? 0 : frames_ + 1 - oldest->keyframe->frame;
  const std::size_t bytes = frame.total() * frame.elemSize();
  memory_needed_ = std::max(memory_needed_, wanted * bytes);
  const std::size_t count = std::min(wanted, memory_ / bytes);
  while (!kept_.empty() && kept_.size() >= count) kept_.pop_back();
  if (count > 0) kept_.push_front(frame.clone());
}

}  // namespace kcf::filling
