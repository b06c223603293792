#include <map>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "kcf/mot.hpp"
#include "mot/saving.hpp"
#include "mot/source.hpp"
#include "tracking/long_term/long_term.hpp"
#include "tracking/saving/fields.hpp"
#include "tracking/sources.hpp"

namespace kcf::mot {

constexpr const char* kSavedKind = "mot::Tracker";

Options::Options() = default;

void Options::validate() const {
  require(!start_score || !std::isnan(*start_score), "start_score must be a number");
  require(min_detections >= 1, "min_detections must be 1 or more, got ", min_detections);
  require(max_misses >= 0, "max_misses must be 0 or more, got ", max_misses);
  require(max_lost_frames >= 0, "max_lost_frames must be 0 or more, got ", max_lost_frames);
  filter.validate();
}

/// Takes all sources through a frame together, with one list for each of the engine's operations.
class Tracker::Impl {
 public:
  explicit Impl(const Options& options) : options_(options) {
    options.validate();
    options_.filter = with_absolute_paths(options.filter);
    engine_ = make_engine(options.filter);
    if (options.filter.long_term) {
      long_term_.emplace(*engine_, LongTermParts{options.filter.follow_camera});
    }
  }

  void submit(const std::vector<Input>& inputs, Stream stream) {
    require_idle("update or submit");
    check(inputs);
    frames_.clear();
    current_.clear();
    lists_.tracked.clear();
    lists_.probes.clear();
    lists_.starts.clear();
    for (const Input& input : inputs) {
      Source& source = source_of(input.source);
      skipped_ += source.predict(input, static_cast<int>(frames_.size()), lists_);
      current_.push_back(&source);
      frames_.push_back(input.frame);
    }
    engine_->reserve(lists_.tracked.size() + lists_.probes.size() + lists_.starts.size(), 0);
    engine_->use_frames(frames_, stream);
    // New filters can then start after the wait, and need no second one.
    for (int i = 0; i < std::ssize(inputs); ++i) {
      if (inputs[i].detections && !inputs[i].detections->empty()) engine_->keep_frame(i);
    }
    engine_->probe(lists_.probes);
    engine_->start(lists_.starts);
    engine_->track(jobs_of(lists_.tracked));
    engine_->precede(stream);
    submitted_ = true;
  }

  const std::vector<Track>& collect() {
    require(submitted_, "collect needs a submit before it");
    submitted_ = false;
    engine_->wait();
    if (long_term_) long_term_->review(lists_.tracked);

    jobs_.clear();
    for (Source* source : current_) source->associate(jobs_);
    if (!jobs_.empty()) {
      engine_->reserve(jobs_.size(), 0);
      engine_->track(jobs_);
      engine_->wait();
    }

    starting_.clear();
    for (Source* source : current_) source->update(next_id_, starting_);
    start_filters();

    results_.clear();
    for (const Source* source : current_) source->report(results_);
    return results_;
  }

  void remove_source(int source) {
    require_idle("remove_source");
    sources_.erase(source);
    if (long_term_) long_term_->forget(source);
  }

  std::int64_t skipped() const { return skipped_; }

  std::size_t size() const {
    std::size_t tracks = 0;
    for (const auto& [number, source] : sources_) tracks += source.size();
    return tracks;
  }

  const Options& options() const { return options_; }

  /// Saves or loads all but the options.
  void transfer(const Archive& archive) {
    require_idle("save");
    transfer_layout(archive, engine_->recipe());
    archive.counter("next_id", next_id_);
    archive.counter("skipped_detections", skipped_);
    transfer_sources(archive, "sources", sources_, [&](const Archive& fields, int number) {
      source_of(number).transfer(fields);
    });
    if (long_term_) archive.field("long_term", *long_term_);
    if (archive.loading()) engine_->reserve(size(), 0);
  }

 private:
  /// It may be new.
  Source& source_of(int number) {
    return sources_.try_emplace(number, number, options_, *engine_).first->second;
  }

  void check(const std::vector<Input>& inputs) {
    std::size_t detections = 0;
    numbers_.clear();
    for (const Input& input : inputs) {
      check_source(input.source);
      require(std::isfinite(input.time.value_or(0)), "the time of source ", input.source,
              " is not finite");
      engine_->check(input.frame);
      numbers_.push_back(input.source);
      if (input.detections) detections += input.detections->size();
    }
    std::ranges::sort(numbers_);
    const auto twice = std::ranges::adjacent_find(numbers_);
    if (twice != numbers_.end())
      throw InvalidArgument(text("the call has two frames of source ", *twice));
    const std::size_t tracks = size();
    require(tracks + detections <= kMaxTargets, tracks, " tracks and ", detections,
            " detections are more than the limit of ", kMaxTargets);
  }

  void start_filters() {
    if (starting_.empty()) return;
    const auto lacks_model = [](const TrackRecord* track) { return !track->model; };
    engine_->reserve(size(), std::ranges::count_if(starting_, lacks_model));
    for (TrackRecord* track : starting_) track->restart_filter(*engine_);
    targets_.assign(starting_.begin(), starting_.end());
    engine_->start(jobs_of(targets_));
    engine_->release_frames();
    if (long_term_) long_term_->start(targets_);
  }

  JobList jobs_of(TargetList targets) {
    jobs_.clear();
    for (Target* target : targets) jobs_.push_back(&target->job);
    return jobs_;
  }

  void require_idle(const char* call) const {
    require(!submitted_, "collect must come between submit and ", call);
  }

  Options options_;
  std::unique_ptr<Engine> engine_;
  std::optional<LongTerm> long_term_;
  std::map<int, Source> sources_;
  TargetId next_id_ = 0;
  std::int64_t skipped_ = 0;

  // The call that is under way.
  std::vector<int> numbers_;
  std::vector<Frame> frames_;
  std::vector<Source*> current_;
  Lists lists_;
  std::vector<Target*> targets_;
  std::vector<Job*> jobs_;
  std::vector<TrackRecord*> starting_;
  std::vector<Track> results_;
  bool submitted_ = false;
};

Tracker::Tracker() : Tracker(Options()) {}
Tracker::Tracker(const Options& options) : impl_(std::make_unique<Impl>(options)) {}
Tracker::Tracker(Tracker&& other) noexcept = default;
Tracker& Tracker::operator=(Tracker&& other) noexcept = default;
Tracker::~Tracker() = default;

Tracker::Impl& Tracker::impl() const {
  require(impl_ != nullptr, "this tracker was moved from");
  return *impl_;
}

const std::vector<Track>& Tracker::update(const std::vector<Input>& inputs) {
  submit(inputs);
  return collect();
}

void Tracker::submit(const std::vector<Input>& inputs, Stream stream) {
  impl().submit(inputs, stream);
}

const std::vector<Track>& Tracker::collect() { return impl().collect(); }

void Tracker::remove_source(int source) { impl().remove_source(source); }

std::int64_t Tracker::skipped_detections() const { return impl_ ? impl_->skipped() : 0; }

std::size_t Tracker::size() const { return impl_ ? impl_->size() : 0; }

const Options& Tracker::options() const { return impl().options(); }

void Tracker::save(std::ostream& out) const {
  Archive::save(out, kSavedKind, [&](const Archive& archive) {
    Options saved = options();
    archive.field("options", saved);
    impl().transfer(archive);
  });
}

Tracker Tracker::load(std::istream& in) { return load(in, {}); }

Tracker Tracker::load(std::istream& in, const LoadOptions& where) {
  std::unique_ptr<Tracker> loaded;
  Archive::load(in, kSavedKind, [&](const Archive& archive) {
    Options saved;
    archive.field("options", saved);
    saved.filter = relocated(saved.filter, where);
    loaded = std::make_unique<Tracker>(saved);
    loaded->impl().transfer(archive);
  });
  return std::move(*loaded);
}

}  // namespace kcf::mot
