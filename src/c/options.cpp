#include <climits>
#include <cmath>
#include <variant>

#include "c/calls.hpp"
#include "core/kernel_names.hpp"

namespace kcf::c {
namespace {

using Member = std::variant<int*, float*, bool*, std::optional<float>*, std::optional<bool>*>;

Member number_called(std::string_view name, mot::Options& all) {
  Options& filter = all.filter;
  const std::initializer_list<std::pair<const char*, Member>> members{
      {"threads", &filter.threads},
      {"device", &filter.device},
      {"patch_width", &filter.patch_size.width},
      {"patch_height", &filter.patch_size.height},
      {"learning_rate", &filter.learning_rate},
      {"rotation", &filter.rotation},
      {"lost_threshold", &filter.lost_threshold},
      {"long_term", &filter.long_term},
      {"follow_camera", &filter.follow_camera},
      {"mapped_memory", &filter.mapped_memory},
      {"network_interval", &filter.network_interval},
      {"start_score", &all.start_score},
      {"min_detections", &all.min_detections},
      {"max_misses", &all.max_misses},
      {"max_lost_frames", &all.max_lost_frames},
      {"smooth", &all.smooth},
      {"camera_motion", &all.camera_motion},
      {"match_across_classes", &all.match_across_classes}};
  std::string choices;
  for (const auto& [known, member] : members) {
    if (name == known) return member;
    choices += text(choices.empty() ? "" : ", ", known);
  }
  throw InvalidArgument(text("unknown numeric option '", name, "'; the choices are ", choices));
}

/// Converts a number to the type of a member.
struct Assign {
  void operator()(int* member) const {
    require(value == std::trunc(value) && std::abs(value) <= INT_MAX, name,
            " must be a whole number, got ", value);
    *member = static_cast<int>(value);
  }
  void operator()(float* member) const { *member = static_cast<float>(value); }
  void operator()(bool* member) const {
    require(value == 0 || value == 1, name, " must be 0 or 1, got ", value);
    *member = value == 1;
  }
  template <typename T>
  void operator()(std::optional<T>* member) const {
    T set{};
    (*this)(&set);
    *member = set;
  }

  const char* name;
  double value;
};

void set_text(Options& options, std::string_view name, const char* value) {
  enum class Text { backend, kernel, network };
  switch (parse_name<Text>(name, std::array{"backend", "kernel", "network"}, "text option")) {
    case Text::backend:
      options.backend = parse_backend(value);
      break;
    case Text::kernel:
      options.kernel = parse_name<Kernel>(value, kKernelNames, "kernel");
      break;
    case Text::network:
      options.network = value;
  }
}

}  // namespace
}  // namespace kcf::c

using kcf::c::at;
using kcf::c::guarded;

kcf_status kcf_options_create(const char* preset, kcf_options** options) {
  return guarded([&] {
    kcf_options*& made = at(options, "options");
    kcf_options settings;
    settings.all.filter = kcf::Options(kcf::parse_preset(&at(preset, "preset")));
    made = new kcf_options(settings);
  });
}

void kcf_options_destroy(kcf_options* options) { delete options; }

kcf_status kcf_options_set_text(kcf_options* options, const char* name, const char* value) {
  return guarded([&] {
    kcf::c::set_text(at(options, "options").all.filter, &at(name, "name"), &at(value, "value"));
  });
}

kcf_status kcf_options_set_number(kcf_options* options, const char* name, double value) {
  return guarded([&] {
    std::visit(kcf::c::Assign{name, value},
               kcf::c::number_called(&at(name, "name"), at(options, "options").all));
  });
}
