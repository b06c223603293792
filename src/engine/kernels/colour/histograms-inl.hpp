// The colour model: histograms of the target and its surroundings that say how likely a colour is
// to be the target's (Staple, Bertinetto et al. 2016).
#if defined(KCF_ENGINE_COLOUR_HISTOGRAMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_COLOUR_HISTOGRAMS_INL
#undef KCF_ENGINE_COLOUR_HISTOGRAMS_INL
#else
#define KCF_ENGINE_COLOUR_HISTOGRAMS_INL
#endif

#include "engine/kernels/reduction-inl.hpp"

KCF_LANES_BEGIN

/// Calls `body(bins)` with the colours that the histograms take of the cells from (x, y).
template <typename Body>
KCF_INLINE void for_cell_colours(const Scratch& scratch, Grid grid, int x, int y, int count,
                                 const Body& body) {
  KCF_UNROLL
  for (int plane = 0; plane < 2; ++plane) {
    const Ints two = load(scratch.colour_bins + plane * grid.cells() + y * grid.width + x, count);
    body(low_half(two));
    body(high_half(two));
  }
}

/// Writes and returns the likelihood that the colours of the cells from (x, y) are the target's.
KCF_INLINE Floats rate_colours(Grid grid, const Work& work, int x, int y, int count) {
  Floats sum = all(0.0F);
  for_cell_colours(work.scratch, grid, x, y, count, [&](Ints bins) KCF_LAMBDA {
    sum += gather(work.model.colour_likelihood, bins);
  });
  const Floats likelihood = sum * all(1.0F / kCell);
  store(likelihood, work.scratch.likelihood + y * grid.width + x, count);
  return likelihood;
}

/// The target's colours come from this share of each side of the box, and the background's from a
/// band around it that is this share of half its mean side wide.
constexpr float kInnerShare = 0.85F;
constexpr float kBandShare = 0.8F;

/// Counts the colours of the inner part of the box at the progress's offset, and of a band round
/// it.
KCF_INLINE void count_colours(const Recipe& recipe, const Work& work) {
  const Grid grid = recipe.grid;
  std::int32_t* counts = work.scratch.colour_counts;
  for_lanes(2 * kColourBins, [&](int i, int) KCF_LAMBDA { store(all(0), counts + i); });
  team_sync();

  const Vec2 half = box_cells(recipe, work.job->state) * 0.5F;
  const Vec2 inner{fmaxf(kInnerShare * half.x, 0.6F), fmaxf(kInnerShare * half.y, 0.6F)};
  const float band = fmaxf(kBandShare * sqrtf(half.x * half.y), 1);
  const Vec2 centre = grid.extent() * 0.5F + work.progress->offset - Vec2{0.5F, 0.5F};
  Floats cells[2] = {all(0.0F), all(0.0F)};
  for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
    const Floats dx =
        IfThenElse(counting(0) < all(1.0F * count), Abs(counting(x) - all(centre.x)), all(1e9F));
    const float dy = fabsf(static_cast<float>(y) - centre.y);
    if (dy - half.y >= band) return;
    const auto is_target = Max(dx - all(inner.x), all(dy - inner.y)) < all(0.0F);
    const Floats outside = Max(dx - all(half.x), all(dy - half.y));
    const auto is_near = Abs(outside - all(0.5F * band)) < all(0.5F * band);
    const Floats histogram =
        IfThenElse(is_target, all(1.0F), IfThenElse(is_near, all(2.0F), all(0.0F)));
    // Negative for a cell that counts in neither.
    const Ints start = truncated(histogram * all(1.0F * kColourBins)) - all(kColourBins);
    cells[0] += IfThenElse(is_target, all(1.0F), all(0.0F));
    cells[1] += IfThenElse(histogram > all(1.0F), all(1.0F), all(0.0F));
    for_cell_colours(work.scratch, grid, x, y, count,
                     [&](Ints bins) KCF_LAMBDA { team_count(counts, start + bins); });
  });
  float totals[2] = {lane_sum(cells[0]), lane_sum(cells[1])};
  team_sums(totals);
  if (is_leader()) {
    work.progress->target_share = 1 / (kCell * fmaxf(totals[0], 1));
    work.progress->background_share = 1 / (kCell * fmaxf(totals[1], 1));
  }
  team_sync();
}

/// Calls `body(bin, target, background)` with the counts as shares.
template <typename Body>
KCF_INLINE void for_counted_colours(const Work& work, const Body& body) {
  const std::int32_t* counts = work.scratch.colour_counts;
  const Floats target_share = all(work.progress->target_share);
  const Floats background_share = all(work.progress->background_share);
  for_lanes(kColourBins, [&](int bin, int) KCF_LAMBDA {
    body(bin, to_float(load(counts + bin)) * target_share,
         to_float(load(counts + kColourBins + bin)) * background_share);
  });
}

/// Gives `Observation::colour_overlap` and `colour_contrast` for the counted colours.
KCF_INLINE void compare_colours(const Work& work, float& overlap, float& contrast) {
  Floats overlaps = all(0.0F);
  Floats contrasts = all(0.0F);
  for_counted_colours(work, [&](int bin, Floats target, Floats background) KCF_LAMBDA {
    overlaps += Sqrt(target * load(work.model.confident_colours + bin));
    contrasts += load(work.model.colour_likelihood + bin) * (target - background);
  });
  overlap = lane_sum(overlaps);
  contrast = lane_sum(contrasts);
}

KCF_INLINE void learn_colours(const Recipe& recipe, const Work& work) {
  const Blend confident = confident_blend(work);
  const Blend blend(work, recipe.colour.learning_rate);
  const Model& model = work.model;
  for_counted_colours(work, [&](int bin, Floats target, Floats background) KCF_LAMBDA {
    confident.into(model.confident_colours + bin, target);
    target = blend.into(model.target_colours + bin, target);
    background = blend.into(model.background_colours + bin, background);
    store(target / (target + background + all(1e-4F)), model.colour_likelihood + bin);
  });
}

KCF_LANES_END

#endif
