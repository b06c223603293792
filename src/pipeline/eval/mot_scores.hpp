#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <opencv2/core/types.hpp>
#include <vector>

// The scores of multi-object tracking, as TrackEval (Luiten and Hoffhues 2020) computes them for
// MOTChallenge.

namespace kcf {

/// An object's label in one frame, or a track's box.
struct IdBox {
  enum class Role {
    counts,
    ignored,    ///< A label that need not be found.
    distractor  ///< Nor does a box on it count as false.
  };

  std::int64_t id;
  cv::Rect2d box;
  Role role = Role::counts;
};

using BoxesByFrame = std::map<std::size_t, std::vector<IdBox>>;

/// The counts behind the scores, which are shares in 0..1. The sum of several sequences' pools
/// them.
struct MotTally {
  /// HOTA (Luiten et al. 2021) is the mean over overlaps of 0.05, 0.1, ..., 0.95.
  static constexpr int kLevels = 19;

  double detection(int level) const;
  double association(int level) const;
  double hota(int level) const;
  double mean(double (MotTally::*score)(int) const) const;

  double mota() const;  ///< Bernardin and Stiefelhagen 2008
  double idf1() const;  ///< Ristani et al. 2016

  MotTally& operator+=(const MotTally& other);

  double labels = 0;
  double boxes = 0;
  std::array<double, kLevels> matches{};
  std::array<double, kLevels> alignment{};  ///< The sum of the matches' association scores.
  double clear_matches = 0;
  double switches = 0;
  double id_matches = 0;
};

/// No id may come twice in a frame.
MotTally tally_tracks(const BoxesByFrame& labels, const BoxesByFrame& tracks);

}  // namespace kcf
