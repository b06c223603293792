// What a TraX client sends: lines, messages, paths, regions and masks.

#include "datasets/trax.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "datasets/tables/cells.hpp"
#include "datasets/tables/region.hpp"
#include "fuzz.hpp"

namespace kcf::fuzz {
namespace {

constexpr std::string_view kMask = "mask:";
constexpr double kMostPixelsDrawn = 1024;

void check_round_trip(io::TraxMessage message) {
  message.name = "state";
  const std::string line = io::format_trax(message);
  check(line == io::to_ascii(line) && line.find('\n') == line.size() - 1,
        "a message is one line of ASCII");
  for (std::string& argument : message.arguments) argument = io::to_ascii(argument);
  for (auto& [key, value] : message.properties) value = io::to_ascii(value);
  std::optional<io::TraxMessage> read;
  unless_refused([&] { read = io::parse_trax(line.substr(0, line.size() - 1)); });
  check(read && read->arguments == message.arguments && read->properties == message.properties,
        "a message survives being written");
}

cv::Rect2d bounds_pixel_by_pixel(const std::vector<double>& mask) {
  const auto width = static_cast<int>(mask[2]);
  cv::Rect2d bounds;
  int pixel = 0;
  for (std::size_t run = 4; run < mask.size(); ++run) {
    for (int i = 0; i < mask[run]; ++i, ++pixel) {
      const cv::Point place(pixel % width, pixel / width);
      if (run % 2 == 1) bounds |= cv::Rect2d(mask[0] + place.x, mask[1] + place.y, 1, 1);
    }
  }
  return bounds;
}

void check_region(std::string_view region) {
  const cv::Rect2d box = io::parse_region(region).value_or(cv::Rect2d());
  check(is_finite(box), "a region is finite");
  if (!region.starts_with(kMask)) return;
  const std::vector<double> mask = io::to_numbers(io::split_row(region.substr(kMask.size())));
  if (mask[2] * mask[3] > kMostPixelsDrawn) return;
  check(box == bounds_pixel_by_pixel(mask), "a mask counts as the bounds of its pixels");
}

}  // namespace

void test(std::string_view input) {
  const io::Descriptor stream(memfd_create("trax", 0));
  io::write_all(stream.get(), input, "the stream");
  lseek(stream.get(), 0, SEEK_SET);
  unsetenv("TRAX_SOCKET");
  setenv("TRAX_IN", text(stream.get()).c_str(), 1);

  io::TraxChannel channel;
  unless_refused([&] {
    while (const std::optional<io::TraxMessage> message = channel.receive()) {
      check_round_trip(*message);
      for (const std::string& argument : message->arguments) {
        unless_refused([&] { check_region(argument); });
        unless_refused([&] {
          check(argument.ends_with(io::trax_image_path(argument)), "a path loses only its scheme");
        });
      }
    }
  });
}

}  // namespace kcf::fuzz
