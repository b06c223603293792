#include "io/columns.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <string>

#include "io/data_error.hpp"
#include "io/lines.hpp"

namespace kcf::io {
namespace {

using Form = Columns::Form;
using Names = std::span<const std::string>;
constexpr std::size_t kNone = Columns::kNone;
constexpr std::size_t kBoxColumns = 4;
constexpr std::size_t kMostNames = 500;
constexpr std::string_view kBetweenWords = "# \t,;:=()[]<>";

// The spellings of each column, the surest first. Those of a box are along x, then along y.
using Axes = std::array<std::string_view, 2>;
constexpr Axes kLow{
    "left xmin minx xtl tlx topleftx xtopleft xleft xstart startx ulx minc x xpos posx x0 x1 l",
    "top ymin miny ytl tly toplefty ytopleft ytop ystart starty uly minr y ypos posy y0 y1 t"};
constexpr Axes kHigh{
    "right xmax maxx xbr brx bottomrightx xbottomright xright xend endx lrx maxc x2",
    "bottom ymax maxy ybr bry bottomrighty ybottomright ybottom yend endy lry maxr y2"};
constexpr Axes kCentre{"cx xc xcenter xcentre centerx centrex",
                       "cy yc ycenter ycentre centery centrey"};
constexpr Axes kSize{"w width", "h height"};
constexpr std::string_view kFrame =
    "frame frameid framenumber frameno framenum framenr frameidx frameindex imageid";
constexpr std::string_view kImage = "image img imagename imagepath file filename path";
constexpr std::string_view kId = "id trackid trackerid track targetid objectid objid identity";
constexpr std::string_view kScore =
    "score conf confidence flag prob probability scores confs confidences confscore "
    "confidencescore detscore detconf detectionscore detectionconfidence";
constexpr std::string_view kCategory =
    "classid class cls categoryid category label classname classes classids labels";
constexpr std::string_view kOthers =
    "status source time visibility visible occluded angle note notes";

// "BB_Left (px)" is "left".
std::string plain_name(std::string_view cell) {
  std::string name = lower_case(cell);
  std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '%'; });
  for (const std::string_view prefix : {"boundingbox", "bbox", "bb", "box", "rect", "roi"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  for (const std::string_view unit : {"px", "pixel", "pixels"}) {
    if (name.ends_with(unit)) name.resize(name.size() - unit.size());
  }
  return name;
}

std::vector<std::string> plain_names(const Fields& cells) {
  std::vector<std::string> names;
  for (const std::string_view cell : cells) names.push_back(plain_name(cell));
  return names;
}

// Where `name` stands among `spellings`, or kNone.
std::size_t rank(const std::string& name, std::string_view spellings) {
  for (std::size_t start = 0; start < spellings.size();) {
    const std::string_view spelling = spellings.substr(start, spellings.find(' ', start) - start);
    if (spelling == name) return start;
    start += spelling.size() + 1;
  }
  return kNone;
}

bool is_one_of(const std::string& name, std::string_view spellings) {
  return rank(name, spellings) != kNone;
}

std::size_t find(Names names, std::string_view spellings) {
  const auto best =
      std::ranges::min_element(names, {}, [&](const auto& name) { return rank(name, spellings); });
  return best != names.end() && is_one_of(*best, spellings) ? best - names.begin() : kNone;
}

bool is_box_name(const std::string& name) {
  return std::ranges::any_of(std::array{kLow, kHigh, kCentre, kSize}, [&](const Axes& axes) {
    return is_one_of(name, axes[0]) || is_one_of(name, axes[1]);
  });
}

bool is_known(const std::string& name) {
  return std::ranges::any_of(std::array{kFrame, kImage, kId, kScore, kCategory, kOthers},
                             [&](auto spellings) { return is_one_of(name, spellings); });
}

// x1,y1,x2,y2,... or x0,y0,x1,y1,...
std::vector<std::size_t> numbered_corners(Names names) {
  std::vector<std::size_t> corners;
  for (int n = find(names, "x0") == kNone ? 1 : 0;; ++n) {
    const std::size_t x = find(names, "x" + std::to_string(n));
    const std::size_t y = find(names, "y" + std::to_string(n));
    if (x == kNone || y == kNone) return corners;
    corners.insert(corners.end(), {x, y});
  }
}

// Corners come first, since a width beside them is often the image's.
bool find_box(Names names, Columns& columns) {
  const auto named = [&](Form form, const Axes& first, const Axes& second) {
    columns.form = form;
    columns.box = {find(names, first[0]), find(names, first[1]), find(names, second[0]),
                   find(names, second[1])};
    return std::ranges::all_of(columns.box, [&](std::size_t i) {
      return i != kNone && std::ranges::count(names, names[i]) == 1;
    });
  };
  columns.box = numbered_corners(names);
  columns.form = columns.box.size() > kBoxColumns ? Form::polygon : Form::corners;
  return columns.box.size() >= kBoxColumns || named(Form::corners, kLow, kHigh) ||
         named(Form::sizes, kLow, kSize) || named(Form::centre, kCentre, kSize) ||
         named(Form::corners, {"l", "t"}, {"r", "b"});
}

// The box of the four names from `first` on, whose columns start at `place`.
bool find_box_at(Names names, std::size_t first, std::size_t place, Columns& columns) {
  if (first + kBoxColumns > names.size()) return false;
  if (!find_box(names.subspan(first, kBoxColumns), columns)) return false;
  for (std::size_t& i : columns.box) i += place;
  return true;
}

// Four names side by side win over scattered ones, such as MOTChallenge's world coordinates x,y.
bool find_columns(Names names, Columns& columns) {
  columns.frame = find(names, kFrame);
  columns.image = find(names, kImage);
  if (columns.frame == kNone) columns.frame = columns.image;
  columns.id = find(names, kId);
  columns.score = find(names, kScore);
  columns.category = find(names, kCategory);
  columns.status = find(names, "status");
  columns.source = find(names, "source");
  const bool polygon = numbered_corners(names).size() > kBoxColumns;
  for (std::size_t i = 0; i < names.size() && !polygon; ++i) {
    const bool size = is_one_of(names[i], kSize[0]) || is_one_of(names[i], kSize[1]);
    if (!size && is_box_name(names[i]) && find_box_at(names, i, i, columns)) return true;
  }
  return find_box(names, columns);
}

// Around a box in MOTChallenge's place, a column of numbers with no known name has MOTChallenge's
// meaning.
void default_to_mot(Names names, const Fields& values, Columns& columns) {
  const Columns mot(Layout::mot);
  if (!std::ranges::is_permutation(columns.box, mot.box)) return;
  const auto unknown = [&](std::size_t i) {
    if (i < values.size() && !to_number(values[i])) return false;
    return i >= names.size() || !is_known(names[i]);
  };
  for (const auto role : {&Columns::frame, &Columns::id, &Columns::score}) {
    if (columns.*role == kNone && unknown(mot.*role)) columns.*role = mot.*role;
  }
}

// The first column of numbers that has a name, and no meaning here.
std::string_view first_unknown(const Fields& cells, Names names, const Fields& values,
                               const Columns& columns) {
  for (std::size_t i = 0; i < std::min(names.size(), values.size()); ++i) {
    const bool used = i == columns.frame || i == columns.id || i == columns.score ||
                      is_box_name(names[i]) || std::ranges::count(columns.box, i) > 0;
    const bool named = !names[i].empty() && !names[i].starts_with("unnamed");
    if (named && !used && !is_known(names[i]) && to_number(values[i])) return cells[i];
  }
  return {};
}

// Detectors' names for the forms of a box, spelt out.
std::string_view spelt_out(const std::string& word) {
  if (is_one_of(word, "xyxy ltrb x1y1x2y2")) return "x1 y1 x2 y2";
  if (word == "yxyx") return "y1 x1 y2 x2";
  if (word == "cxcywh") return "cx cy w h";
  return word;
}

// A sentence such as "boxes are x1 y1 x2 y2" gives the form of the box, which is in its usual
// place.
std::optional<Columns> columns_in_prose(std::string_view heading, Layout layout) {
  std::vector<std::string> words;
  for (const std::string& word : plain_names(split_at(heading, kBetweenWords))) {
    for (const std::string_view part : split_at(spelt_out(word), " ")) words.emplace_back(part);
  }
  std::erase(words, "");
  Columns columns(layout);
  const std::size_t first = std::ranges::find_if(words, is_box_name) - words.begin();
  const std::size_t place = layout == Layout::mot ? columns.box[0] : 0;
  return find_box_at(words, first, place, columns) ? std::optional(columns) : std::nullopt;
}

// Whether two names have a twin with y for x, as fromX and toX do.
bool has_two_points(Names names) {
  const auto has_twin = [&](std::string name) {
    if (!name.starts_with('x') && !name.ends_with('x')) return false;
    (name.starts_with('x') ? name.front() : name.back()) = 'y';
    return std::ranges::count(names, name) > 0;
  };
  return std::ranges::count_if(names, has_twin) >= 2;
}

// Whether `cells`, which give no box, were meant to.
bool is_broken_heading(const Fields& cells, Names names, bool matches_row, bool prose) {
  if (std::ranges::any_of(cells, [](auto cell) { return to_number(cell).has_value(); }))
    return false;
  const std::size_t named = std::ranges::count_if(names, is_box_name);
  if (!matches_row) return prose ? named >= 3 && 2 * named >= names.size() : named >= 2;
  const std::size_t frame = find(names, "frame");
  if (frame != kNone && find(names, "id") < frame) return true;
  // Numbered parts of a box, as in bbox-0, come in any order.
  const auto is_part = [](std::string_view cell) {
    return lower_case(cell).find("box") != std::string::npos;
  };
  if (has_two_points(names) || std::ranges::count_if(cells, is_part) >= 4) return true;
  const auto has_box_word = [](std::string_view cell) {
    return std::ranges::any_of(plain_names(split_at(cell, " _-.([")), is_box_name);
  };
  // A title may well speak of the top left.
  const auto is_side = [](const std::string& name) {
    return is_one_of(name, "top left right bottom");
  };
  const bool two_sides = prose && named == 2 && std::ranges::count_if(names, is_side) == 2;
  return std::ranges::count_if(cells, has_box_word) >= 2 && !two_sides;
}

// The cells of a heading, without a comment's mark, a lead such as "Columns:", or empty ones at the
// end.
Fields cells_of(std::string_view heading, char& separator) {
  heading = bare_row(heading.substr(heading.starts_with('#') ? 1 : 0));
  const std::size_t first = std::min(heading.find_first_of(";\t,"), heading.size());
  separator = first < heading.size() ? heading[first] : ' ';
  heading.remove_prefix(heading.substr(0, first).find_last_of(":=") + 1);
  return split_at(heading, {&separator, 1});
}

}  // namespace

Columns::Columns(Layout layout) {
  if (layout != Layout::mot) return;
  frame = 0;
  id = 1;
  box = {2, 3, 4, 5};
  score = 6;
}

Fields Columns::split(std::string_view row) const {
  if (separator == 0) return split_row(row);
  Fields cells = split_at(trim(row, " []()"), {&separator, 1});
  if (cells.size() == count || (cells.size() > 1 && std::isblank(separator) == 0)) return cells;
  Fields words = split_row(row);
  return separator == ' ' || cells.size() == 1 || words.size() == count ? words : cells;
}

bool numbers_its_columns(std::string_view line) {
  Fields cells = split_at(bare_row(line), " \t,;");
  std::erase(cells, "");
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return cells.size() >= kBoxColumns;
}

std::optional<Columns> columns_named_by(std::string_view heading, std::string_view row,
                                        Layout layout) {
  Columns columns;
  Fields cells = cells_of(trim(heading), columns.separator);
  if (cells.empty() || cells.size() > kMostNames) return std::nullopt;
  const bool nameless_first = cells[0].empty();
  if (nameless_first) cells.erase(cells.begin());
  // The heading may leave the index out. R then quotes it, and pandas counts from 0 or indents.
  columns.count = cells.size() + 1;
  const Fields whole = columns.split(row);
  const bool one_more = whole.size() == columns.count && !whole.back().empty();
  const bool indented = std::isblank(heading[0]) != 0 && std::isblank(columns.separator) != 0;
  const bool quoted_first = row.starts_with('"') && !trim(row).ends_with('"');
  const bool from_zero = one_more && whole[0] == "0";
  columns.indexed = nameless_first || (one_more && (indented || quoted_first)) ||
                    (from_zero && layout == Layout::mot);
  columns.count = cells.size();
  if (numbers_its_columns(heading)) {
    Columns usual(layout);
    usual.indexed = columns.indexed;
    return usual;
  }

  Fields values = columns.split(columns.indexed ? without_first_cell(row) : row);
  while (values.size() > cells.size() && values.back().empty()) values.pop_back();
  const std::vector<std::string> names = plain_names(cells);
  const bool matches_row = values.size() == cells.size() || row.empty();
  const bool comment = trim(heading).starts_with('#');
  const bool prose = comment || columns.separator == ' ';
  const bool of_boxes = std::ranges::any_of(names, is_box_name);
  if (of_boxes && find_columns(names, columns)) {
    if (from_zero && !columns.indexed && !prose) {
      fail("the row has a cell more than the heading, which may be an index; name that column");
    }
    if (layout == Layout::mot) default_to_mot(names, values, columns);
    columns.unknown = first_unknown(cells, names, values, columns);
    // Names may stop short of the row's end, unless they tell only of the box.
    const bool box_alone =
        layout == Layout::mot ? columns.frame == kNone : values.size() == kBoxColumns;
    const bool from_the_start = !prose || columns.frame == 0 || (!comment && is_box_name(names[0]));
    if (matches_row || (from_the_start && !box_alone)) return columns;
  }
  if (std::optional<Columns> told = columns_in_prose(heading, layout); told && !columns.indexed) {
    return told;
  }
  if ((matches_row || !comment) && is_broken_heading(cells, names, matches_row, prose)) {
    fail("the heading ", excerpt(trim(heading)), " does not name the columns of one whole box; ",
         "use x,y,w,h or x1,y1,x2,y2 or cx,cy,w,h, in pixels and in any order");
  }
  return std::nullopt;
}

}  // namespace kcf::io
