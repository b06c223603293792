#include "apps/tracker_flags.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/option_table.hpp"
#include "core/text.hpp"
#include "files/lines.hpp"

namespace kcf::apps {
namespace {

bool is_switch(std::string_view word) {
  constexpr std::array kWords{"on", "off", "true", "false", "yes", "no", "0", "1"};
  return std::count(kWords.begin(), kWords.end(), io::lower_case(word)) > 0;
}

std::function<void(mot::Options&)> change(const Option& option, std::string_view words) {
  const OptionValue value = option.parse(words);
  option.check(value);  // here, so that the error names the flag
  return [&option, value](mot::Options& options) { option.set(options, value); };
}

void round_patch_to_powers_of_two(mot::Options& all) {
  Options& options = all.filter;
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
  add_rows(line, true);
  line.optional_value(
      "f,fit", "W[xH]",
      "CTU's name for --patch-size; bare: 128x128, or an earlier size rounded down to powers of "
      "two",
      [this](const auto& size) {
        changes_.push_back(size ? change(option_called("patch_size"), *size)
                                : round_patch_to_powers_of_two);
      },
      is_numeric);
}

void TrackerFlags::add_rows(CommandLine& line, bool of_filter) {
  constexpr std::array kValueNames{"off", "N", "X", "NAME", "DIR", "W[xH]"};
  for (const Option& option : option_table()) {
    if (option.is_of_filter() != of_filter) continue;
    const auto set = [this, &option](std::string_view words) {
      changes_.push_back(change(option, words));
    };
    std::string help = text(option.help, option.spelt({}).empty() ? "" : "; ", option.spelt({}));
    help.replace(0, 1, io::lower_case(help.substr(0, 1)));
    const char* value_name = name_of(option.kind(), kValueNames);
    if (option.kind() == Option::Kind::flag) {
      line.optional_value(
          option.dashed_name(), value_name, help, [set](const auto& on) { set(on.value_or("on")); },
          is_switch);
    } else {
      line.value(option.dashed_name(), value_name, help, set);
    }
    if (option.off_flag != nullptr) {
      line.flag(option.off_flag, text("the same as --", option.dashed_name(), "=off"),
                [set] { set("off"); });
    }
  }
}

mot::Options TrackerFlags::options(Preset preset) const {
  mot::Options options;
  options.filter = Options(preset);
  for (const auto& apply : changes_) apply(options);
  options.validate();
  return options;
}

std::vector<std::string> TrackerFlags::of(const mot::Options& options) {
  mot::Options usual;
  usual.filter = Options(options.filter.preset());
  std::vector<std::string> flags{text("--preset=", to_string(usual.filter.preset()))};
  for (const Option& option : option_table()) {
    const OptionValue value = option.get(options);
    if (value == option.get(usual)) continue;
    flags.push_back(text("--", option.dashed_name(),
                         value == OptionValue(true) ? "" : "=" + option.spelt(options)));
  }
  return flags;
}

}  // namespace kcf::apps
