#include "gstreamer/settings.hpp"

#include "core/option_table.hpp"
#include "core/text.hpp"

namespace kcf::gstreamer {
namespace {

enum Property : guint { kPreset = 1, kDetectorInterval, kFirstOption };

constexpr auto kFlags = static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY);

const Option& option_of(guint property) { return option_table()[property - kFirstOption]; }

/// An option that may be unset is a string, so that it can be `auto`.
GParamSpec* describe(const Option& option) {
  const std::string dashed = option.dashed_name();
  const char* name = dashed.c_str();
  const OptionValue usual = option.get({});
  if (const auto* on = std::get_if<bool>(&usual)) {
    return g_param_spec_boolean(name, name, option.help, *on ? TRUE : FALSE, kFlags);
  }
  const auto* number = std::get_if<double>(&usual);
  if (number == nullptr) {
    return g_param_spec_string(name, name, option.help, option.spelt({}).c_str(), kFlags);
  }
  return option.kind() == Option::Kind::integer
             ? g_param_spec_int(name, name, option.help, G_MININT, G_MAXINT, *number, kFlags)
             : g_param_spec_double(name, name, option.help, -G_MAXDOUBLE, G_MAXDOUBLE, *number,
                                   kFlags);
}

std::string spelt(const GValue* value) {
  if (G_VALUE_HOLDS_BOOLEAN(value)) return g_value_get_boolean(value) != FALSE ? "on" : "off";
  if (G_VALUE_HOLDS_INT(value)) return text(g_value_get_int(value));
  if (G_VALUE_HOLDS_DOUBLE(value)) return text(g_value_get_double(value));
  return g_value_get_string(value) != nullptr ? g_value_get_string(value) : "";
}

}  // namespace

void Settings::install_properties(GObjectClass* object_class) {
  g_object_class_install_property(
      object_class, kPreset,
      g_param_spec_string("preset", "preset", "classic, standard, accurate or hybrid", "standard",
                          kFlags));
  g_object_class_install_property(
      object_class, kDetectorInterval,
      g_param_spec_int("detector-interval", "detector-interval",
                       "Take the Nth frame in a row without metadata as one in which the detector "
                       "found nothing; 0 is never, and -1 goes by the spacing of its runs so far",
                       kAutomatic, G_MAXINT, kAutomatic, kFlags));
  for (guint id = kFirstOption; const Option& option : option_table()) {
    g_object_class_install_property(object_class, id++, describe(option));
  }
}

void Settings::set(guint property, const GValue* value) {
  if (property == kDetectorInterval) {
    detector_interval_ = g_value_get_int(value);
  } else {
    (property == kPreset ? preset_ : given_[property]) = spelt(value);
  }
}

void Settings::get(guint property, GValue* value) const {
  if (property == kPreset) return g_value_set_string(value, preset_.c_str());
  if (property == kDetectorInterval) return g_value_set_int(value, detector_interval_);
  mot::Options usual;
  for (const Preset preset : {Preset::classic, Preset::accurate, Preset::hybrid}) {
    if (preset_ == to_string(preset)) usual.filter = Options(preset);
  }
  const std::string words =
      given_.contains(property) ? given_.at(property) : option_of(property).spelt(usual);
  if (G_VALUE_HOLDS_STRING(value)) return g_value_set_string(value, words.c_str());
  if (G_VALUE_HOLDS_BOOLEAN(value)) return g_value_set_boolean(value, words == "on" ? TRUE : FALSE);
  gst_value_deserialize(value, words.c_str());
}

mot::Options Settings::options() const {
  mot::Options options;
  options.filter = Options(parse_preset(preset_));
  for (const auto& [property, words] : given_) {
    option_of(property).set(options, option_of(property).parse(words));
  }
  return options;
}

}  // namespace kcf::gstreamer
