#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace kcf::io {

// TurboJPEG's interface is shorter, but tells only a file's first warning. That cannot tell a
// webcam's harmless padding from a truncated scan.

/// Decodes into `image`, reusing its storage: CV_8UC1 for a grey file, else CV_8UC3 (BGR), turned
/// upright by its EXIF orientation. Returns how many bytes of its scans, other than padding, were
/// left over, which is a sign of damage.
/// @throws DataError if pixels are missing or damaged, or the size fails `check_claimed_size`.
std::size_t decode_jpeg(std::string_view bytes, cv::Mat& image);

struct JpegShape {
  cv::Size size;
  bool grey = false;

  bool operator==(const JpegShape&) const = default;
};

/// The shape of a plain JPEG file, which is what a GPU may decode: sound, sequential, upright, and
/// grey or YCbCr. Empty for any other bytes. A GPU reports no damage, so this reads the whole scan.
std::optional<JpegShape> plain_jpeg_shape(std::string_view bytes);

/// Encodes CV_8UC1 or CV_8UC3 (BGR), with `quality` in 1..100.
std::string encode_jpeg(const cv::Mat& image, int quality);

}  // namespace kcf::io
