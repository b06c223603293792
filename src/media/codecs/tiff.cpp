#include "media/codecs/tiff.hpp"

#include <tiffio.h>

#include <algorithm>
#include <climits>
#include <opencv2/imgproc.hpp>

#include "files/data_error.hpp"
#include "files/file.hpp"
#include "files/limits.hpp"
#include "media/images/image.hpp"

namespace kcf::io {
namespace {

/// An open file, whose messages are its own.
class Tiff {
 public:
  explicit Tiff(const std::filesystem::path& file) {
    const auto note = [](TIFF*, void* flag, const char*, const char*, va_list) {
      if (flag != nullptr) *static_cast<bool*>(flag) = true;
      return 1;
    };
    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, note, &has_errors);
    TIFFOpenOptionsSetWarningHandlerExtR(options, note, nullptr);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, kMaxImageBytes);
    if (is_file(file)) handle_.reset(TIFFOpenExt(file.c_str(), "rOm", options));
    TIFFOpenOptionsFree(options);
  }

  operator TIFF*() const { return handle_.get(); }

  /// `T` is the tag's type.
  template <typename T = std::uint16_t>
  int field(std::uint32_t tag) const {
    T value = 0;
    TIFFGetFieldDefaulted(*this, tag, &value);
    return static_cast<int>(std::min<std::int64_t>(value, INT_MAX));
  }

  cv::Size size(std::uint32_t width, std::uint32_t height) const {
    return {field<std::uint32_t>(width), field<std::uint32_t>(height)};
  }

  bool has_errors = false;

 private:
  std::unique_ptr<TIFF, void (*)(TIFF*)> handle_{nullptr, TIFFClose};
};

/// Sample `index` of a row. Those of fewer than 16 bits are packed, the highest bit first.
ushort sample_of(const uchar* row, int index, int bits) {
  if (bits == 16) return reinterpret_cast<const ushort*>(row)[index];
  const uchar* first = row + index * bits / 8;
  return ((first[0] << 16 | first[1] << 8 | first[2]) >> (24 - bits - index * bits % 8)) &
         ((1 << bits) - 1);
}

/// libtiff's own conversion keeps only 8 bits, so deeper samples are put together here.
cv::Mat read_deep(Tiff& tiff, cv::Size size, int bits) {
  const int samples = tiff.field(TIFFTAG_SAMPLESPERPIXEL);
  const int photometric = tiff.field(TIFFTAG_PHOTOMETRIC);
  const int channels = photometric == PHOTOMETRIC_RGB ? 3 : 1;
  if (photometric > PHOTOMETRIC_RGB || samples < channels || samples > 4) {
    fail("its ", bits, "-bit pixels are neither grey nor RGB");
  }
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const bool planar = tiff.field(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const cv::Size piece =
      tiled ? tiff.size(TIFFTAG_TILEWIDTH, TIFFTAG_TILELENGTH)
            : cv::Size(size.width,
                       std::min(size.height, tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP)));
  const tmsize_t pitch = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
  std::vector<uchar> stored(pitch * piece.height + 2);
  cv::Mat image(size, CV_16UC(channels));
  const auto read_piece = [&](const cv::Rect& area, int channel) {
    const int plane = planar ? channel : 0;
    const tmsize_t room = pitch * piece.height;
    if (planar || channel == 0) {
      tiff.has_errors |=
          (tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, area.x, area.y, 0, plane),
                                       stored.data(), room)
                 : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, area.y, plane), stored.data(),
                                        room)) < 0;
    }
    for (int y = 0; y < area.height; ++y) {
      ushort* row = image.ptr<ushort>(area.y + y, area.x) + channels - 1 - channel;
      for (int x = 0; x < area.width; ++x) {
        row[x * channels] = sample_of(&stored[y * pitch], planar ? x : x * samples + channel, bits);
      }
    }
  };
  for (int y = 0; y < size.height && !tiff.has_errors; y += piece.height) {
    for (int x = 0; x < size.width; x += piece.width) {
      for (int c = 0; c < channels; ++c)
        read_piece(cv::Rect({x, y}, piece) & cv::Rect({}, size), c);
    }
  }
  return photometric == PHOTOMETRIC_MINISWHITE ? cv::Mat((1 << bits) - 1 - image) : image;
}

cv::Mat read_shallow(Tiff& tiff, cv::Size size) {
  cv::Mat image(size, CV_8UC4);
  TIFFSetField(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);  // as it only flips
  tiff.has_errors |=
      TIFFReadRGBAImageOriented(tiff, size.width, size.height, image.ptr<std::uint32_t>(),
                                ORIENTATION_TOPLEFT, 1) == 0;
  const bool grey = tiff.field(TIFFTAG_PHOTOMETRIC) <= PHOTOMETRIC_MINISBLACK;
  return grey ? in_colours(image, cv::COLOR_RGBA2GRAY, 1)
              : in_colours(image, cv::COLOR_RGBA2BGR, 3);
}

}  // namespace

cv::Mat decode_tiff(const std::filesystem::path& file, std::uint64_t offset) {
  Tiff tiff(file);
  if (tiff == nullptr || (offset != 0 && TIFFSetSubDirectory(tiff, offset) == 0)) {
    fail("it is damaged, or not an image");
  }
  const cv::Size size = tiff.size(TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH);
  check_claimed_size(size, std::filesystem::file_size(file));
  check_claimed_size(tiff.size(TIFFTAG_TILEWIDTH, TIFFTAG_TILELENGTH),
                     std::filesystem::file_size(file));
  const int bits = tiff.field(TIFFTAG_BITSPERSAMPLE);
  const int format = tiff.field(TIFFTAG_SAMPLEFORMAT);
  if (size.empty() || bits > 16 || (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID)) {
    fail("its pixels are not 8-bit or 16-bit whole numbers");
  }
  const int orientation = tiff.field(TIFFTAG_ORIENTATION);
  tiff.has_errors = false;  // Those so far were in tags, which leave the pixels whole.
  cv::Mat image = bits > 8 ? read_deep(tiff, size, bits) : read_shallow(tiff, size);
  if (tiff.has_errors) fail("its pixels are damaged or cut short");
  turn_upright(image, orientation);
  return image;
}

std::vector<std::uint64_t> tiff_pages(const std::filesystem::path& file) {
  const Tiff tiff(file);
  std::vector<std::uint64_t> offsets;
  while (tiff != nullptr) {
    if ((tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) &
         (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      offsets.push_back(TIFFCurrentDirOffset(tiff));
    }
    if (TIFFLastDirectory(tiff) != 0) break;
    if (TIFFReadDirectory(tiff) == 0) {
      fail(file.string(), " is damaged or cut short after page ", offsets.size());
    }
  }
  return offsets;
}

}  // namespace kcf::io
