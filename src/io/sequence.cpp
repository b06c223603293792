#include "io/sequence.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "io/data_error.hpp"
#include "io/file.hpp"
#include "io/lines.hpp"
#include "io/numbers.hpp"

namespace kcf::io {
namespace {

namespace fs = std::filesystem;

// The OTB sequences whose labels cover only a part of the images, by 1-based position.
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

fs::path full_path(const fs::path& folder) {
  return (fs::absolute(folder) / "").lexically_normal().parent_path();
}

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

std::vector<fs::path> find_labels(const fs::path& folder, const SequenceFiles& files,
                                  const std::vector<std::string>& names) {
  std::vector<fs::path> found;
  for (const std::string& name : names) {
    if (!object_id(name).empty()) found.push_back(folder / name);
  }
  if (!found.empty()) return found;

  std::vector<std::string> candidates{"groundtruth.txt", "groundtruth_rect.txt", "region.txt",
                                      "gt/gt.txt", files.name + "_gt.txt"};
  std::copy_if(names.begin(), names.end(), std::back_inserter(candidates),
               [](const std::string& name) { return name.ends_with("_gt.txt"); });
  for (const std::string& name : candidates) {
    if (fs::exists(folder / name)) return {folder / name};
  }
  for (const char* ending : {".txt", "_1.txt"}) {
    if (fs::exists(uav_labels(folder, ending))) return {uav_labels(folder, ending)};
  }
  return {};
}

fs::path find_images(const fs::path& folder) {
  if (fs::exists(folder / "images.txt")) return folder / "images.txt";
  for (const char* name : {"img", "color", "img1", "imgs", "images", "frames"}) {
    if (fs::is_directory(folder / name)) return folder / name;
  }
  return folder;
}

// `images` is a list or a folder.
bool holds_images(const fs::path& images) {
  return !fs::is_directory(images) || list_images(images).size() > 0;
}

// Applies VOT's `sequence` or MOTChallenge's `seqinfo.ini`.
void apply_metadata(const fs::path& folder, SequenceFiles& files) {
  for (const auto& [key, value] :
       parse_properties(read_text(files.metadata), files.metadata.string())) {
    if (key == "channels.color" || key == "imdir") {
      const fs::path path = folder / value;
      const fs::path images = is_image_name(value) ? path.parent_path() : path;
      // VOT's labels name color/ even where the images were unpacked beside them.
      if (fs::is_directory(images) || !holds_images(files.images)) files.images = images;
    } else if (key == "fps" || key == "framerate") {
      const double fps = to_number(value).value_or(0);
      if (fps > 0 && fps <= 1000) files.fps = fps;
    } else if (key == "groundtruth" && files.labels.size() <= 1) {
      files.labels = {folder / value};
    }
  }
}

FrameList read_frames(const SequenceFiles& files) {
  if (!files.metadata.empty() && !fs::exists(files.images)) {
    fail(files.metadata.string(), " puts the images in ", files.images.string(),
         ", which does not exist");
  }
  if (!fs::is_directory(files.images)) return read_image_list(files.images, files.bases);
  FrameList frames = list_images(files.images);
  if (frames.size() == 0) fail(files.images.string(), " holds no images and no images.txt");
  return frames;
}

// The 1-based position of the image that TC128's "first,last" starts with.
std::size_t position_from_range(const fs::path& range, const FrameList& frames) {
  std::vector<double> ends;
  for_each_row(read_text(range), range.string(), [&](std::string_view line) {
    ends = to_numbers(split_row(line));
    if (ends.size() != 2) fail("expected first,last");
  });
  if (ends.empty()) fail(range.string(), " is empty; expected first,last");
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (to_number(frames[i].stem().string()) == ends[0]) return i + 1;
  }
  fail(range.string(), " starts at image ", ends[0], ", which ", frames.folder.string(), " lacks");
}

// The 1-based position of the first label's image, where the user or the data set gives it.
std::optional<std::size_t> stated_first_frame(const SequenceFiles& files, const FrameList& frames,
                                              std::size_t rows) {
  if (files.first_frame) return files.first_frame;
  if (rows == frames.size() || files.labels.empty()) return std::nullopt;
  if (!files.range.empty()) return position_from_range(files.range, frames);
  for (const OtbRange& range : kOtbRanges) {
    if (lower_case(files.name) == range.name && rows == range.last - range.first + 1 &&
        frames.size() >= range.last) {
      return range.first;
    }
  }
  return std::nullopt;
}

void keep_labelled_frames(const SequenceFiles& files, Sequence& sequence) {
  const Target* longest = nullptr;
  for (const Target& target : sequence.targets) {
    if (longest == nullptr || target.end() > longest->end()) longest = &target;
  }
  const std::size_t rows = longest != nullptr ? longest->end() : 0;
  if (rows > sequence.frames.size() && fs::is_directory(files.images))
    fill_gaps(sequence.frames, rows);
  const std::size_t images = sequence.frames.size();
  const bool sparse = longest != nullptr && longest->leaves;  // frames may have no row
  const std::optional<std::size_t> stated = stated_first_frame(files, sequence.frames, rows);
  const std::size_t skipped = stated.value_or(1) - 1;
  if (skipped >= images)
    fail("the first frame is ", skipped + 1, ", but there are ", images, " images");

  sequence.labelled = rows > 1;
  std::size_t count = images - skipped;
  if (sequence.labelled) {
    if (rows > count || (rows < count && !stated && !sparse)) {
      fail(longest->origin, " labels ", rows, " frames, but ", files.images.string(), " has ",
           images, " images", skipped > 0 ? text(", ", count, " of them from the first frame") : "",
           "; --first-frame N gives the 1-based position of the first label's image, where the "
           "labels cover a part of the images");
    }
    if (!sparse) count = rows;
  }
  if (count < images) sequence.frames = sequence.frames.slice(skipped, count);
}

}  // namespace

SequenceFiles find_sequence(const fs::path& folder) {
  std::vector<std::string> names = list_folder(folder);
  std::erase_if(names, is_image_name);

  SequenceFiles files;
  files.name = full_path(folder).filename().string();
  files.images = find_images(folder);
  files.bases = {folder};
  files.labels = find_labels(folder, files, names);
  files.in_parts = files.labels == std::vector{uav_labels(folder, "_1.txt")};
  for (const std::string& name : names) {
    if (name.ends_with("_frames.txt")) files.range = folder / name;
    if ((name == "sequence" || name == "seqinfo.ini") && fs::is_regular_file(folder / name)) {
      files.metadata = folder / name;
      apply_metadata(folder, files);
    }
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

std::vector<Target> read_targets(const std::vector<fs::path>& paths) {
  std::vector<Target> targets;
  for (const fs::path& path : paths) {
    const std::string content = read_text(path);
    if (path.parent_path().filename() / path.filename() == "gt/gt.txt" || is_mot(content)) {
      return parse_mot(content, path.string());
    }
    std::vector<Label> labels = parse_labels(content, path.string());
    const bool last_chance = targets.empty() && &path == &paths.back();
    if (labels.empty() && !last_chance) continue;  // as in OTB's Human4
    Target& target = targets.emplace_back(target_from(std::move(labels), path.string()));
    target.id = static_cast<TargetId>(targets.size()) - 1;
    target.name = object_id(path.filename().string());
  }
  return targets;
}

Sequence read_sequence(const SequenceFiles& files) {
  if (files.in_parts && !files.labels.empty()) {
    fail(files.name, " is labelled in parts (", files.name, "_1.txt, ", files.name,
         "_2.txt, ...); choose one, as in: kcf_vot ", files.labels[0].string(), " ",
         files.images.string(), " --first-frame 1");
  }
  Sequence sequence{files.name, read_frames(files), read_targets(files.labels)};
  keep_labelled_frames(files, sequence);
  return sequence;
}

bool is_dataset_file_name(std::string_view name) {
  constexpr std::array<std::string_view, 10> kNames{
      "region.txt",    "images.txt", "sequence",           "seqinfo.ini",     "list.txt",
      "meta_info.ini", "nlp.txt",    "full_occlusion.txt", "out_of_view.txt", "gt.txt"};
  constexpr std::array kEndings{"_gt.txt", "_frames.txt", ".label", ".tag"};
  return std::count(kNames.begin(), kNames.end(), name) > 0 || name.starts_with("groundtruth") ||
         std::any_of(kEndings.begin(), kEndings.end(),
                     [&](const char* ending) { return name.ends_with(ending); });
}

}  // namespace kcf::io
