#include "track/mot/batch.hpp"

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "track/saving/fields.hpp"

namespace kcf::mot {

Batch::Batch(const Options& options)
    : shell_((options.validate(), options.filter), false),
      options_(options),
      scouts_(options.filter.threads) {
  options_.filter = shell_.options();
}

void Batch::check(const Input& input) const {
  require(input.delay >= 0 && input.delay <= options_.max_delay, "the delay of source ",
          input.source, " must be in 0..max_delay, which is ", options_.max_delay, ", got ",
          input.delay);
  if (!input.detections) return;
  const auto known = sets_.find(input.source);
  const int frames = known == sets_.end() ? 0 : known->second.past().size();
  require(input.delay <= frames, "the delay of source ", input.source, " is ", input.delay,
          ", but it has had only ", frames, " frames before this one");
  // Once a source has given boxes in pixels, a speck in the corner is only a speck.
  if (known != sets_.end() && known->second.detections().score_scale().has_seen_any()) return;
  const std::vector<Detection>& found = *input.detections;
  const auto in_pixels = [](const Detection& one) {
    const cv::Rect2f& box = one.box;
    return std::isfinite(box.x + box.y + box.area()) && !box.empty() && !looks_normalised(box);
  };
  if (std::ranges::any_of(found, in_pixels)) return;
  for (const Detection& one : found) refuse_normalised(one.box, extent_of(input.frame.size()));
}

void Batch::submit(const std::vector<Input>& inputs, Stream stream) {
  shell_.begin("update or submit");
  std::size_t detections = 0;
  for (const Input& input : inputs) {
    shell_.offer(input.source, input.frame.empty() ? nullptr : &input.frame, input.time);
    check(input);
    if (input.detections) detections += input.detections->size();
  }
  if (const std::size_t wanted = size() + detections; wanted > kMaxTargets) {
    std::vector<float> lost = frames_lost();
    require(wanted - lost.size() <= kMaxTargets, size() - lost.size(), " tracks and ", detections,
            " detections are more than the limit of ", kMaxTargets);
    forget_longest_lost(std::move(lost), wanted - kMaxTargets);
  }
  shell_.advance();
  current_.clear();
  for (const Input& input : inputs) current_.push_back(&tracks_of(input.source));
  const auto count = static_cast<int>(current_.size());
  run_tasks(count, options_.filter.threads, [&](int i) { current_[i]->predict(inputs[i]); });
  for (TrackSet* tracks : current_) skipped_ += tracks->list();
  shell_.reserve(shell_.listed(), 0);
  shell_.submit(stream);
}

/// For how long each lost track has been hidden.
std::vector<float> Batch::frames_lost() const {
  std::vector<float> frames;
  for (const auto& [number, set] : sets_) {
    for (const auto& track : set.tracks()) {
      if (track->life == Life::lost) frames.push_back(track->frames_hidden);
    }
  }
  return frames;
}

void Batch::forget_longest_lost(std::vector<float> frames, std::size_t count) {
  std::ranges::sort(frames, std::greater());
  const float least = frames[count - 1];
  // Those that tie with the last to go must not take the turn of older ones.
  for (const float hidden : {std::nextafter(least, INFINITY), least}) {
    for (auto& [number, set] : sets_) set.forget_lost(hidden, count);
  }
}

const std::vector<Track>& Batch::collect() {
  shell_.collect();
  const auto count = static_cast<int>(current_.size());
  run_tasks(count, options_.filter.threads, [&](int i) { current_[i]->update(); });
  starting_.clear();
  for (TrackSet* tracks : current_) tracks->finish(starting_);
  start_filters();
  results_.clear();
  for (const TrackSet* tracks : current_)
    results_.insert(results_.end(), tracks->reported().begin(), tracks->reported().end());
  return results_;
}

void Batch::start_filters() {
  if (starting_.empty()) return;
  const auto lacks_model = [](const TrackRecord* track) { return !track->model; };
  shell_.reserve(starting_.size(), std::ranges::count_if(starting_, lacks_model));
  for (TrackRecord* track : starting_) track->restart_filter(shell_.engine());
  targets_.assign(starting_.begin(), starting_.end());
  shell_.start(targets_);
}

void Batch::remove_source(int source) {
  shell_.require_idle("remove_source");
  sets_.erase(source);
  shell_.remove_source(source);
}

std::size_t Batch::size() const {
  std::size_t count = 0;
  for (const auto& [number, set] : sets_) count += set.tracks().size();
  return count;
}

TrackSet& Batch::tracks_of(int source) {
  return sets_.try_emplace(source, source, options_, shell_, scouts_).first->second;
}

void Batch::transfer(const Archive& archive) {
  shell_.transfer(archive);
  archive.counter("skipped_detections", skipped_);
  transfer_sources(archive, "sources", sets_,
                   [&](const Archive& fields, int number) { tracks_of(number).transfer(fields); });
}

}  // namespace kcf::mot
