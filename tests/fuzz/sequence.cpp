// A folder's `sequence` file, its labels, its range of frames and a TIFF stack, which form feeds
// set apart.

#include "datasets/sequence.hpp"

#include <algorithm>
#include <cstdlib>

#include "files/file.hpp"
#include "files/lines.hpp"
#include "fuzz.hpp"
#include "media/images/image.hpp"

namespace kcf::fuzz {
namespace {

namespace fs = std::filesystem;

// Holds empty images, numbered 1 to 6 without 4.
class Folder {
 public:
  Folder() {
    std::string name = fs::temp_directory_path() / "kcf-fuzz-XXXXXX";
    check(mkdtemp(name.data()) != nullptr, "there is a temporary folder");
    path_ = name;
    for (const int i : {1, 2, 3, 5, 6}) io::write_file(path_ / text("color/", i, ".jpg"), "");
  }
  ~Folder() { fs::remove_all(path_); }

  const fs::path& holding(std::string_view parts) const {
    for (const char* name : {"sequence", "groundtruth.txt", "a_frames.txt", "color/7.tif"}) {
      const std::string_view part = parts.substr(0, parts.find('\f'));
      parts.remove_prefix(std::min(part.size() + 1, parts.size()));
      fs::remove(path_ / name);
      if (!part.empty()) io::write_file(path_ / name, part);
    }
    return path_;
  }

 private:
  fs::path path_;
};

// A run must read nothing but its own files.
bool points_outside(const fs::path& file) {
  return std::ranges::any_of(io::parse_properties(io::read_text(file), "sequence"), [](auto& pair) {
    return pair.second.starts_with('/') || pair.second.find("..") != std::string::npos;
  });
}

}  // namespace

void test(std::string_view input) {
  static const Folder scratch;
  const fs::path& folder = scratch.holding(input);
  unless_refused([&] {
    if (fs::exists(folder / "sequence") && points_outside(folder / "sequence")) return;
    const io::SequenceFiles files = io::find_sequence(folder);
    check(files.fps > 0 && std::isfinite(files.fps), "the frame rate is usable");
    const io::Sequence sequence = io::read_sequence(files);
    check(sequence.frames.size() > 0, "a sequence has a frame");
    for (std::size_t i = 0; i < sequence.frames.size(); ++i) {
      unless_refused(
          [&] { check(!io::read_image(sequence.frames[i]).empty(), "a page has pixels"); });
    }
    for (const io::Target& target : sequence.targets) {
      check(target.end() <= sequence.frames.size(), "every label has a frame");
      check(!target.start_box().empty(), "a target starts with a box");
    }
  });
}

}  // namespace kcf::fuzz
