#include "datasets/tables/labels.hpp"

#include <unicase.h>
#include <unistr.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "datasets/tables/table.hpp"
#include "files/data_error.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"

namespace kcf::io {
namespace {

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
         " numbers are either a polygon or a box among other columns; start a polygon with poly:, "
         "or add a heading",
         kNameTheColumns);
  }
}

bool is_whole(double value, std::size_t least) {
  return value >= least && value <= kMaxFrames && value == std::floor(value);
}

std::size_t whole_number(std::string_view cell, std::size_t least, const char* what) {
  const double value = to_number(cell).value_or(NAN);
  if (!is_whole(value, least)) {
    fail(what, " must be a whole number in ", least, "..", kMaxFrames, ", got ", excerpt(cell));
  }
  return static_cast<std::size_t>(value);
}

// One target's labels as they come, and the frames that empty rows or a column would give them.
class LabelList {
 public:
  void add_empty_row() { ++next_place_; }

  void add(const Label& label, std::optional<double> frame) {
    if (frame && *frame <= last_frame_) {
      fail("frame ", *frame, " follows frame ", last_frame_, "; several targets need an id column");
    }
    last_frame_ = frame.value_or(NAN);
    if (labels_.empty()) first_number_ = frame == 0 ? 0 : 1;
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

// What keyframes, MOTChallenge's labels and detections have in common. A row of kcf's own that says
// "lost" holds only a guess. Where the `wanted` column is missing, an unknown one may be meant for
// it.
void for_each_mot_row(std::string_view content, std::string_view name, std::string_view columns,
                      std::size_t Columns::*wanted,
                      const std::function<void(const Row&, const Label&)>& visit) {
  std::optional<std::string> source;
  const bool headed = for_each_row(content, name, Layout::mot, columns, [&](const Row& row) {
    if (!row.has(&Columns::frame)) fail("the heading names no frame", kNameTheColumns);
    if (!source && !row.has(wanted) && !row.unknown_column().empty()) {
      fail("there is no column of ", wanted == &Columns::id ? "ids" : "scores", ", unless ",
           excerpt(row.unknown_column()), " holds them", kNameTheColumns);
    }
    const std::string_view image = row[&Columns::image];
    const std::string_view own = is_video_name(image) ? image : row[&Columns::source];
    if (source && *source != own) fail("the rows are of several sources; give each its own file");
    source = own;
    const Label box = row.box();
    visit(row, row[&Columns::status] == "lost" ? cv::Rect2d() : box);
  });
  if (!source && !headed && !trim(content, " \t\r\n").empty()) {
    fail(name, " has no row of numbers; expected frame,id,x,y,w,h");
  }
}

std::optional<double> score_of(const Row& row) {
  const std::string_view cell = row[&Columns::score];
  return cell.empty() ? std::nullopt : std::optional(to_numbers({std::string(cell)})[0]);
}

// Finds the frame of a row that names its image.
class ImageIndex {
 public:
  explicit ImageIndex(const FrameList& images) : images_(images) {}

  std::size_t frame_of(const Row& row) {
    std::string_view cell = row[&Columns::frame];
    if (cell.empty()) cell = row[&Columns::image];
    if (row.heading().names.empty() || !is_image_name(cell))
      return whole_number(cell, 1, "the frame") - 1;
    if (images_.size() == 0) return frame_of_video(file_name(cell));
    if (frames_.empty()) {
      for (std::size_t i = 0; i < images_.size(); ++i)
        frames_.emplace(file_name(images_.names[i]), i);
    }
    const std::size_t count = frames_.count(file_name(cell));
    if (count != 1) fail(count, " of the frames are called ", excerpt(file_name(cell)));
    return frames_.find(file_name(cell))->second;
  }

 private:
  static std::string_view file_name(std::string_view path) {
    return path.substr(path.find_last_of("/\\") + 1);
  }

  // A video's frames are saved under their numbers.
  std::size_t frame_of_video(std::string_view name) {
    if (first_name_.empty()) first_name_ = name;
    if (without_frame_number(name) != without_frame_number(first_name_)) {
      fail(excerpt(first_name_), " and ", excerpt(name), " differ in more than their last number, ",
           "so that is not a video's frame; add a column named frame");
    }
    return whole_number(text(frame_number(name).value_or(0)), 1, "its number") - 1;
  }

  const FrameList& images_;
  std::string first_name_;
  std::multimap<std::string_view, std::size_t> frames_;
};

// The same for all spellings that differ only in case or in Unicode's forms.
std::string folded(std::string_view word) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(word.data());
  if (u8_check(bytes, word.size()) != nullptr) return std::string(word);
  std::size_t size = 0;
  auto* utf8 = u8_casefold(bytes, word.size(), nullptr, UNINORM_NFKC, nullptr, &size);
  if (utf8 == nullptr) throw std::bad_alloc();
  std::string result(utf8, utf8 + size);
  std::free(utf8);
  return result;
}

// Classes that have names are numbered as they come.
int class_of(const Row& row, std::map<std::string, int>& names) {
  const std::string_view cell = row[&Columns::category];
  if (cell.empty()) return 0;
  if (const std::optional<double> number = to_number(cell)) {
    return std::abs(*number) <= kMaxCoordinate ? static_cast<int>(*number) : 0;
  }
  return names.emplace(folded(cell), names.size()).first->second;
}

}  // namespace

std::vector<Label> parse_labels(std::string_view content, std::string_view name,
                                const CountFits& fits, std::string_view columns) {
  LabelList labels;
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
    labels.add(box, row.has(&Columns::frame) ? to_number(row[&Columns::frame]) : std::nullopt);
  };
  for_each_row(content, name, Layout::region, columns, add_label, [&] { labels.add_empty_row(); });
  return std::move(labels).fitted(fits, name);
}

std::vector<Label> read_labels(const std::filesystem::path& path, const CountFits& fits,
                               std::string_view columns) {
  return parse_labels(read_text(path), path.string(), fits, columns);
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
                              std::string_view columns) {
  std::map<std::size_t, std::map<std::size_t, cv::Rect2d>> boxes;  // by id, then by frame
  for_each_mot_row(content, name, columns, &Columns::id, [&](const Row& row, const Label& box) {
    const std::size_t frame = whole_number(row[&Columns::frame], 1, "the frame");
    if (score_of(row) == 0 || !box || box->empty()) return;
    const std::size_t id = row.has(&Columns::id) ? whole_number(row[&Columns::id], 0, "the id") : 1;
    refuse_normalised(*box, "the box");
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

Detections parse_detections(std::string_view content, std::string_view name, double min_score,
                            const FrameList& images, std::string_view columns) {
  Detections detections;
  ImageIndex index(images);
  std::map<std::string, int> classes;
  std::vector<cv::Rect2d> normalised;
  std::size_t in_pixels = 0;
  std::size_t flat = 0;
  for_each_mot_row(
      content, name, columns, &Columns::score, [&](const Row& row, const Label& label) {
        const std::size_t frame = index.frame_of(row);
        std::vector<mot::Detection>& boxes = detections[frame];
        const std::optional<double> score = score_of(row);
        if ((label && is_placeholder(*label)) || score.value_or(min_score) < min_score) return;
        if (boxes.size() == kMaxDetections) {
          fail("frame ", frame + 1, " has more detections than the limit of ", kMaxDetections);
        }
        const cv::Rect2d box = label.value_or(cv::Rect2d());
        if (looks_normalised(box)) normalised.push_back(box);
        in_pixels += !box.empty() && !looks_normalised(box);
        flat += !box.empty() && box.width > 1 && box.height <= 1 && row.heading().names.empty();
        boxes.push_back({box, cv::saturate_cast<float>(score.value_or(1)), class_of(row, classes)});
      });
  if (normalised.size() > in_pixels) refuse_normalised(normalised[0], name);
  if (2 * flat > in_pixels) {
    fail(name,
         " has boxes that are at most a pixel high, if its rows are frame,id,x,y,w,h as they are "
         "without a heading",
         kNameTheColumns);
  }
  return detections;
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
