#include "track/long_term/sweep.hpp"

#include <algorithm>
#include <array>

namespace kcf {
namespace {

constexpr std::array kScales{1.0F, 1.5F, 1.0F, 0.67F, 1.0F, 1.5F, 2.25F, 1.0F, 0.67F, 1.0F, 0.45F};

/// Tiles overlap by the largest window of a scan. Half of it may also lie outside the frame.
constexpr float kOverlapCells = kWindowCells + 1;

/// A pass over a frame for a tiny box looks for a larger one instead, so that it ends.
constexpr float kMostCellsAcross = 1024;

/// The frame's pixels to a cell of a search.
Vec2 cell_of(const Pose& box) { return box.size * (kCell / kBoxPixels); }

Grid grid_of(Vec2 cells) {
  return {static_cast<int>(std::ceil(cells.x)), static_cast<int>(std::ceil(cells.y))};
}

}  // namespace

Region region_around(const Pose& expected, float boxes, Vec2 frame) {
  const Vec2 cell = cell_of(expected);
  const Vec2 room = frame / cell + Vec2{kOverlapCells, kOverlapCells} * 0.5F;
  const auto cells = [&](float most) {
    return std::max(std::min(boxes * kBoxPixels / kCell, most), kOverlapCells + 1);
  };
  const Grid grid = grid_of({cells(room.x), cells(room.y)});
  const Vec2 play = (room - grid.extent()) * cell * 0.5F;
  const auto within = [](float at, float side, float reach) {
    return side / 2 + clamped(at - side / 2, -std::max(reach, 0.0F), std::max(reach, 0.0F));
  };
  const Vec2 centre{within(expected.centre.x, frame.x, play.x),
                    within(expected.centre.y, frame.y, play.y)};
  return {{centre, expected.size, expected.angle}, grid};
}

Region Sweep::next(const Pose& expected, Vec2 frame) {
  if (tiles_.empty()) {
    Pose box = expected;
    box.size = box.size * kScales[passes_++ % kScales.size()];
    const Vec2 least = frame * (kBoxPixels / kCell / kMostCellsAcross);
    box.size = box.size * std::max({least.x / box.size.x, least.y / box.size.y, 1.0F});
    const Vec2 cell = cell_of(box);
    // The cells over which the windows' centres range.
    const Vec2 whole = frame / cell - Vec2{kOverlapCells, kOverlapCells} * 0.5F;
    const Vec2 range{std::max(whole.x, 1.0F), std::max(whole.y, 1.0F)};
    Vec2 parts{1, 1};
    Grid grid{};
    for (;;) {
      grid = grid_of(range / parts + Vec2{kOverlapCells, kOverlapCells});
      if (grid.cells() <= kTileCells && std::max(grid.width, grid.height) * kCell <= kMaxPatchSide)
        break;
      ++(grid.width > grid.height ? parts.x : parts.y);
    }
    for (int i = 0; i < static_cast<int>(parts.x * parts.y); ++i) {
      const auto [row, column] = std::div(i, static_cast<int>(parts.x));
      const Vec2 place = Vec2{column + 0.5F, row + 0.5F} / parts - Vec2{0.5F, 0.5F};
      box.centre = frame * 0.5F + place * range * cell;
      tiles_.push_back({box, grid});
    }
    std::ranges::stable_sort(tiles_, std::greater(), [&](const Region& tile) {
      const Vec2 away = tile.box.centre - expected.centre;
      return away.x * away.x + away.y * away.y;
    });
  }
  const Region tile = tiles_.back();
  tiles_.pop_back();
  return tile;
}

}  // namespace kcf
