#include "media/codecs/jpeg.hpp"

#include <libexif/exif-data.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <opencv2/core.hpp>

// jerror.h needs jpeglib.h, which needs <cstdio>.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "files/data_error.hpp"
#include "files/limits.hpp"
#include "media/images/image.hpp"

namespace kcf::io {
namespace {

// libjpeg reports an error by a call that must not return, and exceptions may not cross C code.
class ErrorTrap : public jpeg_error_mgr {
 public:
  ErrorTrap() : jpeg_error_mgr() {
    jpeg_std_error(this);
    error_exit = on_error;
    emit_message = on_message;
  }

  // Runs `calls`, which must hold no object with a destructor, and throws what libjpeg reports.
  template <typename Calls>
  void run(const Calls& calls) {
    if (setjmp(return_point_) != 0) fail(message_.data());
    calls();
  }

  static void limit_scans(j_common_ptr info) {
    if (reinterpret_cast<j_decompress_ptr>(info)->input_scan_number <= kMaxJpegScans) return;
    auto& trap = *static_cast<ErrorTrap*>(info->err);
    std::snprintf(trap.message_.data(), trap.message_.size(), "more scans than the limit of %d",
                  kMaxJpegScans);
    std::longjmp(trap.return_point_, 1);
  }

  /// Those that a scan had left when its picture was complete.
  std::size_t unused_bytes() const { return unused_bytes_; }

 private:
  [[noreturn]] static void on_error(j_common_ptr info) {
    auto& trap = *static_cast<ErrorTrap*>(info->err);
    trap.format_message(info, trap.message_.data());
    std::longjmp(trap.return_point_, 1);
  }

  // libjpeg only warns of missing or damaged data, and fills in grey. These leave the pixels whole.
  static void on_message(j_common_ptr info, int level) {
    const int code = info->err->msg_code;
    const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                          code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !harmless) on_error(info);
    if (code == JWRN_EXTRANEOUS_DATA) {
      static_cast<ErrorTrap*>(info->err)->count_unused(*reinterpret_cast<j_decompress_ptr>(info));
    }
  }

  // The skipped bytes end where the source stands. Bytes that are all alike are padding, and the
  // count may include a few that the decoder read ahead.
  void count_unused(const jpeg_decompress_struct& info) {
    constexpr int kReadAhead = 8;
    const int count = msg_parm.i[0];
    const JOCTET* end = info.src->next_input_byte;
    const std::ptrdiff_t read = end - static_cast<const JOCTET*>(info.client_data);
    const JOCTET* start = end - std::clamp<std::ptrdiff_t>(count - kReadAhead, 0, read);
    const bool padding = std::adjacent_find(start, end, std::not_equal_to()) == end;
    if (info.input_scan_number > 0 && !padding) unused_bytes_ += count;
  }

  std::size_t unused_bytes_ = 0;
  std::jmp_buf return_point_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
};

struct Decompressor : jpeg_decompress_struct {
  ~Decompressor() { jpeg_destroy_decompress(this); }
  std::string_view exif;  // the first such segment
};

struct Compressor : jpeg_compress_struct {
  ~Compressor() {
    jpeg_destroy_compress(this);
    std::free(bytes);
  }
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
};

// Reads an APP1 segment where it lies. Having libjpeg save the segments instead takes time that
// grows with the square of their number.
boolean read_exif(j_decompress_ptr decompressor) {
  constexpr std::size_t kLengthBytes = 2;
  auto& info = *static_cast<Decompressor*>(decompressor);
  const JOCTET* next = info.src->next_input_byte;
  const std::string_view rest(reinterpret_cast<const char*>(next), info.src->bytes_in_buffer);
  if (rest.size() < kLengthBytes) ERREXIT(decompressor, JERR_INPUT_EOF);
  const auto length = std::max<std::size_t>(next[0] << 8 | next[1], kLengthBytes);
  const std::string_view segment = rest.substr(kLengthBytes, length - kLengthBytes);
  if (info.exif.empty() && segment.starts_with("Exif")) info.exif = segment;
  info.src->skip_input_data(decompressor, static_cast<long>(length));
  return TRUE;
}

/// From 1, which is upright, to 8.
int exif_orientation(std::string_view exif) {
  if (exif.empty()) return 1;
  ExifData* data =
      exif_data_new_from_data(reinterpret_cast<const uchar*>(exif.data()), exif.size());
  if (data == nullptr) throw std::bad_alloc();
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  const bool named = entry != nullptr && entry->size >= sizeof(ExifShort);
  const int orientation = named ? exif_get_short(entry->data, exif_data_get_byte_order(data)) : 1;
  exif_data_unref(data);
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

// Adobe's files, which nearly all CMYK files are, store each ink inverted.
cv::Mat cmyk_to_bgr(const cv::Mat& cmyk, bool inverted) {
  std::array<cv::Mat, 4> light;
  cv::split(inverted ? cmyk : cv::Mat(~cmyk), light.data());
  std::array<cv::Mat, 3> bgr;
  for (int c = 0; c < 3; ++c) cv::multiply(light[2 - c], light[3], bgr[c], 1.0 / 255);
  cv::Mat image;
  cv::merge(bgr.data(), bgr.size(), image);
  return image;
}

/// One file, with its header read.
class Reading {
 public:
  explicit Reading(std::string_view bytes) {
    progress_.progress_monitor = ErrorTrap::limit_scans;
    info_.err = &trap_;
    trap_.run([&] {
      jpeg_create_decompress(&info_);
      info_.progress = &progress_;
      info_.client_data = const_cast<char*>(bytes.data());
      jpeg_mem_src(&info_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
      jpeg_set_marker_processor(&info_, JPEG_APP0 + 1, read_exif);
      jpeg_read_header(&info_, TRUE);
    });
    check_claimed_size(size(), bytes.size());
  }

  const jpeg_decompress_struct& header() const { return info_; }
  cv::Size size() const { return cv::Size(info_.image_width, info_.image_height); }
  int orientation() const { return exif_orientation(info_.exif); }

  /// Decodes grey, BGR or CMYK, by the number of `channels`, at 1 / `reduction` of the size.
  /// Returns as `decode_jpeg` does.
  std::size_t decode(int channels, int reduction, cv::Mat& image) {
    info_.out_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 4 ? JCS_CMYK : JCS_EXT_BGR;
    info_.scale_denom = reduction;
    trap_.run([&] { jpeg_calc_output_dimensions(&info_); });
    image.create(cv::Size(info_.output_width, info_.output_height), CV_8UC(channels));
    trap_.run([&] {
      jpeg_start_decompress(&info_);
      while (info_.output_scanline < info_.output_height) {
        JSAMPROW row = image.ptr(static_cast<int>(info_.output_scanline));
        jpeg_read_scanlines(&info_, &row, 1);
      }
      jpeg_finish_decompress(&info_);
    });
    return trap_.unused_bytes();
  }

 private:
  ErrorTrap trap_;
  jpeg_progress_mgr progress_{};
  Decompressor info_{};
};

}  // namespace

std::size_t decode_jpeg(std::string_view bytes, cv::Mat& image) {
  Reading reading(bytes);
  const int components = reading.header().num_components;
  const int channels = components == 1 || components == 4 ? components : 3;
  const std::size_t unused_bytes = reading.decode(channels, 1, image);
  if (channels == 4) image = cmyk_to_bgr(image, reading.header().saw_Adobe_marker != 0);
  turn_upright(image, reading.orientation());
  return unused_bytes;
}

std::optional<JpegShape> plain_jpeg_shape(std::string_view bytes) {
  constexpr int kBlockSide = 8;  // A pixel for each block takes no inverse transform.
  try {
    Reading reading(bytes);
    const jpeg_decompress_struct& header = reading.header();
    const bool grey = header.jpeg_color_space == JCS_GRAYSCALE;
    cv::Mat blocks;
    if ((grey || header.jpeg_color_space == JCS_YCbCr) && header.progressive_mode == 0 &&
        header.arith_code == 0 && reading.orientation() == 1 &&
        reading.decode(1, kBlockSide, blocks) == 0) {
      return JpegShape{reading.size(), grey};
    }
    return std::nullopt;
  } catch (const DataError&) {
    return std::nullopt;  // `decode_jpeg` says what is wrong.
  }
}

std::string encode_jpeg(const cv::Mat& image, int quality) {
  require(image.type() == CV_8UC1 || image.type() == CV_8UC3, "a JPEG holds 8-bit grey or BGR");
  ErrorTrap trap;
  Compressor info{};
  info.err = &trap;
  trap.run([&] {
    jpeg_create_compress(&info);
    jpeg_mem_dest(&info, &info.bytes, &info.size);
    info.image_width = image.cols;
    info.image_height = image.rows;
    info.input_components = image.channels();
    info.in_color_space = image.channels() == 1 ? JCS_GRAYSCALE : JCS_EXT_BGR;
    jpeg_set_defaults(&info);
    jpeg_set_quality(&info, quality, TRUE);
    jpeg_start_compress(&info, TRUE);
    for (int y = 0; y < image.rows; ++y) {
      auto* row = const_cast<JSAMPROW>(image.ptr(y));
      jpeg_write_scanlines(&info, &row, 1);
    }
    jpeg_finish_compress(&info);
  });
  return {reinterpret_cast<const char*>(info.bytes), info.size};
}

}  // namespace kcf::io
