#include "tracks.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

#include "core/text.hpp"

namespace kcf::python {
namespace {

using TrackRow = std::array<double, 14>;

TrackRow row_of(const mot::Track& track) {
  return {static_cast<double>(track.source),
          static_cast<double>(track.id),
          track.box.x,
          track.box.y,
          track.box.br().x,
          track.box.br().y,
          static_cast<double>(track.class_id),
          track.score,
          track.confidence,
          static_cast<double>(track.detection),
          track.velocity.x,
          track.velocity.y,
          static_cast<double>(track.age),
          track.angle};
}

}  // namespace

std::vector<mot::Detection> detections_in(const DetectionRows& rows) {
  const std::size_t columns = rows.shape(1);
  require(columns >= 4 && columns <= 6, "detections must have 4 to 6 columns, got ", columns);
  std::vector<mot::Detection> found(rows.shape(0));
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double* row = rows.data() + columns * i;
    // Corners the wrong way round must stay an empty box.
    found[i].box = cv::Rect2d(row[0], row[1], row[2] - row[0], row[3] - row[1]);
    if (columns > 4) found[i].score = static_cast<float>(row[4]);
    if (columns < 6) continue;
    if (!std::isfinite(row[5])) {
      found[i].score = NAN;  // It is as unfit as one with such a score.
      continue;
    }
    found[i].class_id = static_cast<int>(std::clamp<double>(row[5], -INT_MAX, INT_MAX));
    require(found[i].class_id == row[5], "a class must be a whole number of 32 bits, got ", row[5],
            "; it comes after the score");
  }
  return found;
}

nb::object table_of(std::span<const mot::Track> tracks) {
  auto* rows = new TrackRow[tracks.size() + 1];  // Even without tracks there is one to point at.
  const nb::capsule owner(rows, [](void* own) noexcept { delete[] static_cast<TrackRow*>(own); });
  std::ranges::transform(tracks, rows, row_of);
  return nb::ndarray<nb::numpy, double>(rows, {tracks.size(), TrackRow().size()}, owner).cast();
}

std::vector<mot::Track> tracks_in(nb::handle table) {
  const auto rows = nb::cast<
      nb::ndarray<const double, nb::shape<-1, TrackRow().size()>, nb::c_contig, nb::device::cpu>>(
      table);
  std::vector<mot::Track> tracks(rows.shape(0));
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const auto& [source, id, x1, y1, x2, y2, class_id, score, confidence, detection, vx, vy, age,
                 angle] = *reinterpret_cast<const TrackRow*>(&rows(i, 0));
    tracks[i].id = static_cast<TargetId>(id);
    tracks[i].box = cv::Rect2d(x1, y1, x2 - x1, y2 - y1);
    tracks[i].class_id = static_cast<int>(class_id);
    tracks[i].confidence = static_cast<float>(confidence);
    tracks[i].detection = static_cast<int>(detection);
    tracks[i].angle = static_cast<float>(angle);
  }
  return tracks;
}

nb::object rows_of(const std::vector<mot::Detection>& boxes) {
  std::vector<std::array<double, 6>> rows;
  rows.reserve(boxes.size() + 1);
  for (const auto& [box, score, class_id] : boxes) {
    rows.push_back({box.x, box.y, box.br().x, box.br().y, score, static_cast<double>(class_id)});
  }
  return array_of(std::move(rows));
}

}  // namespace kcf::python
