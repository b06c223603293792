#include "io/exif.hpp"

#include <array>
#include <cstddef>
#include <opencv2/core.hpp>

namespace kcf::io {

int exif_orientation(std::string_view segment) {
  constexpr std::string_view kSignature("Exif\0\0", 6);
  constexpr std::size_t kOrientationTag = 0x0112;
  constexpr std::size_t kEntryBytes = 12;
  if (!segment.starts_with(kSignature)) return kUpright;

  const std::string_view tiff = segment.substr(kSignature.size());
  const bool big_endian = tiff.starts_with("MM");
  const auto number = [&](std::size_t offset, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes && offset + bytes <= tiff.size(); ++i) {
      value = value << 8 | static_cast<uchar>(tiff[offset + (big_endian ? i : bytes - 1 - i)]);
    }
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0, count = number(directory, 2); i < count; ++i) {
    const std::size_t entry = directory + 2 + i * kEntryBytes;
    const std::size_t value = number(entry + 8, 2);
    if (number(entry, 2) == kOrientationTag && value >= 1 && value <= 8)
      return static_cast<int>(value);
  }
  return kUpright;
}

void turn_upright(cv::Mat& image, int orientation) {
  if (orientation > 4) image = image.t();
  constexpr std::array kFlips{1, -1, 0};  // left to right, both ways, top to bottom
  const int flip = (orientation - 1) % 4;
  if (flip > 0) cv::flip(image, image, kFlips[flip - 1]);
}

}  // namespace kcf::io
