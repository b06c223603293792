#include "track/camera_motion.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "track/saving/fields.hpp"

namespace kcf {
namespace {

/// A thumbnail has about so many cells, and its pixels are as near to square as that allows.
constexpr float kCells = 32 * 18;
constexpr float kLeastColumns = 12;
constexpr float kMostColumns = 48;
static_assert((kCells + kLeastColumns + kMostColumns) * kCell * kCell <= kMostAlignedPixels);

/// Below these likenesses, the picture has moved too far to be followed from the last motion, and
/// it is another scene.
constexpr float kFollowed = 0.6F;
constexpr float kSameScene = 0.3F;

/// In a thumbnail's pixels: the motion below which the camera is still.
constexpr float kStill = 0.02F;

/// Of two values the one nearer to 0, or 0 if they differ in sign.
float minmod(float a, float b) { return a * b <= 0 ? 0 : std::abs(a) < std::abs(b) ? a : b; }

Vec2 extent_of(const cv::Mat& image) { return kcf::extent_of(image.size()); }

float variance_of(const cv::Mat1f& image) {
  float sum = 0;
  float squares = 0;
  const float* greys = image[0];
  const int size = image.rows * image.cols;
#pragma omp simd reduction(+ : sum, squares)
  for (int i = 0; i < size; ++i) {
    sum += greys[i];
    squares += greys[i] * greys[i];
  }
  const auto count = static_cast<float>(size);
  return (squares - sum * sum / count) / count;
}

}  // namespace

Patch CameraMotion::look(int frame, cv::Size size) {
  if (size != size_) fit_grid(size);
  return whole_frame(frame, kcf::extent_of(size), grid_);
}

void CameraMotion::fit_grid(cv::Size size) {
  reset();
  size_ = size;
  const float width = clamped(std::sqrt(kCells * static_cast<float>(size.aspectRatio())),
                              kLeastColumns, kMostColumns);
  grid_ = {cvRound(width), cvRound(kCells / width)};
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
void CameraMotion::build(Pyramid& pyramid) {
  for (int level = 1; level < kLevels; ++level) halve(pyramid[level - 1], pyramid[level]);
}

void CameraMotion::estimate(const Pixel* pixels) {
  take_greys(pixels, now_[0]);
  build(now_);
  const Similarity before = std::exchange(motion_, {});
  likeness_ = 1;
  // A blank frame, as in a flash or a fade, leaves the last one to compare the next with.
  const bool blank = variance_of(now_[kLevels - 1]) < kFlatVariance;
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

float CameraMotion::refine(int level, Similarity& motion) const {
  return align_blocks(last_[level], now_[level], kcf::extent_of(size_), motion);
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
