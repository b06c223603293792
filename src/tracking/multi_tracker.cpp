#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "kcf/tracker.hpp"
#include "tracking/box.hpp"
#include "tracking/inspection.hpp"
#include "tracking/long_term/long_term.hpp"
#include "tracking/saving/fields.hpp"
#include "tracking/sources.hpp"

namespace kcf {

class MultiTracker::Impl {
 public:
  explicit Impl(const Options& options)
      : options_(with_absolute_paths(options)), engine_(make_engine(options)) {
    if (options.long_term) long_term_.emplace(*engine_, LongTermParts{options.follow_camera});
  }

  /// Returns the first of the new ids.
  TargetId add(const Frame& frame, std::span<const cv::Rect2f> boxes, int source) {
    require_idle("add");
    require(size() + boxes.size() <= kMaxTargets, "more targets than the limit of ", kMaxTargets);
    sources_.check(frame, source);
    return enlist(frame, start(frame, boxes, source));
  }

  void restart(const Frame& frame, const cv::Rect2f& box) {
    std::vector<Target> started = start(frame, {&box, 1}, 0);
    for (const Target& target : targets_) sources_.leave(target.source);
    targets_.clear();
    next_id_ = 0;
    enlist(frame, std::move(started));
  }

  void correct(TargetId id, const cv::Rect2f& box) {
    require_idle("correct");
    Target& target = *find(id);
    target.correct(checked_pose(box, target.job.state.frame_size));
  }

  void remove(TargetId id) {
    require_idle("remove");
    const auto target = find(id);
    sources_.leave(target->source);
    if (long_term_ && !sources_.has_targets(target->source)) long_term_->forget(target->source);
    targets_.erase(target);
  }

  /// `frames[s]` is the frame of source `s`.
  void submit(std::span<const Frame> frames, Stream stream) {
    begin_update();
    for (int source = 0; source < std::max<int>(sources_.size(), std::ssize(frames)); ++source) {
      if (source < std::ssize(frames)) {
        use_frame(source, frames[source]);
      } else {
        require(!sources_.has_targets(source), "source ", source,
                " has targets, but the call has only ", frames.size(),
                frames.size() == 1 ? " frame" : " frames");
      }
    }
    track(stream);
  }

  void submit(const SourceFrames& frames, Stream stream) {
    begin_update();
    for (const auto& [source, frame] : frames) {
      check_source(source);
      use_frame(source, frame);
    }
    track(stream);
  }

  const std::vector<Result>& collect() {
    require(submitted_, "collect needs a submit before it");
    submitted_ = false;
    engine_->wait();
    if (long_term_) long_term_->review(listed_);
    results_.clear();
    for (const Target& target : targets_)
      results_.push_back(result_of(target.id, target.job.state));
    return results_;
  }

  Inspection inspect(const Frame& frame, TargetId id) {
    require_idle("inspect");
    Target& target = *find(id);
    engine_->check(frame);
    sources_.check(frame, target.source);
    engine_->use_frames({&frame, 1}, nullptr);
    target.job.frame = 0;
    return inspect_search(*engine_, target.job);
  }

  std::size_t size() const { return targets_.size(); }

  const Options& options() const { return options_; }

  /// Saves or loads all but the options.
  void transfer(const Archive& archive) {
    require_idle("save");
    transfer_layout(archive, engine_->recipe());
    archive.counter("next_id", next_id_);
    archive.list("targets", size(), kMaxTargets, [&](const Archive& fields, std::size_t i) {
      Target& target = archive.loading() ? targets_.emplace_back() : targets_[i];
      fields.field("id", target.id, i == 0 ? 0 : targets_[i - 1].id + 1, next_id_ - 1);
      fields.field("source", target.source, 0, kMaxSources - 1);
      sources_.transfer(fields.group("frames"), target.source);
      transfer_filter(fields, *engine_, target, long_term_.has_value());
    });
    if (long_term_) archive.field("long_term", *long_term_);
    if (archive.loading()) reserve(0, 0);
  }

 private:
  static constexpr int kNoFrame = -1;

  /// Learns targets, and makes sure that enlisting them cannot fail.
  std::vector<Target> start(const Frame& frame, std::span<const cv::Rect2f> boxes, int source) {
    engine_->check(frame);
    const Vec2 frame_size = extent_of(frame.size());
    for (const cv::Rect2f& box : boxes) checked_pose(box, frame_size);
    reserve(boxes.size(), source);
    std::vector<Target> started(boxes.size());
    clear_lists();
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      started[i].source = source;
      started[i].begin(*engine_, checked_pose(boxes[i], frame_size), frame_size);
      list(started[i]);
    }
    engine_->use_frames({&frame, 1}, nullptr);
    engine_->start(jobs_);
    engine_->wait();
    if (long_term_) long_term_->start(listed_);
    return started;
  }

  TargetId enlist(const Frame& frame, std::vector<Target> started) noexcept {
    const TargetId first = next_id_;
    for (Target& target : started) {
      sources_.join(frame, target.source);
      target.id = next_id_++;
      targets_.push_back(std::move(target));
    }
    return first;
  }

  void reserve(std::size_t new_targets, int source) {
    const std::size_t room = std::bit_ceil(size() + new_targets);
    targets_.reserve(room);
    listed_.reserve(room);
    jobs_.reserve(room);
    results_.reserve(room);
    sources_.reserve(source);
    frames_.reserve(std::bit_ceil<std::size_t>(sources_.size()));
    frame_of_source_.resize(sources_.size());
    engine_->reserve(size() + new_targets, new_targets);
  }

  void begin_update() {
    require_idle("update or submit");
    frames_.clear();
    std::ranges::fill(frame_of_source_, kNoFrame);
  }

  void use_frame(int source, const Frame& frame) {
    engine_->check(frame);
    if (!sources_.has_targets(source)) return;
    sources_.check(frame, source);
    require(frame_of_source_[source] == kNoFrame, "the call has two frames of source ", source);
    frame_of_source_[source] = static_cast<int>(frames_.size());
    frames_.push_back(frame);
  }

  /// Queues the targets of the sources that have a frame.
  void track(Stream stream) {
    clear_lists();
    for (Target& target : targets_) {
      target.job.frame = frame_of_source_[target.source];
      if (target.job.frame != kNoFrame) list(target);
    }
    if (!jobs_.empty()) {
      engine_->use_frames(frames_, stream);
      engine_->track(jobs_);
      engine_->precede(stream);
    }
    submitted_ = true;
  }

  void clear_lists() {
    listed_.clear();
    jobs_.clear();
  }

  void list(Target& target) {
    listed_.push_back(&target);
    jobs_.push_back(&target.job);
  }

  void require_idle(const char* call) const {
    require(!submitted_, "collect must come between submit and ", call);
  }

  std::vector<Target>::iterator find(TargetId id) {
    const auto at = std::ranges::lower_bound(targets_, id, {}, &Target::id);
    require(at != targets_.end() && at->id == id, "unknown target id ", id);
    return at;
  }

  Options options_;
  std::unique_ptr<Engine> engine_;
  std::optional<LongTerm> long_term_;
  std::vector<Target> targets_;  ///< By rising id.
  Sources sources_;
  TargetId next_id_ = 0;

  // The call that is under way.
  std::vector<Frame> frames_;
  std::vector<int> frame_of_source_;
  std::vector<Target*> listed_;
  std::vector<Job*> jobs_;
  std::vector<Result> results_;
  bool submitted_ = false;
};

MultiTracker::MultiTracker() : MultiTracker(Options()) {}
MultiTracker::MultiTracker(const Options& options) : impl_(std::make_unique<Impl>(options)) {}
MultiTracker::MultiTracker(MultiTracker&& other) noexcept = default;
MultiTracker& MultiTracker::operator=(MultiTracker&& other) noexcept = default;
MultiTracker::~MultiTracker() = default;

MultiTracker::Impl& MultiTracker::impl() const {
  require(impl_ != nullptr, "this tracker was moved from");
  return *impl_;
}

TargetId MultiTracker::add(const Frame& frame, const cv::Rect2f& box, int source) {
  return impl().add(frame, {&box, 1}, source);
}

std::vector<TargetId> MultiTracker::add_many(const Frame& frame,
                                             const std::vector<cv::Rect2f>& boxes, int source) {
  std::vector<TargetId> ids(boxes.size());
  std::iota(ids.begin(), ids.end(), impl().add(frame, boxes, source));
  return ids;
}

void MultiTracker::restart(const Frame& frame, const cv::Rect2f& box) {
  impl().restart(frame, box);
}

void MultiTracker::correct(TargetId id, const cv::Rect2f& box) { impl().correct(id, box); }

void MultiTracker::remove(TargetId id) { impl().remove(id); }

const std::vector<Result>& MultiTracker::update(const Frame& frame) {
  submit(frame);
  return collect();
}

void MultiTracker::submit(const Frame& frame, Stream stream) {
  impl().submit(std::span(&frame, 1), stream);
}

void MultiTracker::submit_frames(const std::vector<Frame>& frames, Stream stream) {
  impl().submit(frames, stream);
}

const std::vector<Result>& MultiTracker::update_sources(const SourceFrames& frames) {
  submit_sources(frames);
  return collect();
}

void MultiTracker::submit_sources(const SourceFrames& frames, Stream stream) {
  impl().submit(frames, stream);
}

const std::vector<Result>& MultiTracker::collect() { return impl().collect(); }

Inspection MultiTracker::inspect(const Frame& frame, TargetId id) {
  return impl().inspect(frame, id);
}

std::size_t MultiTracker::size() const { return impl_ ? impl_->size() : 0; }

const Options& MultiTracker::options() const { return impl().options(); }

void MultiTracker::save(std::ostream& out) const { save_as("MultiTracker", out); }

MultiTracker MultiTracker::load(std::istream& in) { return load(in, {}); }

MultiTracker MultiTracker::load(std::istream& in, const LoadOptions& where) {
  return load_as("MultiTracker", in, where);
}

void MultiTracker::save_as(const char* kind, std::ostream& out) const {
  Archive::save(out, kind, [&](const Archive& archive) {
    Options saved = options();
    archive.field("options", saved);
    impl().transfer(archive);
  });
}

MultiTracker MultiTracker::load_as(const char* kind, std::istream& in, const LoadOptions& where) {
  std::unique_ptr<MultiTracker> loaded;
  Archive::load(in, kind, [&](const Archive& archive) {
    Options saved;
    archive.field("options", saved);
    loaded = std::make_unique<MultiTracker>(relocated(saved, where));
    loaded->impl().transfer(archive);
  });
  return std::move(*loaded);
}

}  // namespace kcf
