// Labelled samples of the logistic models' terms, for fit_weights.py. A line has the model, 1 for a
// box on the target or 0 for one off it, and the terms in the order of their struct.
//
//   write_samples SEQUENCES > samples.csv

#include <bit>
#include <cstdio>
#include <exception>

#include "core/text.hpp"
#include "datasets/score.hpp"
#include "tracking/follow.hpp"
#include "tracking/hiding.hpp"

namespace kcf::benchmark {
namespace {

/// Leaves out a box that is neither clearly on the target nor clearly off it.
template <typename Terms>
void write(const char* model, const Terms& terms, const Pose& pose, const Label& truth) {
  const double share = io::overlap(box_of(pose), truth);
  const bool on_target = share > io::ConfidenceScore::kGoodOverlap;
  if (!on_target && share >= io::ConfidenceScore::kBadOverlap) return;
  std::printf("%s,%d", model, on_target ? 1 : 0);
  for (const float term : std::bit_cast<std::array<float, sizeof(Terms) / sizeof(float)>>(terms)) {
    std::printf(",%.4g", term);
  }
  std::printf("\n");
}

bool is_in_frame(const Clip& clip, int index) {
  return !(clip.box(index) & cv::Rect2d({}, cv::Size2d(clip.frames[index].size()))).empty();
}

/// Every frame of plain tracking.
void write_confidence(const Clip& clip) {
  float mean_peak = 0;
  follow(Options(), {}, clip, [&](Engine&, const Target& target, int index) {
    const Job& job = target.job;
    write("Confidence", confidence_terms(job.seen, mean_peak, visibility(job.state, job.seen.pose)),
          job.seen.pose, clip.labels[index]);
    mean_peak = job.state.mean_peak;
  });
}

/// Searches for an uncertain target beside long-term tracking, on a copy of its state.
class Search {
 public:
  explicit Search(Engine& engine)
      : sampler_(engine),
        detector_(engine, sampler_, true),
        redetector_(engine, sampler_, detector_) {}

  void write_samples(const Target& target, const Label& truth) {
    Job job = target.job;
    LongTermState memory = *target.long_term;
    detector_.describe(memory.gallery, model_);
    if (model_.is_stale(memory.gallery, true)) detector_.train(memory.gallery, job, model_);
    memory.detector = model_;

    const Candidate own{job.state, job.seen,
                        detector_.compare(job.frame, {&job.seen.pose, 1}, model_)[0]};
    write("Continuity", continuity_terms(own, memory), own.seen.pose, truth);

    // The target is rarely in a tile of the sweep, so one region is put where it is.
    Pose expected = memory.last_good;
    std::vector regions{sweep_.next(expected, job.state.frame_size)};
    if (truth) {
      expected.centre = checked_pose(*truth, job.state.frame_size).centre;
      regions.push_back(region_around(expected, kBoxesAcross, job.state.frame_size));
    }
    for (const Region& region : regions) {
      const std::optional<Candidate> found = redetector_.find({job, memory}, {&region, 1}, {});
      if (found) write("Detection", detection_terms(*found, memory), found->seen.pose, truth);
      for (const Proposal& proposal : redetector_.proposals()) {
        write("Ranking", ranking_terms(proposal), proposal.pose, truth);
      }
    }
  }

 private:
  static constexpr float kBoxesAcross = 6;

  Sampler sampler_;
  OnlineDetector detector_;
  Redetector redetector_;
  DetectorModel model_;
  Sweep sweep_;
};

/// Every third frame in which long-term tracking is uncertain, since neighbours are much alike.
void write_searches(const Clip& clip) {
  std::optional<Search> search;
  int uncertain = 0;
  follow(Options(), LongTermParts(), clip, [&](Engine& engine, const Target& target, int index) {
    if (!search) search.emplace(engine);
    if (is_uncertain(target.job, *target.long_term) && uncertain++ % 3 == 0) {
      search->write_samples(target, is_in_frame(clip, index) ? clip.labels[index] : Label());
    }
  });
}

/// The clip forwards and backwards, and a trial with each kind of cover.
void write_clip(const Clip& whole) {
  for (const Clip& clip : {whole, whole.reversed()}) {
    if (!is_in_frame(clip, 0)) continue;
    write_confidence(clip);
    write_searches(clip);
  }
  constexpr int kTrials = 3;
  cv::RNG random(whole.size());
  for (int number = 0; number < kTrials && whole.size() >= kTrialFrames; ++number) {
    const Clip clip = whole.part((whole.size() - kTrialFrames) * number / kTrials, kTrialFrames);
    if (std::ranges::count(clip.labels, Label()) > 0) continue;
    Clip trial = hidden(clip, static_cast<Cover>(number), random);
    std::fill_n(trial.labels.begin() + kLeadFrames, kCoveredFrames, Label());
    write_searches(trial);
  }
}

}  // namespace
}  // namespace kcf::benchmark

int main(int argc, char** argv) try {
  kcf::require(argc == 2, "usage: write_samples SEQUENCES");
  kcf::benchmark::for_each_clip(argv[1], kcf::benchmark::write_clip);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "write_samples: %s\n", error.what());
  return 1;
}
