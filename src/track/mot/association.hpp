#pragma once

#include <memory>
#include <vector>

#include "track/mot/assignment.hpp"
#include "track/mot/track_record.hpp"

namespace kcf::mot {

using TrackList = std::vector<std::unique_ptr<TrackRecord>>;

/// Matches one frame's detections to one source's tracks, in one assignment. A pair is worth the
/// logarithm of how much likelier the detection is if it is the track's, than if it is of something
/// new and the track was missed (Reid 1979).
class Association {
 public:
  Association(Scene& scene, bool across_classes) : scene_(scene), across_classes_(across_classes) {}

  /// Sets the tracks' `measurement` and the measurements' `track`. `looks` are beside the
  /// measurements, or empty.
  void match(const TrackList& tracks, Detections& detections, std::span<const Look> looks);

 private:
  void add_edges(int row, const TrackRecord& track, const Detections& detections,
                 std::span<const Look> looks);

  Scene& scene_;
  bool across_classes_;
  std::array<float, 3> rarity_{};  ///< Minus the logarithm of the births' density, by strength.
  std::vector<Edge> edges_;
};

}  // namespace kcf::mot
