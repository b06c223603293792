#include "io/image.hpp"

#include <algorithm>
#include <atomic>
#include <opencv2/imgproc.hpp>

#include "core/levels.hpp"
#include "io/claimed_size.hpp"
#include "io/data_error.hpp"
#include "io/file.hpp"
#include "io/jpeg.hpp"
#include "io/limits.hpp"
#include "io/lines.hpp"
#include "io/media.hpp"
#include "io/tiff.hpp"
#include "io/tiff_stack.hpp"
#include "io/warning.hpp"
#include "kcf/frame.hpp"

namespace kcf::io {
namespace {

constexpr int kJpegQuality = 92;

// Some cameras leave such bytes in every frame, and nothing tells those from damage.
void warn_of_unused_bytes(const std::filesystem::path& path, std::size_t count) {
  constexpr int kMostWarnings = 5;
  static std::atomic<int> warnings = 0;
  const int number = warnings < kMostWarnings ? ++warnings : kMostWarnings + 1;
  if (number > kMostWarnings) return;
  warn(text(path.string(), " may be damaged: its picture ends ", count, " bytes before its data",
            number == kMostWarnings ? "; further such images go unreported" : ""));
}

void decode_image(std::string_view bytes, const std::filesystem::path& path, cv::Mat& image) {
  if (bytes.empty()) fail("the file is empty");
  if (is_jpeg(bytes)) {
    if (const std::size_t unused = decode_jpeg(bytes, image)) warn_of_unused_bytes(path, unused);
    return;
  }
  const Media& codecs = media();
  const auto decode = [&] {
    checking_claimed_sizes(bytes, [&] { codecs.decode_image(bytes, image); });
    return !image.empty();
  };
  if (bytes.starts_with("II") || bytes.starts_with("MM")) {
    checking_tiff(bytes, decode);
  } else {
    decode();
  }
  if (image.empty()) {
    fail("it is damaged, not an image, or above the limit of ", Frame::kMaxSide, " pixels a side");
  }
  if (image.depth() != CV_8U && image.depth() != CV_16U) {
    fail("its pixels are not 8-bit or 16-bit whole numbers");
  }
  if (image.channels() > 1) image = converted(image, CV_8UC3);
}

/// The levels of a 16-bit image. In colour they hold those of each channel.
Levels levels_of(const cv::Mat& image) {
  int black = 1 << 16;
  float white = 0;
  cv::Mat plane;
  for (int channel = 0; channel < image.channels(); ++channel) {
    cv::extractChannel(image, plane, channel);
    const Levels own = measure_levels(plane.data, plane.step, plane.cols, plane.rows);
    black = std::min(black, own.black);
    white = std::max(white, static_cast<float>(own.black) + 256 / own.gain);
  }
  return {black, 256 / (white - static_cast<float>(black))};
}

}  // namespace

void ImageReader::read(const std::filesystem::path& path, cv::Mat& image) {
  const std::optional<TiffPage> page = TiffPage::named(path);
  if (!page) read_file(path, kMaxImageBytes, bytes_);
  try {
    decode_image(page ? page->bytes() : bytes_, path, image);
  } catch (const DataError& error) {
    fail("cannot decode ", path.string(), ": ", error.what());
  } catch (const Unavailable& error) {
    throw Unavailable(text(path.string(), " is not a JPEG; ", error.what()));
  }
}

cv::Mat read_image(const std::filesystem::path& path) {
  cv::Mat image;
  ImageReader().read(path, image);
  return image;
}

void write_image(const std::filesystem::path& path, const cv::Mat& image) {
  const std::string extension = lower_case(path.extension().string());
  const std::string bytes = extension == ".jpg" || extension == ".jpeg"
                                ? encode_jpeg(image, kJpegQuality)
                                : media().encode_image(image, extension);
  require(!bytes.empty(), "no image format that can hold the picture fits the name ", path.string(),
          "; end it in .png or .jpg");
  write_file(path, bytes);
}

cv::Mat converted(const cv::Mat& image, int type) {
  cv::Mat result = image;
  if (image.channels() != CV_MAT_CN(type)) {
    cv::cvtColor(image, result, image.channels() == 1 ? cv::COLOR_GRAY2BGR : cv::COLOR_BGR2GRAY);
  }
  if (result.type() == type) return result;
  if (result.depth() == CV_8U) {
    result.convertTo(result, type, 257);
  } else {
    const Levels levels = levels_of(image);
    // Less a half, since this rounds where the trackers truncate.
    result.convertTo(result, type, levels.gain, -1.0 * levels.black * levels.gain - 0.499);
  }
  return result;
}

}  // namespace kcf::io
