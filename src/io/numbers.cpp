#include "io/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "io/data_error.hpp"
#include "io/lines.hpp"

namespace kcf::io {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kDigits = "0123456789";

bool contains(std::string_view word, std::string_view any_of) {
  return word.find_first_of(any_of) != std::string_view::npos;
}

bool all_numbers(const Fields& fields) {
  return std::all_of(fields.begin(), fields.end(), [](auto f) { return to_number(f).has_value(); });
}

// A row such as "10,5 20,5 30 40": its commas are decimal marks or separators. Between tabs, it is
// a spreadsheet's.
Fields split_at_blanks_and_commas(std::string_view line) {
  Fields words = split_at(line, kBlanks);
  if (contains(line, "\t") && words.size() >= 4 && all_numbers(words)) return words;
  // A polygon's corners would each have a comma.
  const auto has_comma = [](auto word) { return contains(word, ","); };
  const bool mixed = words.size() > 4 && !std::ranges::all_of(words, has_comma);
  if (mixed && all_numbers(words) && line.find(", ") == std::string_view::npos && words.size() != 8)
    return words;
  Fields all = split_at(line, " \t,");
  if ((words.size() != 4 && words.size() != 8) || !all_numbers(words)) return all;
  if (all.size() % 2 == 0) {
    fail(excerpt(line), " is either ", words.size(), " numbers with decimal commas or ", all.size(),
         " numbers; use decimal points, or semicolons between the numbers");
  }
  return words;
}

}  // namespace

std::string_view bare_row(std::string_view line) {
  line = trim(line.substr(0, line.find_last_not_of(" \t,;") + 1), " \t[]()");
  const bool one_cell = line.starts_with('"') && line.find('"', 1) == line.size() - 1;
  return one_cell ? trim(line, " \t\"") : line;
}

std::string_view without_first_cell(std::string_view row) {
  row.remove_prefix(std::min(row.find_first_not_of(' '), row.size()));
  const std::size_t quote = row.starts_with('"') ? row.find('"', 1) : 0;
  const std::size_t end = row.find_first_of(contains(row, ",;\t") ? ",;\t" : " ", quote);
  return end == std::string_view::npos ? "" : row.substr(end + 1);
}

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

std::optional<double> to_grouped_number(std::string_view field) {
  if (const std::optional<double> plain = to_number(field)) return plain;
  const std::size_t start = field.find_first_not_of(kDigits, 1);
  const std::size_t end = field.find_first_of(kDigits, start);
  if (start > 3 || end == std::string_view::npos) return std::nullopt;
  constexpr std::array kMarks{",", ".", "'", " ", "\xA0", "\u00A0", "\u202F"};
  const std::string_view mark = field.substr(start, end - start);
  const std::string_view rest = field.substr(end);
  if (std::ranges::count(kMarks, mark) == 0 || rest.find(mark) != std::string_view::npos ||
      std::min(rest.find_first_not_of(kDigits), rest.size()) != 3) {
    return std::nullopt;
  }
  return to_number(std::string(field.substr(0, start)).append(rest));
}

std::vector<double> to_numbers(const Fields& fields) {
  std::vector<double> values;
  values.reserve(fields.size());
  for (const std::string_view field : fields) {
    const std::optional<double> value = to_grouped_number(field);
    if (field.empty()) fail("field ", values.size() + 1, " is empty");
    if (!value) fail(excerpt(field), " is not a number");
    values.push_back(*value);
  }
  return values;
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
