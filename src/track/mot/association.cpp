#include "track/mot/association.hpp"

namespace kcf::mot {
namespace {

constexpr std::ptrdiff_t kMostCandidates = 6;

/// The detections in a run that are of something new, at least.
constexpr float kLeastBirths = 0.02F;

/// Standard deviations in box sides: what no model foresees of any detection, and of a jump.
constexpr Axes kFloor{0.03F, 0.03F, 0.05F, 0.05F};
constexpr Axes kJump{0.27F, 0.27F, 0.5F, 0.5F};

/// The longest jump, in box sides.
constexpr float kMostSides = 6;

/// The logarithm of the odds that a track is detected, and what it loses without an id, while it is
/// young, by a miss, and as its misses outnumber its detections.
constexpr float kOdds = 3.5F;
constexpr float kTentativeCost = 4;
constexpr float kYouthCost = 9;
constexpr float kMissCost = 2;
constexpr float kOutnumberedCost = 2.5F;

/// For each unit of probability by which a detection differs from its track's, and lies below
/// `kFaint`.
constexpr float kScoreCost = 6;
constexpr float kFaintCost = 18;

/// The most that a class or a look can say.
constexpr float kMostEvidence = 5;
constexpr float kLookWeight = 1.3F;

/// Student's distribution of a detection's centre, times that of its sides' logarithms.
template <int kFreedom>
class Spread {
 public:
  /// The centre's variances are in pixels. It adds up to `weight`.
  Spread(const Pose& box, const Axes& variances, float weight)
      : box_(box),
        peak_(weight / (4 * kPi * kPi * std::sqrt(variances[0] * variances[2]) *
                        std::sqrt(variances[1] * variances[3]))) {
    for (int i = 0; i < 4; ++i) sharpness_[i] = 1 / (kFreedom * variances[i]);
  }

  const Pose& box() const { return box_; }

  float at(const Pose& seen) const {
    const Vec2 away = seen.centre - box_.centre;
    const Vec2 larger = seen.size - box_.size;
    const Vec2 grown = larger * larger / (seen.size * box_.size);
    const float fall =
        1 / ((1 + away.x * away.x * sharpness_[0] + away.y * away.y * sharpness_[1]) *
             (1 + grown.x * sharpness_[2] + grown.y * sharpness_[3]));
    float density = peak_;
    for (int i = 0; i <= kFreedom / 2; ++i) density *= std::max(fall, 1e-6F);
    return density;
  }

  /// So many standard deviations.
  Vec2 reach(float deviations) const {
    return Vec2{1 / std::sqrt(sharpness_[0]), 1 / std::sqrt(sharpness_[1])} *
           (deviations / std::sqrt(1.0F * kFreedom));
  }

 private:
  Pose box_;
  float peak_;
  Axes sharpness_{};
};

/// Where a track's detection is expected: near where it coasts to or its filter has gone, or else
/// after a jump of the object or a blunder of the detector.
class Expectation {
 public:
  Expectation(const TrackRecord& track, const Scene& scene)
      : jump_(jump_of(track, scene)),
        // The filter may have been led astray by what passed in front, but the coasting box cannot.
        coasted_(track.coasted_since_detector.back(track.coasting.box()),
                 variances_of(track.coasting, scene), 1) {
    if (!track.found) return;
    guided_.emplace(track.since_detector.back(track.motion.box()),
                    variances_of(track.guided(scene.noises.noise()), scene), 1);
  }

  const Pose& box() const { return guided_ ? guided_->box() : coasted_.box(); }

  float steady(const Pose& seen) const {
    return coasted_.at(seen) + (guided_ ? guided_->at(seen) : 0);
  }
  float jumped(const Pose& seen) const { return jump_.at(seen); }

  /// From the centre of `box`.
  Vec2 steady_reach() const {
    const Vec2 apart = coasted_.box().centre - box().centre;
    return Vec2{std::abs(apart.x), std::abs(apart.y)} + coasted_.reach(4) + box().size * 0.5F;
  }

 private:
  static Axes variances_of(const MotionModel& model, const Scene& scene) {
    Axes variances{};
    for (int i = 0; i < 4; ++i) {
      variances[i] = (model[i].value_variance / model.unit(i) + scene.noises.noise().detector[i] +
                      squared(kFloor[i])) *
                     (i < 2 ? model.unit(i) : 1);
    }
    return variances;
  }

  static Spread<2> jump_of(const TrackRecord& track, const Scene& scene) {
    const Pose box = track.since_detector.back(track.motion.box());
    Axes variances = variances_of(track.coasting, scene);
    for (int i = 0; i < 4; ++i)
      variances[i] += squared(kJump[i]) * (i < 2 ? box.size.x * box.size.y : 1);
    // Some jumps are too far to be counted.
    return {box, variances, 2 * scene.jumps.mean + 0.004F};
  }

  Spread<2> jump_;
  Spread<6> coasted_;
  std::optional<Spread<6>> guided_;
};

/// A bound on that of an `Expectation` without a filter.
float highest_density(const MotionModel& model) {
  return 1 / (2 * kPi * kPi * kFloor[2] * kFloor[3] *
              std::sqrt(model[0].value_variance * model[1].value_variance));
}

/// A detector may misname an object, which is then where the track expects it. A lost track knows
/// that place only for a few runs.
bool may_be_misnamed(const TrackRecord& track, float overlap) {
  constexpr std::int64_t kMostMisses = 4;
  if (track.life != Life::lost) return overlap >= kSameObject;
  return !track.before_cut && track.misses <= kMostMisses && overlap >= kSamePlace;
}

float odds_of(const TrackRecord& track) {
  const auto hits = static_cast<float>(track.hits);
  const auto misses = static_cast<float>(track.misses);
  const float odds = kOdds - (track.has_id() ? 0 : kTentativeCost) - kYouthCost / (hits + 3);
  if (track.misses == 0) return odds;
  return odds - kMissCost - std::log(misses) - kOutnumberedCost * std::log1p(misses / hits);
}

}  // namespace

void Association::add_edges(int row, const TrackRecord& track, const Detections& detections,
                            std::span<const Look> looks) {
  const float odds = odds_of(track);
  // Most lost tracks are too unlikely for any detection.
  if (track.life == Life::lost &&
      odds + std::log(highest_density(track.coasting)) + std::ranges::max(rarity_) < -kMostEvidence)
    return;
  const Expectation expected(track, scene_);
  const bool compares = track.look && !looks.empty();
  const auto first = std::ssize(edges_);
  bool is_explained = false;
  const auto add = [&](int column) {
    const Measurement& one = detections[column];
    const float steady = expected.steady(one.box);
    const float jumped = expected.jumped(one.box);
    float worth = odds + std::log(steady + jumped) + rarity_[static_cast<int>(one.strength)] -
                  kScoreCost * std::abs(one.probability - track.probability);
    if (one.strength != Strength::confident)
      worth -= kFaintCost * std::max(kFaint - one.probability, 0.0F);
    if (one.class_id != track.classes.leader && !across_classes_) {
      if (!may_be_misnamed(track, overlap_of(expected.box(), one.box))) return;
      worth -= kMostEvidence;
    }
    if (compares && worth > -kMostEvidence) {
      const float evidence = kLookWeight * scene_.looks.evidence(*track.look, looks[column]);
      if (track.before_cut && evidence < 0) return;
      // A track that was just seen is sure of its place, whatever the look.
      const float least = track.frames_hidden > 0 ? -INFINITY : -kMostEvidence;
      // Other objects show in a crowded box.
      worth += clamped(evidence, least, kMostEvidence) * (one.crowded ? 0.65F : 1);
    }
    if (!(worth > 0)) return;
    edges_.push_back({row, column, worth});
    is_explained |= steady > jumped;
  };
  const Pose& box = expected.box();
  const Vec2 near = expected.steady_reach();
  detections.for_each_near(box.centre, near, add);
  if (!is_explained) {
    edges_.resize(first);
    const float far = std::max(kMostSides * std::sqrt(box.size.x * box.size.y),
                               std::sqrt(scene_.present_extent.x * scene_.present_extent.y) / 16);
    detections.for_each_near(box.centre, {std::max(near.x, far), std::max(near.y, far)}, add);
  }
  if (std::ssize(edges_) - first <= kMostCandidates) return;
  std::ranges::nth_element(edges_.begin() + first, edges_.begin() + first + kMostCandidates,
                           edges_.end(), std::greater(), &Edge::affinity);
  edges_.resize(first + kMostCandidates);
}

void Association::match(const TrackList& tracks, Detections& detections,
                        std::span<const Look> looks) {
  if (detections.size() == 0) return;
  const float area = std::max(scene_.present_extent.x * scene_.present_extent.y,
                              16 * detections[0].box.size.x * detections[0].box.size.y);
  for (std::size_t i = 0; i < rarity_.size(); ++i)
    rarity_[i] = std::log(area / (scene_.births[i].mean + kLeastBirths));
  edges_.clear();
  for (int row = 0; row < std::ssize(tracks); ++row)
    add_edges(row, *tracks[row], detections, looks);
  for (const Edge& edge : assign(edges_, detections.size())) {
    tracks[edge.row]->measurement = edge.column;
    detections[edge.column].track = edge.row;
    const TrackRecord& track = *tracks[edge.row];
    if (track.misses > 0 || track.hits == 1) continue;
    const Pose expected = track.since_detector.back(track.motion.box());
    scene_.jumps.add(overlap_of(expected, detections[edge.column].box) < kSameObject ? 1 : 0);
  }
}

}  // namespace kcf::mot
