#include "io/table.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "io/data_error.hpp"
#include "io/lines.hpp"

namespace kcf::io {
namespace {

constexpr std::size_t kMostTitles = 200;  // of those above the rows, that may be the heading

// NaN is a number.
bool is_missing(std::string_view cell) {
  constexpr std::array kWords{"", "NA", "<NA>", "N/A", "n/a", "None", "NULL", "null"};
  return std::ranges::count(kWords, cell) > 0;
}

// A spreadsheet's failed cell starts with # too, and must not pass for a comment.
bool is_comment(std::string_view line) {
  constexpr std::array kErrors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  return line.starts_with('#') &&
         std::ranges::none_of(kErrors, [&](const char* error) { return line.starts_with(error); });
}

// Whether `line` is a title or names columns, rather than being a row with a mistake in it.
bool is_title(std::string_view line) {
  const Fields words = split_at(bare_row(line), " \t,;");
  const auto is_number = [](auto word) { return to_grouped_number(word).has_value(); };
  if (words.empty() || line.starts_with('#') || is_number(words[0]) ||
      std::ranges::all_of(words, is_missing))
    return false;
  if (!words[0].empty() && std::isdigit(static_cast<unsigned char>(words[0][0])) != 0) return false;
  return std::ranges::count_if(words, is_number) < 3;
}

bool holds_only_a_region(const Columns& columns) {
  const bool in_order =
      columns.form == Columns::Form::sizes || columns.form == Columns::Form::polygon;
  return columns.box.empty() ||
         (in_order && std::ranges::is_sorted(columns.box) &&
          std::max(columns.count, columns.box.back() + 1) == columns.box.size());
}

// In a spreadsheet's cell, 1,200 is a fraction or over a thousand. Only other cells can tell.
class DecimalMarks {
 public:
  void add(std::string_view line) {
    const std::size_t first = line.find_first_of(";\t\"");
    if (first == std::string_view::npos) return;
    const bool points_too = line.find(';') != std::string_view::npos;
    const char separator = points_too                                  ? ';'
                           : line.find('\t') != std::string_view::npos ? '\t'
                                                                       : ',';
    for (const std::string_view cell : split_at(line, {&separator, 1})) {
      const std::size_t mark = cell.find_first_of(points_too ? ",." : ",");
      if (mark == std::string_view::npos || !to_number(cell)) continue;
      Use& use = uses_[cell[mark] == '.'];
      const bool like_thousands = mark == 1 && cell[0] != '0' && cell.size() == 5;
      if (like_thousands) use.doubtful = cell;
      use.decimal = use.decimal || !like_thousands;
    }
  }

  void check() const {
    for (const auto& [doubtful, decimal] : uses_) {
      if (doubtful.empty() || decimal) continue;
      fail(excerpt(doubtful), " is either a fraction or over a thousand; save the numbers without ",
           "separators of thousands, or with four decimals");
    }
  }

 private:
  struct Use {
    std::string_view doubtful;
    bool decimal = false;
  };
  std::array<Use, 2> uses_;  // of the comma, and of the point
};

}  // namespace

Row::Row(std::string_view line, const Columns& columns, std::string_view heading)
    : line_(columns.indexed ? without_first_cell(line) : line),
      columns_(columns),
      heading_(heading) {
  if (!holds_only_a_region(columns)) cells_ = columns.split(line_);
  line_ = trim(line_);
}

std::string_view Row::operator[](std::size_t Columns::*column) const {
  const std::size_t i = columns_.*column;
  return i < cells_.size() && !is_missing(cells_[i]) ? cells_[i] : "";
}

// What a sentence says of boxes leaves polygons and special codes as they are.
bool Row::is_region() const {
  const bool told = columns_.separator == 0 && !has(&Columns::frame);
  return holds_only_a_region(columns_) || (told && cells_.size() != columns_.box.size());
}

Label Row::box() const {
  if (is_region()) {
    const bool missing = line_.find_first_of("0123456789") == std::string_view::npos &&
                         std::ranges::all_of(split_at(line_, " \t,;"), is_missing);
    return missing ? cv::Rect2d() : parse_region(line_);
  }
  Fields chosen;
  for (const std::size_t i : columns_.box) {
    if (i >= cells_.size()) {
      fail("expected ", columns_.separator == 0 ? "frame,id,x,y,w,h" : excerpt(heading_), ", got ",
           cells_.size(), " cells");
    }
    chosen.push_back(cells_[i]);
  }
  if (std::ranges::all_of(chosen, is_missing)) return cv::Rect2d();
  for (const std::size_t i : columns_.box) {
    if (cells_[i].empty()) fail("field ", i + (columns_.indexed ? 2 : 1), " is empty");
  }
  std::vector<double> v = to_numbers(chosen);
  if (std::ranges::count(v, -1) == 4 && v.size() == 4) return region_bounds(v);  // "absent"
  if (columns_.form == Columns::Form::corners) v = {v[0], v[1], v[2] - v[0], v[3] - v[1]};
  if (columns_.form == Columns::Form::centre) v = {v[0] - v[2] / 2, v[1] - v[3] / 2, v[2], v[3]};
  return region_bounds(v);
}

bool for_each_row(std::string_view content, std::string_view name, Layout layout,
                  const std::function<void(const Row&)>& visit,
                  const std::function<void()>& visit_empty) {
  struct Title {
    std::string_view line;
    std::size_t rows_before;
  };
  std::vector<Title> titles;
  std::size_t rows_above = 0;  // titles and empty rows
  Columns columns(layout);
  std::string_view heading;
  DecimalMarks marks;
  bool in_rows = false;

  // The last line that names columns is the heading. What is between it and the first row may be
  // rows without a box.
  const auto find_heading = [&](std::string_view row) {
    std::size_t rows_before = titles.empty() ? 0 : titles.back().rows_before;
    for (auto title = titles.rbegin(); title != titles.rend() && heading.empty(); ++title) {
      if (const std::optional<Columns> named = columns_named_by(title->line, row, layout)) {
        columns = *named;
        heading = trim(title->line);
        rows_before = title->rows_before;
      }
    }
    for (; rows_before < rows_above; ++rows_before) visit_empty();
  };
  for_each_untrimmed_line(content, name, [&](std::string_view untrimmed) {
    const std::string_view line = trim(untrimmed);
    if (trim(line, " \t,;\"").empty()) {
      if (std::ranges::count_if(untrimmed, [](char c) { return c != ' ' && c != '"'; }) < 3) return;
      if (in_rows) return visit_empty();
      ++rows_above;
    } else if (!in_rows && (is_comment(line) || is_title(line) ||
                            (numbers_its_columns(line) && (titles.empty() || line[0] != '0')))) {
      if (titles.size() == kMostTitles)
        titles.erase(titles.begin() + kMostTitles / 2, titles.end());
      rows_above += is_comment(line) ? 0 : 1;
      titles.push_back({untrimmed, rows_above});
    } else if (!is_comment(line) && line != heading) {
      if (!in_rows) find_heading(untrimmed);
      in_rows = true;
      marks.add(line);
      visit(Row(untrimmed, columns, heading));
    }
  });
  try {
    if (!in_rows) find_heading("");
    marks.check();
  } catch (const DataError& error) {
    fail(name, ": ", error.what());
  }
  return !heading.empty();
}

}  // namespace kcf::io
