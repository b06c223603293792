#include "media/images/folder.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "files/file.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"
#include "media/images/codecs.hpp"

namespace kcf::io {
namespace {

namespace fs = std::filesystem;

bool is_tiff_name(std::string_view name) {
  const std::string extension = lower_case(name.substr(name.rfind('.') + 1));
  return extension == "tif" || extension == "tiff";
}

bool is_tiff_file(const fs::path& path) { return is_tiff_name(path.native()) && is_file(path); }

/// Nothing if there is no multi-page TIFF among `frames`.
std::optional<FrameList> with_pages(const FrameList& frames) {
  std::optional<FrameList> pages;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const std::string& name = frames.names[i];
    std::vector<std::uint64_t> offsets;
    if (is_tiff_name(name)) offsets = image_codecs().tiff_pages(frames[i]);
    if (offsets.size() <= 1) {
      if (pages) pages->names.push_back(name);
      continue;
    }
    if (!pages) pages = frames.slice(0, i);
    for (std::size_t page = 0; page < offsets.size(); ++page) {
      pages->names.push_back(text(name, "/page ", page + 1, " at byte ", offsets[page]));
    }
    if (pages->size() > kMaxFrames) fail(name, " has more pages than the limit of ", kMaxFrames);
  }
  return pages;
}

fs::path usual_images(const fs::path& folder) {
  if (is_present(folder / "images.txt")) return folder / "images.txt";
  for (const char* name : {"img", "color", "img1", "imgs", "images", "frames"}) {
    if (is_folder(folder / name)) return folder / name;
  }
  return folder;
}

// `images` is a list or a folder.
bool holds_images(const fs::path& images) {
  return !is_folder(images) || list_images(images).size() > 0;
}

/// 25, 30000/1001 or 25 fps. Nothing if it says that the rate is not known.
std::optional<double> frame_rate(std::string_view value, const fs::path& file) {
  constexpr double kMostFps = 1e6;
  const std::string words = lower_case(trim(value, " \t'"));
  if (is_missing(words)) return std::nullopt;
  std::string_view rate = words;
  for (const std::string_view unit : {"fps", "hz"}) {
    if (rate.ends_with(unit)) rate.remove_suffix(unit.size());
  }
  const std::size_t bar = std::min(rate.find_first_of("/:"), rate.size());
  const double frames = to_number(trim(rate.substr(0, bar))).value_or(NAN);
  const double seconds =
      bar < rate.size() ? to_number(trim(rate.substr(bar + 1))).value_or(NAN) : 1;
  if (frames <= 0 || words == "nan") return std::nullopt;
  if (seconds > 0 && frames / seconds >= 1 / kMostFps && frames / seconds <= kMostFps) {
    return frames / seconds;
  }
  fail(file.string(), " gives the frame rate ", excerpt(value),
       "; expected one such as 25, 29.97 or 30000/1001");
}

// Applies VOT's `sequence` or MOTChallenge's `seqinfo.ini`.
void apply_metadata(const fs::path& folder, ImageFolder& files) {
  files.properties = parse_properties(read_text(files.metadata), files.metadata.string());
  const auto& properties = files.properties;
  std::string channel = "channels.color";
  if (!properties.contains(channel) && !holds_images(files.images)) {
    channel = properties.contains("channels.ir") ? "channels.ir" : "channels.depth";
  }
  for (const auto& [key, value] : properties) {
    if (key == channel || key == "imdir") {
      const fs::path path = folder / value;
      const fs::path images = is_image_name(value) ? path.parent_path() : path;
      // VOT's labels name color/ even where the images were unpacked beside them.
      if (is_folder(images) || !holds_images(files.images)) files.images = images;
    } else if (key == "fps" || key == "framerate") {
      files.fps = frame_rate(value, files.metadata).value_or(files.fps);
    } else if (key == "length") {
      const double length = to_number(value).value_or(0);
      if (length >= 1 && length <= kMaxFrames) files.length = static_cast<std::size_t>(length);
    }
  }
}

FrameList read_frames(const ImageFolder& files) {
  if (!files.metadata.empty() && !is_present(files.images)) {
    fail(files.metadata.string(), " puts the images in ", files.images.string(),
         ", which does not exist");
  }
  if (is_tiff_file(files.images)) return {"", {files.images.string()}};
  if (!is_folder(files.images)) return read_image_list(files.images, files.bases);
  FrameList frames = list_images(files.images);
  if (frames.size() == 0) fail(files.images.string(), " holds no images and no images.txt");
  return frames;
}

}  // namespace

bool is_sequence(const fs::path& path) { return fs::is_directory(path) || is_tiff_file(path); }

ImageFolder find_images(const fs::path& path) {
  ImageFolder folder;
  folder.images = is_tiff_file(path) ? path : usual_images(path);
  folder.bases = {path};
  for (const char* name : {"seqinfo.ini", "sequence"}) {
    if (!is_folder(path) || !is_file(path / name)) continue;
    folder.metadata = path / name;
    apply_metadata(path, folder);
  }
  return folder;
}

fs::path file_of(const fs::path& frame) {
  const bool is_page =
      frame.filename().string().starts_with("page ") && is_tiff_file(frame.parent_path());
  return is_page ? frame.parent_path() : frame;
}

FrameChoice::FrameChoice(const ImageFolder& folder)
    : images_(folder.images), frames_(read_frames(folder)) {
  if (is_folder(images_)) {
    strays_ = take_strays(frames_);
    numbered_ = with_gaps_filled(frames_);
  }
  pages_ = with_pages(frames_);
}

FrameList FrameChoice::frames(std::size_t count, bool by_number, const Notify& notify) const {
  const std::string folder = images_.string();
  if (!strays_.empty()) {
    const bool counted =
        count == frames_.size() + strays_.size() && (!numbered_ || count != numbered_->size());
    const std::size_t others = strays_.size() - 1;
    tell(notify, folder, counted ? ": playing, as the labels count them, " : ": skipping ",
         strays_[0], others > 0 ? text(" and ", others, " more") : "", ", named unlike the frames");
    if (counted) return list_images(images_);
  }
  if (count == frames_.size() && count > 1) return frames_;
  if (numbered_) {
    const auto missing = std::ranges::mismatch(frames_.names, numbered_->names).in2;
    tell(notify, folder, " lacks ", *missing,
         by_number && !pages_ ? "; to play the images as they are, list them in images.txt"
                              : ", so the frames after it count by their position");
  }
  return pages_ ? *pages_ : numbered_ && by_number ? *numbered_ : frames_;
}

void FrameChoice::check_start(const Notify& notify) const {
  const std::size_t first = frame_number(frames_.names[0]).value_or(0);
  if (images_.filename() != "img1" || first <= 1) return;
  if (first <= frames_.size() / 2) {
    fail(images_.string(), " lacks the images before ", frames_.names[0],
         "; if that is frame 1, list the images in images.txt");
  }
  tell(notify, frames_[0].string(), " counts as frame 1");
}

std::size_t FrameChoice::place_in(const FrameList& frames, std::size_t position) const {
  if (pages_ || position >= frames_.size()) return position + frames.size() - present();
  return std::ranges::find(frames.names.begin() + position, frames.names.end(),
                           frames_.names[position]) -
         frames.names.begin();
}

FrameList frames_in(const ImageFolder& folder, const Notify& notify) {
  const FrameChoice choice(folder);
  if (!folder.length) choice.check_start(notify);
  return choice.frames(folder.length.value_or(0), true, notify);
}

}  // namespace kcf::io
