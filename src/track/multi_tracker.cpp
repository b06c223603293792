#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "core/text.hpp"
#include "kcf/tracker.hpp"
#include "track/box.hpp"
#include "track/inspection.hpp"
#include "track/saving/fields.hpp"
#include "track/shell.hpp"

namespace kcf {
namespace {

std::string describe(cv::Size size, PixelFormat format) {
  const int planes = plane_count(format);
  const int count = planes > 1 ? planes : has_levels(format) ? 1 : pixel_bytes(format);
  return text(size.width, "x", size.height, " ", to_string(format), " (", count,
              planes > 1 ? " plane" : " channel", count > 1 ? "s)" : ")");
}

}  // namespace

class MultiTracker::Impl {
 public:
  explicit Impl(const Options& options) : shell_(options, true) {}

  /// Returns the first of the new ids.
  TargetId add(const Frame& frame, std::span<const cv::Rect2f> boxes, int source) {
    shell_.require_idle("add");
    require(size() + boxes.size() <= kMaxTargets, "more targets than the limit of ", kMaxTargets);
    check_shape(frame, source);
    return enlist(frame, source, start(frame, boxes, source));
  }

  void restart(const Frame& frame, const cv::Rect2f& box) {
    std::vector<Target> started = start(frame, {&box, 1}, 0);
    targets_.clear();
    counts_.clear();
    shell_.restart_ids();
    enlist(frame, 0, std::move(started));
  }

  void correct(TargetId id, const cv::Rect2f& box) {
    shell_.require_idle("correct");
    Target& target = *find(id);
    target.correct(checked_pose(box, target.job.state.frame_size));
  }

  void remove(TargetId id) {
    shell_.require_idle("remove");
    const auto target = find(id);
    if (--counts_[target->source] == 0) {
      counts_.erase(target->source);
      shell_.remove_source(target->source);
    }
    targets_.erase(target);
  }

  /// `frames[s]` is the frame of source `s`.
  void submit(std::span<const Frame> frames, Stream stream) {
    shell_.begin("update or submit");
    for (int source = 0; source < std::ssize(frames); ++source) offer(source, frames[source]);
    if (const auto left = counts_.lower_bound(std::ssize(frames)); left != counts_.end()) {
      throw InvalidArgument(text("source ", left->first, " has targets, but the call has only ",
                                 frames.size(), frames.size() == 1 ? " frame" : " frames"));
    }
    track(stream);
  }

  void submit(const SourceFrames& frames, Stream stream) {
    shell_.begin("update or submit");
    for (const auto& [source, frame] : frames) offer(source, frame);
    track(stream);
  }

  const std::vector<Result>& collect() {
    shell_.collect();
    results_.clear();
    for (const Target& target : targets_) results_.push_back(target.result());
    return results_;
  }

  Inspection inspect(const Frame& frame, TargetId id) {
    shell_.require_idle("inspect");
    const Target& target = *find(id);
    const Frame seen = shell_.readable(frame);
    check_shape(frame, target.source);
    shell_.engine().use_frames({&seen, 1}, nullptr);
    Job job{.state = target.job.state, .model = target.job.model};
    if (frame.size() != shell_.source(target.source).size) {
      job.state = scaled(job.state, extent_of(frame.size()));
    }
    return inspect_search(shell_.engine(), job);
  }

  std::size_t size() const { return targets_.size(); }

  const Options& options() const { return shell_.options(); }

  /// Saves or loads all but the options.
  void transfer(const Archive& archive) {
    shell_.transfer(archive);
    std::map<int, int> known = counts_;
    archive.list("targets", size(), kMaxTargets, [&](const Archive& fields, std::size_t i) {
      Target& target = archive.loading() ? targets_.emplace_back() : targets_[i];
      fields.field("id", target.id, i == 0 ? 0 : targets_[i - 1].id + 1, shell_.next_id() - 1);
      fields.field("source", target.source, 0, kMaxSources - 1);
      if (archive.loading()) ++counts_[target.source];
      Source& source = shell_.source(target.source);
      const Archive frames = fields.group("frames");
      frames.field("width", source.size.width, 1, Frame::kMaxSide);
      frames.field("height", source.size.height, 1, Frame::kMaxSide);
      frames.choice("format", source.format, kPixelFormatNames);
      transfer_filter(fields, shell_.engine(), target, options().long_term);
    });
    if (archive.version() > 1) {
      transfer_sources(archive, "sources", known, [&](const Archive& fields, int number) {
        known.emplace(number, 0);
        shell_.transfer(fields, shell_.source(number));
      });
    }
    if (archive.loading()) reserve(0);
  }

 private:
  /// A source without targets takes any frame, and so does one that is given a picture.
  void check_shape(const Frame& frame, int number) {
    const Source& known = shell_.source(number);
    if ((frame.size() == known.size && frame.format() == known.format) ||
        frame.owner() != nullptr || !counts_.contains(number)) {
      return;
    }
    throw InvalidArgument(text("the frame",
                               counts_.rbegin()->first > 0 ? text(" of source ", number) : "",
                               " is ", describe(frame.size(), frame.format()),
                               ", but the earlier ones were ", describe(known.size, known.format)));
  }

  /// Learns targets, and makes sure that enlisting them cannot run out of a GPU's memory.
  std::vector<Target> start(const Frame& frame, std::span<const cv::Rect2f> boxes, int source) {
    const Frame seen = shell_.readable(frame);
    const Vec2 frame_size = extent_of(frame.size());
    for (const cv::Rect2f& box : boxes) checked_pose(box, frame_size);
    shell_.source(source);
    reserve(boxes.size());
    std::vector<Target> started(boxes.size());
    std::vector<Target*> listed;
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      started[i].source = source;
      started[i].begin(shell_.engine(), pose_of(boxes[i]), frame_size);
      listed.push_back(&started[i]);
    }
    shell_.engine().use_frames({&seen, 1}, nullptr);
    shell_.start(listed);
    shell_.engine().wait();
    return started;
  }

  TargetId enlist(const Frame& frame, int number, std::vector<Target> started) {
    const TargetId first = shell_.next_id();
    if (started.empty()) return first;
    if (!counts_.contains(number)) {
      Source& source = shell_.source(number);
      source.camera.reset();
      source.size = frame.size();
      source.format = frame.format();
    }
    counts_[number] += static_cast<int>(started.size());
    for (Target& target : started) {
      target.id = shell_.take_id();
      targets_.push_back(std::move(target));
    }
    return first;
  }

  void reserve(std::size_t new_targets) {
    targets_.reserve(std::bit_ceil(size() + new_targets));
    results_.reserve(std::bit_ceil(size() + new_targets));
    shell_.reserve(size() + new_targets, new_targets);
  }

  void offer(int source, const Frame& frame) {
    check_shape(frame, source);
    if (counts_.contains(source)) {
      shell_.offer(source, frame, std::nullopt);
    } else {
      shell_.readable(frame);
    }
  }

  /// Queues the targets of the sources that have a frame.
  void track(Stream stream) {
    shell_.advance();
    for (const auto& [number, count] : counts_) {
      Source& source = shell_.source(number);
      if (options().follow_camera && source.frame != Source::kNoFrame) source.watch_camera();
    }
    for (Target& target : targets_) {
      const Source& source = shell_.source(target.source);
      if (source.frame == Source::kNoFrame) continue;
      source.aim(target);
      shell_.list(target);
    }
    shell_.submit(stream);
  }

  std::vector<Target>::iterator find(TargetId id) {
    const auto at = std::ranges::lower_bound(targets_, id, {}, &Target::id);
    require(at != targets_.end() && at->id == id, "unknown target id ", id);
    return at;
  }

  Shell shell_;
  std::vector<Target> targets_;  ///< By rising id.
  std::map<int, int> counts_;    ///< Of the targets of each source that has any.
  std::vector<Result> results_;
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
    mot::Options saved;
    saved.filter = options();
    transfer_options(archive, saved, false);
    impl().transfer(archive);
  });
}

MultiTracker MultiTracker::load_as(const char* kind, std::istream& in, const LoadOptions& where) {
  std::unique_ptr<MultiTracker> loaded;
  Archive::load(in, kind, [&](const Archive& archive) {
    mot::Options saved;
    transfer_options(archive, saved, false, where);
    loaded = std::make_unique<MultiTracker>(saved.filter);
    loaded->impl().transfer(archive);
  });
  return std::move(*loaded);
}

}  // namespace kcf
