#include "io/labels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "io/data_error.hpp"
#include "io/limits.hpp"
#include "io/lines.hpp"
#include "io/numbers.hpp"

namespace kcf::io {
namespace {

constexpr std::string_view kMotHeading = "frame,id,bb_left,bb_top,bb_width,bb_height";

// Where a heading says that the box is, in rows that are not plain x,y,w,h.
class Columns {
 public:
  static std::optional<Columns> named_by(std::string_view heading) {
    Columns columns;
    const std::size_t separator = heading.find_first_of(";\t,");
    columns.separator_ = separator == std::string_view::npos ? ' ' : heading[separator];
    columns.in_comment_ = heading.starts_with('#');
    std::vector<std::string> names;
    for (const std::string_view name :
         columns.in_comment_ ? split_at(heading, "# \t,;:=()[]<>") : columns.split(heading)) {
      names.push_back(lower_case(name));
    }
    columns.count_ = names.size();

    const auto find = [&](std::initializer_list<std::string_view> words) -> std::size_t {
      return std::find_first_of(names.begin(), names.end(), words.begin(), words.end()) -
             names.begin();
    };
    const std::size_t none = names.size();
    if (find({"cx", "xc", "x_center", "center_x", "centre_x"}) != none) {
      fail("the columns give the box's centre; x,y,w,h must give its top-left corner");
    }
    const bool from_x0 = find({"x0"}) != none;
    if (find({from_x0 ? "x2" : "x3"}) != none) return std::nullopt;  // a polygon
    const std::size_t width = find({"w", "width", "bb_width"});
    columns.corners_ = width == none;
    columns.index_ = {
        find({"x", "left", "bb_left", from_x0 ? "x0" : "x1", "xmin", "x_min", "xtl"}),
        find({"y", "top", "bb_top", from_x0 ? "y0" : "y1", "ymin", "y_min", "ytl"}),
        columns.corners_ ? find({"right", from_x0 ? "x1" : "x2", "xmax", "x_max", "xbr"}) : width,
        columns.corners_ ? find({"bottom", from_x0 ? "y1" : "y2", "ymax", "y_max", "ybr"})
                         : find({"h", "height", "bb_height"})};
    columns.frame_ = find({"frame", "frame_id"});
    const bool all_named = std::count(columns.index_.begin(), columns.index_.end(), none) == 0;
    const bool plain = none == 4 && !columns.corners_ &&
                       std::is_sorted(columns.index_.begin(), columns.index_.end());
    return all_named && !plain ? std::optional(columns) : std::nullopt;
  }

  // A comment may be prose, so its words need not match the row's fields one to one.
  bool describe(std::string_view line) const {
    if (!in_comment_) return true;
    const std::size_t fields = split(line).size();
    const auto [low, high] = std::minmax_element(index_.begin(), index_.end());
    return fields == count_ || (fields == 4 && *high - *low == 3);
  }

  std::optional<cv::Rect2d> box_in(std::string_view line) {
    const Fields fields = split(line);
    const bool after_prose = in_comment_ && fields.size() != count_;
    if (!after_prose && frame_ < std::min(count_, fields.size())) check_frame(fields[frame_]);
    Fields chosen;
    for (std::size_t i : index_) {
      if (after_prose) i -= *std::min_element(index_.begin(), index_.end());
      if (i >= fields.size()) fail("the row has fewer columns than the heading");
      chosen.push_back(fields[i]);
    }
    if (std::count(chosen.begin(), chosen.end(), "") == 4) return std::nullopt;
    std::vector<double> values = to_numbers(chosen);
    if (corners_) values = {values[0], values[1], values[2] - values[0], values[3] - values[1]};
    return region_bounds(values);
  }

 private:
  Fields split(std::string_view line) const {
    return in_comment_ ? split_row(line) : split_at(line, {&separator_, 1});
  }

  void check_frame(std::string_view field) {
    const double frame = to_number(field).value_or(NAN);
    if (frame <= last_frame_) {
      fail("frame ", frame, " follows frame ", last_frame_,
           "; several targets need MOTChallenge's rows");
    }
    last_frame_ = frame;
  }

  char separator_ = ',';
  std::array<std::size_t, 4> index_{};
  std::size_t count_ = 0;
  std::size_t frame_ = 0;  // `count_` if there is no such column
  double last_frame_ = NAN;
  bool corners_ = false;
  bool in_comment_ = false;
};

// The rows by which data sets say "absent".
bool is_placeholder(const cv::Rect2d& box) {
  return box == cv::Rect2d() || box == cv::Rect2d(-1, -1, -1, -1);
}

[[noreturn]] void fail_without_area(const cv::Rect2d& box) {
  fail("the start box ", box.x, ",", box.y, ",", box.width, ",", box.height,
       " has no area; the order is x,y,w,h");
}

// Six numbers, or ten that start as MOTChallenge's do, are a polygon no more than a box among
// other columns.
void refuse_doubtful_polygon(std::string_view line) {
  const Fields fields = split_row(line);
  if ((fields.size() != 6 && fields.size() != 10) || !to_number(fields[0])) return;
  const std::vector<double> row = to_numbers(fields);
  const bool like_mot = row.size() == 10 && row[0] == std::floor(row[0]) &&
                        row[1] == std::floor(row[1]) && std::abs(row[6]) <= 1;
  if (row.size() == 6 || like_mot) {
    fail(row.size(),
         " numbers are either a polygon or a box among other columns; name the columns in a "
         "heading, such as ",
         kMotHeading, ", or start the row with poly:");
  }
}

std::size_t whole_number(double value, std::size_t least, const char* what) {
  if (!(value >= least && value <= kMaxFrames) || value != std::floor(value)) {
    fail(what, " must be a whole number in ", least, "..", kMaxFrames, ", got ", value);
  }
  return static_cast<std::size_t>(value);
}

// MOTChallenge's frame,id,x,y,w,h,score,...
struct MotRow {
  explicit MotRow(std::string_view line) {
    const std::vector<double> row = to_numbers(split_row(line));
    if (row.size() < 6) fail("expected frame,id,x,y,w,h, got ", row.size(), " numbers");
    frame = whole_number(row[0], 1, "the frame");
    id = row[1];
    box.assign(row.begin() + 2, row.begin() + 6);
    if (row.size() > 6) score = row[6];
  }

  std::size_t frame;  // from 1
  double id;
  std::vector<double> box;
  std::optional<double> score;  // in labels, a flag
};

}  // namespace

std::vector<Label> parse_labels(std::string_view content, std::string_view name) {
  std::vector<Label> labels;
  std::optional<Columns> columns;
  bool started = false;
  const auto add_label = [&](std::string_view line) {
    const bool named = columns && columns->describe(line);
    if (!named && !started) refuse_doubtful_polygon(line);
    Label box = named ? columns->box_in(line) : parse_region(line);
    if (box && box->empty()) {
      if (!started && !is_placeholder(*box)) fail_without_area(*box);
      box.reset();
    }
    started = started || box.has_value();
    labels.push_back(box);
  };
  for_each_row(content, name, add_label, [&](std::string_view heading) {
    const std::optional<Columns> named = Columns::named_by(heading);
    if (named) columns = named;
    return named.has_value();
  });
  return labels;
}

std::vector<Label> read_labels(const std::filesystem::path& path) {
  return parse_labels(read_text(path), path.string());
}

Target target_from(std::vector<Label> labels, std::string origin) {
  const auto start =
      std::find_if(labels.begin(), labels.end(), [](const Label& box) { return box.has_value(); });
  if (labels.empty()) fail(origin, " has no row of numbers; expected x,y,w,h");
  if (start == labels.end()) {
    fail(origin, " has no box to start from: 0,0,0,0 and NaN mark an absent target; expected ",
         "x,y,w,h with a positive width and height");
  }
  Target target;
  target.origin = std::move(origin);
  target.first = start - labels.begin();
  labels.erase(labels.begin(), start);
  target.labels = std::move(labels);
  return target;
}

bool is_mot(std::string_view content) {
  const std::string_view start = trim(content, " \t\r\n").substr(0, 200);
  std::string heading = lower_case(start);
  std::erase_if(heading, [](char c) { return c == ' ' || c == '#' || c == '"'; });
  if (heading.starts_with(kMotHeading)) return true;
  const Fields fields = split_at(start.substr(0, start.find_first_of("\r\n")), ",");
  if (fields.empty() || !to_number(fields[0])) return false;
  // A polygon has an even count, and does not end in MOT's unused world coordinates.
  if (fields.size() == 9) return to_number(fields[8]).has_value();
  return fields.size() == 10 && fields[7] == "-1" && fields[8] == "-1" && fields[9] == "-1";
}

std::vector<Target> parse_mot(std::string_view content, std::string_view name) {
  std::map<std::size_t, std::map<std::size_t, cv::Rect2d>> boxes;  // by id, then by frame
  for_each_row(content, name, [&](std::string_view line) {
    const auto [frame, given_id, numbers, flag] = MotRow(line);
    const Label box = region_bounds(numbers);
    const std::size_t id = whole_number(given_id, 1, "the id");
    if (flag == 0 || !box || box->empty()) return;
    if (!boxes[id].emplace(frame - 1, *box).second) fail("id ", id, " is twice in frame ", frame);
    if (boxes.size() > kMaxTargets) fail("more targets than the limit of ", kMaxTargets);
  });
  if (boxes.empty()) fail(name, " has no target; expected rows of frame,id,x,y,w,h");

  std::size_t total = 0;
  for (const auto& [id, track] : boxes) total += track.rbegin()->first - track.begin()->first + 1;
  if (total > kMaxFrames) fail(name, " spans more labels than the limit of ", kMaxFrames);

  std::vector<Target> targets;
  for (const auto& [id, track] : boxes) {
    Target& target = targets.emplace_back();
    target.id = static_cast<TargetId>(id) - 1;
    target.name = std::to_string(id);
    target.origin = text(name, ", id ", id);
    target.first = track.begin()->first;
    target.labels.resize(track.rbegin()->first - target.first + 1);
    target.leaves = true;
    for (const auto& [frame, box] : track) target.labels[frame - target.first] = box;
  }
  return targets;
}

Detections parse_detections(std::string_view content, std::string_view name, double min_score) {
  Detections detections;
  for_each_row(content, name, [&](std::string_view line) {
    const MotRow row(line);
    std::vector<mot::Detection>& boxes = detections[row.frame - 1];
    const bool finite = std::ranges::all_of(row.box, [](double v) { return std::isfinite(v); });
    const cv::Rect2d box = (finite ? region_bounds(row.box) : Label()).value_or(cv::Rect2d());
    if ((finite && is_placeholder(box)) || row.score.value_or(min_score) < min_score) return;
    if (boxes.size() == kMaxDetections) {
      fail("frame ", row.frame, " has more detections than the limit of ", kMaxDetections);
    }
    boxes.push_back({box, cv::saturate_cast<float>(row.score.value_or(1))});
  });
  if (detections.empty() && !trim(content, " \t\r\n").empty()) {
    fail(name, " has no row of numbers; expected frame,id,x,y,w,h,score");
  }
  return detections;
}

Target parse_query(std::string_view content, std::string_view name) {
  std::optional<std::size_t> first;
  std::vector<Label> labels;
  for_each_line(content, name, [&](std::string_view line) {
    if (!first) {
      first = whole_number(to_numbers({line})[0], 0, "the start frame");
    } else if (labels.empty()) {
      labels.push_back(parse_region(line));
    }
  });
  Target target = target_from(std::move(labels), std::string(name));
  target.first = first.value_or(0);
  return target;
}

}  // namespace kcf::io
