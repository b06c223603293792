#pragma once

#include <gst/gst.h>

#include <memory>
#include <optional>
#include <vector>

#include "kcf/mot.hpp"

namespace kcf::gstreamer {

/// One of the ways in which buffers carry boxes. A class is the quark of its name, and the ids that
/// are attached count from 1.
class Metadata {
 public:
  virtual ~Metadata() = default;

  /// Empty if no detector has left such metadata on the buffer.
  virtual std::optional<std::vector<mot::Detection>> read(GstBuffer* buffer) = 0;

  /// Adds tracks to the buffer that was last read, which holds a frame of `size`. One that
  /// has a detection is attached to that, so that each object is there once.
  virtual void attach(GstBuffer* buffer, cv::Size size, const std::vector<mot::Track>& tracks) = 0;
};

/// `GstVideoRegionOfInterestMeta`.
std::unique_ptr<Metadata> region_metadata();

/// `GstAnalyticsRelationMeta`. It is built where GStreamer has that.
std::unique_ptr<Metadata> analytics_metadata();

}  // namespace kcf::gstreamer
