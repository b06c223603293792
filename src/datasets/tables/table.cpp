#include "datasets/tables/table.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "datasets/tables/foreign.hpp"
#include "files/data_error.hpp"
#include "files/lines.hpp"

namespace kcf::io {
namespace {

constexpr std::size_t kMostTitles = 200;  // of those above the rows, that may be the heading
constexpr int kMostLinesInARow = 100;

// A spreadsheet's failed cell starts with # too, and must not pass for a comment.
bool is_comment(std::string_view line) {
  constexpr std::array kErrors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  return line.starts_with('#') &&
         std::ranges::none_of(kErrors, [&](const char* error) { return line.starts_with(error); });
}

Fields words_of(std::string_view line) {
  std::string spaced(line);
  std::ranges::replace_if(
      spaced, [](char c) { return c == ',' || c == ';' || c == '"'; }, ' ');
  return split_at(spaced, ' ');
}

// Whether `line` is a title or names columns, rather than being a row with a mistake in it.
bool is_title(std::string_view line) {
  const Fields words = words_of(bare_row(line));
  const auto is_number = [](const auto& word) { return to_grouped_number(word).has_value(); };
  if (words.empty() || line.starts_with('#') || is_number(words[0]) ||
      std::ranges::all_of(words, is_missing))
    return false;
  if (!words[0].empty() && std::isdigit(static_cast<unsigned char>(words[0][0])) != 0) return false;
  return std::ranges::count_if(words, is_number) < 3;
}

}  // namespace

Row::Row(std::string_view line, const Heading& heading) : line_(trim(line)), heading_(heading) {
  if (!is_region()) cells_ = heading.split(line);
}

std::string_view Row::unknown_column() const {
  for (const std::size_t i : heading_.unknown) {
    if (i < cells_.size() && to_number(cells_[i])) return heading_.names[i];
  }
  return {};
}

std::string_view Row::operator[](std::size_t Columns::*column) const {
  const std::size_t i = heading_.*column;
  return i < cells_.size() && !is_missing(cells_[i]) ? std::string_view(cells_[i]) : "";
}

Label Row::box() const {
  // Under x,y,w,h alone, a row may still be a polygon, a mask or a special code.
  const bool only_sizes = heading_.form == Columns::Form::sizes && heading_.names.size() == 4 &&
                          std::ranges::is_sorted(heading_.box);
  if (heading_.box.empty() || only_sizes) {
    const bool missing = heading_.indexed
                             ? std::ranges::all_of(cells_, is_missing)
                             : line_.find_first_of("0123456789") == std::string_view::npos &&
                                   std::ranges::all_of(words_of(line_), is_missing);
    return missing            ? cv::Rect2d()
           : heading_.indexed ? region_bounds(to_numbers(cells_))
                              : parse_region(line_);
  }
  Fields chosen;
  for (const std::size_t i : heading_.box) {
    if (i >= cells_.size()) {
      fail("expected ",
           heading_.names.empty() ? "frame,id,x,y,w,h" : text(heading_.names.size(), " columns"),
           ", got ", cells_.size(), " cells", kNameTheColumns);
    }
    chosen.push_back(cells_[i]);
  }
  if (std::ranges::all_of(chosen, is_missing)) return cv::Rect2d();
  for (const std::size_t i : heading_.box) {
    if (cells_[i].empty()) fail("field ", i + (heading_.indexed ? 2 : 1), " is empty");
  }
  std::vector<double> v = to_numbers(chosen);
  if (std::ranges::count(v, -1) == 4 && v.size() == 4) return region_bounds(v);  // "absent"
  if (heading_.form == Columns::Form::corners) v = {v[0], v[1], v[2] - v[0], v[3] - v[1]};
  if (heading_.form == Columns::Form::centre) v = {v[0] - v[2] / 2, v[1] - v[3] / 2, v[2], v[3]};
  return region_bounds(v);
}

RowReader::RowReader(Layout layout, std::string_view columns, std::function<void(const Row&)> visit,
                     std::function<void()> visit_empty)
    : layout_(layout),
      heading_(columns.empty() ? Heading(layout) : heading_from(columns)),
      visit_(std::move(visit)),
      visit_empty_(std::move(visit_empty)) {}

void RowReader::feed(std::string_view line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);  // of files that were joined
  if (!in_rows_) refuse_markup(line);
  if (unfinished_.empty() && (line.find('"') == std::string_view::npos || is_comment(trim(line))))
    return take(line);
  unfinished_ += line;
  const char separator =
      heading_.separator != 0
          ? heading_.separator
          : unfinished_[std::min(unfinished_.find_first_of(",;\t"), unfinished_.size())];
  if (split_record(unfinished_, separator != 0 ? separator : ' '))
    return take(std::exchange(unfinished_, {}));
  unfinished_ += '\n';
  if (std::ranges::count(unfinished_, '\n') > kMostLinesInARow) finish();
}

void RowReader::take(std::string_view record) {
  const std::string_view line = trim(record);
  if (trim(line, " \t,;\"").empty()) {
    if (std::ranges::count_if(record, [](char c) { return c != ' ' && c != '"'; }) < 3) return;
    if (in_rows_) return visit_empty_();
    ++rows_above_;
  } else if (!in_rows_ && (is_comment(line) || is_title(line) ||
                           (numbers_its_columns(line) && (titles_.empty() || line[0] != '0')))) {
    if (titles_.size() == kMostTitles)
      titles_.erase(titles_.begin() + kMostTitles / 2, titles_.end());
    rows_above_ += is_comment(line) ? 0 : 1;
    titles_.push_back({std::string(record), rows_above_});
  } else if (is_comment(line)) {
    check_comment(line);
  } else if (line != heading_line_) {
    if (!std::exchange(in_rows_, true)) find_heading(record);
    note_decimal_marks(line);
    visit_(Row(record, heading_));
  }
}

// The last line that names columns is the heading. What is between it and the first row may be rows
// without a box.
void RowReader::find_heading(std::string_view row) {
  std::size_t rows_before = titles_.empty() ? 0 : titles_.back().rows_before;
  const bool given = has_heading();
  for (auto title = titles_.rbegin(); title != titles_.rend() && heading_line_.empty(); ++title) {
    if (std::optional<Heading> named = given ? heading_ : heading_in(title->line, row, layout_)) {
      heading_ = std::move(*named);
      heading_line_ = trim(title->line);
      rows_before = title->rows_before;
    }
  }
  if (heading_line_.empty()) {
    for (const Title& title : titles_) check_mere_title(title.line, row);
  }
  if (!has_heading()) refuse_foreign_row(row);
  const bool needs_frames = layout_ == Layout::mot || heading_.id != Columns::kNone;
  if (needs_frames && heading_.frame == Columns::kNone) heading_.frame = heading_.time;
  for (const Title& title : titles_) {
    if (is_comment(trim(title.line))) check_comment(trim(title.line));
  }
  for (; rows_before < rows_above_; ++rows_before) visit_empty_();
}

// Before a number, # sets a row aside. Before words, it may be their first letter.
void RowReader::check_comment(std::string_view line) const {
  const auto is_first = [](std::size_t column) { return column == 0; };
  if (!has_heading() || heading_.indexed || heading_.names[0].empty() ||
      std::ranges::any_of(heading_.box, is_first) || (heading_.frame == 0 && heading_.image != 0) ||
      heading_.time == 0 || heading_.score == 0) {
    return;
  }
  const char separator = heading_.separator != 0 ? heading_.separator : ',';
  const Fields cells = split_record(line, separator).value_or(Fields());
  const auto is_number = [&](std::size_t i) { return to_number(cells[i]).has_value(); };
  if (cells.size() == heading_.names.size() && std::ranges::all_of(heading_.box, is_number)) {
    fail(excerpt(line),
         " is either a row or a comment; put its first cell in quotes, or remove it");
  }
}

void RowReader::note_decimal_marks(std::string_view line) {
  if (line.find_first_of(";\t\"") == std::string_view::npos) return;
  const bool points_too = line.find(';') != std::string_view::npos;
  const char separator = points_too ? ';' : line.find('\t') != std::string_view::npos ? '\t' : ',';
  for (const std::string& cell : split_record(line, separator).value_or(Fields())) {
    const std::size_t mark = cell.find_first_of(points_too ? ",." : ",");
    if (mark == std::string::npos || !to_number(cell)) continue;
    MarkUse& use = marks_[cell[mark] == '.'];
    const bool like_thousands = mark == 1 && cell[0] != '0' && cell.size() == 5;
    if (like_thousands) use.doubtful = cell;
    use.decimal = use.decimal || !like_thousands;
  }
}

void RowReader::finish() {
  if (!unfinished_.empty()) fail("a quote in ", excerpt(unfinished_), " is never closed");
  if (!in_rows_) find_heading("");
  for (const auto& [doubtful, decimal] : marks_) {
    if (doubtful.empty() || decimal) continue;
    fail(excerpt(doubtful), " is either a fraction or over a thousand; save the numbers without ",
         "separators of thousands, or with four decimals");
  }
}

void feed_lines(std::string_view content, std::string_view name,
                const std::function<void(std::string_view)>& feed,
                const std::function<void()>& finish) {
  const auto naming_the_file = [&](const auto& call) {
    try {
      call();
    } catch (const DataError& error) {
      fail(name, ": ", error.what());
    }
  };
  naming_the_file([&] { refuse_markup(content); });  // whose one line may be past the limit
  for_each_untrimmed_line(content, name, feed);
  naming_the_file(finish);
}

bool for_each_row(std::string_view content, std::string_view name, Layout layout,
                  std::string_view columns, const std::function<void(const Row&)>& visit,
                  const std::function<void()>& visit_empty) {
  RowReader reader(layout, columns, visit, visit_empty);
  feed_lines(
      content, name, [&](std::string_view line) { reader.feed(line); }, [&] { reader.finish(); });
  return reader.has_heading();
}

}  // namespace kcf::io
