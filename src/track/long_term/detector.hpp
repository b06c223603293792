#pragma once

#include <span>
#include <vector>

#include "engine/cpu/host_scanner.hpp"
#include "kcf/matcher.hpp"
#include "track/long_term/gallery.hpp"
#include "track/long_term/sampler.hpp"
#include "vision/cascade/scaled_cascade.hpp"

namespace kcf {

/// What the detector knows of one target. It is worked out from the gallery when it is first
/// needed.
struct DetectorModel {
  ScaledCascade cascade;
  cv::Mat1f templates;    ///< A descriptor for each of the gallery's.
  cv::Mat1f distractors;  ///< The same for what the cascade finds in the surroundings.

  /// The offset of each distractor that could pass for the target, in box sides.
  std::vector<Vec2> near_duplicates;

  unsigned described = 0;  ///< The gallery's version that the descriptors are of.
  unsigned trained = 0;    ///< The same for the cascade and the distractors.

  /// A target that is still tracked makes do with an older cascade than one that is missing.
  bool is_stale(const Gallery& gallery, bool missing) const {
    return cascade.levels.empty() || gallery.version() - trained >= (missing ? 1 : 24);
  }
};

/// Squared distances from a box's descriptor to the nearest of each kind.
struct AppearanceDistance {
  float target = 1;
  float distractor = 1;
};

struct Proposal {
  Pose pose;
  float score;  ///< The cascade's.
  AppearanceDistance appearance{};
};

/// A part of a frame to scan for boxes of about one size.
struct Region {
  Pose box;   ///< Such a box in the region's middle.
  Grid grid;  ///< The region's cells, once the box has the size of a search.
};

/// A detector that is trained on one target while it runs. It proposes boxes and compares them with
/// a gallery.
class OnlineDetector {
 public:
  /// Unless it `compares`, all boxes look alike to it.
  OnlineDetector(Engine& engine, Sampler& sampler, bool compares);

  /// Describes the gallery's templates, if they have changed.
  void describe(const Gallery& gallery, DetectorModel& model);

  /// Trains the cascade, and finds the distractors in the gallery's surroundings. The job's frame
  /// supplies more background. Call `describe` first.
  void train(const Gallery& gallery, const Job& job, DetectorModel& model);

  /// Appends the best few boxes of each region.
  void propose(int frame, std::span<const Region> regions, const DetectorModel& model,
               std::vector<Proposal>& proposals);

  /// One for each pose, valid until the next call.
  std::span<const AppearanceDistance> compare(int frame, std::span<const Pose> poses,
                                              const DetectorModel& model);

 private:
  Engine& engine_;
  Sampler& sampler_;
  bool compares_;
  HostScanner scanner_;  ///< For the gallery's pictures.
  std::vector<ScanJob> scans_;
  /// A few dozen descriptors take the CPU less time than a GPU needs to start.
  Matcher matcher_{Norm::l2, Backend::cpu, 1};
  Channels channels_;
  cv::Mat examples_;
  cv::Mat1f descriptors_;
  std::vector<Placement> places_;
  std::vector<AppearanceDistance> distances_;
};

}  // namespace kcf
