#include "track/long_term/decision.hpp"

#include "track/box.hpp"

namespace kcf {
namespace {

/// Boxes that overlap by more hold the same thing.
constexpr float kSameBox = 0.5F;

/// The box sides that a target may move in a frame.
constexpr float kNearby = 2.5F;

/// The odds by which a filter's own box is preferred when it is first doubted.
constexpr float kHeadStart = 3;

/// What a tentative track must gather for a switch.
constexpr float kSwitchEvidence = 2;
constexpr int kSwitchFrames = 2;

/// What it takes to report a missing target, and to end its absence. Any one member suffices.
struct Support {
  int agreement;
  int hits;
  float margin;
};

constexpr Support kToReport{.agreement = 3, .hits = 2, .margin = 2};
constexpr Support kToConfirm{.agreement = 12, .hits = 6, .margin = 3};

/// What the continuity model must reach. A target that vanished is probably hidden, and what the
/// filter finds is something else. One that faded has probably changed its appearance.
struct ContinuityThresholds {
  float at_once;  ///< In the frame that raised the doubt.
  float later;    ///< In the next frames,
  Frames frames;  ///< of which there are this many.
};

constexpr ContinuityThresholds kAfterVanishing{5, 7, 4};
constexpr ContinuityThresholds kAfterFading{2.5F, 4, 20};

/// The box sides between two centres.
float sides_between(const Pose& from, const Pose& to) {
  const Vec2 way = (to.centre - from.centre) / from.size;
  return std::hypot(way.x, way.y);
}

bool is_same_box(const Candidate& a, const Candidate& b) {
  return overlap_of(a.seen.pose, b.seen.pose) >= kSameBox;
}

/// The odds that a re-detection must beat. An unseen target spreads as a random walk does, so both
/// its last place and its filter's box count for less as its absence goes on.
float odds_to_beat(const Candidate& own, const Candidate& found, const LongTermState& memory) {
  const float spread = std::sqrt(1 + static_cast<float>(memory.missing));
  const float sides = sides_between(memory.last_good, found.seen.pose);
  const float for_distance =
      std::min(kLeastOdds + 2 * std::log1p(sides / spread), memory.clutter.outstanding());
  if (own.distractor && memory.missing > 0) return for_distance;
  return std::max(for_distance, odds_of(own, memory) + kHeadStart / spread);
}

/// Whether the filter's box carries on from where the target was last seen well.
bool is_continuous(const Candidate& own, const LongTermState& memory) {
  const auto [at_once, later, frames] = memory.vanished ? kAfterVanishing : kAfterFading;
  return own.state.frames_lost == 0 && !memory.on_probation && memory.missing < frames &&
         continuity_of(own, memory) > (memory.missing == 0 ? at_once : later);
}

/// The odds at which the filter's box passes for a missing target.
float odds_to_pass(const Candidate& own, const LongTermState& memory) {
  constexpr float kClearance = 0.3F;
  constexpr float kInNoClutter = -2.5F;
  constexpr float kInAnyClutter = 1.8F;
  const std::optional<float> clutter = memory.clutter.level();
  const bool nearby = sides_between(memory.last_good, own.seen.pose) < kNearby;
  float odds = nearby ? 0 : kInAnyClutter;
  if (clutter) odds = clamped(*clutter + kClearance, kInNoClutter, kInAnyClutter);
  // A filter that learns raises the odds of whatever it holds.
  return memory.on_probation ? std::min(odds, memory.clutter.outstanding()) : std::max(odds, 0.0F);
}

/// Whether the filter has its target, however well `found` matches.
bool is_beyond_challenge(const Candidate& own, const Candidate& found,
                         const LongTermState& memory) {
  if (own.distractor || memory.on_probation) return false;
  // A target that the filter probably still holds has not just leapt across the picture.
  const bool leaps = own.state.confidence > 0.5F && memory.missing < kAfterFading.frames &&
                     sides_between(own.seen.pose, found.seen.pose) > kNearby;
  return leaps || own.state.confidence > kConfident ||
         (memory.missing > 0 && memory.vanished && is_continuous(own, memory));
}

bool reaches(const Support& support, const Support& needed) {
  return support.agreement >= needed.agreement || support.hits >= needed.hits ||
         support.margin > needed.margin;
}

/// Counts this frame's hit, and returns what speaks for the filter's box.
Support support_for(const Candidate& own, LongTermState& memory) {
  if (!is_eligible(own)) {
    memory.hits = 0;
    return {};
  }
  const float odds = odds_of(own, memory);
  const float margin = odds - odds_to_pass(own, memory);
  // On probation the filter is where the detector put it, so their agreement proves nothing. But it
  // has learnt nothing there, so its own confidence does.
  const bool confident = memory.on_probation && own.state.confidence > kConfident;
  memory.hits = margin > 0 || confident ? memory.hits + 1 : 0;
  return {memory.on_probation ? 0 : memory.agreement, memory.hits, std::min(margin, odds)};
}

}  // namespace

void count_agreement(const Candidate& own, const std::optional<Candidate>& found,
                     LongTermState& memory) {
  const bool agrees = found && is_eligible(own) && is_same_box(*found, own);
  memory.agreement = agrees ? memory.agreement + 1 : memory.agreement / 2;
}

std::optional<Candidate> challenge(const Candidate& own, const std::optional<Candidate>& found,
                                   LongTermState& memory) {
  const std::optional<TentativeTrack> last = std::exchange(memory.tentative, {});
  if (!found || !is_worth_refining(*found, memory) || is_beyond_challenge(own, *found, memory))
    return {};
  const Pose& pose = found->seen.pose;
  const bool continues = last && sides_between(last->pose, pose) < kNearby;
  TentativeTrack track = continues ? *last : TentativeTrack{pose};
  const Vec2 step = pose.centre - track.pose.centre;
  track.pose = pose;
  ++track.frames;
  const float gain = odds_of(*found, memory) - odds_to_beat(own, *found, memory);
  track.evidence += gain;

  const bool elsewhere = !is_same_box(*found, own);
  if (!is_eligible(*found) || gain <= 0) {
    // It starts afresh, since the next search may see it better.
    if (elsewhere) memory.tentative = {pose};
    return {};
  }
  if (track.frames < kSwitchFrames || track.evidence < kSwitchEvidence) {
    memory.tentative = track;
    return {};
  }
  // While a target is hidden, the best box in the frame is a distractor.
  if (elsewhere && memory.vanished) {
    memory.on_probation = true;
    memory.hits = 1;
  }
  Candidate winner = *found;
  winner.state = placed(winner.state, winner.state.pose);
  winner.state.velocity = step;
  return winner;
}

bool accept(const Candidate& own, const std::optional<Candidate>& found, LongTermState& memory) {
  const Support support = support_for(own, memory);
  if (is_continuous(own, memory) || reaches(support, kToConfirm)) {
    memory.confirm();
    return true;
  }
  ++memory.missing;
  memory.missed_at = memory.age;
  // The searches must stay with a box that they agree on.
  if (support.agreement >= kToReport.agreement) memory.last_good.centre = own.seen.pose.centre;
  const bool searched = own.appearance.has_value();
  // The target itself must not set the first level.
  if (searched && (memory.clutter.level() || (support.hits == 0 && !memory.is_challenged()))) {
    const auto odds = [&](const Candidate& box) {
      return box.distractor ? -INFINITY : odds_of(box, memory);
    };
    memory.clutter.add(std::max(odds(own), odds(found.value_or(own))));
  }
  return reaches(support, kToReport);
}

bool may_learn(const TargetState& state, const LongTermState& memory) {
  // A box that stands still where its target vanished holds the occluder or the background.
  constexpr float kStill = 0.02F;
  const bool stuck =
      state.rejected && memory.vanished && sides_between(memory.before.pose, state.pose) < kStill;
  return !stuck && !memory.on_probation;
}

}  // namespace kcf
