#include "datasets/tables/cells.hpp"

#include <csv.h>

#include <algorithm>
#include <array>

#include "files/data_error.hpp"
#include "files/lines.hpp"

namespace kcf::io {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool contains(std::string_view word, char c) { return word.find(c) != std::string_view::npos; }

bool all_numbers(const Fields& fields) {
  return std::ranges::all_of(fields, [](const auto& one) { return to_number(one).has_value(); });
}

/// Whether a cell is really several, because something else separates them.
bool is_several(std::string_view cell) {
  const std::size_t blank = cell.find(' ');
  return contains(cell, '\t') ||
         (blank != std::string_view::npos && to_number(cell.substr(0, blank)) &&
          cell.find_first_of("-+.0123456789", blank) == cell.find_first_not_of(' ', blank));
}

}  // namespace

std::optional<Fields> split_record(std::string_view record, char separator) {
  struct Parsed {
    Fields cells;
    bool ended = false;
  } parsed;
  std::string input = std::string(record) + "\n";
  if (separator == ' ') std::ranges::replace(input, '\t', ' ');
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL | CSV_APPEND_NULL);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, input.size() + 1);
  csv_parse(
      &parser, input.data(), input.size(),
      [](void* cell, std::size_t size, void* to) {
        static_cast<Parsed*>(to)->cells.emplace_back(static_cast<const char*>(cell), size);
      },
      [](int /*end*/, void* to) { static_cast<Parsed*>(to)->ended = true; }, &parsed);
  csv_free(&parser);
  if (separator == ' ') std::erase(parsed.cells, "");
  return parsed.ended ? std::optional(std::move(parsed.cells)) : std::nullopt;
}

Fields split_at(std::string_view record, char separator) {
  std::optional<Fields> cells = split_record(record, separator);
  if (!cells) fail("a quote in ", excerpt(record), " is never closed");
  return std::move(*cells);
}

std::string quoted_cell(std::string_view cell) {
  if (cell.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(cell);
  std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
  csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
  return quoted;
}

std::string_view bare_row(std::string_view line) {
  line = trim(line.substr(0, line.find_last_not_of(" \t,;") + 1), " \t[]()");
  const bool one_cell = line.starts_with('"') && line.find('"', 1) == line.size() - 1;
  return one_cell ? trim(line, " \t\"") : line;
}

Fields split_row(std::string_view line) {
  line = bare_row(line);
  if (contains(line, ';')) return split_at(line, ';');
  for (const char separator : {',', '\t'}) {
    if (!contains(line, separator)) continue;
    Fields cells = split_record(line, separator).value_or(Fields{"\t"});
    if (std::ranges::none_of(cells, is_several) && (separator == ',' || cells.size() >= 4))
      return cells;
  }
  Fields words = split_at(line, ' ');
  const auto commas =
      std::ranges::count_if(words, [](const auto& word) { return contains(word, ','); });
  const bool decimal =
      words.size() >= 4 && all_numbers(words) && line.find(", ") == std::string_view::npos;
  if (commas == 0 || (decimal && commas < std::ssize(words))) return words;
  if (decimal && (words.size() == 4 || words.size() == 8)) {
    fail(excerpt(line), " is either ", words.size(), " numbers with decimal commas or ",
         2 * words.size(), " numbers; use decimal points, or semicolons between the numbers");
  }
  std::string spaced(line);
  std::ranges::replace(spaced, ',', ' ');
  return split_at(spaced, ' ');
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

}  // namespace kcf::io
