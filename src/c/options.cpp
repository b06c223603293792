#include "c/calls.hpp"
#include "core/option_table.hpp"

namespace kcf::c {
namespace {

/// A flag is 0 or 1, and a size such as patch_size has its sides as patch_width and patch_height.
void set_number(mot::Options& options, const std::string& name, double number) {
  const std::size_t last_word = name.rfind('_') + 1;
  const bool across = name.substr(last_word) == "width";
  if (across || name.substr(last_word) == "height") {
    const Option& option = option_called(name.substr(0, last_word) + "size");
    cv::Size size = std::get<cv::Size>(option.get(options));
    (across ? size.width : size.height) = std::get<cv::Size>(option.parse(text(number))).width;
    return option.set(options, size);
  }
  const Option& option = option_called(name);
  if (option.kind() != Option::Kind::flag) return option.set(options, number);
  require(number == 0 || number == 1, name, " must be 0 or 1, got ", number);
  option.set(options, number == 1);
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
    const kcf::Option& option = kcf::option_called(&at(name, "name"));
    option.set(at(options, "options").all, option.parse(&at(value, "value")));
  });
}

kcf_status kcf_options_set_number(kcf_options* options, const char* name, double value) {
  return guarded([&] { kcf::c::set_number(at(options, "options").all, &at(name, "name"), value); });
}
