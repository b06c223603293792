#include "track/mot/track_record.hpp"

namespace kcf::mot {
namespace {

/// The filter is fully trusted from this peak on.
constexpr float kFullPeak = 0.85F;

/// The variances of a filter's box at a full peak, and the logarithm of their factor without one.
constexpr Axes kFilterNoise{0.02F * 0.02F, 0.02F * 0.02F, 0.07F * 0.07F, 0.07F * 0.07F};
constexpr float kWeakPeak = 4;

/// A filter whose own box overlaps the track's by less has learnt the wrong thing.
constexpr float kOnTarget = 0.75F;

}  // namespace

float doubt_of(const Measurement& detection, float usual_probability) {
  constexpr float kMostDoubt = 6;
  return (1 + kMostDoubt * std::max(usual_probability - detection.probability, 0.0F)) *
         (detection.merged ? kMostDoubt : 1);
}

void ClassVotes::add(int class_id, float weight) {
  constexpr float kKept = 0.97F;
  lead *= kKept;
  challenge *= kKept;
  if (class_id == leader) {
    lead += weight;
  } else if (class_id == rival) {
    challenge += weight;
  } else if (weight > challenge / 2) {
    rival = class_id;
    challenge = weight;
  }
  if (challenge <= lead) return;
  std::swap(leader, rival);
  std::swap(lead, challenge);
}

TrackRecord::TrackRecord(const Measurement& first, const Noise& noise)
    : motion(first.box, noise),
      coasting(motion),
      classes{first.class_id, first.class_id, first.probability},
      score(first.score),
      probability(first.probability) {
  for (int i = 0; i < 4; ++i) anchor[i] = noise.detector[i];
}

void TrackRecord::rescale(std::optional<Vec2> frame_size, float interval) {
  Vec2& own = job.state.frame_size;
  if (frame_size && own.x == 0) own = *frame_size;
  const Vec2 lengths = frame_size ? *frame_size / own : Vec2{1, 1};
  if (lengths.x == 1 && lengths.y == 1 && interval == 1) return;
  motion.scale(lengths, interval);
  coasting.scale(lengths, interval);
  for (Step& step : steps) step.shift = step.shift * lengths;
  if (frame_size) Target::rescale(*frame_size);
}

void TrackRecord::predict(float frames, const Noise& noise) {
  ++age;
  before = motion.box();
  frames_undetected += frames;
  searched = false;
  found.reset();
  measurement = kUnmatched;
  coasting.predict(frames, noise, innovations.agility);
  if (model) {
    motion.predict(frames, noise, innovations.agility);
  } else {
    motion = coasting;
  }
}

void TrackRecord::place_filter(const Pose& box) {
  TargetState& state = job.state;
  state = placed(state, {box.centre - offset * box.size, box.size, state.pose.angle});
}

void TrackRecord::aim(const Similarity& expected) {
  const Pose box = motion.box();
  const bool was_lost = job.state.frames_lost > 0;
  place_filter({box.centre + expected.at(box.centre), box.size / ratio * expected.scale(), 0});
  job.state.frames_lost = was_lost ? 1 : 0;
  searched = true;
}

void TrackRecord::observe(const Similarity& camera, const Similarity& expected) {
  const Vec2 centre = motion.box().centre;
  motion.move(camera);
  coasting.move(camera);
  if (!searched) return;
  const TargetState& state = job.state;
  // After a jerk of the camera the filter has looked in the wrong place, and the motion stands in.
  const Vec2 windows =
      (camera.at(centre) - expected.at(centre)) / (state.pose.size * state.context);
  if (std::max(std::abs(windows.x), std::abs(windows.y)) > 0.25F) {
    if (frames_hidden == 0) found = motion.box();
    place_filter({motion.box().centre, state.pose.size, 0});
  } else if (!is_lost(state) && job.seen.peak >= kLeastPeak) {
    found = {state.pose.centre + offset * state.pose.size, state.pose.size * ratio, 0};
    const float weakness = clamped(1 - job.seen.peak / kFullPeak, 0, 1);
    motion.expect(*found, {4 * kFilterNoise[0], 4 * kFilterNoise[1], 1, 1});
    motion.update(*found, kFilterNoise, std::exp(kWeakPeak * weakness));
  }
}

MotionModel TrackRecord::guided(const Noise& noise) const {
  MotionModel widened = motion;
  for (int i = 0; i < 4; ++i)
    widened[i].value_variance += (anchor[i] + noise.drift[i] * frames_undetected) * motion.unit(i);
  return widened;
}

void TrackRecord::correct(const Measurement& detection, NoiseLearner& noises, bool smooth) {
  const Noise& noise = noises.noise();
  const bool agrees = found && overlap_of(motion.box(), detection.box) > kSameObject;
  // What a filter that disagrees has said since the last detection is not to be believed. Among
  // other objects it may follow the wrong one, so it only counts where nothing else is known.
  const bool is_guided =
      agrees && (frames_undetected > 1.5F || (!detection.crowded && !detection.merged));
  motion = is_guided ? guided(noise) : coasting;
  if (misses == 0 && hits > 1 && !detection.merged && detection.strength > Strength::weak) {
    noises.learn(Innovation(coasting, detection.box, noise),
                 is_guided ? std::optional(Innovation(motion, detection.box, noise)) : std::nullopt,
                 innovations);
  }
  if (!detection.merged) motion.expect(detection.box, noise.detector);
  motion.update(detection.box, noise.detector, doubt_of(detection, probability));
  if (!smooth) motion.place(detection.box);
  coasting = motion;
  for (int i = 0; i < 4; ++i) anchor[i] = motion[i].value_variance / motion.unit(i);

  if (searched) {
    const Pose own = job.state.pose;
    const Pose box = motion.box();
    off_target = !agrees || overlap_of(own, box) < kOnTarget;
    offset = agrees ? (box.centre - own.centre) / own.size : Vec2{0, 0};
    ratio = agrees ? box.size / own.size : Vec2{1, 1};
    if (!agrees) Target::correct(within_frame(box, box.size, job.state.frame_size));
  }
  ++hits;
  misses = 0;
  frames_undetected = 0;
  frames_hidden = 0;
  before_cut = false;
  if (has_id()) life = Life::tracked;
  classes.add(detection.class_id, detection.probability);
  score = detection.score;
  probability += kMemoryRate * (detection.probability - probability);
}

void TrackRecord::go_on(float frames) {
  const bool seen = searched ? found && visibility(job.state, motion.box()) > 0.5F
                             : life == Life::tracked || life == Life::tentative;
  frames_hidden = seen ? 0 : frames_hidden + frames;
  if (life == Life::tracked || life == Life::shadow) life = seen ? Life::tracked : Life::shadow;
}

void TrackRecord::lose() {
  if (has_id()) life = Life::lost;
  found.reset();
  searched = false;
  motion = coasting;
  if (!model) return;
  earlier_turn = turned();
  job.state.pose.angle = 0;
  job.model = nullptr;
  model.reset();
  long_term.reset();
}

void TrackRecord::restart_filter(Engine& engine) {
  const Vec2 frame_size = job.state.frame_size;
  const Pose box = motion.box();
  const float confidence = model ? job.state.confidence : 1;
  earlier_turn = turned();
  begin(engine, within_frame(box, box.size, frame_size), frame_size);
  job.state.confidence = confidence;
  offset = {0, 0};
  ratio = {1, 1};
  off_target = false;
}

}  // namespace kcf::mot
