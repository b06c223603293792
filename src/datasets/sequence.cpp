#include "datasets/sequence.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "datasets/tables/table.hpp"
#include "files/data_error.hpp"
#include "files/file.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"
#include "media/images/folder.hpp"
#include "media/images/image.hpp"

namespace kcf::io {
namespace {

namespace fs = std::filesystem;

// The OTB sequences whose labels cover only a part of the images, by file number.
struct OtbRange {
  std::string_view name;
  std::size_t first;
  std::size_t last;
};
constexpr std::array<OtbRange, 5> kOtbRanges{{{"david", 300, 770},
                                              {"diving", 1, 215},
                                              {"football1", 1, 74},
                                              {"freeman3", 1, 460},
                                              {"freeman4", 1, 283}}};

// The id in OTB's groundtruth_rect.<id>.txt or VOT's groundtruth_<id>.txt; empty for other names.
std::string object_id(std::string_view name) {
  if (!name.ends_with(".txt") || name == "groundtruth_rect.txt") return {};
  name.remove_suffix(4);
  for (const std::string_view prefix : {"groundtruth_rect.", "groundtruth_"}) {
    if (!name.starts_with(prefix)) continue;
    name.remove_prefix(prefix.size());
    return name.starts_with('_') ? std::string() : std::string(name);  // "_ignore" is no target
  }
  return {};
}

// UAV123 keeps its labels apart: anno/<set>/<name><ending> for data_seq/<set>/<name>.
fs::path uav_labels(const fs::path& folder, const char* ending) {
  const fs::path full = full_path(folder);
  const fs::path root = full.parent_path().parent_path().parent_path();
  return root / "anno" / full.parent_path().filename() / full.filename() += ending;
}

// The one file that labels the whole sequence, or an empty path.
fs::path find_plain_labels(const fs::path& folder, const SequenceFiles& files,
                           const std::vector<std::string>& names) {
  std::vector<std::string> candidates{"groundtruth.txt", "groundtruth_rect.txt", "region.txt",
                                      "gt/gt.txt", files.name + "_gt.txt"};
  std::copy_if(
      names.begin(), names.end(), std::back_inserter(candidates),
      [](const std::string& name) { return name.ends_with("_gt.txt") && object_id(name).empty(); });
  for (const std::string& name : candidates) {
    if (is_present(folder / name)) return folder / name;
  }
  for (const char* ending : {".txt", "_1.txt"}) {
    if (is_present(uav_labels(folder, ending))) return uav_labels(folder, ending);
  }
  return {};
}

void find_labels(const fs::path& folder, const std::vector<std::string>& names,
                 SequenceFiles& files) {
  for (const std::string& name : names) {
    if (!object_id(name).empty()) files.labels.push_back(folder / name);
  }
  const fs::path plain = find_plain_labels(folder, files, names);
  if (plain.empty()) return;
  if (files.labels.empty()) return files.labels.push_back(plain);
  if (!is_file(folder / "sequence")) files.rival_labels = plain;
}

// The part of the images that the user or the data set names.
struct Range {
  std::size_t skipped = 0;
  std::size_t count = 0;  // 0 leaves the end open
  std::string source;
};

// The images numbered `first` to `last`. Labels for all images need no search for the first.
Range numbered_range(std::size_t first, std::size_t last, const std::string& source,
                     const FrameList& frames, std::size_t rows) {
  if (rows == frames.size()) return {0, last - first + 1, source};
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (frame_number(frames.names[i]) == first) return {i, last - first + 1, source};
  }
  fail(source, " starts at image ", first, ", which ", frames.folder.string(), " lacks");
}

Range tc128_range(const fs::path& file, const FrameList& frames, std::size_t rows) {
  std::vector<double> ends;
  for_each_row(read_text(file), file.string(), Layout::region, "", [&](const Row& row) {
    ends = to_numbers(split_row(row.line()));
    const bool valid =
        ends.size() == 2 && ends[0] >= 0 && ends[0] <= ends[1] && ends[1] <= kMaxFrames;
    if (!valid) fail("expected first,last");
  });
  if (ends.empty()) fail(file.string(), " is empty; expected first,last");
  return numbered_range(static_cast<std::size_t>(ends[0]), static_cast<std::size_t>(ends[1]),
                        file.string(), frames, rows);
}

// A name alone does not make a folder OTB's: its labels and images must fit too.
std::optional<Range> otb_range(const SequenceFiles& files, const FrameList& frames,
                               std::size_t rows) {
  for (const auto& [name, first, last] : kOtbRanges) {
    if (lower_case(files.name) != name || files.labels.empty()) continue;
    const bool labels_fit = files.boxes_given ? files.labels[0].filename() == "groundtruth_rect.txt"
                                              : rows == last - first + 1;
    if (labels_fit && frame_number(frames.names.back()) >= last) {
      return numbered_range(first, last, "OTB's range for " + files.name, frames, rows);
    }
  }
  return std::nullopt;
}

std::optional<Range> stated_range(const SequenceFiles& files, const FrameList& frames,
                                  std::size_t rows) {
  if (files.first_frame) return Range{*files.first_frame - 1, 0, "--first-frame"};
  if (files.labels.empty() && !files.boxes_given) return std::nullopt;
  if (!files.range.empty()) return tc128_range(files.range, frames, rows);
  if (files.length) return Range{0, *files.length, files.metadata.string()};
  return otb_range(files, frames, rows);
}

bool fits(const SequenceFiles& files, const FrameChoice& images, std::size_t rows) {
  const FrameList& all = images.all();
  if (files.first_frame) return rows == 1 || rows + *files.first_frame - 1 == all.size();
  const std::optional<Range> range = stated_range(files, all, rows);
  return range ? rows == range->count : rows == all.size() || rows == images.files().size();
}

void keep_labelled_frames(const SequenceFiles& files, const FrameChoice& images,
                          const Notify& notify, Sequence& sequence) {
  const auto longest = std::ranges::max_element(sequence.targets, {}, &Target::end);
  const std::size_t rows = sequence.targets.empty() ? 0 : longest->end();
  const bool sparse = rows > 0 && longest->leaves;  // frames may have no row
  sequence.labelled = rows > 1;
  const bool counts_frames = sequence.labelled && !sparse;
  // Without labels or a box, the frames are for a file of detections or keyframes.
  const bool by_number = sequence.labelled || sparse || (rows == 0 && !files.boxes_given) ||
                         files.length || !files.range.empty() ||
                         otb_range(files, images.files(), 0).has_value();
  FrameList& frames = sequence.frames;
  const std::size_t count = counts_frames ? rows : files.length.value_or(0);
  if (by_number && count == 0 && !files.first_frame) images.check_start(notify);
  frames = images.frames(count, by_number, notify);

  const std::optional<Range> stated = stated_range(files, frames, rows);
  Range range = stated.value_or(Range());
  if (files.first_frame) range.skipped = images.place_in(frames, range.skipped);
  if (range.skipped >= frames.size()) {
    fail("the first frame is ", files.first_frame.value_or(range.skipped + 1), ", but there are ",
         images.present(), " images");
  }
  const std::size_t left = frames.size() - range.skipped;
  if (sequence.labelled) {
    if (range.count > 0 && (sparse ? rows > range.count : rows != range.count)) {
      fail(range.source, " gives ", range.count, " frames, but ", longest->origin, " labels ",
           rows);
    }
    if (stated || sparse ? rows > left : rows != left) {
      fail(longest->origin, " labels ", rows, " frames, but ", files.images.string(), " has ",
           images.present(), " images",
           range.skipped > 0 ? text(", ", left, " of them from the first frame") : "",
           "; --first-frame N gives the 1-based position of the first label's image, where the "
           "labels cover a part of the images");
    }
    range.count = sparse ? left : rows;
  } else if (range.count > left) {
    fail(range.source, " gives ", range.count, " frames, but ", files.images.string(), " has ",
         left, " of them");
  }
  if (range.count == 0) range.count = left;
  if (range.count < frames.size()) frames = frames.slice(range.skipped, range.count);
}

cv::Size first_image_size(const SequenceFiles& files) try {
  const FrameChoice images(files);
  return images.all().size() > 0 ? read_image(images.all()[0]).size() : cv::Size();
} catch (const DataError&) {
  return {};  // Results are scored without images.
}

}  // namespace

SequenceFiles find_sequence(const fs::path& folder) {
  SequenceFiles files;
  static_cast<ImageFolder&>(files) = find_images(folder);
  if (!is_folder(folder)) {
    files.name = folder.stem().string();
    return files;
  }
  std::vector<std::string> names = list_folder(folder);
  std::erase_if(names, is_image_name);
  files.name = full_path(folder).filename().string();
  find_labels(folder, names, files);
  files.in_parts = files.labels == std::vector{uav_labels(folder, "_1.txt")};
  for (const std::string& name : names) {
    if (name.ends_with("_frames.txt")) files.range = folder / name;
  }
  if (files.properties.contains("groundtruth") && files.labels.size() <= 1) {
    files.labels = {folder / files.properties.at("groundtruth")};
  }
  return files;
}

SequenceFiles pair_sequence(const fs::path& labels, const fs::path& images) {
  SequenceFiles files;
  files.name = full_path(fs::absolute(labels).parent_path()).filename().string();
  files.images = images;
  files.bases = {"", images.parent_path()};
  files.labels = {labels};
  return files;
}

std::vector<Target> read_targets(const SequenceFiles& files, const CountFits& fits) {
  const std::vector<fs::path>& paths = files.labels;
  if (files.boxes_given || paths.empty()) return {};
  if (!files.rival_labels.empty()) {
    fail("both ", files.rival_labels.string(), " and ", paths[0].string(),
         " could be the labels; move one away, or name it, as in: kcf_vot ",
         files.rival_labels.string(), " ", files.images.string());
  }
  const auto frame_size = [&] { return first_image_size(files); };
  std::vector<Target> targets;
  for (const fs::path& path : paths) {
    const std::string content = read_text(path);
    const std::string name = path.string();
    if (path.parent_path().filename() / path.filename() == "gt/gt.txt" ||
        is_mot(content, name, files.columns)) {
      return parse_mot(content, name, files.columns, frame_size);
    }
    std::vector<Label> labels = parse_labels(content, name, fits, files.columns, frame_size);
    const bool last_chance = targets.empty() && &path == &paths.back();
    if (labels.empty() && !last_chance) continue;  // as in OTB's Human4
    Target& target = targets.emplace_back(target_from(std::move(labels), path.string()));
    target.id = static_cast<TargetId>(targets.size()) - 1;
    target.name = object_id(path.filename().string());
  }
  return targets;
}

Sequence read_sequence(const SequenceFiles& files, const Notify& notify) {
  if (files.in_parts && !files.labels.empty() && !files.boxes_given) {
    fail(files.name, " is labelled in parts (", files.name, "_1.txt, ", files.name,
         "_2.txt, ...); choose one, as in: kcf_vot ", files.labels[0].string(), " ",
         files.images.string(), " --first-frame 1");
  }
  const FrameChoice images(files);
  Sequence sequence{files.name, {}, read_targets(files, [&](std::size_t rows) {
                      return fits(files, images, rows);
                    })};
  keep_labelled_frames(files, images, notify, sequence);
  return sequence;
}

bool is_uav_root(const fs::path& folder) {
  return is_folder(folder / "data_seq") && is_folder(folder / "anno");
}

std::size_t first_image(const SequenceFiles& files, const FrameList& covered) {
  if (files.first_frame) return *files.first_frame - 1;
  if (!fs::is_directory(files.images)) return 0;
  const std::vector<std::string> all = list_images(files.images).names;
  const auto first = std::ranges::find(all, covered.names.front());
  return first == all.end() ? 0 : first - all.begin();
}

bool is_dataset_file(const fs::path& path) {
  const std::string name = path.filename().string();
  if (name.ends_with(".txt") && name != "output.txt") {  // kcf_vot writes that beside the labels
    for (fs::path above = path; above.has_relative_path(); above = above.parent_path()) {
      if (above.filename() == "anno" && is_uav_root(above.parent_path())) return true;
    }
  }
  if (const fs::path sequence = path.parent_path().parent_path();
      path == sequence / "det/det.txt" &&
      (is_present(sequence / "img1") || is_present(sequence / "seqinfo.ini"))) {
    return true;
  }
  constexpr std::array<std::string_view, 10> kNames{
      "region.txt",    "images.txt", "sequence",           "seqinfo.ini",     "list.txt",
      "meta_info.ini", "nlp.txt",    "full_occlusion.txt", "out_of_view.txt", "gt.txt"};
  constexpr std::array kEndings{"_gt.txt", "_frames.txt", ".label", ".tag", ".onnx"};
  return std::count(kNames.begin(), kNames.end(), name) > 0 || name.starts_with("groundtruth") ||
         std::any_of(kEndings.begin(), kEndings.end(),
                     [&](const char* ending) { return name.ends_with(ending); });
}

}  // namespace kcf::io
