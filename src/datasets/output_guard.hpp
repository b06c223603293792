#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/sequence.hpp"
#include "files/guard.hpp"

namespace kcf::io {

/// Keeps a program's outputs off its inputs, by whatever path or link they are reached.
/// The library's readers check themselves against them for the rest of the run. `protect` is for
/// files that it does not read, or not soon enough. Every call throws `InvalidArgument` on a clash.
class OutputGuard {
 public:
  /// Empty paths are ignored, and a pattern such as `%04d.jpg` stands for every file that it could
  /// name. Refuses one file named twice, and an existing file that its name marks as labels or an
  /// image, even if this run does not read it.
  explicit OutputGuard(const std::vector<std::filesystem::path>& outputs);

  void protect(const std::filesystem::path& input) const;
  void protect(const FrameList& frames) const;

  /// Also refuses new images in the sequence's folder, which would pass for its frames.
  void protect(const SequenceFiles& files) const;

 private:
  std::set<FileId> existing_;
  std::set<FileId> image_folders_;
};

/// The same for the vision operators' `pictures`, which may replace those of an earlier run.
void protect_from_pictures(const std::vector<std::filesystem::path>& pictures,
                           const std::vector<std::string>& inputs);

/// Throws unless text can go to `path`, and leaves the file as it is. An empty path passes.
/// `advice` ends the message if it is named like a video.
void check_text_output(const std::filesystem::path& path, std::string_view advice = "");

}  // namespace kcf::io
