#include "datasets/tables/labels.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "datasets/tables/numbered_rows.hpp"
#include "files/data_error.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"

namespace kcf::io {
namespace {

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
         " numbers are either a polygon or a box among other columns; start a polygon with poly:, "
         "or add a heading",
         kNameTheColumns);
  }
}

// One target's labels as they come, and the frames that empty rows or a column would give them.
class LabelList {
 public:
  void add_empty_row() { ++next_place_; }

  void add(const Label& label, std::optional<double> frame, bool from_zero) {
    if (frame && *frame <= last_frame_) {
      fail("frame ", *frame, " follows frame ", last_frame_, "; several targets need an id column");
    }
    last_frame_ = frame.value_or(NAN);
    if (labels_.empty()) first_number_ = frame == 0 || from_zero ? 0 : 1;
    numbered_ = frame && is_whole(*frame, first_number_);
    if (numbered_) next_place_ = static_cast<std::size_t>(last_frame_) - first_number_;
    places_.push_back(next_place_++);
    labels_.push_back(label);
  }

  // An empty row is a spreadsheet's spacing or pandas' missing label, and a frame's number need not
  // be its image's. Only the count tells.
  std::vector<Label> fitted(const CountFits& fits, std::string_view name) && {
    const std::size_t count = labels_.size();
    if (count == 0 || count == next_place_ || !fits || fits(count)) return std::move(labels_);
    const std::size_t end = std::ranges::max(places_) + 1;
    for (const std::size_t frames : {std::max(next_place_, end), end}) {
      if (!fits(frames)) continue;
      if (std::ranges::adjacent_find(places_, std::greater_equal()) != places_.end()) {
        fail(name, " has rows without a frame's number where the others leave no room; number ",
             "every row");
      }
      std::vector<Label> spread(frames);
      for (std::size_t i = 0; i < count; ++i) spread[places_[i]] = labels_[i];
      return spread;
    }
    const bool unbroken = end - places_[0] == count;
    if (end == count || (numbered_ ? unbroken && count > 1 : count == 1)) return std::move(labels_);
    if (!numbered_) {
      fail(name, " has empty rows, which may or may not be frames, and neither count fits the ",
           "images; remove them, or write NaN,NaN,NaN,NaN for a frame without a label");
    }
    fail(name, " has ", count, " rows up to frame ", last_frame_, ", and neither count fits the ",
         "images; give every frame a row, and --first-frame N for a late start");
  }

 private:
  std::vector<Label> labels_;
  std::vector<std::size_t> places_;
  std::size_t next_place_ = 0;
  std::size_t first_number_ = 1;
  double last_frame_ = NAN;
  bool numbered_ = false;
};

}  // namespace

std::vector<Label> parse_labels(std::string_view content, std::string_view name,
                                const CountFits& fits, std::string_view columns,
                                const FrameSize& frame_size) {
  LabelList labels;
  CornerTest corners;
  bool started = false;
  const auto add_label = [&](const Row& row) {
    if (!started && row.is_region()) refuse_doubtful_polygon(row.line());
    Label box = row.box();
    if (box && box->empty()) {
      if (!started && !is_placeholder(*box)) fail_without_area(*box);
      box.reset();
    }
    if (box && !started) refuse_normalised(*box, "the first box");
    started = started || box.has_value();
    if (box && row.heading().names.empty() && row.is_region() &&
        split_row(row.line()).size() == 4) {
      corners.add({box->x, box->y, box->width, box->height});
    }
    labels.add(box, row.has(&Columns::frame) ? to_number(row[&Columns::frame]) : std::nullopt,
               row.heading().from_zero);
  };
  for_each_row(content, name, Layout::region, columns, add_label, [&] { labels.add_empty_row(); });
  if (corners.holds(frame_size)) {
    fail(name, ": its boxes look like corners, but without a heading its rows are x,y,w,h; add a ",
         "heading, or give --columns x1,y1,x2,y2 or --columns x,y,w,h");
  }
  return std::move(labels).fitted(fits, name);
}

std::vector<Label> read_labels(const std::filesystem::path& path, const CountFits& fits,
                               std::string_view columns) {
  return parse_labels(read_text(path), path.string(), fits, columns, nullptr);
}

Target target_from(std::vector<Label> labels, std::string origin) {
  const auto start =
      std::find_if(labels.begin(), labels.end(), [](const Label& box) { return box.has_value(); });
  if (labels.empty()) fail(origin, " has no row of numbers; expected x,y,w,h");
  if (start == labels.end()) {
    fail(origin, " has no box to start from: 0,0,0,0 and NaN mark an absent target; expected ",
         "x,y,w,h with a positive width and height");
  }
  refuse_normalised(start->value_or(cv::Rect2d()), origin);
  Target target;
  target.origin = std::move(origin);
  target.first = start - labels.begin();
  labels.erase(labels.begin(), start);
  target.labels = std::move(labels);
  return target;
}

bool is_mot(std::string_view content, std::string_view name, std::string_view columns) {
  bool mot = false;
  std::optional<std::string> first_id;
  for_each_row(content, name, Layout::region, columns, [&](const Row& row) {
    const std::string_view id = row[&Columns::id];
    if (row.has(&Columns::frame) && row.has(&Columns::id)) {
      mot = mot ||
            (first_id ? !id.empty() && !first_id->empty() && id != first_id
                      : lower_case(row.heading().names[row.heading().box[0]]).find("bb_left") !=
                            std::string::npos);
    } else if (!first_id && row.is_region()) {
      // A polygon has an even count, and does not end in MOT's unused world coordinates.
      const Fields cells = split_row(row.line());
      const auto unused = [](const auto& cell) { return to_number(cell) == -1; };
      mot = (cells.size() == 9 && to_number(cells[0])) ||
            (cells.size() == 10 && std::all_of(cells.begin() + 7, cells.end(), unused));
    }
    if (!first_id || first_id->empty()) first_id = id;
  });
  return mot;
}

std::vector<Target> parse_mot(std::string_view content, std::string_view name,
                              std::string_view columns, const FrameSize& frame_size) {
  std::map<std::size_t, std::map<std::size_t, cv::Rect2d>> boxes;  // by id, then by frame
  std::size_t first_number = 1;
  const auto add = [&](const Row& row, const Label& box) {
    const std::size_t frame = whole_number(row[&Columns::frame], 0, "the frame");
    if (frame == 0 || row.heading().from_zero) first_number = 0;
    if (score_of(row) == 0 || !box || box->empty()) return;
    const std::size_t id = row.has(&Columns::id) ? whole_number(row[&Columns::id], 0, "the id") : 1;
    refuse_normalised(*box, "the box");
    if (!boxes[id].emplace(frame, *box).second) fail("id ", id, " is twice in frame ", frame);
    if (boxes.size() > kMaxTargets) fail("more targets than the limit of ", kMaxTargets);
  };
  NumberedRows(columns, &Columns::id, add, frame_size).read(content, name);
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
    const std::size_t start = track.begin()->first;
    target.first = start - first_number;
    target.labels.resize(track.rbegin()->first - start + 1);
    target.leaves = true;
    for (const auto& [frame, box] : track) target.labels[frame - start] = box;
    if (target.end() > kMaxFrames) fail(name, " has more frames than the limit of ", kMaxFrames);
  }
  return targets;
}

Target parse_query(std::string_view content, std::string_view name) {
  std::optional<std::size_t> first;
  std::vector<Label> labels;
  for_each_line(content, name, [&](std::string_view line) {
    if (!first) {
      first = whole_number(line, 0, "the start frame");
    } else if (labels.empty()) {
      labels.push_back(parse_region(line));
    }
  });
  Target target = target_from(std::move(labels), std::string(name));
  target.first = first.value_or(0);
  return target;
}

}  // namespace kcf::io
