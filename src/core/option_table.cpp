#include "core/option_table.hpp"

#include <algorithm>
#include <climits>

#include "core/archive.hpp"
#include "core/limits.hpp"
#include "core/numbers.hpp"

namespace kcf {
namespace {

using enum Option::Kind;
using Path = std::filesystem::path;
using Tracks = mot::Options;

constexpr Option::Range kAny;
constexpr Option::Range at_least(double low) { return {low}; }

constexpr Option kTable[] = {
    {"backend", &Options::backend, kAny, "cpu, opencv, fftw, cufft, cuda or automatic"},
    {"device", &Options::device, at_least(0), "The GPU to use, as CUDA numbers them"},
    {"threads",
     &Options::threads,
     {0, kMaxThreads},
     "Threads that share the targets; 0 is all cores"},
    {"kernel", &Options::kernel, kAny, "How the filter compares patches: gaussian or linear"},
    {"patch_size",
     &Options::patch_size,
     {kMinPatchSide, kMaxPatchSide},
     "The pixels that each search window is resampled to"},
    {"learning_rate",
     &Options::learning_rate,
     {0, 1, true},
     "The weight of the newest frame in the model"},
    {"rotation", &Options::rotation, kAny, "Follow turns in the image plane"},
    {"lost_threshold",
     &Options::lost_threshold,
     {0, 1},
     "A target is lost below this confidence; 0 is never"},
    {"long_term", &Options::long_term, kAny, "Search the whole frame for lost targets"},
    {"follow_camera", &Options::follow_camera, kAny,
     "Have that search make up for jerks of the camera"},
    {"mapped_memory", &Options::mapped_memory, kAny, "Keep cufft's matrices in mapped memory"},
    {"network", &Options::network, kAny,
     "For hybrid: the folder with NanoTrack's backbone.onnx and head.onnx"},
    {"network_interval", &Options::network_interval, at_least(1),
     "For hybrid: the most frames between a target's network passes"},

    {"start_score", &Tracks::start_score, kAny,
     "Detections that score this much start tracks, and others only continue them. With any or "
     "-inf all do. Unset, it suits the detector"},
    {"min_detections", &Tracks::min_detections, at_least(1),
     "Report a track from its Nth detection in a row"},
    {"max_misses", &Tracks::max_misses, at_least(0),
     "The runs of the detector in a row that may miss a track before it is hidden"},
    {"max_lost_frames", &Tracks::max_lost_frames, at_least(0),
     "How long a hidden track keeps its id"},
    {"max_delay",
     &Tracks::max_delay,
     {0, 1000},
     "The most frames by which detections may be late; as many are kept, reduced"},
    {"smooth", &Tracks::smooth, kAny, "Blend a detection with the track's motion and filter",
     "exact-boxes"},
    {"camera_motion", &Tracks::camera_motion, kAny, "Make up for the camera's motion",
     "fixed-camera"},
    {"match_across_classes", &Tracks::match_across_classes, kAny,
     "Let a track take a detection of any class"},
};

constexpr std::array kKernelNames{"gaussian", "linear"};

/// Calls `visit` with an option's member of `all`.
template <typename All, typename Visit>
auto with_member(const Option& option, All& all, const Visit& visit) {
  return std::visit(
      [&](auto member) {
        if constexpr (requires { all.*member; }) {
          return visit(all.*member);
        } else {
          return visit(all.filter.*member);
        }
      },
      option.member);
}

// For each type of member: its kind, its value, and the way back.

using Typed = std::pair<Option::Kind, OptionValue>;

Typed typed(bool member) { return {flag, member}; }
Typed typed(int member) { return {integer, static_cast<double>(member)}; }
Typed typed(float member) { return {number, double{member}}; }
Typed typed(Backend member) { return {choice, std::string(to_string(member))}; }
Typed typed(Kernel member) { return {choice, std::string(name_of(member, kKernelNames))}; }
Typed typed(const Path& member) { return {path, member.string()}; }
Typed typed(cv::Size member) { return {size, member}; }

template <typename T>
Typed typed(const std::optional<T>& member) {
  return member ? typed(*member) : Typed(typed(T()).first, {});
}

struct Assignment {
  void operator()(bool& member) const { member = as<bool>("on or off"); }
  void operator()(int& member) const {
    const double whole = as<double>("a whole number");
    require(whole == std::trunc(whole) && std::abs(whole) <= INT_MAX, name,
            " must be a whole number, got ", whole);
    member = static_cast<int>(whole);
  }
  void operator()(float& member) const { member = static_cast<float>(as<double>("a number")); }
  void operator()(Backend& member) const { member = parse_backend(as<std::string>("a name")); }
  void operator()(Kernel& member) const {
    member = parse_name<Kernel>(as<std::string>("a name"), kKernelNames, name);
  }
  void operator()(Path& member) const { member = as<std::string>("a path"); }
  void operator()(cv::Size& member) const { member = as<cv::Size>("a width and a height"); }

  template <typename T>
  void operator()(std::optional<T>& member) const {
    std::optional<T> given;
    if (value != OptionValue()) (*this)(given.emplace());
    member = given;
  }

  template <typename T>
  T as(const char* what) const {
    require(std::holds_alternative<T>(value), name, " must be ", what);
    return std::get<T>(value);
  }

  const char* name;
  const OptionValue& value;
};

std::string spelt_value(const OptionValue& value) {
  if (const auto* on = std::get_if<bool>(&value)) return *on ? "on" : "off";
  if (const auto* real = std::get_if<double>(&value))
    return *real == -HUGE_VAL ? "any" : text(*real);
  if (const auto* sides = std::get_if<cv::Size>(&value))
    return text(sides->width, "x", sides->height);
  return value == OptionValue() ? "auto" : std::get<std::string>(value);
}

}  // namespace

Option::Kind Option::kind() const {
  static const mot::Options usual;
  return with_member(*this, usual, [](const auto& own) { return typed(own).first; });
}

bool Option::may_be_unset() const { return get({}) == OptionValue(); }

std::string Option::dashed_name() const {
  std::string dashed = name;
  std::ranges::replace(dashed, '_', '-');
  return dashed;
}

OptionValue Option::get(const mot::Options& options) const {
  return with_member(*this, options, [](const auto& own) { return typed(own).second; });
}

void Option::set(mot::Options& options, const OptionValue& value) const {
  with_member(*this, options, Assignment{name, value});
}

void Option::check(const OptionValue& value) const {
  mot::Options trial;
  set(trial, value);
  const auto check_within = [&](double given) {
    if ((range.above_low ? given > range.low : given >= range.low) && given <= range.high) return;
    throw InvalidArgument(text(name, " must be ",
                               range.low == -HUGE_VAL   ? "a number"
                               : range.high == HUGE_VAL ? text(range.low, " or more")
                               : kind() == number       ? text("in ", range.above_low ? "(" : "[",
                                                               range.low, ", ", range.high, "]")
                                                        : text("in ", range.low, "..", range.high),
                               ", got ", spelt_value(value)));
  };
  if (const auto* real = std::get_if<double>(&value)) check_within(*real);
  if (const auto* sides = std::get_if<cv::Size>(&value)) {
    for (const int side : {sides->width, sides->height}) check_within(side);
  }
}

OptionValue Option::parse(std::string_view words) const {
  if (kind() == choice || kind() == path) return std::string(words);
  if (words == "auto" && may_be_unset()) return {};
  if (kind() == flag) {
    require(words == "on" || words == "off", name, " must be on or off, got '", words, "'");
    return words == "on";
  }
  const auto number_in = [&](std::string_view word) {
    const std::optional<double> given = word == "any" ? -HUGE_VAL : to_number(word);
    require(given.has_value(), name, " must be ", kind() == size ? "W or WxH" : "a number",
            may_be_unset() ? ", any or auto" : "", ", got '", words, "'");
    return *given;
  };
  if (kind() != size) return number_in(words);
  const std::size_t cross = words.find_first_of("xX");
  cv::Size sides;
  Assignment{name, number_in(words.substr(0, cross))}(sides.width);
  Assignment{name, number_in(words.substr(cross + 1))}(sides.height);
  return sides;
}

std::string Option::spelt(const mot::Options& options) const { return spelt_value(get(options)); }

void Option::transfer(const Archive& archive, mot::Options& options) const {
  OptionValue value = get(options);
  if (kind() != size && !archive.has(name, value != OptionValue())) return;
  if (value == OptionValue()) value = kind() == flag ? OptionValue(false) : 0.0;
  if (auto* sides = std::get_if<cv::Size>(&value)) {
    const std::string_view stem(name, std::strlen(name) - std::strlen("size"));
    archive.field(text(stem, "width").c_str(), sides->width);
    archive.field(text(stem, "height").c_str(), sides->height);
  }
  if (auto* on = std::get_if<bool>(&value)) archive.field(name, *on);
  if (auto* real = std::get_if<double>(&value)) archive.field(name, *real, -HUGE_VAL, HUGE_VAL);
  if (auto* words = std::get_if<std::string>(&value)) archive.field(name, *words);
  set(options, value);
}

std::span<const Option> option_table() { return kTable; }

const Option& option_called(std::string_view name) {
  std::array<const char*, std::size(kTable)> names{};
  std::ranges::transform(kTable, names.begin(), &Option::name);
  return kTable[parse_name<std::size_t>(name, names, "option")];
}

}  // namespace kcf
