#pragma once

#include <gst/gst.h>

#include <map>
#include <string>

#include "kcf/mot.hpp"

namespace kcf::gstreamer {

/// The element's properties: its own two, and the table of options. Values are checked when it
/// starts, as setting one cannot fail.
class Settings {
 public:
  static constexpr int kAutomatic = -1;  ///< Of the detector's interval.

  static void install_properties(GObjectClass* object_class);
  void set(guint property, const GValue* value);
  void get(guint property, GValue* value) const;

  /// @throws InvalidArgument for a wrong value.
  mot::Options options() const;

  int detector_interval() const { return detector_interval_; }

 private:
  std::string preset_ = "standard";
  int detector_interval_ = kAutomatic;
  std::map<guint, std::string> given_;  ///< The options that were set, as they are spelt.
};

}  // namespace kcf::gstreamer
