#include "track/block_alignment.hpp"

#include <opencv2/core.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "track/block_alignment.cpp"
#include <hwy/foreach_target.h>

#include "sampling/vector_lanes-inl.hpp"

KCF_LANES_BEGIN

void write_greys(const Pixel* pixels, int size, float* greys) {
  for_lanes(size, [&](int i, int count) KCF_LAMBDA {
    store(byte_value<3>(load(pixels + i, count)), greys + i, count);
  });
}

void write_half(const float* image, int width, int height, float* half) {
  for_lanes(width, height, [&](int x, int y, int count) KCF_LAMBDA {
    Floats parts[4];
    load_pairs(image + 2 * (2 * y * width + x), count, parts[0], parts[1]);
    load_pairs(image + 2 * ((2 * y + 1) * width + x), count, parts[2], parts[3]);
    store((parts[0] + parts[1] + parts[2] + parts[3]) * all(0.25F), half + y * width + x, count);
  });
}

/// What the blocks of an image say of their own shifts, with a lane for each block.
class Blocks {
 public:
  /// Lists the blocks that stay inside when they are moved by `motion`. `step` is a pixel's size in
  /// the frame.
  Blocks(const cv::Mat1f& before, const cv::Mat1f& after, Vec2 step, const Similarity& motion) {
    const Vec2 size = extent_of(before.size());
    const auto first = [](int side) { return 1 + (side - 2) % kSide / 2; };
    for (int y = first(before.rows); y + kSide < before.rows; y += kSide) {
      for (int x = first(before.cols); x + kSide < before.cols; x += kSide) {
        const Vec2 corner{1.0F * x, 1.0F * y};
        const Vec2 centre = corner + Vec2{kSide, kSide} * 0.5F;
        const Vec2 to = corner + motion.at(centre * step) / step;
        const bool inside =
            to.x >= 0 && to.y >= 0 && to.x + kSide < size.x && to.y + kSide < size.y;
        if (!inside) continue;
        const cv::Point whole(static_cast<int>(to.x), static_cast<int>(to.y));
        add_means(&before(y, x), &after(whole), to - Vec2{1.0F * whole.x, 1.0F * whole.y},
                  before.cols);
        x_[count_] = (2 * centre.x - size.x) / size.x;
        y_[count_++] = (2 * centre.y - size.y) / size.x;
      }
    }
    weigh();
  }

  /// The mean correlation of those that show something.
  float likeness() const { return likeness_; }

  /// Replaces `fit` by the least squares, reweighted against the blocks that stray from it by more
  /// than `tolerance`. It is zoom and roll as pixels at the image's side, and the shift of its
  /// middle.
  bool improve(cv::Vec4f& fit, float tolerance) const {
    Floats sums[4][5];  // the lower half of the normal equations, and their right side
    for (auto& row : sums) {
      for (Floats& sum : row) sum = all(0.0F);
    }
    for_lanes(count_, [&](int at, int count) KCF_LAMBDA {
      const auto of = [&](const float* values) KCF_LAMBDA { return load(values + at, count); };
      const Floats x = of(x_);
      const Floats y = of(y_);
      const Floats xx = of(terms_[kXX]);
      const Floats xy = of(terms_[kXY]);
      const Floats yy = of(terms_[kYY]);
      const Floats pull_x = of(terms_[kXError]);
      const Floats pull_y = of(terms_[kYError]);
      const Floats moved_x = x * all(fit[0]) - y * all(fit[1]) + all(fit[2]);
      const Floats moved_y = y * all(fit[0]) + x * all(fit[1]) + all(fit[3]);
      const Floats left_x = pull_x - xx * moved_x - xy * moved_y;
      const Floats left_y = pull_y - xy * moved_x - yy * moved_y;
      const Floats allowed = (xx + yy) * (xx + yy) * all(tolerance * tolerance / 4) + all(1e-9F);
      const Floats root = allowed / (allowed + left_x * left_x + left_y * left_y);
      const Floats weight = root * root;
      const Floats across[4] = {x, Neg(y), all(1.0F), all(0.0F)};
      const Floats down[4] = {y, x, all(0.0F), all(1.0F)};
      KCF_UNROLL
      for (int i = 0; i < 4; ++i) {
        const Floats a = (across[i] * xx + down[i] * xy) * weight;
        const Floats b = (across[i] * xy + down[i] * yy) * weight;
        KCF_UNROLL
        for (int j = 0; j <= i; ++j) sums[i][j] += a * across[j] + b * down[j];
        sums[i][4] += (across[i] * pull_x + down[i] * pull_y) * weight;
      }
    });
    // A little damping holds what the blocks leave open, and zoom and roll more than the shift.
    cv::Matx44f normal = cv::Matx44f::diag({0.1F, 0.1F, 0.01F, 0.01F});
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j <= i; ++j) normal(j, i) = normal(i, j) += lane_sum(sums[i][j]);
      fit[i] = lane_sum(sums[i][4]);
    }
    return cv::Cholesky(normal.val, 4 * sizeof(float), 4, fit.val, sizeof(float), 1);
  }

 private:
  static constexpr int kSide = 8;
  static constexpr int kMost = kMostAlignedPixels / (kSide * kSide);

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
  KCF_INLINE void add_means(const float* before, const float* after, Vec2 past,
                            std::ptrdiff_t pitch) {
    using Tag = hn::CappedTag<float, kSide>;
    using Row = hn::Vec<Tag>;
    const auto each = [](float value) KCF_LAMBDA { return hn::Set(Tag(), value); };
    const auto read = [](const float* from) KCF_LAMBDA { return hn::LoadU(Tag(), from); };
    const auto between = [&](const float* from) KCF_LAMBDA {
      return MulAdd(each(past.x), read(from + 1) - read(from), read(from));
    };
    Row sums[kTerms];
    KCF_UNROLL
    for (Row& sum : sums) sum = each(0);
    for (int x = 0; x < kSide; x += static_cast<int>(hn::MaxLanes(Tag()))) {
      Row lower = between(after + x);
      for (std::ptrdiff_t at = x; at < kSide * pitch; at += pitch) {
        const Row upper = lower;
        lower = between(after + at + pitch);
        const Row now = MulAdd(each(past.y), lower - upper, upper) - each(128);
        const Row old = read(before + at) - each(128);
        const Row dx = (read(before + at + 1) - read(before + at - 1)) * each(0.5F);
        const Row dy = (read(before + at + pitch) - read(before + at - pitch)) * each(0.5F);
        const Row terms[kTerms] = {
            old, now,     old * old, now * now, old * now,        dx,
            dy,  dx * dx, dx * dy,   dy * dy,   dx * (old - now), dy * (old - now)};
        KCF_UNROLL
        for (int term = 0; term < kTerms; ++term) sums[term] += terms[term];
      }
    }
    KCF_UNROLL
    for (int term = 0; term < kTerms; ++term)
      terms_[term][count_] = hn::GetLane(hn::SumOfLanes(Tag(), sums[term])) / (kSide * kSide);
  }

  /// Turns the means into each block's normal equations. Without its mean, a change of brightness
  /// pulls nowhere. Each block that shows something has one vote, whatever its contrast.
  KCF_INLINE void weigh() {
    Floats likeness = all(0.0F);
    Floats shown = all(0.0F);
    for_lanes(count_, [&](int at, int count) KCF_LAMBDA {
      const auto mean = [&](Term term) KCF_LAMBDA { return load(terms_[term] + at, count); };
      const auto covariance = [&](Term product, Term a, Term b)
                                  KCF_LAMBDA { return mean(product) - mean(a) * mean(b); };
      const Floats old = covariance(kOldOld, kOld, kOld);
      const Floats now = covariance(kNewNew, kNew, kNew);
      const Floats shows = IfThenElse(Max(old, now) < all(kFlatVariance), all(0.0F), all(1.0F));
      likeness += shows * covariance(kOldNew, kOld, kNew) / Sqrt(Max(old * now, all(1.0F)));
      shown += shows;
      const Floats xx = covariance(kXX, kX, kX);
      const Floats yy = covariance(kYY, kY, kY);
      const Floats vote = shows / (xx + yy + all(kFlatVariance));
      const Floats brighter = mean(kOld) - mean(kNew);
      store(xx * vote, terms_[kXX] + at, count);
      store(covariance(kXY, kX, kY) * vote, terms_[kXY] + at, count);
      store(yy * vote, terms_[kYY] + at, count);
      store((mean(kXError) - mean(kX) * brighter) * vote, terms_[kXError] + at, count);
      store((mean(kYError) - mean(kY) * brighter) * vote, terms_[kYError] + at, count);
    });
    if (lane_sum(shown) > 0) likeness_ = lane_sum(likeness) / lane_sum(shown);
  }

  int count_ = 0;
  float likeness_ = 1;
  float x_[kMost];  ///< Their centres from the image's middle, in halves of its width.
  float y_[kMost];
  float terms_[kTerms][kMost];
};

float step_motion(const cv::Mat1f& before, const cv::Mat1f& after, Vec2 frame, Similarity& motion) {
  constexpr float kStray = 0.08F;  // How far a block of the background is from the fit, in pixels.
  const Vec2 step = frame / extent_of(before.size());
  const Blocks blocks(before, after, step, motion);
  cv::Vec4f fit;
  for (const float tolerance : {8 * kStray, 3 * kStray, kStray, kStray}) {
    if (!blocks.improve(fit, tolerance)) return blocks.likeness();
  }
  const float half_width = 0.5F * static_cast<float>(before.cols);
  const Similarity turn{fit[0] / half_width, fit[1] / half_width};
  motion = {motion.zoom + turn.zoom, motion.roll + turn.roll,
            motion.shift + Vec2{fit[2], fit[3]} * step - turn.at(frame * 0.5F)};
  return blocks.likeness();
}

KCF_LANES_END

#if HWY_ONCE
namespace kcf {

HWY_EXPORT(write_greys);
HWY_EXPORT(write_half);
HWY_EXPORT(step_motion);

void take_greys(const Pixel* pixels, cv::Mat1f& greys) {
  HWY_DYNAMIC_DISPATCH(write_greys)(pixels, greys.rows * greys.cols, greys[0]);
}

void halve(const cv::Mat1f& image, cv::Mat1f& half) {
  HWY_DYNAMIC_DISPATCH(write_half)(image[0], half.cols, half.rows, half[0]);
}

float align_blocks(const cv::Mat1f& before, const cv::Mat1f& after, Vec2 frame,
                   Similarity& motion) {
  return HWY_DYNAMIC_DISPATCH(step_motion)(before, after, frame, motion);
}

}  // namespace kcf
#endif
