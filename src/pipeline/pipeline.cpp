#include "kcf/pipeline.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "core/cores.hpp"
#include "core/cuda_module.hpp"
#include "files/data_error.hpp"
#include "pipeline/schedule.hpp"
#include "pipeline/tracking.hpp"
#include "pipeline/worker.hpp"

namespace kcf {
namespace {

using namespace std::chrono_literals;
using Wall = std::chrono::steady_clock;
using Results = std::vector<Detector::Boxes>;

/// On a GPU a call of the detector costs much the same for any batch, and more than a step of many
/// files does. So one call serves so many steps.
constexpr int kGpuSteps = 5;

/// A URL counts as live until it has answered. Unless a source is live for sure, they get this long
/// to show that they are files, which then go in step from their first frames.
constexpr auto kGrace = 3s;

/// One call of the detector, from when its pictures are chosen.
struct Run {
  bool is_done(Wall::time_point deadline) const {
    return results.valid() && results.wait_until(deadline) == std::future_status::ready;
  }

  std::vector<Picture> pictures;
  std::shared_future<Results> results;
};

/// A frame that has been read, and its place in the run that it waits for, if any.
struct Waiting {
  Picture picture;
  std::shared_ptr<Run> run{};
  std::size_t place = 0;
};

struct Source {
  bool is_live() const { return video && video->is_live(); }

  std::optional<Video> video;  ///< Until its end.
  Schedule schedule;
  std::deque<Waiting> ahead{};
  bool is_finished = false;

  // A live source's newest picture that is due, and its newest boxes that are not yet used.
  std::optional<Picture> due{};
  std::optional<Found> late{};
};

std::vector<Video> open(const std::vector<std::string>& sources, const PipelineOptions& options) {
  options.tracker.validate();
  VideoOptions video = options.video;
  const Options& filter = options.tracker.filter;
  if (runs_on_gpu(filter.backend)) {
    video.device = filter.device;
  } else if (video.decoder == Decoder::automatic) {
    video.decoder = Decoder::cpu;
  }
  if (video.threads == 0 && sources.size() > 1) {
    video.threads = std::max(usable_cores() / static_cast<int>(sources.size()), 1);
  }
  std::vector<std::future<Video>> opening;
  opening.reserve(sources.size());
  for (const std::string& source : sources) {
    opening.push_back(std::async(std::launch::async, [&] { return Video(source, video); }));
  }
  std::vector<Video> videos;
  videos.reserve(sources.size());
  for (std::future<Video>& one : opening) videos.push_back(one.get());
  return videos;
}

}  // namespace

class Pipeline::Impl {
 public:
  Impl(std::vector<Video> videos, Detect detect, Lookup lookup, const PipelineOptions& options)
      : detect_(std::move(detect)), lookup_(std::move(lookup)), options_(options) {
    require(detect_ || lookup_, "the detector is empty");
    require(!videos.empty(), "a source is needed");
    require(options.every >= 0, "every must be 1 or more, or 0 for the default schedule; got ",
            options.every);
    for (Video& video : videos) {
      const auto number = static_cast<int>(sources_.size());
      sources_.push_back(
          {std::move(video), {options.every, number, options.tracker.filter.device}});
    }
    make_tracker();
    if (sources_.size() > 1 && runs_on_gpu(options.tracker.filter.backend)) {
      steps_per_run_ = std::min(options.every > 0 ? options.every : kGpuSteps, kGpuSteps);
    }
  }

  bool ready(Wall::time_point deadline) {
    try {
      while (answers_.empty() && !has_ended_) {
        if (are_settled() && step(deadline)) continue;
        if (Wall::now() >= deadline) return false;
      }
    } catch (...) {
      has_ended_ = true;
      failures_.clear();
      throw;
    }
    return true;
  }

  std::optional<Tracked> read() {
    while (!ready(Wall::now() + 1s)) {
    }
    if (answers_.empty()) return report_failures(), std::nullopt;
    Tracked answer = std::move(answers_.front());
    answers_.pop_front();
    return answer;
  }

  const Tracking& tracking() const { return *tracking_; }

  ClassNames names;

 private:
  void make_tracker() {
    mot::Options own = options_.tracker;
    const bool has_live = !options_.offline && std::ranges::any_of(sources_, &Source::is_live);
    if (own.max_delay == 0 && has_live) own.max_delay = PipelineOptions::kLiveDelay;
    if (tracking_ && has_live == had_live_) return;
    had_live_ = has_live;
    tracking_.emplace(own, options_.offline, sources_.size());
  }

  /// Whether it is known which sources are live, or is waited for no longer. It waits a little.
  bool are_settled() {
    if (has_begun_) return true;
    Video* silent = nullptr;
    bool has_camera = false;
    for (Source& source : sources_) {
      if (!source.is_live()) continue;
      const bool has_answered = source.video->ready();
      has_camera = has_camera || (has_answered && source.is_live());
      if (!has_answered) silent = &*source.video;
    }
    if (silent != nullptr && !has_camera && (sources_.size() == 1 || Wall::now() < grace_end_)) {
      silent->ready(5ms);
      return false;
    }
    make_tracker();
    return true;
  }

  /// Tracks the next frame of each source that has one. With files alone, that is all or none, so
  /// that their batches are the same on every run. Returns whether it did anything.
  bool step(Wall::time_point deadline) {
    const auto live = std::ranges::find_if(sources_, &Source::is_live);
    const bool in_step = live == sources_.end();
    const Wall::time_point wait = in_step ? deadline : Wall::time_point();
    // Files are read a run ahead of the tracker, so that the detector works meanwhile.
    for (bool is_ahead = false; !is_ahead; is_ahead = std::exchange(has_begun_, true)) {
      const std::size_t depth = (has_begun_ ? 2 : 1) * steps_per_run_ - steps_ % steps_per_run_;
      for (Source& source : sources_) {
        if (!read_ahead(source, depth, wait) && in_step) return false;
      }
      start_runs();
    }
    const auto has_boxes = [&](const Source& source) {
      const Run* run = source.ahead.empty() ? nullptr : source.ahead.front().run.get();
      return run == nullptr || run->is_done(wait);
    };
    if (in_step && !std::ranges::all_of(sources_, has_boxes)) return false;

    std::vector<Tracked> batch;
    for (Source& source : sources_) {
      if (!source.ahead.empty() && has_boxes(source)) batch.push_back(take_frame(source));
    }
    const bool has_frames = !batch.empty();
    if (has_frames) track(std::move(batch));
    finish_sources();
    if (!has_frames && !in_step && live->video) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Wall::now());
      live->video->ready(sources_.size() == 1 ? left : std::min(left, 2ms));
    }
    return has_frames;
  }

  /// Returns whether all has come that is wanted.
  bool read_ahead(Source& source, std::size_t depth, Wall::time_point deadline) {
    while (source.video && source.ahead.size() < (source.is_live() ? 1 : depth)) {
      const Wall::duration left = std::max(deadline - Wall::now(), Wall::duration());
      if (!source.video->ready(std::chrono::ceil<std::chrono::milliseconds>(left))) return false;
      if (std::optional<Picture> picture = read_picture(source)) {
        picture->source = static_cast<int>(&source - sources_.data());
        schedule(source, source.ahead.emplace_back(Waiting{std::move(*picture)}));
      } else {
        ended_.push_back(*std::exchange(source.video, {}));
      }
    }
    return true;
  }

  std::optional<Picture> read_picture(Source& source) {
    try {
      return source.video->read();
    } catch (const DataError& error) {
      failures_.push_back(error);
      if (sources_.size() > 1) io::tell(options_.video.notify, error.what());
      return std::nullopt;
    }
  }

  void schedule(Source& source, Waiting& frame) {
    require(!options_.offline || !source.is_live(), "source ", frame.picture.source + 1,
            " is live, and offline tracking needs files");
    if (!detect_ || !source.schedule.is_due(frame.picture)) return;
    if (source.is_live()) {
      source.due = frame.picture;
      return;
    }
    if (!next_run_) next_run_ = std::make_shared<Run>();
    frame.run = next_run_;
    frame.place = next_run_->pictures.size();
    next_run_->pictures.push_back(frame.picture);
    source.schedule.start(frame.picture);
  }

  void start(Run& run) {
    run.results = worker_.post([this, pictures = run.pictures] {
      Results results = detect_(pictures);
      require(results.size() == pictures.size(), "the detector must give a list of boxes for each ",
              "of the ", pictures.size(), " pictures, but gave ", results.size());
      return results;
    });
  }

  /// Live sources have one run at a time, so that it always gets their newest pictures.
  void start_runs() {
    if (next_run_) start(*std::exchange(next_run_, nullptr));
    if (live_run_.results.valid() && !live_run_.is_done({})) return;
    const Run done = std::exchange(live_run_, {});
    for (std::size_t i = 0; i < done.pictures.size(); ++i) {
      sources_[done.pictures[i].source].late = {done.pictures[i].index, done.results.get()[i]};
    }
    for (Source& source : sources_) {
      if (!source.due) continue;
      source.schedule.start(*source.due);
      live_run_.pictures.push_back(*std::exchange(source.due, std::nullopt));
    }
    if (!live_run_.pictures.empty()) start(live_run_);
  }

  Tracked take_frame(Source& source) {
    const Waiting frame = std::move(source.ahead.front());
    source.ahead.pop_front();
    Tracked taken{frame.picture, {}, std::exchange(source.late, std::nullopt)};
    if (frame.run) taken.found = {frame.picture.index, frame.run->results.get()[frame.place]};
    if (lookup_) taken.found = lookup_(frame.picture, source.is_live());
    return taken;
  }

  void track(std::vector<Tracked> batch) {
    tracking_->update(std::move(batch), answers_);
    ++steps_;
    if (options_.offline) return;  // whose answers are long past
    for (const Tracked& answer : answers_) {
      sources_[answer.picture.source].schedule.observe(answer);
    }
  }

  void finish_sources() {
    for (int number = 0; Source & source : sources_) {
      if (!source.video && source.ahead.empty() && !std::exchange(source.is_finished, true)) {
        tracking_->finish(number, answers_);
      }
      ++number;
    }
    has_ended_ = std::ranges::all_of(sources_, &Source::is_finished);
    // No frame is left for its boxes, but its error would be lost.
    if (has_ended_ && live_run_.results.valid()) live_run_.results.get();
  }

  void report_failures() {
    const std::vector<DataError> failures = std::exchange(failures_, {});
    if (failures.empty()) return;
    const DataError& first = failures.front();
    if (sources_.size() == 1) throw DataError(first);
    throw DataError(text(failures.size(), " of the ", sources_.size(),
                         " inputs could not be read to the end; first, ", first.what()),
                    first.code());
  }

  Detect detect_;
  Lookup lookup_;
  PipelineOptions options_;
  std::optional<Tracking> tracking_;
  bool had_live_ = false;
  Wall::time_point grace_end_ = Wall::now() + kGrace;
  std::vector<Source> sources_;
  std::size_t steps_per_run_ = 1;
  std::size_t steps_ = 0;
  std::shared_ptr<Run> next_run_;
  Run live_run_;
  std::deque<Tracked> answers_;
  std::vector<DataError> failures_;
  std::vector<Video> ended_;  ///< Closing a GPU's decoder would stall all other work on that GPU.
  bool has_begun_ = false;
  bool has_ended_ = false;
  Worker<Results> worker_;  // It uses the others, and so ends first.
};

Pipeline::Pipeline(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

Pipeline::Pipeline(const std::vector<std::string>& sources, Detect detect,
                   const PipelineOptions& options)
    : Pipeline(detecting(open(sources, options), std::move(detect), options)) {}

Pipeline::Pipeline(const std::vector<std::string>& sources, Detector detector,
                   const PipelineOptions& options) {
  const auto shared = std::make_shared<Detector>(std::move(detector));
  const Detect detect = [shared](const std::vector<Picture>& pictures) {
    return shared->detect(std::vector<Frame>(pictures.begin(), pictures.end()));
  };
  *this = Pipeline(sources, detect, options);
  impl_->names = shared->names();
}

Pipeline Pipeline::detecting(std::vector<Video> videos, Detect detect,
                             const PipelineOptions& options) {
  return Pipeline(std::make_unique<Impl>(std::move(videos), std::move(detect), nullptr, options));
}

Pipeline Pipeline::looking_up(std::vector<Video> videos, Lookup lookup,
                              const PipelineOptions& options) {
  return Pipeline(std::make_unique<Impl>(std::move(videos), nullptr, std::move(lookup), options));
}

Pipeline::Pipeline(Pipeline&& other) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&& other) noexcept = default;
Pipeline::~Pipeline() = default;

Pipeline::Impl& Pipeline::impl() const {
  require(impl_ != nullptr, "this pipeline was moved from");
  return *impl_;
}

std::optional<Tracked> Pipeline::read() { return impl().read(); }

bool Pipeline::ready(std::chrono::milliseconds patience) {
  return impl().ready(Wall::now() + patience);
}

const ClassNames& Pipeline::names() const { return impl().names; }

std::int64_t Pipeline::skipped_detections() const { return impl().tracking().skipped_detections(); }

}  // namespace kcf
