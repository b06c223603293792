#include "io/frame_list.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "io/data_error.hpp"
#include "io/file.hpp"
#include "io/limits.hpp"
#include "io/lines.hpp"

namespace kcf::io {

namespace fs = std::filesystem;

FrameList FrameList::slice(std::size_t first, std::size_t count) const {
  const auto start = names.begin() + first;
  return {folder, {start, start + count}};
}

FrameList FrameList::reversed() const { return {folder, {names.rbegin(), names.rend()}}; }

bool is_image_name(std::string_view name) {
  constexpr std::array kExtensions{".jpg", ".jpeg", ".png", ".bmp",  ".ppm", ".pgm",
                                   ".pnm", ".tif",  ".jp2", ".tiff", ".webp"};
  const std::string lower = lower_case(name);
  return std::any_of(kExtensions.begin(), kExtensions.end(),
                     [&](const char* extension) { return lower.ends_with(extension); });
}

FrameList list_images(const fs::path& folder) {
  FrameList frames{folder, list_folder(folder)};
  std::erase_if(frames.names, [](const std::string& name) { return !is_image_name(name); });
  // Among numbered frames, an image without a number is a stray such as folder.jpg.
  const auto unnumbered = [](const std::string& name) {
    return name.find_first_of("0123456789") > name.rfind('.');
  };
  const std::size_t strays = std::count_if(frames.names.begin(), frames.names.end(), unnumbered);
  if (2 * strays < frames.size()) std::erase_if(frames.names, unnumbered);
  return frames;
}

void fill_gaps(FrameList& frames, std::size_t count) {
  constexpr const char* kDigits = "0123456789";
  const std::string first = frames.names.front();
  const std::size_t end = first.find_last_of(kDigits, first.rfind('.')) + 1;
  const std::size_t start = first.find_last_not_of(kDigits, end - 1) + 1;
  std::size_t number = 0;
  if (end == 0 || std::from_chars(&first[start], &first[end], number).ec != std::errc()) return;

  std::vector<std::string> all;
  std::size_t present = 0;
  for (; all.size() < count && present < frames.size(); ++number) {
    std::string digits = std::to_string(number);
    digits.insert(0, std::max(end - start, digits.size()) - digits.size(), '0');
    all.push_back(std::string(first).replace(start, end - start, digits));
    present += all.back() == frames.names[present];
  }
  if (all.size() == count && present == frames.size()) frames.names = std::move(all);
}

std::vector<std::string> parse_image_list(std::string_view content, std::string_view name) {
  std::vector<std::string> paths;
  for_each_line(content, name, [&](std::string_view line) {
    line = trim(line, " \t\"");
    if (line.empty() || (line.starts_with('#') && !is_image_name(line))) return;
    if (paths.size() == kMaxFrames) fail("more frames than the limit of ", kMaxFrames);
    paths.emplace_back(line);
  });
  return paths;
}

FrameList read_image_list(const fs::path& list, const std::vector<fs::path>& bases) {
  FrameList frames{bases.front(), parse_image_list(read_text(list), list.string())};
  if (frames.names.empty()) fail(list.string(), " lists no image");
  const auto find_base = [&] {
    return std::find_if(bases.begin(), bases.end(), [&](const fs::path& base) {
      std::error_code error;
      return fs::exists(base / frames.names.front(), error);
    });
  };
  if (find_base() == bases.end()) {  // a list written on Windows?
    for (std::string& name : frames.names) std::replace(name.begin(), name.end(), '\\', '/');
  }
  const auto base = find_base();
  if (base == bases.end()) {
    fail(list.string(), " starts with ", frames[0].string(), ", which does not exist");
  }
  frames.folder = *base;
  return frames;
}

}  // namespace kcf::io
