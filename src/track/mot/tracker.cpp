#include <map>

#include "core/option_table.hpp"
#include "core/text.hpp"
#include "kcf/mot.hpp"
#include "track/mot/track_set.hpp"
#include "track/saving/fields.hpp"

namespace kcf::mot {

constexpr const char* kSavedKind = "mot::Tracker";

Options::Options() = default;

void Options::validate() const {
  for (const Option& option : option_table()) option.check(option.get(*this));
  filter.validate();
}

/// Takes all sources through a frame together, with one list for each of the engine's operations.
class Tracker::Impl {
 public:
  explicit Impl(const Options& options)
      : shell_((options.validate(), options.filter)), options_(options) {
    options_.filter = shell_.options();
  }

  void submit(const std::vector<Input>& inputs, Stream stream) {
    shell_.begin("update or submit");
    std::size_t detections = 0;
    for (const Input& input : inputs) {
      shell_.offer(input.source, input.frame, input.time);
      if (input.detections) detections += input.detections->size();
    }
    const std::size_t tracks = size();
    require(tracks + detections <= kMaxTargets, tracks, " tracks and ", detections,
            " detections are more than the limit of ", kMaxTargets);
    shell_.advance();
    current_.clear();
    for (const Input& input : inputs) {
      current_.push_back(&tracks_of(input.source));
      skipped_ += current_.back()->predict(input);
    }
    shell_.reserve(tracks, 0);
    shell_.submit(stream);
  }

  const std::vector<Track>& collect() {
    shell_.collect();
    trials_.clear();
    for (TrackSet* tracks : current_) tracks->associate(trials_);
    if (!trials_.empty()) {
      shell_.engine().reserve(trials_.size(), 0);
      shell_.engine().track(trials_);
      shell_.engine().wait();
    }

    starting_.clear();
    for (TrackSet* tracks : current_) tracks->update(starting_);
    start_filters();

    results_.clear();
    for (const TrackSet* tracks : current_) tracks->report(results_);
    return results_;
  }

  void remove_source(int source) {
    shell_.require_idle("remove_source");
    sets_.erase(source);
    shell_.remove_source(source);
  }

  std::int64_t skipped() const { return skipped_; }

  std::size_t size() const {
    std::size_t count = 0;
    for (const auto& [number, tracks] : sets_) count += tracks.size();
    return count;
  }

  const Options& options() const { return options_; }

  /// Saves or loads all but the options.
  void transfer(const Archive& archive) {
    shell_.transfer(archive);
    archive.counter("skipped_detections", skipped_);
    transfer_sources(archive, "sources", sets_, [&](const Archive& fields, int number) {
      tracks_of(number).transfer(fields);
    });
    if (archive.loading()) shell_.reserve(size(), 0);
  }

 private:
  /// The source may be new.
  TrackSet& tracks_of(int source) {
    return sets_.try_emplace(source, source, options_, shell_).first->second;
  }

  void start_filters() {
    if (starting_.empty()) return;
    const auto lacks_model = [](const TrackRecord* track) { return !track->model; };
    shell_.reserve(size(), std::ranges::count_if(starting_, lacks_model));
    for (TrackRecord* track : starting_) track->restart_filter(shell_.engine());
    targets_.assign(starting_.begin(), starting_.end());
    shell_.start(targets_);
  }

  Shell shell_;
  Options options_;
  std::map<int, TrackSet> sets_;  ///< By source.
  std::int64_t skipped_ = 0;

  // The call that is under way.
  std::vector<TrackSet*> current_;
  std::vector<Job*> trials_;
  std::vector<TrackRecord*> starting_;
  std::vector<Target*> targets_;
  std::vector<Track> results_;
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
    transfer_options(archive, saved, true);
    impl().transfer(archive);
  });
}

Tracker Tracker::load(std::istream& in) { return load(in, {}); }

Tracker Tracker::load(std::istream& in, const LoadOptions& where) {
  std::unique_ptr<Tracker> loaded;
  Archive::load(in, kSavedKind, [&](const Archive& archive) {
    Options saved;
    transfer_options(archive, saved, true, where);
    loaded = std::make_unique<Tracker>(saved);
    loaded->impl().transfer(archive);
  });
  return std::move(*loaded);
}

}  // namespace kcf::mot
