#pragma once

#include "datasets/tables/detections.hpp"

namespace kcf::io {

/// A whole file with classes of its own.
inline Detections parse_detections(std::string_view content, std::string_view name,
                                   double min_score, const FrameList& images = {},
                                   std::string_view columns = {}) {
  ClassNumbers classes;
  DetectionReader reader(min_score, images, columns, classes);
  reader.read(content, name);
  return std::move(reader.detections());
}

}  // namespace kcf::io
