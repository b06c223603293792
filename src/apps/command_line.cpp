#include "apps/command_line.hpp"

#include <getopt.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "files/lines.hpp"
#include "kcf/backend.hpp"
#include "media/images/frame_list.hpp"

namespace kcf::apps {
namespace {

// What getopt_long returns for flag i, if it has no letter or was given by its long name.
constexpr int kFirstLongCode = 256;
constexpr std::size_t kHelpColumn = 30;
constexpr std::size_t kHelpWidth = 100;

// Whether the word at `index` can only be meant as an input. Those come first, and a video or a
// camera's number comes alone.
bool is_input(const Arguments& words, std::size_t index) {
  const std::string& word = words[index];
  std::error_code error;
  const bool exists = std::filesystem::exists(word, error);
  if (words.size() == 1) return exists || (word.size() <= 2 && is_numeric(word));
  return exists && index < 2 && !io::is_video_name(word);
}

}  // namespace

CommandLine::CommandLine(std::string program, std::string introduction)
    : program_(std::move(program)), help_(std::move(introduction)) {
  section("Options");
  flag("h,help", "show this help", [this] {
    print(text(help_, "\n", kExitCodesHelp));
    throw Finished();
  });
  flag("version", "show the version", [] {
    print(text("kcf ", version(), "\n"));
    throw Finished();
  });
}

void CommandLine::section(std::string_view title) { help_ += text("\n", title, ":\n"); }

void CommandLine::flag(std::string_view names, std::string_view help,
                       const std::function<void()>& handle) {
  add(names, no_argument, "", help, [handle](const auto&) { handle(); });
}

void CommandLine::value(std::string_view names, std::string_view value_name, std::string_view help,
                        const std::function<void(const std::string&)>& handle) {
  add(names, required_argument, text(" ", value_name), help, [handle](const auto& value) {
    require(value && !value->empty(), "the value is empty");
    handle(*value);
  });
}

void CommandLine::optional_value(std::string_view names, std::string_view value_name,
                                 std::string_view help,
                                 std::function<void(const std::optional<std::string>&)> handle,
                                 Resembles resembles) {
  add(names, optional_argument, text("[=", value_name, "]"), help, std::move(handle));
  flags_.back().resembles = resembles;
}

void CommandLine::add(std::string_view names, int has_value, const std::string& value_usage,
                      std::string_view help,
                      std::function<void(const std::optional<std::string>&)> handle) {
  const char letter = names[1] == ',' ? names[0] : '\0';
  if (letter != '\0') names.remove_prefix(2);
  flags_.push_back({letter, std::string(names), has_value, std::move(handle)});

  std::string usage =
      text(letter != '\0' ? text("  -", letter, ", ") : "      ", "--", names, value_usage);
  usage.resize(std::max(usage.size() + 2, kHelpColumn), ' ');
  help_ += usage;
  // The help is wrapped between its words.
  std::istringstream words{std::string(help)};
  std::size_t column = usage.size();
  for (std::string word; words >> word; column += word.size()) {
    if (column + word.size() >= kHelpWidth) {
      help_ += "\n" + std::string(column = kHelpColumn, ' ');
    } else if (!help_.ends_with(' ')) {
      word.insert(0, " ");
    }
    help_ += word;
  }
  help_ += '\n';
}

const CommandLine::Flag* CommandLine::find(int code) const {
  if (code >= kFirstLongCode) return &flags_[code - kFirstLongCode];
  const auto found = std::find_if(flags_.begin(), flags_.end(), [&](const Flag& flag) {
    return code != 0 && flag.letter == code;
  });
  return found != flags_.end() ? &*found : nullptr;
}

Arguments CommandLine::parse(const Arguments& arguments) const {
  std::string letters = "-:";  // report other words in place, and missing values as ':'
  std::vector<option> table;
  for (const Flag& flag : flags_) {
    if (flag.letter != '\0') letters += flag.letter + std::string(flag.has_value, ':');
    table.push_back({flag.name.c_str(), flag.has_value, nullptr,
                     kFirstLongCode + static_cast<int>(table.size())});
  }
  table.push_back({});

  Arguments words = arguments;
  words.insert(words.begin(), program_);
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  const auto argc = static_cast<int>(argv.size());

  Arguments others;
  std::vector<std::pair<const Flag*, std::size_t>> detached;  // with the index in `others`
  optind = 0;
  for (int code = 0;
       (code = getopt_long(argc, argv.data(), letters.c_str(), table.data(), nullptr)) != -1;) {
    if (code == 1) {
      others.emplace_back(optarg);
      continue;
    }
    const Flag* flag = find(code == '?' || code == ':' ? optopt : code);
    if (flag == nullptr) {
      const std::string word =
          optopt != 0 ? text("-", static_cast<char>(optopt)) : words[optind - 1];
      throw InvalidArgument(
          text("unknown flag ", io::excerpt(word), "; see ", program_, " --help"));
    }
    require(code != ':', "--", flag->name, " needs a value");
    require(code != '?', "--", flag->name, " takes no value");
    if (flag->resembles != nullptr && optarg == nullptr && optind < argc &&
        !words[optind].starts_with('-') && flag->resembles(words[optind])) {
      detached.emplace_back(flag, others.size());
    }
    try {
      const bool typed_equals = code < kFirstLongCode && optarg != nullptr && *optarg == '=';
      flag->handle(optarg != nullptr ? std::optional<std::string>(optarg + typed_equals)
                                     : std::nullopt);
    } catch (const Error& error) {
      throw InvalidArgument(text("--", flag->name, ": ", error.what()));
    }
  }
  others.insert(others.end(), words.begin() + optind, words.end());
  for (const auto& [flag, index] : detached) {
    require(is_input(others, index), io::excerpt(others[index]), " looks like the value of --",
            flag->name, ", which must be attached: --", flag->name, "=", others[index]);
  }
  return others;
}

bool is_numeric(std::string_view word) {
  return word.find_first_of("0123456789") == 0 &&
         word.find_first_not_of("0123456789xX.,;- ") == std::string_view::npos;
}

double parse_number(std::string_view word, double least, double most) {
  const double value = to_number(word).value_or(NAN);
  require(value >= least && value <= most, "expected a number from ", least, " to ", most, ", got ",
          io::excerpt(word));
  return value;
}

int parse_integer(std::string_view word, int least, int most) {
  const bool digits = word.find_first_not_of("+-0123456789") == std::string_view::npos;
  const double value = to_number(word).value_or(NAN);
  require(digits && value >= least && value <= most, "expected a whole number from ", least, " to ",
          most, ", got ", io::excerpt(word));
  return static_cast<int>(value);
}

}  // namespace kcf::apps
