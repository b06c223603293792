#include "media/images/image.hpp"

#include <algorithm>
#include <atomic>
#include <opencv2/imgproc.hpp>

#include "core/levels.hpp"
#include "files/file.hpp"
#include "files/guard.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"
#include "media/images/codecs.hpp"
#include "media/images/folder.hpp"
#include "media/video/codecs.hpp"

namespace kcf::io {
namespace {

constexpr int kJpegQuality = 92;

std::atomic<std::size_t> most_pixels = SIZE_MAX;

cv::Mat decode_image(std::string_view bytes, const std::filesystem::path& path,
                     const Notify& notify) {
  if (bytes.empty()) fail("the file is empty");
  if (bytes.starts_with("II") || bytes.starts_with("MM"))
    return image_codecs().decode_tiff(path, 0);
  if (!bytes.starts_with("\xFF\xD8")) return video_codecs().decode_still(bytes);
  cv::Mat image;
  if (const std::size_t unused = image_codecs().decode_jpeg(bytes, image)) {
    tell(notify, path.string(), " may be damaged: its picture ends ", unused,
         " bytes before its data");
  }
  return image;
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

cv::Mat read_image(const std::filesystem::path& path, const Notify& notify) {
  std::string bytes;
  const std::filesystem::path file = file_of(path);
  file == path ? read_file(path, kMaxImageBytes, bytes) : note_input(file);
  try {
    const cv::Mat image =
        file == path
            ? decode_image(bytes, path, notify)
            : image_codecs().decode_tiff(file, frame_number(path.filename().string()).value_or(0));
    return image.channels() > 1 ? converted(image, CV_8UC3) : image;
  } catch (const DataError& error) {
    fail("cannot decode ", path.string(), ": ", error.what());
  } catch (const Unavailable& error) {
    throw Unavailable(text("cannot decode ", path.string(), ": ", error.what()));
  }
}

Notify first_few(Notify notify) {
  constexpr int kMost = 5;
  return [notify = std::move(notify), count = std::make_shared<std::atomic<int>>()](auto line) {
    const int number = *count < kMost ? ++*count : kMost + 1;
    if (number <= kMost)
      tell(notify, line, number == kMost ? "; further such images go unreported" : "");
  };
}

void write_image(const std::filesystem::path& path, const cv::Mat& image) {
  const std::string extension = lower_case(path.extension().string());
  const std::string bytes = extension == ".jpg" || extension == ".jpeg"
                                ? image_codecs().encode_jpeg(image, kJpegQuality)
                                : video_codecs().encode_still(image, extension);
  require(!bytes.empty(), "no image format that can hold the picture fits the name ", path.string(),
          "; end it in .png or .jpg");
  write_file(path, bytes);
}

// OpenCV shares anything larger than a strip among its threads, which then spin.
cv::Mat in_colours(const cv::Mat& image, int code, int channels) {
  constexpr int kStripPixels = 1 << 16;
  const int rows = std::max(kStripPixels / std::max(image.cols, 1), 1);
  cv::Mat result(image.size(), CV_MAKETYPE(image.depth(), channels));
  for (int top = 0; top < image.rows; top += rows) {
    const cv::Range strip(top, std::min(top + rows, image.rows));
    cv::cvtColor(image.rowRange(strip), result.rowRange(strip), code);
  }
  return result;
}

cv::Mat converted(const cv::Mat& image, int type) {
  cv::Mat result = image;
  if (image.channels() != CV_MAT_CN(type)) {
    result = in_colours(image,
                        image.channels() == 1  ? cv::COLOR_GRAY2BGR
                        : CV_MAT_CN(type) == 1 ? cv::COLOR_BGR2GRAY
                                               : cv::COLOR_BGRA2BGR,
                        CV_MAT_CN(type));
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

void match_first_frame(cv::Mat& frame, cv::Size size, int type, const std::string& name) {
  if (frame.size() != size) {
    fail(name, " is ", frame.cols, "x", frame.rows, ", but the first frame is ", size.width, "x",
         size.height);
  }
  frame = converted(frame, type);
}

void check_claimed_size(cv::Size size, std::size_t file_bytes) {
  if (size.width > Frame::kMaxSide || size.height > Frame::kMaxSide) {
    fail("the image is ", size.width, "x", size.height, ", and the limit is ", Frame::kMaxSide,
         " pixels a side");
  }
  if (static_cast<std::size_t>(size.area()) > kFreePixels + kMaxPixelsPerByte * file_bytes) {
    fail("it claims ", size.width, "x", size.height, " pixels, past the limit for a file of ",
         file_bytes, " bytes");
  }
  if (static_cast<std::size_t>(size.area()) > most_pixels) {
    fail("the image is ", size.width, "x", size.height, ", and the limit is ", most_pixels.load(),
         " pixels");
  }
}

void limit_pixels(std::size_t most) { most_pixels = most; }

// Cameras store pixels as the sensor saw them. Viewers turn them by the EXIF orientation, and so do
// we, so that a box read off a viewer is right.
void turn_upright(cv::Mat& image, int orientation) {
  if (orientation > 4) image = image.t();
  constexpr std::array kFlips{1, -1, 0};  // left to right, both ways, top to bottom
  const int flip = (orientation - 1) % 4;
  if (flip > 0) cv::flip(image, image, kFlips[flip - 1]);
}

}  // namespace kcf::io
