#include "track/mot/detections.hpp"

namespace kcf::mot {
namespace {

/// The least probabilities of each strength. The first and the last are ByteTrack's.
constexpr float kWeak = 0.1F;
constexpr float kDoubtful = 0.4F;
constexpr float kConfident = 0.7F;

/// By its overlap with a stronger one of its class, a measurement is dropped. By the second with
/// one of any class, its track has to be seen again.
constexpr float kRepeated = 0.85F;
constexpr float kStacked = 0.55F;

Strength strength_of(const Measurement& one, std::optional<float> start_score) {
  if (start_score) return one.score >= *start_score ? Strength::confident : Strength::weak;
  if (one.probability < kDoubtful) return Strength::weak;
  return one.probability < kConfident ? Strength::doubtful : Strength::confident;
}

bool is_fit(const Detection& one, std::optional<Vec2> frame) {
  const BoxFault fault = fault_of(one.box, frame.value_or(Vec2{0, 0}));
  if (!std::isfinite(one.score)) return false;
  if (frame || fault != BoxFault::outside) return fault == BoxFault::none;
  return std::max(std::abs(one.box.x), std::abs(one.box.y)) <= kMaxBoxSide;
}

}  // namespace

int Detections::assign(std::span<const Detection> found, std::optional<Vec2> frame,
                       const Options& options) {
  all_.clear();
  for (int index = 0; index < std::ssize(found); ++index) {
    if (!is_fit(found[index], frame)) continue;
    const auto& [box, score, class_id] = found[index];
    scale_.see(score);
    all_.push_back({pose_of(box), score, class_id, index});
  }
  const int unfit = static_cast<int>(found.size()) - size();
  for (Measurement& one : all_) {
    one.probability = scale_.probability(one.score, size());
    one.strength = strength_of(one, options.start_score);
  }
  std::erase_if(all_, [](const Measurement& one) {
    return one.strength == Strength::weak && one.probability < kWeak;
  });
  across_classes_ = options.match_across_classes;
  drop_repeats();
  return unfit;
}

/// Each meets those before it as it enters the grid.
void Detections::drop_repeats() {
  constexpr int kDropped = -1;
  lay_out_grid();
  for (int index = 0; index < size(); ++index) {
    Measurement& one = all_[index];
    for_each_near(one.box.centre, one.box.size * (1 - kRepeated), [&](int before) {
      Measurement& other = all_[before];
      if (one.index != kDropped && other.index != kDropped && are_alike(one, other) &&
          overlap_of(one.box, other.box) > kRepeated)
        (one.score > other.score ? other : one).index = kDropped;
    });
    if (one.index != kDropped) link(index);
  }
  if (std::erase_if(all_, [](const Measurement& one) { return one.index == kDropped; }) > 0)
    fill_grid();
}

void Detections::scale(Vec2 factor) {
  for (Measurement& one : all_) one.box = scaled(one.box, factor);
  fill_grid();
}

void Detections::mark_crowded() {
  for (int i = 0; i < size(); ++i) all_[i].crowded = covered(all_[i].box, i) > kCovered;
}

float Detections::covered(const Pose& box, int except) const {
  float most = 0;
  for_each_cover(box, [&](int index, float share) {
    if (index != except && all_[index].strength > Strength::weak) most = std::max(most, share);
  });
  return most;
}

Strength Detections::standing(int index, const std::function<bool(int)>& is_known) const {
  const Measurement& one = all_[index];
  Strength left = one.strength;
  if (left == Strength::weak) return left;
  for_each_near(one.box.centre, one.box.size * 2, [&](int near) {
    const Measurement& other = all_[near];
    const bool is_stronger = std::pair(other.score, index) > std::pair(one.score, near);
    const bool counts = is_stronger || (other.track != kUnmatched && is_known(other.track));
    if (near == index || !counts) return;
    const float overlap = overlap_of(one.box, other.box);
    if (overlap > kStacked) left = std::min(left, Strength::doubtful);
    if (are_alike(one, other) && overlap > kSamePlace) left = Strength::weak;
  });
  return left;
}

bool Detections::is_nested(int index) const {
  const Measurement& one = all_[index];
  if (one.strength == Strength::confident) return false;
  const cv::Rect2f own = box_of(one.box);
  bool nested = false;
  for_each_near(one.box.centre, one.box.size * 2, [&](int near) {
    const Measurement& other = all_[near];
    const cv::Rect2f box = box_of(other.box);
    nested |= std::pair(other.score, index) > std::pair(one.score, near) && are_alike(one, other) &&
              (own & box).area() > kCovered * std::min(own.area(), box.area());
  });
  return nested;
}

int Detections::doubled_track(int index) const {
  const Pose& box = all_[index].box;
  int track = kUnmatched;
  for_each_near(box.centre, box.size * (1 - kSamePlace), [&](int near) {
    const Measurement& other = all_[near];
    if (near != index && other.track != kUnmatched && overlap_of(box, other.box) > kSamePlace)
      track = other.track;
  });
  return track;
}

/// Up to about as many empty cells as there are measurements, over where most of those lie.
void Detections::lay_out_grid() {
  if (all_.empty()) return;
  const float share = 1 / static_cast<float>(size());
  Vec2 mean{0, 0};
  float side = 0;
  for (const Measurement& one : all_) {
    mean = mean + one.box.centre * share;
    side += std::min(one.box.size.x, one.box.size.y) * share;
  }
  Vec2 spread{1, 1};
  for (const Measurement& one : all_) {
    const Vec2 away = one.box.centre - mean;
    spread = spread + Vec2{std::abs(away.x), std::abs(away.y)} * (4 * share);
  }
  corner_ = mean - spread * 0.5F;
  cells_per_pixel_ = 1 / std::max({std::sqrt(spread.x * spread.y * share),
                                   std::max(spread.x, spread.y) * share, side / 2});
  cells_ = {static_cast<int>(spread.x * cells_per_pixel_) + 1,
            static_cast<int>(spread.y * cells_per_pixel_) + 1};
  newest_.assign(cells_.area(), kUnmatched);
  links_.resize(all_.size());
}

void Detections::link(int index) {
  const cv::Point at = cell_of(all_[index].box.centre);
  links_[index] = {all_[index].box.centre,
                   std::exchange(newest_[at.y * cells_.width + at.x], index)};
}

void Detections::fill_grid() {
  lay_out_grid();
  for (int index = 0; index < size(); ++index) link(index);
}

}  // namespace kcf::mot
