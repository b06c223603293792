#include "track/mot/association.hpp"

#include "track/box.hpp"

namespace kcf::mot {
namespace {

constexpr std::size_t kMostCandidates = 8;
constexpr std::size_t kMostProbes = 3;
constexpr float kLeastSizeSimilarity = 0.5F;

/// The least overlap of a track with a confident detection, and with any other. As in ByteTrack.
constexpr float kLeastOverlap = 0.2F;
constexpr float kLeastWeakOverlap = 0.5F;

/// After so many misses a track takes no weak detection, and after so many frames without a
/// detection its overlap alone proves nothing.
constexpr int kMostMissesForWeak = 2;
constexpr float kMostFramesForOverlap = 30;

/// The affinity of the first two rounds, besides the overlap: that of a full response, of a track
/// without an id, and what every pair pays.
constexpr float kFullResponse = 0.5F;
constexpr float kResponseWeight = 0.2F;
constexpr float kUnconfirmedCost = 0.1F;
constexpr float kPairCost = 0.1F;

/// A hidden track gives up a detection in its place whose colours and edges together are less
/// similar to its own than this. Both are 1 for the same view.
constexpr float kStrangerSimilarity = 0.55F;

float squared(Vec2 v) { return v.x * v.x + v.y * v.y; }

/// The overlap of two boxes' vertical extents. Among objects on the ground it tells the nearer from
/// the further (Hybrid-SORT, Yang et al. 2024).
float height_overlap(const Pose& a, const Pose& b) {
  return overlap_of({{0, a.centre.y}, {1, a.size.y}, 0}, {{0, b.centre.y}, {1, b.size.y}, 0});
}

/// The ratio of the smaller to the larger of each side, multiplied.
float size_similarity(const Pose& a, const Pose& b) {
  const Vec2 ratio = a.size / b.size;
  return std::min(ratio.x, 1 / ratio.x) * std::min(ratio.y, 1 / ratio.y);
}

float side_of(const Pose& box) { return std::sqrt(box.size.x * box.size.y); }

/// Whether a track may have outrun its boxes since the detector's last run: it is fast, or so new
/// that nothing is known of its speed.
bool may_have_jumped(const TrackRecord& track) {
  return track.misses == 0 &&
         ((track.hits == 1 && track.frames_undetected < 2.5F) || track.is_fast());
}

/// How far a track without a match may be from where it is expected.
float reach_of(const TrackRecord& track) {
  constexpr float kSidesPerFrame = 0.15F;
  constexpr float kMostSides = 6;
  const float side = side_of(track.coasting.box());
  const float bounce = 2 * length_of(track.coasting.velocity());
  if (may_have_jumped(track)) {
    return bounce + std::max(kMostSides * side, side_of({{}, track.job.state.frame_size, 0}) / 16);
  }
  return bounce + side * std::min(1 + kSidesPerFrame * track.frames_undetected, kMostSides);
}

/// The affinity of the third round, from what the track's filter sees in a detection's box. Above 0
/// they are the same object.
float appearance_affinity(const TrackRecord& track, const Pose& box, const Observation& seen) {
  const float away = length_of(box.centre - track.motion.box().centre);
  // A small object's window is mostly background, which a jump changes. So only its box counts.
  if (may_have_jumped(track)) {
    constexpr float kLeastSimilarity = 0.9F;
    constexpr float kCostOfReach = 0.3F;
    return seen.colour_overlap + seen.confident_similarity - kCostOfReach * away / reach_of(track) -
           kLeastSimilarity;
  }
  constexpr float kColourWeight = 0.7F;
  constexpr float kOverlapWeight = 0.5F;
  constexpr float kDistanceWeight = 0.15F;
  constexpr float kLeastAffinity = 1.1F;
  // In box areas. The motion's error has long tails, and grows while the track is hidden.
  const float variance = 0.1F + 0.01F * track.frames_undetected;
  const float surprise = std::log1p(away * away / (box.size.x * box.size.y * variance));
  return seen.peak + kColourWeight * (seen.colour_overlap + seen.colour_contrast) +
         kOverlapWeight * overlap_of(box, track.coasting.box()) - kDistanceWeight * surprise -
         kLeastAffinity;
}

}  // namespace

template <typename Admits>
void Association::find_nearest(const TrackRecord& track, Vec2 reach, std::size_t most,
                               const Admits& admits) {
  const Pose expected = track.motion.box();
  near_.clear();
  detections_.for_each_near(expected.centre, reach, [&](int index) {
    const Measurement& one = detections_[index];
    if ((!across_classes_ && one.class_id != track.class_id) || !admits(one)) return;
    const float away = squared((one.box.centre - expected.centre) / expected.size) +
                       squared((one.box.size - expected.size) / expected.size);
    near_.emplace_back(away, index);
  });
  if (near_.size() <= most) return;
  std::ranges::nth_element(near_, near_.begin() + static_cast<std::ptrdiff_t>(most));
  near_.resize(most);
}

void Association::find_candidates(const TrackRecord& track) {
  const Pose box = track.motion.box();
  const Vec2 drift = box.centre - track.coasting.box().centre;
  find_nearest(track, box.size * 1.5F + Vec2{std::abs(drift.x), std::abs(drift.y)}, kMostCandidates,
               [](const Measurement&) { return true; });
}

float Association::response_to(const TrackRecord& track, int measurement) const {
  const int* queried = queried_.data() + (track.job.queries - queries_.data());
  for (int i = 0; i < track.job.query_count; ++i) {
    if (queried[i] == measurement) return track.job.queries[i].response;
  }
  return 0;
}

void Association::ask_for_responses() {
  queries_.clear();
  queried_.clear();
  for (TrackRecord& track : tracks_) {
    track.job.query_count = 0;
    if (!track.is_searching()) continue;
    find_candidates(track);
    for (const auto& [away, measurement] : near_) {
      queried_.push_back(measurement);
      queries_.push_back({track.filter_centre(detections_[measurement].box.centre)});
    }
    track.job.query_count = static_cast<int>(near_.size());
  }
  ResponseQuery* next = queries_.data();
  for (TrackRecord& track : tracks_) {
    track.job.queries = next;
    next += track.job.query_count;
  }
}

void Association::match_by_overlap() {
  pairs_.clear();
  for (int index = 0; index < std::ssize(tracks_); ++index) {
    if (!tracks_[index].is_searching() && tracks_[index].frames_undetected > kMostFramesForOverlap)
      continue;
    find_candidates(tracks_[index]);
    for (const auto& [away, measurement] : near_) pairs_.push_back({index, measurement});
  }
  for (const bool confident : {true, false}) {
    edges_.clear();
    for (const auto& [index, measurement] : pairs_) {
      const TrackRecord& track = tracks_[index];
      const Measurement& one = detections_[measurement];
      if (track.measurement != kUnmatched || (one.strength == Strength::confident) != confident)
        continue;
      if (one.strength == Strength::weak && track.misses > kMostMissesForWeak) continue;
      // The filter may have been led astray by what passed in front, but the coasting box cannot.
      const float overlap = std::max(overlap_of(track.best_box(), one.box),
                                     overlap_of(track.coasting.box(), one.box));
      if (overlap <= (confident ? kLeastOverlap : kLeastWeakOverlap)) continue;
      const float affinity =
          overlap * height_overlap(track.motion.box(), one.box) +
          kResponseWeight * std::min(response_to(track, measurement) / kFullResponse, 1.0F) -
          (track.has_id() ? 0 : kUnconfirmedCost) - kPairCost;
      edges_.push_back({index, measurement, std::max(affinity, 1e-3F)});
    }
    match();
  }
}

void Association::list_trials(std::vector<Job*>& jobs) {
  pairs_.clear();
  trials_.clear();
  const auto add = [&](int index, int measurement) {
    const Job& own = tracks_[index].job;
    pairs_.push_back({index, measurement});
    trials_.push_back({.state = corrected(own.state, detections_[measurement].box),
                       .model = own.model,
                       .frame = own.frame,
                       .rate = 0,
                       .doubted = true});
  };
  for (int index = 0; index < std::ssize(tracks_); ++index) {
    const TrackRecord& track = tracks_[index];
    if (!track.model) continue;
    if (track.measurement != kUnmatched) {
      if (!track.is_searching() && !detections_[track.measurement].crowded)
        add(index, track.measurement);
      continue;
    }
    find_nearest(track, {reach_of(track), reach_of(track)}, kMostProbes,
                 [&](const Measurement& one) {
                   // An object that comes out of hiding may not be recognised at first, and start a
                   // new track.
                   const bool is_free =
                       one.track == kUnmatched || (track.has_id() && !tracks_[one.track].has_id());
                   return is_free && one.strength > Strength::weak &&
                          size_similarity(one.box, track.coasting.box()) > kLeastSizeSimilarity;
                 });
    for (const auto& [away, measurement] : near_) add(index, measurement);
  }
  for (Job& trial : trials_) jobs.push_back(&trial);
}

void Association::match_by_appearance() {
  edges_.clear();
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    const auto [index, measurement] = pairs_[i];
    TrackRecord& track = tracks_[index];
    const Observation& seen = trials_[i].seen;
    if (track.measurement == kUnmatched) {
      const float affinity = appearance_affinity(track, detections_[measurement].box, seen);
      if (affinity > 0) edges_.push_back({index, measurement, affinity});
    } else if (seen.colour_overlap + seen.confident_similarity < kStrangerSimilarity) {
      track.measurement = detections_[measurement].track = kUnmatched;
    }
  }
  match();
}

void Association::match() {
  for (const Edge& edge : assign(edges_, detections_.size())) {
    const int before = detections_[edge.column].track;
    if (before != kUnmatched) tracks_[before].measurement = kUnmatched;
    tracks_[edge.row].measurement = edge.column;
    detections_[edge.column].track = edge.row;
  }
}

}  // namespace kcf::mot
