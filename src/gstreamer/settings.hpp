#pragma once

#include <gst/gst.h>

#include <string>

#include "kcf/mot.hpp"

namespace kcf::gstreamer {

/// The element's properties. Names are checked when it starts, as setting one cannot fail.
struct Settings {
  std::string preset = "standard";
  std::string backend = "cpu";
  std::string network;
  std::string start_score = "auto";
  int device = 0;
  int threads = 0;
  int min_detections = mot::Options().min_detections;
  int max_misses = mot::Options().max_misses;
  int max_lost_frames = mot::Options().max_lost_frames;
  int detector_interval = 0;
  bool smooth = true;
  bool camera_motion = true;

  static void install_properties(GObjectClass* object_class);
  void set(guint property, const GValue* value);
  void get(guint property, GValue* value) const;

  /// @throws InvalidArgument for an unknown name.
  mot::Options options() const;
};

}  // namespace kcf::gstreamer
