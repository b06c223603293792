#include "options.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <algorithm>

#include "core/option_table.hpp"
#include "core/text.hpp"

namespace kcf::python {
namespace {

namespace nb = nanobind;

constexpr std::array kTypeNames{"bool",           "int", "float", "str", "str | os.PathLike[str]",
                                "tuple[int, int]"};

template <typename T>
T cast(const Option& option, nb::handle given) {
  T value{};
  if (nb::try_cast(given, value)) return value;
  throw nb::type_error(text(option.name, " must be ", name_of(option.kind(), kTypeNames), ", got ",
                            nb::repr(given).c_str())
                           .c_str());
}

OptionValue value_of(const Option& option, nb::handle given) {
  switch (option.kind()) {
    case Option::Kind::flag:
      return cast<bool>(option, given);
    case Option::Kind::integer:
      return static_cast<double>(cast<int>(option, given));
    case Option::Kind::number:
      return cast<double>(option, given);
    case Option::Kind::choice:
      return cast<std::string>(option, given);
    case Option::Kind::path:
      return cast<std::filesystem::path>(option, given).string();
    default:
      return std::make_from_tuple<cv::Size>(cast<std::pair<int, int>>(option, given));
  }
}

}  // namespace

mot::Options options_from(std::string_view preset, const nb::dict& keywords, bool of_tracks) {
  mot::Options options;
  options.filter = Options(parse_preset(preset));
  for (const auto& [key, given] : keywords) {
    const auto name = nb::cast<std::string>(key);
    const auto option = std::ranges::find(option_table(), name, &Option::name);
    if (option == option_table().end() || !(of_tracks || option->is_of_filter())) {
      throw nb::type_error(text("unexpected keyword argument '", name, "'").c_str());
    }
    if (!given.is_none()) option->set(options, value_of(*option, given));
  }
  return options;
}

std::string constructor_signature(bool of_tracks) {
  std::string positional = "def __init__(self, preset: str = 'standard'";
  std::string named = ", *";
  for (const Option& option : option_table()) {
    if (!of_tracks && !option.is_of_filter()) continue;
    const std::string_view name = option.name;
    (name == "backend" || name == "long_term" ? positional : named) +=
        text(", ", name, ": ", name_of(option.kind(), kTypeNames), " | None = None");
  }
  return positional + named + ") -> None";
}

std::string constructor_doc(bool of_tracks) {
  std::string doc =
      "An option left as None takes the preset's value.\n\nArgs:\n    preset: classic, standard, "
      "accurate or hybrid.\n";
  for (const Option& option : option_table()) {
    if (of_tracks || option.is_of_filter())
      doc += text("    ", option.name, ": ", option.help, ".\n");
  }
  return doc +
         "\nRaises:\n    ValueError: An option is wrong.\n    Unavailable: The back end cannot run "
         "here.";
}

}  // namespace kcf::python
