// Lists of images, and the numbers in the images' names.

#include <algorithm>

#include "files/file.hpp"
#include "files/lines.hpp"
#include "fuzz.hpp"
#include "media/images/frame_list.hpp"

namespace kcf::fuzz {
namespace {

void check_order(const std::vector<std::string>& sorted) {
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    for (std::size_t j = i; j < std::min(i + 4, sorted.size()); ++j) {
      check(!io::natural_less(sorted[j], sorted[i]) &&
                io::natural_less(sorted[i], sorted[j]) == (sorted[i] != sorted[j]),
            "natural order is a total order");
    }
  }
}

void check_turns(const io::FrameList& images) {
  io::FrameList frames = images;
  const std::size_t strays = io::take_strays(frames).size();
  check(frames.size() > 0 && frames.size() + strays == images.size(),
        "an image is a frame or a stray");
  const io::FrameList filled = io::with_gaps_filled(frames).value_or(frames);
  auto next = filled.names.begin();
  for (const std::string& name : frames.names) {
    next = std::find(next, filled.names.end(), name);
    check(next++ != filled.names.end(), "filling gaps keeps the frames, in order");
  }
}

}  // namespace

void test(std::string_view input) {
  unless_refused([&] {
    const std::string content = io::decode_text(std::string(input), "list");
    io::FrameList frames{"", io::parse_image_list(content, "list")};
    for (const std::string& name : frames.names) {
      check(!name.empty() && name.find_first_of("\r\n") == std::string::npos, "a path is one line");
    }
    if (frames.names.empty()) return;
    std::ranges::sort(frames.names, io::natural_less);
    check_order(frames.names);
    check_turns(frames);
  });
}

}  // namespace kcf::fuzz
