#include "datasets/tables/columns.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <string>

#include "files/lines.hpp"

namespace kcf::io {
namespace {

using Form = Columns::Form;
using Names = std::span<const std::string>;
constexpr std::size_t kNone = Columns::kNone;
constexpr std::size_t kBoxColumns = 4;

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
    "frame0 frame frameid framenumber frameno framenum framenr frameidx frameindex imageid";
constexpr std::string_view kImage = "image img imagename imagepath file filename path";
constexpr std::string_view kTime = "time timestep timepoint t";
constexpr std::string_view kId = "id trackid trackerid track targetid objectid objid identity";
constexpr std::string_view kScore =
    "score conf confidence flag prob probability scores confs confidences confscore "
    "confidencescore detscore detconf detectionscore detectionconfidence";
constexpr std::string_view kCategory =
    "classid class cls categoryid category label classname classes classids labels";
constexpr std::string_view kClassName = "classname label name";
constexpr std::string_view kOthers = "status source visibility visible occluded angle note notes";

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

std::vector<std::string> plain_names(Names cells) {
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
  return std::ranges::any_of(std::array{kFrame, kImage, kTime, kId, kScore, kCategory, kOthers},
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

// Four names side by side win over scattered ones, such as MOTChallenge's world coordinates x,y.
bool find_box_among(Names names, Columns& columns) {
  const bool polygon = numbered_corners(names).size() > kBoxColumns;
  for (std::size_t first = 0; first + kBoxColumns <= names.size() && !polygon; ++first) {
    const bool size = is_one_of(names[first], kSize[0]) || is_one_of(names[first], kSize[1]);
    if (size || !find_box(names.subspan(first, kBoxColumns), columns)) continue;
    for (std::size_t& i : columns.box) i += first;
    return true;
  }
  return find_box(names, columns);
}

}  // namespace

Columns columns_named(Names heading) {
  const std::vector<std::string> names = plain_names(heading);
  Columns columns;
  if (!find_box_among(names, columns)) columns.box.clear();
  columns.frame = find(names, kFrame);
  columns.from_zero = find(names, "frame0") != kNone;
  columns.image = find(names, kImage);
  columns.time = find(names, kTime);
  if (std::ranges::count(columns.box, columns.time) > 0) columns.time = kNone;
  if (columns.frame == kNone) columns.frame = columns.image;
  columns.id = find(names, kId);
  columns.score = find(names, kScore);
  columns.category = find(names, kCategory);
  columns.class_name = find(names, kClassName);
  if (columns.class_name == columns.category) columns.class_name = kNone;
  columns.status = find(names, "status");
  columns.source = find(names, "source");
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool nameless = names[i].empty() || names[i].starts_with("unnamed");
    const bool used =
        is_known(names[i]) || is_box_name(names[i]) || std::ranges::count(columns.box, i) > 0;
    if (!nameless && !used) columns.unknown.push_back(i);
  }
  return columns;
}

int box_words_among(Names words) {
  int count = 0;
  for (const std::string& word : plain_names(words)) {
    count += is_one_of(word, "xyxy ltrb x1y1x2y2 yxyx cxcywh") ? 4 : is_box_name(word) ? 1 : 0;
  }
  return count;
}

}  // namespace kcf::io
