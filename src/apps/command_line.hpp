#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "apps/program.hpp"

namespace kcf::apps {

/// A table of flags, parsed by `getopt_long`, that also writes the help.
///
///     CommandLine line("kcf flow", "Examples:\n  kcf flow a.png b.png -o ab.flo\n");
///     line.value("o,output", "FILE", "where the flow goes", [&](auto v) { output = v; });
///     const Arguments images = line.parse(arguments);
///
/// `names` is a long name, after a letter and a comma if there is a short one. An `Error` that a
/// handler throws becomes misuse, with the flag's name before its message.
class CommandLine {
 public:
  /// `introduction` opens the help.
  CommandLine(std::string program, std::string introduction);

  /// Starts a group of flags in the help.
  void section(std::string_view title);

  void flag(std::string_view names, std::string_view help, const std::function<void()>& handle);

  void value(std::string_view names, std::string_view value_name, std::string_view help,
             const std::function<void(const std::string&)>& handle);

  /// Whether a word looks like a flag's value.
  using Resembles = bool (*)(std::string_view word);

  /// A flag whose value may be left out, and so must be attached: `-v10`, `--fit=128`. A word after
  /// the bare flag that `resembles` its value is refused, unless it is an input.
  void optional_value(std::string_view names, std::string_view value_name, std::string_view help,
                      std::function<void(const std::optional<std::string>&)> handle,
                      Resembles resembles = nullptr);

  /// Calls the handlers in the order of the flags, and returns the other words. `--help` and
  /// `--version` print and throw `Finished`.
  /// @throws InvalidArgument for an unknown flag or a wrong value.
  Arguments parse(const Arguments& arguments) const;

 private:
  struct Flag {
    char letter;
    std::string name;
    int has_value;  // as getopt_long has it
    std::function<void(const std::optional<std::string>&)> handle;
    Resembles resembles = nullptr;
  };

  void add(std::string_view names, int has_value, const std::string& value_usage,
           std::string_view help, std::function<void(const std::optional<std::string>&)> handle);
  const Flag* find(int code) const;

  std::string program_;
  std::string help_;
  std::vector<Flag> flags_;
};

/// Whether `word` is a number, a size or a box, well formed or not.
bool is_numeric(std::string_view word);

/// A flag's value as a number in `least`..`most`.
/// @throws InvalidArgument for anything else.
double parse_number(std::string_view word, double least, double most);
int parse_integer(std::string_view word, int least, int most);

}  // namespace kcf::apps
