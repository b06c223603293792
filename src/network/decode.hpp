#pragma once

#include "network/job.hpp"

namespace kcf::network {

/// The box that one cell of a search proposes.
struct Candidate {
  Vec2 centre;  ///< In image pixels.
  Vec2 size;    ///< In image pixels.
  float score;  ///< The network's own, in [0, 1].
  float
      penalty;   ///< 1 for the size that was searched for, and less as size or aspect ratio differ.
  float window;  ///< 1 in the middle of the grid, and 0 at the published one's border.
};

/// Cell number `cell` of what a search round `centre` for a target of `size` found.
KCF_HOST_DEVICE Candidate decode(const Constants& constants, Vec2 centre, Vec2 size,
                                 const Output& output, int cell) {
  const int middle = constants.grid / 2;
  const int row = cell / constants.grid;
  const int column = cell % constants.grid;
  const Distances to = output.boxes[cell];
  const Vec2 shift{kStride * (column - middle) + 0.5F * (to.right - to.left),
                   kStride * (row - middle) + 0.5F * (to.bottom - to.top)};
  const Vec2 extent{to.left + to.right, to.top + to.bottom};

  const auto change = [](float ratio) { return fmaxf(ratio, 1 / ratio); };
  const float changes = change(context_side(extent) / kTemplateSide) *
                        change((size.x * extent.y) / (size.y * extent.x));
  // A smaller crop has the middle of the published window.
  const int cut = kSearchGrid - constants.search_grid;
  const auto hann = [&](int n) {
    return 0.5F - 0.5F * cosf(kPi * (2 * n + cut) / (constants.grid + cut - 1));
  };
  const float scale = crop_scale(size);
  return {centre + shift * scale, extent * scale, output.scores[cell],
          expf(-constants.shape_penalty * (changes - 1)), hann(row) * hann(column)};
}

/// What NanoTrack ranks the cells by, in [0, 1].
KCF_HOST_DEVICE float windowed_score(const Constants& constants, const Candidate& candidate) {
  return (1 - constants.window_weight) * candidate.penalty * candidate.score +
         constants.window_weight * candidate.window;
}

/// `size` after NanoTrack's step towards the winning candidate's.
KCF_HOST_DEVICE Vec2 smoothed_size(const Constants& constants, Vec2 size, const Candidate& winner) {
  return size + (winner.size - size) * (constants.size_rate * winner.penalty * winner.score);
}

}  // namespace kcf::network
