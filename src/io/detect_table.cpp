#include "io/detect_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <map>
#include <set>

#include "io/address.hpp"
#include "io/data_error.hpp"
#include "io/limits.hpp"
#include "io/lines.hpp"
#include "io/numbers.hpp"
#include "io/result_format.hpp"

namespace kcf::io {
namespace {

namespace fs = std::filesystem;

std::string csv_field(std::string path) {
  // A spreadsheet would take such a name for a formula.
  if (path.find_first_of("=+-@\t\r") == 0) path = "./" + path;
  if (path.find_first_of(",\"\r\n") == std::string::npos) return path;
  return text(std::quoted(path, '"', '"'));
}

/// A name without the quotes that were doubled or trimmed on its way.
std::string unquoted(std::string_view name) {
  std::string bare(name);
  std::erase(bare, '"');
  return bare;
}

enum Column : std::size_t { kImage, kX, kY, kW, kH, kScore, kFrame, kColumns };
constexpr std::array<std::string_view, kColumns> kNames{"image", "x",     "y",    "w",
                                                        "h",     "score", "frame"};

struct Heading {
  std::string_view separator;
  std::array<std::optional<std::size_t>, kColumns> places;
  std::size_t width = 0;  // up to its last name
};

std::optional<Heading> parse_heading(std::string_view line) {
  const std::string lower = lower_case(trim(line, "# "));
  for (const std::string_view separator : {",", ";", "\t", "|", " "}) {
    Heading heading{separator, {}};
    const Fields fields = split_at(lower, separator);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const auto* name = std::ranges::find(kNames, fields[i]);
      if (name != kNames.end()) heading.places[name - kNames.begin()] = i;
      if (!fields[i].empty()) heading.width = i + 1;
    }
    if (std::all_of(heading.places.begin(), heading.places.begin() + kScore,
                    [](auto place) { return place.has_value(); })) {
      return heading;
    }
  }
  return std::nullopt;
}

/// The boxes of each image or video that a table names. An image's are in frame 0.
class Table {
 public:
  Table(std::string_view name, double min_score) : name_(name), min_score_(min_score) {}

  void add_row(const Heading& heading, std::string_view line) {
    Fields fields = split_at(line, heading.separator);
    while (fields.size() > heading.width && fields.back().empty()) fields.pop_back();
    if (fields.size() > heading.width) {
      fail("the row has ", fields.size(), " fields, but the heading has ", heading.width);
    }
    fields.resize(heading.width);
    const auto field = [&](Column column) {
      const std::optional<std::size_t> place = heading.places[column];
      return place ? fields[*place] : std::string_view();
    };
    const auto number = [&](Column column) {
      const std::optional<double> value = to_number(field(column));
      if (!value) fail("the ", kNames[column], " must be a number, got ", excerpt(field(column)));
      return *value;
    };
    const cv::Rect2d box{number(kX), number(kY), number(kW), number(kH)};
    const double score = heading.places[kScore] ? number(kScore) : 1;
    const bool of_video = !field(kFrame).empty();
    const double frame = of_video ? number(kFrame) : 1;
    if (!(frame >= 1 && frame <= kMaxFrames) || frame != std::floor(frame)) {
      fail("the frame must be a whole number in 1..", kMaxFrames, ", got ", frame);
    }
    Detections& frames = (of_video ? videos_ : images_)[unquoted(field(kImage))];
    std::vector<mot::Detection>& boxes = frames[static_cast<std::size_t>(frame) - 1];
    if (score < min_score_) return;
    if (boxes.size() == kMaxDetections) {
      fail("a frame has more detections than the limit of ", kMaxDetections);
    }
    boxes.push_back({box, cv::saturate_cast<float>(score)});
  }

  Detections of_video(const std::string& video) const {
    if (videos_.size() == 1) return videos_.begin()->second;
    if (videos_.empty() && images_.empty()) return {};
    if (videos_.empty()) {
      fail(name_, " has the boxes of images, and so no frame numbers for ", video,
           "; give the images' folder, or run kcf detect on the video");
    }
    for (const auto& [path, frames] : videos_) {
      if (key_of(path) == key_of(video)) return frames;
    }
    fail(name_, " has the boxes of several videos, but none of ", video);
  }

  Detections of_images(const FrameList& frames) const {
    if (images_.empty() && !videos_.empty()) {
      fail(name_, " has the boxes of a video, but the input is a folder of images");
    }
    Detections found = match(frames, key_of, false);
    if (!found.empty() || images_.empty()) return found;
    // The table was made elsewhere, so only the files' own names are left to go by.
    std::set<fs::path> folders;
    for (const auto& [path, boxes] : images_) folders.insert(portable(path).parent_path());
    if (folders.size() > 1) {
      fail(name_, " has images of several folders, and none is ", frames.folder.string());
    }
    return match(
        frames, [](const std::string& path) { return portable(path).filename(); }, true);
  }

 private:
  static fs::path portable(std::string path) {
    std::ranges::replace(path, '\\', '/');
    return path;
  }

  static fs::path key_of(const std::string& path) {
    if (is_url(path)) return without_password(path);
    std::error_code error;
    const fs::path bare = unquoted(path);
    return fs::weakly_canonical(fs::absolute(bare, error).parent_path(), error) / bare.filename();
  }

  Detections match(const FrameList& frames, fs::path (*key)(const std::string&), bool all) const {
    std::multimap<fs::path, std::size_t> indices;
    for (std::size_t i = 0; i < frames.size(); ++i) indices.emplace(key(frames[i].string()), i);
    Detections found;
    for (const auto& [path, boxes] : images_) {
      const auto [first, last] = indices.equal_range(key(path));
      if (all && first == last) {
        fail(name_, " names ", path, ", which is no frame of ", frames.folder.string());
      }
      for (auto entry = first; entry != last; ++entry) found[entry->second] = boxes.at(0);
    }
    return found;
  }

  std::string_view name_;
  double min_score_;
  std::map<std::string, Detections> images_;
  std::map<std::string, Detections> videos_;
};

}  // namespace

std::string detect_heading(bool has_videos) {
  return has_videos ? "image,x,y,w,h,score,frame,time\n" : "image,x,y,w,h,score\n";
}

std::string detect_rows(const std::string& input, const std::vector<Detection>& found,
                        bool has_videos, const Picture* picture) {
  std::string end = has_videos ? ",,\n" : "\n";
  if (picture != nullptr) end = text(",", picture->index + 1, ",", time_text(picture->time), "\n");
  std::string rows;
  for (const auto& [box, score] : found) {
    rows += csv_field(is_url(input) ? without_password(input) : input);
    for (const float value : {box.x, box.y, box.width, box.height, score}) {
      rows += "," + rounded(value, 2);
    }
    rows += end;
  }
  return rows;
}

std::optional<Detections> parse_detect_table(std::string_view content, std::string_view name,
                                             const DetectedInput& input, double min_score) {
  constexpr std::size_t kHeadingWithin = 4096;  // bytes, which leaves room for titles
  if (lower_case(content.substr(0, kHeadingWithin)).find(kNames[kImage]) == std::string::npos) {
    return std::nullopt;
  }
  Table table(name, min_score);
  std::optional<Heading> heading;
  for_each_line(content, name, [&](std::string_view line) {
    if (trim(line, " \t,;|\"").empty()) return;
    // Tables that were joined have a heading each.
    if (const std::optional<Heading> named = parse_heading(line)) {
      heading = named;
    } else if (heading && (!line.starts_with('#') ||
                           split_at(line, heading->separator).size() == heading->width)) {
      table.add_row(*heading, line);
    }
  });
  if (!heading) return std::nullopt;
  return input.images != nullptr ? table.of_images(*input.images) : table.of_video(input.video);
}

}  // namespace kcf::io
