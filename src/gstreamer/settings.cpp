#include "gstreamer/settings.hpp"

#include <array>
#include <limits>
#include <variant>

#include "core/text.hpp"

namespace kcf::gstreamer {
namespace {

struct Property {
  const char* name;
  std::variant<std::string Settings::*, int Settings::*, bool Settings::*> member;
  const char* help;
};

// Their ids count from 1.
constexpr std::array<Property, 12> kProperties{{
    {"preset", &Settings::preset, "classic, standard, accurate or hybrid"},
    {"backend", &Settings::backend, "Where the filters run, as kcf info lists them"},
    {"network", &Settings::network, "The folder with the network of the preset hybrid"},
    {"start-score", &Settings::start_score,
     "Detections that score this much start tracks: a number, any, or auto to suit the detector"},
    {"device", &Settings::device, "The GPU's number"},
    {"threads", &Settings::threads, "Threads on the CPU; 0 is all cores"},
    {"min-detections", &Settings::min_detections, "Report a track from its Nth detection in a row"},
    {"max-misses", &Settings::max_misses, "Runs of the detector in a row that may miss a track"},
    {"max-lost-frames", &Settings::max_lost_frames, "How long a lost track keeps its id"},
    {"detector-interval", &Settings::detector_interval,
     "Take the Nth frame in a row without metadata as one in which the detector found nothing; 0 "
     "is never"},
    {"smooth", &Settings::smooth, "Blend a detection with the track's motion and filter"},
    {"camera-motion", &Settings::camera_motion, "Make up for the camera's motion"},
}};

constexpr auto kFlags =
    static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY);

GParamSpec* describe(const Property& property, const std::string& usual) {
  return g_param_spec_string(property.name, property.name, property.help, usual.c_str(), kFlags);
}
GParamSpec* describe(const Property& property, int usual) {
  return g_param_spec_int(property.name, property.name, property.help, 0, G_MAXINT, usual, kFlags);
}
GParamSpec* describe(const Property& property, bool usual) {
  return g_param_spec_boolean(property.name, property.name, property.help, usual ? TRUE : FALSE,
                              kFlags);
}

void take(const GValue* value, std::string& member) {
  const char* words = g_value_get_string(value);
  member = words != nullptr ? words : "";
}
void take(const GValue* value, int& member) { member = g_value_get_int(value); }
void take(const GValue* value, bool& member) { member = g_value_get_boolean(value) != FALSE; }

void give(GValue* value, const std::string& member) { g_value_set_string(value, member.c_str()); }
void give(GValue* value, int member) { g_value_set_int(value, member); }
void give(GValue* value, bool member) { g_value_set_boolean(value, member ? TRUE : FALSE); }

std::optional<float> parse_start_score(const std::string& word) {
  if (word == "auto") return std::nullopt;
  if (word == "any") return -std::numeric_limits<float>::infinity();
  char* end = nullptr;
  const double score = g_ascii_strtod(word.c_str(), &end);
  require(!word.empty() && *end == '\0', "start-score must be a number, any or auto, got '", word,
          "'");
  return static_cast<float>(score);
}

}  // namespace

void Settings::install_properties(GObjectClass* object_class) {
  const Settings usual;
  guint id = 0;
  for (const Property& property : kProperties) {
    g_object_class_install_property(
        object_class, ++id,
        std::visit([&](auto member) { return describe(property, usual.*member); },
                   property.member));
  }
}

void Settings::set(guint property, const GValue* value) {
  std::visit([&](auto member) { take(value, this->*member); }, kProperties[property - 1].member);
}

void Settings::get(guint property, GValue* value) const {
  std::visit([&](auto member) { give(value, this->*member); }, kProperties[property - 1].member);
}

mot::Options Settings::options() const {
  mot::Options options;
  options.filter = Options(parse_preset(preset));
  options.filter.backend = parse_backend(backend);
  options.filter.network = network;
  options.filter.device = device;
  options.filter.threads = threads;
  options.start_score = parse_start_score(start_score);
  options.min_detections = min_detections;
  options.max_misses = max_misses;
  options.max_lost_frames = max_lost_frames;
  options.smooth = smooth;
  options.camera_motion = camera_motion;
  return options;
}

}  // namespace kcf::gstreamer
