#include "track/camera_motion.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "track/saving/fields.hpp"

namespace kcf {
namespace {

/// A thumbnail has about so many cells, and its pixels are as near to square as that allows.
constexpr float kCells = 32 * 18;
constexpr int kBlock = 8;

/// The variance of grey levels below which a block shows only noise.
constexpr float kFlat = 4;

/// Below these likenesses, the picture has moved too far to be followed from the last motion, and
/// it is another scene.
constexpr float kFollowed = 0.6F;
constexpr float kSameScene = 0.3F;

/// In a thumbnail's pixels: how far a block of the background strays from the fit, and the motion
/// below which the camera is still.
constexpr float kStray = 0.08F;
constexpr float kStill = 0.02F;

/// Of two values the one nearer to 0, or 0 if they differ in sign.
float minmod(float a, float b) { return a * b <= 0 ? 0 : std::abs(a) < std::abs(b) ? a : b; }

Vec2 extent_of(const cv::Mat& image) { return kcf::extent_of(image.size()); }

float variance_of(const cv::Mat1f& image) {
  float sum = 0;
  float squares = 0;
  for (const float grey : std::span(image[0], image.total())) {
    sum += grey;
    squares += grey * grey;
  }
  const auto count = static_cast<float>(image.total());
  return (squares - sum * sum / count) / count;
}

/// Sums over a block, with a lane for each column, which the compiler turns into vectors.
struct Sums {
  enum Term {
    kOld,
    kNew,
    kOldOld,
    kNewNew,
    kOldNew,
    kX,
    kY,
    kXX,
    kXY,
    kYY,
    kXError,
    kYError,
    kTerms
  };

  /// `after` is at whole pixels, and `past` further. Both images have `pitch` floats to a row.
  Sums(const float* before, const float* after, Vec2 past, std::ptrdiff_t pitch) {
    for (int y = 0; y < kBlock; ++y, before += pitch, after += pitch) {
#pragma omp simd
      for (int x = 0; x < kBlock; ++x) {
        const float upper = after[x] + past.x * (after[x + 1] - after[x]);
        const float lower = after[x + pitch] + past.x * (after[x + pitch + 1] - after[x + pitch]);
        const float now = upper + past.y * (lower - upper) - 128;
        const float old = before[x] - 128;
        const float dx = 0.5F * (before[x + 1] - before[x - 1]);
        const float dy = 0.5F * (before[x + pitch] - before[x - pitch]);
        lanes[kOld][x] += old;
        lanes[kNew][x] += now;
        lanes[kOldOld][x] += old * old;
        lanes[kNewNew][x] += now * now;
        lanes[kOldNew][x] += old * now;
        lanes[kX][x] += dx;
        lanes[kY][x] += dy;
        lanes[kXX][x] += dx * dx;
        lanes[kXY][x] += dx * dy;
        lanes[kYY][x] += dy * dy;
        lanes[kXError][x] += dx * (old - now);
        lanes[kYError][x] += dy * (old - now);
      }
    }
    for (int term = 0; term < kTerms; ++term) {
      const float* v = lanes[term];
      mean[term] =
          (((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]))) / (kBlock * kBlock);
    }
  }

  float covariance(Term product, Term a, Term b) const { return mean[product] - mean[a] * mean[b]; }

  float lanes[kTerms][kBlock]{};
  float mean[kTerms];
};

}  // namespace

SampleJob CameraMotion::look(int frame, cv::Size size) {
  if (size != size_) fit_grid(size);
  const Vec2 whole = kcf::extent_of(size);
  const Vec2 step = whole / (grid_.extent() * kCell);
  return {{frame, {whole * 0.5F, {step.x, 0}, {0, step.y}}, grid_}, pixels_.data()};
}

void CameraMotion::fit_grid(cv::Size size) {
  reset();
  size_ = size;
  const float width = clamped(std::sqrt(kCells * static_cast<float>(size.aspectRatio())), 12, 48);
  grid_ = {cvRound(width), cvRound(kCells / width)};
  pixels_.resize(grid_.pixels());
  blocks_.reserve(grid_.pixels() / (kBlock * kBlock));
  for (int level = 0; level < kLevels; ++level) {
    for (Pyramid* pyramid : {&last_, &now_})
      (*pyramid)[level].create(size_of(grid_) / (1 << level));
  }
}

bool CameraMotion::saw_a_cut() const { return likeness_ < kSameScene; }

void CameraMotion::reset() {
  has_last_ = false;
  likeness_ = 1;
  motion_ = expected_ = {};
}

/// Fills in the levels below the first.
void CameraMotion::build(Pyramid& pyramid) const {
  for (int level = 1; level < kLevels; ++level) {
    for (int y = 0; y < pyramid[level].rows; ++y) {
      const float* upper = pyramid[level - 1][2 * y];
      const float* lower = pyramid[level - 1][2 * y + 1];
      float* row = pyramid[level][y];
      for (int x = 0; x < pyramid[level].cols; ++x) {
        row[x] = 0.25F * (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]);
      }
    }
  }
}

void CameraMotion::estimate() {
  std::ranges::transform(pixels_, now_[0][0],
                         [](Pixel pixel) { return static_cast<float>(pixel >> 24 & 0xFF); });
  build(now_);
  const Similarity before = std::exchange(motion_, {});
  likeness_ = 1;
  // A blank frame, as in a flash or a fade, leaves the last one to compare the next with.
  const bool blank = variance_of(now_[kLevels - 1]) < kFlat;
  if (has_last_ && !blank) {
    motion_ = expected_;
    float likeness = refine(1, motion_);
    if (likeness < kFollowed) {
      Similarity jerk = search_shift();
      for (const int level : {2, 2, 1}) refine(level, jerk);
      if (const float better = refine(1, jerk); better > likeness)
        std::tie(likeness, motion_) = std::pair(better, jerk);
    }
    likeness_ = likeness;
    refine(0, motion_);
    const Vec2 whole = kcf::extent_of(size_);
    const float most = std::max({length_of(motion_.shift), length_of(motion_.at(whole)),
                                 length_of(motion_.at({whole.x, 0}))});
    if (saw_a_cut() || !std::isfinite(most) || most < kStill * whole.x / extent_of(now_[0]).x)
      motion_ = {};
  }
  const Vec2 centre = kcf::extent_of(size_) * 0.5F;
  expected_ = {minmod(motion_.zoom, before.zoom), minmod(motion_.roll, before.roll)};
  expected_.shift = Vec2{minmod(motion_.at(centre).x, before.at(centre).x),
                         minmod(motion_.at(centre).y, before.at(centre).y)} -
                    expected_.at(centre);
  if (blank) return;
  std::swap(last_, now_);
  has_last_ = true;
}

/// The whole pixels of the coarsest level, up to a sixth of it, by which the images differ least.
Similarity CameraMotion::search_shift() const {
  const cv::Mat1f& before = last_[kLevels - 1];
  const cv::Mat1f& after = now_[kLevels - 1];
  const cv::Size reach = before.size() / 6;
  Vec2 best{0, 0};
  float least = INFINITY;
  for (int dy = -reach.height; dy <= reach.height; ++dy) {
    for (int dx = -reach.width; dx <= reach.width; ++dx) {
      const cv::Rect shared = cv::Rect({}, before.size()) & cv::Rect({-dx, -dy}, before.size());
      float sum = 0;
      for (int y = shared.y; y < shared.br().y; ++y) {
        const float* a = before[y];
        const float* b = after[y + dy];
#pragma omp simd reduction(+ : sum)
        for (int x = shared.x; x < shared.x + shared.width; ++x) sum += std::abs(a[x] - b[x + dx]);
      }
      sum /= static_cast<float>(shared.area());
      if (sum < least) std::tie(least, best) = std::pair(sum, Vec2{1.0F * dx, 1.0F * dy});
    }
  }
  return {0, 0, best * kcf::extent_of(size_) / extent_of(before)};
}

/// Lists the blocks that show something, each moved by `motion`, and returns their likeness.
float CameraMotion::measure_blocks(int level, const Similarity& motion) {
  using enum Sums::Term;
  const cv::Mat1f& before = last_[level];
  const Vec2 step = kcf::extent_of(size_) / extent_of(before);
  blocks_.clear();
  float likeness = 0;
  const auto first = [](int side) { return 1 + (side - 2) % kBlock / 2; };
  for (int y = first(before.rows); y + kBlock < before.rows; y += kBlock) {
    for (int x = first(before.cols); x + kBlock < before.cols; x += kBlock) {
      const Vec2 corner{1.0F * x, 1.0F * y};
      const Vec2 centre = (corner + Vec2{kBlock, kBlock} * 0.5F) * step;
      const Vec2 to = corner + motion.at(centre) / step;
      const bool inside = to.x >= 0 && to.y >= 0 && to.x + kBlock < extent_of(before).x &&
                          to.y + kBlock < extent_of(before).y;
      if (!inside) continue;
      const cv::Point whole(static_cast<int>(to.x), static_cast<int>(to.y));
      const Sums sums(&before(y, x), &now_[level](whole), to - Vec2{1.0F * whole.x, 1.0F * whole.y},
                      before.cols);
      const float old = sums.covariance(kOldOld, kOld, kOld);
      const float now = sums.covariance(kNewNew, kNew, kNew);
      if (std::max(old, now) < kFlat) continue;
      likeness += sums.covariance(kOldNew, kOld, kNew) / std::sqrt(std::max(old * now, 1.0F));
      // Without its mean, a change of brightness pulls nowhere. Each block has one vote, whatever
      // its contrast.
      const float xx = sums.covariance(kXX, kX, kX);
      const float yy = sums.covariance(kYY, kY, kY);
      const float vote = 1 / (xx + yy + kFlat);
      const float brighter = sums.mean[kOld] - sums.mean[kNew];
      const Vec2 pull{sums.mean[kXError] - sums.mean[kX] * brighter,
                      sums.mean[kYError] - sums.mean[kY] * brighter};
      blocks_.push_back(
          {centre / step, xx * vote, sums.covariance(kXY, kX, kY) * vote, yy * vote, pull * vote});
    }
  }
  return blocks_.empty() ? 1 : likeness / static_cast<float>(blocks_.size());
}

/// One step of Gauss and Newton, by least squares that are reweighted against stray blocks.
/// Returns the blocks' likeness before it.
float CameraMotion::refine(int level, Similarity& motion) {
  const float likeness = measure_blocks(level, motion);
  const Vec2 middle = extent_of(last_[level]) * 0.5F;
  cv::Vec4f fit;  // zoom and roll as pixels at the picture's side, and the shift of its middle
  for (const float tolerance : {8 * kStray, 3 * kStray, kStray, kStray}) {
    // A little damping holds what the blocks leave open, and zoom and roll more than the shift.
    cv::Matx44f normal = cv::Matx44f::diag({0.1F, 0.1F, 0.01F, 0.01F});
    cv::Vec4f right;
    for (const auto& [centre, xx, xy, yy, pull] : blocks_) {
      const Vec2 p = (centre - middle) * (1 / middle.x);
      const cv::Vec4f across(p.x, -p.y, 1, 0);
      const cv::Vec4f down(p.y, p.x, 0, 1);
      const Vec2 moved{across.dot(fit), down.dot(fit)};
      const Vec2 left = pull - Vec2{xx * moved.x + xy * moved.y, xy * moved.x + yy * moved.y};
      const float stray = (left.x * left.x + left.y * left.y) /
                          (tolerance * tolerance * (xx + yy) * (xx + yy) / 4 + 1e-9F);
      const float weight = 1 / ((1 + stray) * (1 + stray));
      const cv::Vec4f a = (across * xx + down * xy) * weight;
      const cv::Vec4f b = (across * xy + down * yy) * weight;
      for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) normal(i, j) += a[i] * across[j] + b[i] * down[j];
      }
      right += (across * pull.x + down * pull.y) * weight;
    }
    if (!cv::Cholesky(normal.val, 4 * sizeof(float), 4, right.val, sizeof(float), 1))
      return likeness;
    fit = right;
  }
  const Vec2 step = kcf::extent_of(size_) / extent_of(last_[level]);
  const Similarity turn{fit[0] / middle.x, fit[1] / middle.x};
  motion = {motion.zoom + turn.zoom, motion.roll + turn.roll,
            motion.shift + Vec2{fit[2], fit[3]} * step - turn.at(middle * step)};
  return likeness;
}

// Version 1 watched the scene through filters. Its next frame is then the first that is compared.
void CameraMotion::transfer(const Archive& archive) {
  if (!archive.has("thumbnail", has_last_)) return;
  cv::Size size = size_;
  archive.field("width", size.width, 1, Frame::kMaxSide);
  archive.field("height", size.height, 1, Frame::kMaxSide);
  if (archive.loading()) fit_grid(size);
  cv::Mat1b grey(size_of(grid_));
  if (!archive.loading()) last_[0].convertTo(grey, CV_8U);
  archive.bytes("thumbnail", {grey.ptr<std::byte>(), grey.total()});
  grey.convertTo(last_[0], CV_32F);
  build(last_);
  has_last_ = true;
  archive.field("motion", motion_);
  archive.field("expected", expected_);
}

void transfer(const Archive& archive, Similarity& motion) {
  archive.field("zoom", motion.zoom, -kFarthest, kFarthest);
  archive.field("roll", motion.roll, -kFarthest, kFarthest);
  archive.field("shift", motion.shift);
}

}  // namespace kcf
