#include "pipeline/eval/mot_evaluation.hpp"

#include <set>

#include "datasets/dataset.hpp"
#include "datasets/tables/cells.hpp"
#include "datasets/tables/result_format.hpp"
#include "files/file.hpp"
#include "files/lines.hpp"
#include "pipeline/blank_video.hpp"
#include "pipeline/eval/play_each.hpp"
#include "pipeline/listed_detections.hpp"

namespace kcf {
namespace {

namespace fs = std::filesystem;

/// With nine columns, labels have MOT17's classes. Only pedestrians count, and these may be taken
/// for one: a person on a vehicle, a static person, a distractor and a reflection.
IdBox::Role role_of(const io::Row& row) {
  constexpr std::array kDistractors{2.0, 7.0, 8.0, 12.0};
  const io::Fields cells = io::split_row(row.line());
  const double category = cells.size() == 9 ? to_number(cells[7]).value_or(-1) : -1;
  if (std::ranges::count(kDistractors, category) > 0) return IdBox::Role::distractor;
  return category > 1 || io::score_of(row) == 0 ? IdBox::Role::ignored : IdBox::Role::counts;
}

BoxesByFrame parse_boxes(std::string_view content, const std::string& name, bool are_labels) {
  BoxesByFrame boxes;
  std::set<std::pair<std::size_t, double>> seen;
  const auto add = [&](const io::Row& row, const Label& box) {
    const std::size_t frame = io::whole_number(row[&io::Columns::frame], 1, "the frame");
    const double id = to_number(row[&io::Columns::id]).value_or(-1);
    if (id < 0 || id > 1e15 || id != std::floor(id))
      io::fail("the id must be a whole number from 0, got ", io::excerpt(row[&io::Columns::id]));
    if (!seen.emplace(frame, id).second) io::fail("frame ", frame, " has the id ", id, " twice");
    if (!box) return;
    boxes[frame - 1].push_back(
        {static_cast<std::int64_t>(id), *box, are_labels ? role_of(row) : IdBox::Role::counts});
  };
  io::NumberedRows("", &io::Columns::id, add, are_labels ? io::unknown_frame_size : io::FrameSize())
      .read(content, name);
  return boxes;
}

BoxesByFrame read_boxes(const fs::path& file, bool are_labels) {
  return parse_boxes(io::read_text(file), file.string(), are_labels);
}

/// Empty if it was interrupted.
std::optional<std::string> track(const MotClip& clip, const MotContender& contender,
                                 const std::function<bool()>& go_on) {
  io::ClassNumbers classes;
  ListedDetections listed(
      clip.detections(),
      {.columns = "", .every = contender.options.every, .cancelled = [] { return false; }}, {},
      classes);
  const auto length = static_cast<std::int64_t>(
      clip.files.length.value_or(clip.labels.empty() ? 0 : clip.labels.rbegin()->first + 1));
  std::vector<Video> videos;
  videos.push_back(contender.boxes_only
                       ? blank_video(clip.files.fps, [&](auto index) { return index < length; })
                       : Video(clip.footage().string(), contender.options.video));
  Pipeline pipeline = Pipeline::looking_up(
      std::move(videos), [&](const Picture& picture, bool) { return listed.take(picture.index); },
      contender.options);
  std::string rows;
  while (const std::optional<Tracked> frame = pipeline.read()) {
    if (!go_on()) return std::nullopt;
    rows += io::track_mot_lines(frame->picture.index, frame->tracks);
  }
  return rows;
}

}  // namespace

fs::path MotClip::footage() const {
  std::vector<std::string> videos = io::list_folder(folder);
  std::erase_if(videos, [](const std::string& file) { return !io::is_video_name(file); });
  const bool has_images = files.images != folder && io::is_folder(files.images);
  return videos.size() == 1 && !has_images ? folder / videos[0] : folder;
}

void MotEvaluation::load() {
  for (const io::SequenceFiles& files : io::find_dataset(dataset)) {
    try {
      const fs::path& labels = files.labels.at(0);
      if (labels.parent_path().filename() / labels.filename() != "gt/gt.txt")
        io::fail("it has no gt/gt.txt, as MOTChallenge's sequences do");
      clips.push_back(
          {files.name, files, labels.parent_path().parent_path(), read_boxes(labels, true), {}});
    } catch (const DataError& error) {
      problems.push_back(text(files.name, ": ", error.what()));
    }
  }
}

void MotEvaluation::run(int jobs, const std::function<bool()>& go_on) {
  play_each(clips, jobs, problems, [&](MotClip& clip) {
    for (const MotContender& contender : contenders) {
      const bool runs = contender.results.empty();
      const std::optional<std::string> rows = runs ? track(clip, contender, go_on) : "";
      if (!rows) return false;
      // A run is scored as it is written, so that its file gives the same figures.
      const BoxesByFrame boxes = runs ? parse_boxes(*rows, contender.name, false)
                                      : read_boxes(clip.file_in(contender.results), false);
      if (!boxes.empty() && boxes.rbegin()->first >= clip.files.length.value_or(SIZE_MAX)) {
        io::fail(contender.name, " has boxes in frame ", boxes.rbegin()->first + 1, ", but ",
                 clip.files.metadata.string(), " gives fewer frames");
      }
      clip.outcomes.push_back({tally_tracks(clip.labels, boxes), *rows});
    }
    return true;
  });
}

MotTally MotEvaluation::pooled(std::size_t contender) const {
  MotTally sum;
  for (const MotClip& clip : clips) sum += clip.outcomes[contender].tally;
  return sum;
}

}  // namespace kcf
