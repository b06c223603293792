#include "datasets/output_guard.hpp"

#include <glob.h>
#include <sys/stat.h>

#include <optional>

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

// Nothing for a device or a pipe, which hold nothing to lose.
std::optional<FileId> id_of(const fs::path& path) {
  struct stat file {};
  if (::stat(path.c_str(), &file) != 0 || (!S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode))) {
    return std::nullopt;
  }
  return FileId(file.st_dev, file.st_ino);
}

// Adds the files that `output` names, with any number in place of a %d or %04d.
void add_matches(std::string_view output, std::set<FileId>& files) {
  std::string pattern;
  for (std::size_t i = 0; i < output.size(); ++i) {
    const std::size_t end = output.find_first_not_of("0123456789", i + 1);
    const bool number = output[i] == '%' && end < output.size() && output[end] == 'd';
    if (std::string_view("*?[\\").find(output[i]) != std::string_view::npos) pattern += '\\';
    pattern += number ? '*' : output[i];
    if (number) i = end;
  }
  glob_t found{};
  ::glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found);
  for (std::size_t i = 0; i < found.gl_pathc; ++i) {
    if (const auto id = id_of(found.gl_pathv[i])) files.insert(*id);
  }
  ::globfree(&found);
}

void protect_from(const std::set<FileId>& outputs, const fs::path& input) {
  const auto id = id_of(input);
  require(!id || !outputs.contains(*id), "will not overwrite the input ", input.string(),
          "; choose another output");
}

}  // namespace

OutputGuard::OutputGuard(const std::vector<fs::path>& outputs) {
  std::set<fs::path> named;
  for (const fs::path& output : outputs) {
    if (output.empty()) continue;
    if (is_standard_output(output)) {  // which the shell may have sent to a file
      add_matches("/dev/stdout", existing_);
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
    add_matches(full.string(), existing_);
    if (image) add_matches(full.parent_path().string(), image_folders_);
  }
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
  std::set<FileId> existing;
  for (const fs::path& picture : pictures) {
    if (const auto id = id_of(destination(picture))) existing.insert(*id);
  }
  for (const std::string& input : inputs) protect_from(existing, input);
}

}  // namespace kcf::io
