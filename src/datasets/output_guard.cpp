#include "datasets/output_guard.hpp"

#include <algorithm>
#include <iterator>

#include "core/text.hpp"
#include "files/file.hpp"
#include "media/images/folder.hpp"

namespace kcf::io {

namespace fs = std::filesystem;

namespace {

// Where `output` will be once the folders on its way exist, as those in new/../a.txt do not yet.
fs::path destination(const fs::path& output) {
  std::error_code error;
  const fs::path full = fs::weakly_canonical(fs::absolute(output), error);
  return error ? output : full;
}

void protect_from(const std::set<FileId>& outputs, const fs::path& input) {
  if (const auto id = id_of(input); id && outputs.contains(*id)) refuse_overwriting(input);
}

std::set<FileId> ids_of(const std::vector<fs::path>& paths) {
  std::set<FileId> ids;
  for (const fs::path& path : paths) {
    if (const auto id = id_of(path)) ids.insert(*id);
  }
  return ids;
}

}  // namespace

OutputGuard::OutputGuard(const std::vector<fs::path>& outputs) {
  std::set<fs::path> named;
  std::vector<fs::path> files;
  for (const fs::path& output : outputs) {
    if (output.empty()) continue;
    if (is_standard_output(output)) {  // which the shell may have sent to a file
      files.emplace_back("/dev/stdout");
      continue;
    }
    const fs::path full = destination(output);
    std::error_code error;
    const bool exists = fs::exists(full, error);
    if (exists && !fs::is_regular_file(full, error)) continue;
    require(named.insert(full).second, output.string(), " is named for two outputs");
    const bool image = is_image_name(full.filename().string());
    require(!exists || !(image || is_dataset_file(full)), "will not overwrite ", output.string(),
            ", which is named like an input; choose another output");
    std::ranges::move(matches_of(full.string()), std::back_inserter(files));
    if (image) image_folders_.merge(ids_of(matches_of(full.parent_path().string())));
  }
  existing_ = ids_of(files);
  announce_outputs(files);
}

void OutputGuard::protect(const fs::path& input) const { protect_from(existing_, input); }

void OutputGuard::protect(const FrameList& frames) const {
  for (std::size_t i = 0; i < frames.size() && !existing_.empty(); ++i) {
    protect(file_of(frames[i]));
  }
}

void OutputGuard::protect(const SequenceFiles& files) const {
  for (const fs::path& path : files.labels) protect(path);
  for (const fs::path& path : {files.images, files.range, files.metadata}) protect(path);
  const auto folder = id_of(files.images);
  require(!folder || !image_folders_.contains(*folder),
          "will not overwrite or add to the frames in ", files.images.string(),
          "; choose another folder");
}

void check_text_output(const fs::path& path, std::string_view advice) {
  require(!is_video_name(path.string()), "will not write text to ", path.string(),
          ", which is named like a video", advice);
  check_writable(path);
}

void protect_from_pictures(const std::vector<fs::path>& pictures,
                           const std::vector<std::string>& inputs) {
  std::vector<fs::path> files;
  std::ranges::transform(pictures, std::back_inserter(files), destination);
  announce_outputs(files);
  const std::set<FileId> existing = ids_of(files);
  for (const std::string& input : inputs) protect_from(existing, input);
}

}  // namespace kcf::io
