#include "track/shell.hpp"

#include <bit>

#include "core/parallel.hpp"
#include "core/pixels.hpp"
#include "core/text.hpp"
#include "track/fitted_weights.hpp"
#include "track/saving/fields.hpp"

namespace kcf {

Recipe believing_recipe(const Options& options) {
  Recipe recipe = make_recipe(options);
  recipe.belief = {.weights = kBeliefWeights[static_cast<int>(options.preset())],
                   .lost_threshold = options.lost_threshold,
                   // `classic` learns fastest whatever it holds.
                   .most_over_frame = options.preset() == Preset::classic ? 3.0F : 10.0F,
                   .long_term = options.long_term,
                   .enabled = true};
  return recipe;
}

Shell::Shell(const Options& options, bool reads_beliefs)
    : options_(options),
      engine_(make_engine(options, reads_beliefs || options.long_term ? believing_recipe(options)
                                                                      : make_recipe(options))),
      canvas_(*engine_) {
  if (!options.network.empty()) options_.network = std::filesystem::absolute(options.network);
  if (options.long_term) long_term_.emplace(*engine_, options);
}

Source& Shell::source(int number) {
  require(number >= 0 && number < kMaxSources, "source must be in 0..", kMaxSources - 1, ", got ",
          number);
  if (number >= std::ssize(sources_)) sources_.resize(number + 1);
  if (!sources_[number]) sources_[number] = std::make_unique<Source>();
  return *sources_[number];
}

void Shell::remove_source(int number) noexcept {
  if (number >= 0 && number < std::ssize(sources_)) sources_[number].reset();
}

void Shell::require_idle(const char* call) const {
  require(!submitted_, "collect must come between submit and ", call);
}

void Shell::reserve(std::size_t targets, std::size_t new_models) {
  listed_.reserve(std::bit_ceil(targets));
  jobs_.reserve(std::bit_ceil(targets));
  frames_.reserve(std::bit_ceil(sources_.size()));
  offers_.reserve(std::bit_ceil(sources_.size()));
  engine_->reserve(targets, long_term_ ? 2 * new_models : new_models);
}

void Shell::begin(const char* call) {
  require_idle(call);
  for (const Offer& offer : offers_) {
    if (!sources_[offer.number]) continue;
    sources_[offer.number]->offered = false;
    sources_[offer.number]->frame = Source::kNoFrame;
  }
  frames_.clear();
  offers_.clear();
  listed_.clear();
  watched_.clear();
  samples_.clear();
}

Frame Shell::readable(const Frame& frame) const {
  require(!frame.empty(), "the frame is empty");
  const Frame near = reachable(frame, engine_->gpu());
  engine_->check(near);
  return near;
}

Source& Shell::offer(int number, const Frame* frame, std::optional<double> time) {
  Source& offering = source(number);
  require(!offering.offered, "the call has two frames of source ", number);
  if (!time && frame != nullptr) time = frame->time();
  require(std::isfinite(time.value_or(0)), "the time of source ", number, " is not finite");
  if (frame != nullptr) frames_.push_back(readable(*frame));
  offers_.push_back({number, time});
  offering.offered = true;
  if (frame != nullptr) offering.frame = static_cast<int>(frames_.size()) - 1;
  return offering;
}

void Shell::advance() {
  for (const Offer& offer : offers_) {
    Source& own = *sources_[offer.number];
    const Frame frame = own.frame == Source::kNoFrame ? Frame() : frames_[own.frame];
    own.size = frame.size();
    own.format = frame.format();
    own.tick = own.clock.advance(offer.time);
    own.thumbnail.reset();
    own.expected = {};
  }
}

std::size_t Shell::sample(std::span<const SampleJob> jobs) {
  samples_.insert(samples_.end(), jobs.begin(), jobs.end());
  return samples_.size() - jobs.size();
}

void Shell::submit(Stream stream) {
  for (const Offer& offer : offers_) {
    Source& own = *sources_[offer.number];
    if (own.thumbnail) {
      watched_.push_back(&own);
    } else {
      own.camera.reset();
    }
  }
  // The thumbnails come first, since threads should begin with the largest.
  samples_.insert(samples_.begin(), watched_.size(), {});
  for (std::size_t i = 0; i < watched_.size(); ++i) samples_[i].patch = *watched_[i]->thumbnail;
  canvas_.lay_out(samples_);
  if (!frames_.empty()) {
    engine_->use_frames(frames_, stream);
    if (!samples_.empty()) engine_->sample(samples_);
    engine_->track(jobs_of(listed_));
    engine_->precede(stream);
  }
  submitted_ = true;
}

void Shell::collect() {
  require(submitted_, "collect needs a submit before it");
  submitted_ = false;
  if (!watched_.empty()) engine_->wait_for_samples();
  run_tasks(static_cast<int>(watched_.size()), options_.threads,
            [&](int i) { watched_[i]->camera.estimate(samples_[i].pixels); });
  engine_->wait();
  if (!long_term_) return;
  if (options_.follow_camera) {
    for (Target* target : listed_)
      target->long_term->shift =
          sources_[target->source]->camera.motion().at(target->long_term->trusted.pose.centre);
  }
  long_term_->review(listed_);
}

void Shell::start(TargetList targets) {
  engine_->start(jobs_of(targets));
  if (long_term_) long_term_->start(targets);
  engine_->release_frames();
}

JobList Shell::jobs_of(TargetList targets) {
  jobs_.clear();
  for (Target* target : targets) jobs_.push_back(&target->job);
  return jobs_;
}

void Shell::transfer(const Archive& archive) {
  require_idle("save");
  transfer_layout(archive, engine_->recipe());
  archive.counter("next_id", next_id_);
}

void Shell::transfer(const Archive& archive, Source& source) {
  archive.field("clock", source.clock);
  archive.field("camera", source.camera);
}

}  // namespace kcf
