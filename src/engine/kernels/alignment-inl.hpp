// Compares the grey cells of a box with cells that were kept, and tells how the box has moved since
// by one step of Lucas and Kanade's method.
#if defined(KCF_ENGINE_ALIGNMENT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_ALIGNMENT_INL
#undef KCF_ENGINE_ALIGNMENT_INL
#else
#define KCF_ENGINE_ALIGNMENT_INL
#endif

#include "engine/kernels/arithmetic-inl.hpp"

KCF_LANES_BEGIN

/// A small motion of a box's content, in cells, as a share of its size, and in radians.
struct Misalignment {
  Vec2 shift;
  float growth;
  float turn;
  float explained;  ///< The part of the cells' squared change that it accounts for.
};

/// The whole team makes it, and calls its functions.
class Alignment {
 public:
  /// Compares the cells of `kept` within `half` of `centre`, which counts from the grid's middle,
  /// with those of `now` that lie `offset` further.
  KCF_INLINE Alignment(Grid grid, const float* kept, const float* now, Vec2 half, Vec2 offset,
                       Vec2 centre = {0, 0})
      : pitch_(grid.width),
        fraction_{offset.x - floorf(offset.x), offset.y - floorf(offset.y)},
        columns_(span(grid.width, half.x, offset.x, centre.x)),
        rows_(span(grid.height, half.y, offset.y, centre.y)),
        kept_(kept),
        now_(now),
        shift_(static_cast<int>(floorf(offset.y)) * pitch_ + static_cast<int>(floorf(offset.x))) {
    // Counted from a cell of the box, so that the squares of a faint one keep their digits.
    const float base = kept[grid.height / 2 * pitch_ + grid.width / 2];
    Floats parts[5] = {all(0.0F), all(0.0F), all(0.0F), all(0.0F), all(0.0F)};
    for_cells([&](int at, int /*x*/, int /*y*/, int count) KCF_LAMBDA {
      const Floats grey = only(count, load(kept_ + at) - all(base));
      const Floats change = only(count, change_at(at));
      parts[0] += grey;
      parts[1] += grey * grey;
      parts[2] += change;
      parts[3] += change * change;
      parts[4] += grey * change;
    });
    float sums[5];
    KCF_UNROLL
    for (int k = 0; k < 5; ++k) sums[k] = lane_sum(parts[k]);
    team_sums(sums);
    spread_ = fmaxf(sums[1] - sums[0] * sums[0] / cells(), 0);
    change_ = sums[3];
    const float covariance = sums[4] - sums[0] * sums[2] / cells();
    gain_ = covariance / fmaxf(spread_, kTiny);
    bias_ = (sums[2] - gain_ * sums[0]) / cells() - gain_ * base;
    residual_ = fmaxf(change_ - sums[2] * sums[2] / cells() - gain_ * covariance, 0);
  }

  KCF_INLINE float cells() const { return fmaxf(1.0F * columns_.count * rows_.count, 1); }

  /// Sums of squares: of the kept cells about their mean, of their change, and of what is left of
  /// that without a change of brightness and contrast.
  KCF_INLINE float spread() const { return spread_; }
  KCF_INLINE float change() const { return change_; }
  KCF_INLINE float residual() const { return residual_; }

  /// Whether the new cells show nothing, but for a level or two of grey.
  KCF_INLINE bool is_blank() const {
    constexpr float kFlat = 1.0F / (255 * 255);
    return (1 + gain_) * (1 + gain_) * spread_ + residual_ < kFlat * cells();
  }

  /// Pearson's, between the two sets of cells. It is 0 for a flat box.
  KCF_INLINE float correlation() const {
    const float contrast = 1 + gain_;
    return contrast * sqrtf(spread_ / (contrast * contrast * spread_ + residual_ + kTiny));
  }

  /// Fits each kind of motion to the residual on its own. `aspect` is a cell's width over its
  /// height in the frame.
  KCF_INLINE Misalignment misalignment(float aspect) const {
    Floats products[4] = {all(0.0F), all(0.0F), all(0.0F), all(0.0F)};
    Floats squares[4] = {all(0.0F), all(0.0F), all(0.0F), all(0.0F)};
    for_cells([&](int at, int x, int y, int count) KCF_LAMBDA {
      const Floats residual = change_at(at) - MulAdd(load(kept_ + at), all(gain_), all(bias_));
      const Floats across = (load(kept_ + at - 1) - load(kept_ + at + 1)) * all(0.5F);
      const Floats down = (load(kept_ + at - pitch_) - load(kept_ + at + pitch_)) * all(0.5F);
      const Floats u = counting(x) - all(columns_.middle);
      const Floats v = all(static_cast<float>(y) - rows_.middle);
      const Floats effects[4] = {across, down, across * u + down * v,
                                 down * u * all(aspect) - across * v * all(1 / aspect)};
      KCF_UNROLL
      for (int k = 0; k < 4; ++k) {
        products[k] += only(count, effects[k] * residual);
        squares[k] += only(count, effects[k] * effects[k]);
      }
    });
    float product[4];
    float square[4];
    KCF_UNROLL
    for (int k = 0; k < 4; ++k) {
      product[k] = lane_sum(products[k]);
      square[k] = lane_sum(squares[k]);
    }
    team_sums(product);
    team_sums(square);
    float steps[4];
    float explained = 0;
    KCF_UNROLL
    for (int k = 0; k < 4; ++k) {
      const float step = product[k] / (square[k] + kTiny);
      explained += step * product[k];
      steps[k] = step / fmaxf(1 + gain_, 0.1F);
    }
    return {{steps[0], steps[1]}, steps[2], steps[3], explained};
  }

 private:
  static constexpr float kTiny = 1e-6F;

  struct Span {
    int first;
    int count;
    float middle;  ///< Of the grid.
  };

  /// The cells along one axis that have all the neighbours which are read.
  static KCF_INLINE Span span(int size, float half, float offset, float centre) {
    const float middle = 0.5F * static_cast<float>(size - 1);
    const auto shift = static_cast<int>(floorf(offset));
    const int first = std::max(static_cast<int>(fmaxf(middle + 1 - half + centre, 1)), -shift);
    const int after = static_cast<int>(fmaxf(middle + 1 - half - centre, 1));
    const int end = std::min(size - after, size - 1 - shift);
    return {first, std::max(end - first, 0), middle};
  }

  /// Loads are whole vectors, which may run on into the array after the cells. This drops the lanes
  /// past `count`.
  static KCF_INLINE Floats only(int count, Floats v) {
    return IfThenElse(counting(0) < all(1.0F * count), v, all(0.0F));
  }

  template <typename Body>
  KCF_INLINE void for_cells(const Body& body) const {
    if (columns_.count == 0) return;
    for_lanes(columns_.count, rows_.count, [&](int column, int row, int count) KCF_LAMBDA {
      const int x = columns_.first + column;
      const int y = rows_.first + row;
      body(y * pitch_ + x, x, y, count);
    });
  }

  KCF_INLINE Floats change_at(int at) const {
    const float* upper = now_ + (at + shift_);
    const float* lower = upper + pitch_;
    const Floats across = all(fraction_.x);
    return mix(mix(load(upper), load(upper + 1), across), mix(load(lower), load(lower + 1), across),
               all(fraction_.y)) -
           load(kept_ + at);
  }

  int pitch_;
  Vec2 fraction_;
  Span columns_;
  Span rows_;
  const float* kept_;
  const float* now_;
  int shift_;
  float spread_;
  float change_;
  float residual_;
  float gain_;  ///< The change is about `gain_` times the kept cells, plus `bias_`.
  float bias_;
};

/// The grey cells of a search's window number `hypothesis`.
KCF_INLINE const float* cells_of(const Work& work, int hypothesis) {
  return work.scratch.cell_grey + hypothesis * work.scratch_stride;
}

/// A cell's width over its height in the frame.
KCF_INLINE float cell_aspect(const Recipe& recipe, const TargetState& state) {
  const Vec2 cell = state.pose.size / box_cells(recipe, state);
  return cell.x / cell.y;
}

KCF_LANES_END

#endif
