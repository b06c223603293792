#include "pipeline/tracking.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace kcf {

Tracking::Tracking(const mot::Options& options, bool offline, std::size_t sources)
    : max_delay_(options.max_delay), sources_(sources) {
  if (offline) {
    offline_.emplace(options);
  } else {
    online_.emplace(options);
  }
}

// Frames that were dropped are no updates. Boxes that are older than `max_delay` count as that old.
mot::Input Tracking::input_of(const Tracked& frame) {
  std::deque<std::int64_t>& recent = sources_[frame.picture.source].recent;
  recent.push_back(frame.picture.index);
  if (recent.size() > max_delay_ + 1) recent.pop_front();
  mot::Input input(frame.picture.source, frame.picture);
  if (!frame.found) return input;
  input.detections = frame.found->boxes;
  const auto since = recent.end() - std::ranges::lower_bound(recent, frame.found->index);
  input.delay = std::max(static_cast<int>(since) - 1, 0);
  return input;
}

void Tracking::update(std::vector<Tracked> batch, std::deque<Tracked>& answers) {
  std::vector<mot::Input> inputs;
  std::vector<std::shared_ptr<const void>> pictures;
  for (const Tracked& frame : batch) {
    inputs.push_back(input_of(frame));
    if (offline_) pictures.push_back(std::make_shared<Picture>(frame.picture));
  }
  try {
    if (offline_) {
      offline_->push(inputs, pictures);
    } else {
      auto frame = batch.begin();
      for (const mot::Track& track : online_->update(inputs)) {
        while (frame->picture.source != track.source) ++frame;
        frame->tracks.push_back(track);
      }
    }
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(text("frame ", batch[0].picture.index + 1, ": ", error.what()));
  }
  for (Tracked& frame : batch) {
    const int source = frame.picture.source;
    (offline_ ? sources_[source].unanswered : answers).push_back(std::move(frame));
    if (offline_) collect(source, answers);
  }
}

void Tracking::collect(int source, std::deque<Tracked>& answers) {
  std::deque<Tracked>& frames = sources_[source].unanswered;
  while (std::optional<std::vector<mot::Track>> tracks = offline_->pop(source)) {
    answers.emplace_back(std::move(frames.front())).tracks = std::move(*tracks);
    frames.pop_front();
  }
}

void Tracking::finish(int source, std::deque<Tracked>& answers) {
  if (sources_[source].recent.empty()) return;
  if (online_) return online_->remove_source(source);
  offline_->finish(source);
  collect(source, answers);
}

std::int64_t Tracking::skipped_detections() const {
  return online_ ? online_->skipped_detections() : offline_->skipped_detections();
}

}  // namespace kcf
