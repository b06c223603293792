#include "media/images/frame_list.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "files/data_error.hpp"
#include "files/file.hpp"
#include "files/lines.hpp"

namespace kcf::io {

namespace fs = std::filesystem;

namespace {

// The last run of digits before the extension.
std::string_view digits_in(std::string_view name) {
  constexpr const char* kDigits = "0123456789";
  name = name.substr(0, name.find_last_of(kDigits, name.rfind('.')) + 1);
  return name.substr(name.find_last_not_of(kDigits) + 1);
}

std::string renumbered(std::string name, std::size_t number) {
  const std::string_view old = digits_in(name);
  std::string digits = std::to_string(number);
  digits.insert(0, std::max(old.size(), digits.size()) - digits.size(), '0');
  name.replace(old.data() - name.data(), old.size(), digits);
  return name;
}

std::string_view stem_of(std::string_view name) { return name.substr(0, name.rfind('.')); }

// What the frames of a run share: the name without its extension, with # for each number.
std::string shape_of(std::string_view name) {
  std::string shape;
  for (const char c : lower_case(stem_of(name))) {
    const bool digit = c >= '0' && c <= '9';
    if (!digit || !shape.ends_with('#')) shape += digit ? '#' : c;
  }
  return shape;
}

// How far the number rises from one name to the next; 0 if it does not, or the rest differs.
std::size_t step_between(const std::string& before, const std::string& name) {
  const std::optional<std::size_t> from = frame_number(before);
  const std::optional<std::size_t> to = frame_number(name);
  const bool rises = from && to && *to > *from && stem_of(renumbered(before, *to)) == stem_of(name);
  return rises ? *to - *from : 0;
}

bool has_extension(std::string_view name, std::initializer_list<const char*> extensions) {
  const std::string lower = lower_case(name);
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](const char* extension) { return lower.ends_with(extension); });
}

void for_each_path(std::string_view content, std::string_view name,
                   const std::function<void(std::string_view)>& visit) {
  for_each_line(content, name, [&](std::string_view line) {
    line = trim(line, " \t\"");
    if (!line.empty() && (!line.starts_with('#') || is_image_name(line))) visit(line);
  });
}

}  // namespace

FrameList FrameList::slice(std::size_t first, std::size_t count) const {
  const auto start = names.begin() + first;
  return {folder, {start, start + count}};
}

FrameList FrameList::reversed() const { return {folder, {names.rbegin(), names.rend()}}; }

bool is_image_name(std::string_view name) {
  return has_extension(name, {".jpg", ".jpeg", ".png", ".bmp", ".ppm", ".pgm", ".pnm", ".tif",
                              ".jp2", ".tiff", ".webp"});
}

bool is_video_name(std::string_view name) {
  return has_extension(name, {".avi", ".mp4", ".mkv", ".webm", ".mov", ".m4v", ".mpg", ".mpeg",
                              ".wmv", ".flv", ".ogv"});
}

std::optional<std::size_t> frame_number(std::string_view name) {
  const std::string_view digits = digits_in(name);
  std::size_t number = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

std::string without_frame_number(std::string_view name) {
  const std::string_view digits = digits_in(name);
  return std::string(name).erase(digits.data() - name.data(), digits.size());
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

std::vector<std::string> take_strays(FrameList& frames) {
  struct Group {
    std::size_t count = 0;
    std::size_t first = 0;
    std::size_t last = 0;
  };
  std::map<std::string, Group> groups;  // a copy's shape comes after its original's
  std::vector<const Group*> group_of;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    Group& group = groups.try_emplace(shape_of(frames.names[i]), Group{0, i}).first->second;
    ++group.count;
    group.last = i;
    group_of.push_back(&group);
  }
  Group most;
  for (const auto& [shape, group] : groups) most = group.count > most.count ? group : most;
  if (most.count < 3 || 2 * most.count < frames.size()) return {};

  // Many names of another shape, before or after all the others, are another clip.
  const auto is_stray = [&](const Group& group) {
    const bool among = group.first < most.last && group.last > most.first;
    return group.first != most.first && (among || group.count <= 1 + most.count / 10);
  };
  std::vector<std::string> kept;
  std::vector<std::string> strays;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const bool twin = !kept.empty() && stem_of(kept.back()) == stem_of(frames.names[i]);
    (twin || is_stray(*group_of[i]) ? strays : kept).push_back(std::move(frames.names[i]));
  }
  frames.names = std::move(kept);
  return strays;
}

std::optional<FrameList> with_gaps_filled(const FrameList& frames) {
  constexpr std::size_t kMostFilled = 100'000;  // past that, a name for each gap stops the reader
  FrameList filled{frames.folder, {}};
  std::size_t steps_of_one = 0;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const std::size_t step = i > 0 ? step_between(frames.names[i - 1], frames.names[i]) : 0;
    steps_of_one += step == 1;
    for (std::size_t n = 1; n < step && (n == 1 || filled.size() < i + kMostFilled); ++n) {
      const std::string& before = frames.names[i - 1];
      filled.names.push_back(renumbered(before, frame_number(before).value_or(0) + n));
    }
    filled.names.push_back(frames.names[i]);
  }
  const bool counts_by_one = 2 * steps_of_one + 1 >= frames.size();
  if (!counts_by_one || filled.size() == frames.size()) return std::nullopt;
  return filled;
}

std::vector<std::string> parse_image_list(std::string_view content, std::string_view name) {
  std::vector<std::string> paths;
  for_each_path(content, name, [&](std::string_view path) { paths.emplace_back(path); });
  return paths;
}

FrameList read_image_list(const fs::path& list, const std::vector<fs::path>& bases) {
  const std::string content = read_text(list);
  FrameList frames{bases.front(), parse_image_list(content, list.string())};
  if (frames.names.empty()) fail(list.string(), " lists no image");
  const auto find_base = [&] {
    return std::find_if(bases.begin(), bases.end(), [&](const fs::path& base) {
      std::error_code error;
      return fs::exists(base / frames.names.front(), error) ||
             fs::exists(base / utf8_or_windows(frames.names.front()), error);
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
  std::size_t index = 0;
  for_each_path(content, list.string(), [&](std::string_view /*line*/) {
    std::string& name = frames.names[index++];
    std::error_code error;
    if (!is_utf8(name) && !fs::exists(*base / name, error)) name = utf8_or_windows(name);
    if (!is_image_name(name) && fs::is_directory(*base / name, error)) {
      fail(excerpt(name), " is a folder; list its images, or give the folder in place of the list");
    }
  });
  return frames;
}

}  // namespace kcf::io
