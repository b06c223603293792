#pragma once

#include <vector>

#include "track/long_term/detector.hpp"

namespace kcf {

/// The region of `boxes` box sides across around `expected`, moved or cut to fit the frame.
Region region_around(const Pose& expected, float boxes, Vec2 frame);

/// Goes over the whole frame a tile at a time, outwards from where the target should be. Each pass
/// looks for another size, and every other one for the last known.
class Sweep {
 public:
  /// The most cells of a tile.
  static constexpr int kTileCells = 110 * 66;

  Region next(const Pose& expected, Vec2 frame);
  void restart() { *this = {}; }
  void transfer(const Archive& archive);

 private:
  std::vector<Region> tiles_;  ///< What is left of the pass, the nearest last.
  unsigned passes_ = 0;
};

}  // namespace kcf
