#include "apps/output_guard.hpp"

#include <sys/stat.h>

#include "core/text.hpp"

namespace kcf::apps {

namespace fs = std::filesystem;

OutputGuard::OutputGuard(const std::vector<fs::path>& outputs) {
  std::set<fs::path> named;
  for (const fs::path& output : outputs) {
    if (output.empty() || output == "-") continue;
    struct stat file {};
    const bool exists = ::stat(output.c_str(), &file) == 0;
    if (exists && !S_ISREG(file.st_mode)) continue;  // a device or a pipe holds nothing to lose

    std::error_code error;
    const fs::path full = fs::weakly_canonical(fs::absolute(output), error);
    require(error || named.insert(full).second, output.string(), " is named for two outputs");
    if (!exists) continue;
    const std::string name = full.filename().string();
    require(!io::is_dataset_file(full) && !io::is_image_name(name), "will not overwrite ",
            output.string(), ", which is named like an input; choose another output");
    existing_.emplace(file.st_dev, file.st_ino);
  }
}

void OutputGuard::protect(const fs::path& input) const {
  struct stat file {};
  require(::stat(input.c_str(), &file) != 0 || !existing_.contains({file.st_dev, file.st_ino}),
          "will not overwrite the input ", input.string(), "; choose another output");
}

void OutputGuard::protect(const io::FrameList& frames) const {
  for (std::size_t i = 0; i < frames.size() && !existing_.empty(); ++i) protect(frames[i]);
}

void OutputGuard::protect(const io::SequenceFiles& files) const {
  for (const fs::path& path : files.labels) protect(path);
  for (const fs::path& path : {files.images, files.range, files.metadata}) protect(path);
}

}  // namespace kcf::apps
