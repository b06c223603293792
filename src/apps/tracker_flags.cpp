#include "apps/tracker_flags.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "io/lines.hpp"

namespace kcf::apps {
namespace {

bool is_switch(std::string_view word) {
  constexpr std::array kWords{"on", "off", "true", "false", "yes", "no", "0", "1"};
  return std::count(kWords.begin(), kWords.end(), io::lower_case(word)) > 0;
}

bool parse_switch(const std::optional<std::string>& value) {
  require(!value || value == "on" || value == "off", "expected on or off, got ",
          io::excerpt(value.value_or("")));
  return value != "off";
}

cv::Size parse_size(std::string_view word) {
  const auto side = [](std::string_view digits) {
    return parse_integer(digits, 0, std::numeric_limits<int>::max());
  };
  const std::size_t cross = word.find_first_of("xX");
  Options trial;
  trial.patch_size.width = side(word.substr(0, cross));
  trial.patch_size.height = side(cross == std::string_view::npos ? word : word.substr(cross + 1));
  trial.validate();  // here, so that the error names the flag
  return trial.patch_size;
}

void round_patch_to_powers_of_two(Options& options) {
  // Rounding a preset's own size down could halve it.
  if (options.patch_size == Options(options.preset()).patch_size) options.patch_size = {128, 128};
  for (int* side : {&options.patch_size.width, &options.patch_size.height}) {
    *side = static_cast<int>(std::bit_floor(static_cast<unsigned>(*side)));
  }
}

}  // namespace

void add_preset_flag(CommandLine& line, Preset& preset) {
  line.value("preset", "NAME", "classic, standard (the default), accurate or hybrid",
             [&preset](const auto& name) { preset = parse_preset(name); });
}

void TrackerFlags::add_to(CommandLine& line) {
  line.value("backend", "NAME", "cpu (the default), opencv, fftw, cufft, cuda or automatic",
             [this](const auto& name) { set(&Options::backend, parse_backend(name)); });
  line.value("network", "DIR",
             "for hybrid: the folder with NanoTrack's backbone.onnx and head.onnx",
             [this](const auto& folder) { set(&Options::network, folder); });
  line.value("network-interval", "N", "for hybrid: the most frames between network passes",
             [this](const auto& n) {
               set(&Options::network_interval,
                   parse_integer(n, 1, std::numeric_limits<int>::max()));
             });
  line.value("threads", "N", "threads that share the targets; 0, the default, is all cores",
             [this](const auto& n) { set(&Options::threads, parse_integer(n, 0, kMaxThreads)); });
  line.value("device", "N", "the GPU to use",
             [this](const auto& n) { set(&Options::device, parse_integer(n, 0, 1024)); });
  line.optional_value(
      "f,fit", "W[xH]",
      "resample the search window to WxH pixels; bare: to 128x128,\n"
      "or to an earlier size rounded down to powers of two",
      [this](const auto& size) {
        if (size) return set(&Options::patch_size, parse_size(*size));
        changes_.emplace_back(round_patch_to_powers_of_two);
      },
      is_numeric);
  line.optional_value(
      "rotation", "off", "follow turns in the image plane, or do not",
      [this](const auto& on) { set(&Options::rotation, parse_switch(on)); }, is_switch);
  line.value("lost-threshold", "C", "a target is lost below this confidence, in 0..1; 0 is never",
             [this](const auto& c) {
               set(&Options::lost_threshold, static_cast<float>(parse_number(c, 0, 1)));
             });
  line.optional_value(
      "long-term", "off", "search the whole frame for lost targets, or do not",
      [this](const auto& on) { set(&Options::long_term, parse_switch(on)); }, is_switch);
  line.optional_value(
      "follow-camera", "off", "with --long-term, make up for jerks of the camera, or do not",
      [this](const auto& on) { set(&Options::follow_camera, parse_switch(on)); }, is_switch);
  line.optional_value(
      "mapped-memory", "off", "keep cufft's matrices in mapped memory, or do not",
      [this](const auto& on) { set(&Options::mapped_memory, parse_switch(on)); }, is_switch);
}

Options TrackerFlags::options(Preset preset) const {
  Options options(preset);
  for (const auto& change : changes_) change(options);
  options.validate();
  return options;
}

std::vector<std::string> TrackerFlags::of(const Options& options) {
  const Options usual(options.preset());
  std::vector<std::string> flags{text("--preset=", to_string(options.preset()))};
  const auto add = [&](auto Options::*member, const auto&... words) {
    if (options.*member != usual.*member) flags.push_back(text("--", words...));
  };
  const auto unless = [](bool on) { return on ? "" : "=off"; };
  add(&Options::backend, "backend=", to_string(options.backend));
  add(&Options::network, "network=", options.network.string());
  add(&Options::network_interval, "network-interval=", options.network_interval);
  add(&Options::threads, "threads=", options.threads);
  add(&Options::device, "device=", options.device);
  add(&Options::patch_size, "fit=", options.patch_size.width, "x", options.patch_size.height);
  add(&Options::rotation, "rotation", unless(options.rotation));
  add(&Options::lost_threshold, "lost-threshold=", options.lost_threshold);
  add(&Options::long_term, "long-term");
  add(&Options::follow_camera, "follow-camera");
  add(&Options::mapped_memory, "mapped-memory", unless(options.mapped_memory.value_or(false)));
  return flags;
}

}  // namespace kcf::apps
