#include "io/numbers.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "io/data_error.hpp"
#include "io/lines.hpp"

namespace kcf::io {
namespace {

constexpr std::string_view kBlanks = " \t";

bool contains(std::string_view word, std::string_view any_of) {
  return word.find_first_of(any_of) != std::string_view::npos;
}

bool all_numbers(const Fields& fields) {
  return std::all_of(fields.begin(), fields.end(), [](auto f) { return to_number(f).has_value(); });
}

// Drops what surrounds a row: brackets, trailing separators, and the quotes of a spreadsheet that
// held the whole row in one cell.
std::string_view bare_row(std::string_view line) {
  line = trim(line.substr(0, line.find_last_not_of(" \t,;") + 1), " \t[]()");
  const bool one_cell = line.starts_with('"') && line.find('"', 1) == line.size() - 1;
  return one_cell ? trim(line, " \t\"") : line;
}

// A row such as "10,5 20,5 30 40": its commas are decimal marks or separators. Between tabs, it is
// a spreadsheet's.
Fields split_at_blanks_and_commas(std::string_view line) {
  Fields words = split_at(line, kBlanks);
  if (contains(line, "\t") && words.size() >= 4 && all_numbers(words)) return words;
  Fields all = split_at(line, " \t,");
  if ((words.size() != 4 && words.size() != 8) || !all_numbers(words)) return all;
  if (all.size() % 2 == 0) {
    fail(excerpt(line), " is either ", words.size(), " numbers with decimal commas or ", all.size(),
         " numbers; use decimal points, or semicolons between the numbers");
  }
  return words;
}

// A spreadsheet's failed cell starts with # too, and must not pass for a comment.
bool is_comment(std::string_view line) {
  constexpr std::array kErrors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  return line.starts_with('#') &&
         std::none_of(kErrors.begin(), kErrors.end(),
                      [&](const char* error) { return line.starts_with(error); });
}

// Whether `line` is a title or names columns, rather than being a row with a mistake in it.
bool is_heading(std::string_view line) {
  const Fields words = split_at(trim(bare_row(line), "\""), " \t,;");
  const auto is_number = [](auto word) { return to_number(word).has_value(); };
  const auto starts_with_digit = [](auto word) {
    return !word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) != 0;
  };
  if (words.empty() || line.starts_with('#') || is_number(words[0]) || starts_with_digit(words[0]))
    return false;
  return std::count_if(words.begin(), words.end(), is_number) < 3;
}

}  // namespace

Fields split_at(std::string_view line, std::string_view separators) {
  const bool merge = contains(separators, " ");
  Fields fields;
  bool quoted = false;
  for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
    if (i < line.size()) {
      if (line[i] == '"') quoted = !quoted;
      if (quoted || separators.find(line[i]) == std::string_view::npos) continue;
    }
    if (!merge || i > start) fields.push_back(trim(line.substr(start, i - start), " \t\""));
    start = i + 1;
  }
  return fields;
}

Fields split_row(std::string_view line) {
  line = bare_row(line);
  if (line.empty()) return {};
  if (contains(line, ";")) return split_at(line, ";");
  if (!contains(line, ",")) return split_at(line, kBlanks);
  Fields fields = split_at(line, ",");
  if (std::none_of(fields.begin(), fields.end(), [](auto f) { return contains(f, kBlanks); })) {
    return fields;
  }
  return split_at_blanks_and_commas(line);
}

std::optional<double> to_number(std::string_view field) {
  std::array<char, 64> digits{};
  if (field.starts_with('+')) field.remove_prefix(1);
  if (field.size() > digits.size()) return std::nullopt;
  const char* end = std::replace_copy(field.begin(), field.end(), digits.data(), ',', '.');
  double value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::vector<double> to_numbers(const Fields& fields) {
  std::vector<double> values;
  values.reserve(fields.size());
  for (const std::string_view field : fields) {
    const std::optional<double> value = to_number(field);
    if (field.empty()) fail("field ", values.size() + 1, " is empty");
    if (!value) fail(excerpt(field), " is not a number");
    values.push_back(*value);
  }
  return values;
}

void for_each_row(std::string_view content, std::string_view name,
                  const std::function<void(std::string_view)>& visit,
                  const std::function<bool(std::string_view)>& visit_heading) {
  bool in_rows = false;
  for_each_line(content, name, [&](std::string_view line) {
    if (trim(line, " \t,;\"").empty()) return;
    if (is_comment(line)) {
      if (!in_rows && visit_heading) visit_heading(line);
    } else if (in_rows || !is_heading(line)) {
      in_rows = true;
      visit(line);
    } else if (visit_heading) {
      in_rows = visit_heading(line);
    }
  });
}

std::string fixed(double value, int decimals) {
  std::array<char, 400> digits{};
  char* end =
      std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr;
  return {digits.data(), end};
}

std::string rounded(double value, int decimals) {
  std::string digits = fixed(value, decimals);
  if (decimals > 0) digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits == "-0" ? "0" : digits;
}

}  // namespace kcf::io
