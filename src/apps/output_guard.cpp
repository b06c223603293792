#include "apps/output_guard.hpp"

#include "core/text.hpp"
#include "io/file.hpp"

namespace kcf::apps {

namespace fs = std::filesystem;

OutputGuard::OutputGuard(const std::vector<fs::path>& outputs) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    if (output->empty()) continue;
    for (auto earlier = outputs.begin(); earlier != output; ++earlier) {
      require(earlier->filename() != output->filename() || !io::same_file(*earlier, *output),
              output->string(), " is named for two outputs");
    }
    std::error_code error;
    if (*output == "-" || !fs::is_regular_file(*output, error)) continue;
    const std::string name = fs::canonical(*output, error).filename().string();
    require(!io::is_dataset_file_name(name) && !io::is_image_name(name), "will not overwrite ",
            output->string(), ", which is named like an input; choose another output");
    existing_.push_back(*output);
  }
}

void OutputGuard::protect(const fs::path& input) const {
  for (const fs::path& output : existing_) {
    require(!io::same_file(output, input), "will not overwrite the input ", input.string(),
            "; choose another output");
  }
}

void OutputGuard::protect(const io::FrameList& frames) const {
  for (std::size_t i = 0; i < frames.size() && !existing_.empty(); ++i) protect(frames[i]);
}

void OutputGuard::protect(const io::SequenceFiles& files) const {
  for (const fs::path& path : files.labels) protect(path);
  for (const fs::path& path : {files.images, files.range, files.metadata}) protect(path);
}

}  // namespace kcf::apps
