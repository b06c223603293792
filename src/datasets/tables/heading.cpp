#include "datasets/tables/heading.hpp"

#include <algorithm>
#include <cctype>

#include "files/data_error.hpp"
#include "files/lines.hpp"

namespace kcf::io {
namespace {

constexpr std::size_t kMostNames = 500;

/// Without a comment's mark, or a lead such as "Columns:".
Heading names_in(std::string_view line) {
  line = trim(line);
  line = bare_row(line.substr(line.starts_with('#') ? 1 : 0));
  const std::size_t first = std::min(line.find_first_of(";\t,"), line.size());
  const char separator = first < line.size() ? line[first] : ' ';
  line.remove_prefix(line.substr(0, first).find_last_of(":=") + 1);
  Fields names = split_record(line, separator).value_or(Fields());
  return {names.size() <= kMostNames ? std::move(names) : Fields(), separator};
}

Fields words_in(std::string_view line) {
  std::string spaced(line);
  std::ranges::replace_if(
      spaced, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  return split_at(spaced, ' ');
}

std::size_t filled_cells(const Heading& heading, std::string_view row) {
  Fields cells = heading.split(row);
  while (cells.size() > heading.names.size() && cells.back().empty()) cells.pop_back();
  return cells.size();
}

}  // namespace

Heading::Heading(Layout layout) {
  if (layout != Layout::mot) return;
  frame = 0;
  id = 1;
  box = {2, 3, 4, 5};
  score = 6;
}

Heading::Heading(Fields cells, char between)
    : Columns(columns_named(cells)), names(std::move(cells)), separator(between) {}

Fields Heading::split(std::string_view row) const {
  Fields cells = separator == 0 ? Fields() : split_at(trim(row, " []()"), separator);
  const bool fits = cells.size() == names.size() + (indexed ? 1 : 0) ||
                    (cells.size() > 1 && std::isblank(separator) == 0);
  if (separator == 0 || !fits) cells = split_row(row);
  if (indexed && !cells.empty()) cells.erase(cells.begin());
  return cells;
}

Heading heading_from(std::string_view columns) {
  Heading heading(split_record(columns, ',').value_or(Fields()), 0);
  require(heading.unknown.empty(),
          "--columns: ", excerpt(heading.unknown.empty() ? "" : heading.names[heading.unknown[0]]),
          " is no column's name; write _ for one to skip");
  require(!heading.box.empty(), "--columns: ", excerpt(columns),
          " names no whole box; use x,y,w,h or x1,y1,x2,y2 or cx,cy,w,h");
  return heading;
}

bool numbers_its_columns(std::string_view line) {
  const Fields cells = words_in(line);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return cells.size() >= 4 && line.find_first_of(".-") == std::string_view::npos;
}

std::optional<Heading> heading_in(std::string_view line, std::string_view row, Layout layout) {
  Heading heading = names_in(line);
  if (heading.names.empty()) return std::nullopt;
  const bool blank = std::isblank(heading.separator) != 0;
  const bool nameless =
      heading.names[0].empty() || (blank && std::isblank(line[0]) != 0 && row.starts_with('0'));
  if (numbers_its_columns(line)) {
    Heading usual(layout);
    usual.separator = nameless ? heading.separator : '\0';
    usual.indexed = nameless;
    return usual;
  }
  if (heading.box.empty()) return std::nullopt;
  const std::size_t cells = row.empty() ? heading.names.size() : filled_cells(heading, row);
  // The words of a sentence are no cells.
  if (heading.separator == ' ' && cells < heading.names.size()) return std::nullopt;
  if (cells == heading.names.size() + 1) {
    // R quotes the index that its heading leaves out, and pandas indents the heading.
    heading.indexed = (blank && std::isblank(line[0]) != 0) ||
                      (row.starts_with('"') && !trim(row).ends_with('"'));
    if (!heading.indexed)
      fail("the row has a cell more than the heading, which may be an index", kNameTheColumns);
  }
  const Heading mot(Layout::mot);
  if (heading.box == mot.box && heading.names.size() == mot.score) heading.score = mot.score;
  return heading;
}

void check_mere_title(std::string_view title, std::string_view row) {
  const Fields names = names_in(title).names;
  const int box_words = box_words_among(words_in(title));
  const bool like_the_row =
      names.size() >= 4 && names.size() == split_row(row).size() &&
      std::ranges::none_of(names, [](const auto& name) { return to_number(name).has_value(); });
  const bool prose = trim(title).starts_with('#') || names_in(title).separator == ' ';
  if (box_words >= 3 || (like_the_row && (!prose || box_words >= 2))) {
    fail(excerpt(trim(title)), " does not name the columns of one whole box", kNameTheColumns);
  }
}

}  // namespace kcf::io
