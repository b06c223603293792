#include "media/images/image.hpp"

#include <tiffio.h>

#include <cstdio>
#include <opencv2/core.hpp>

#include "core/pixels.hpp"
#include "datasets/sequence.hpp"
#include "files/limits.hpp"
#include "io/scratch.hpp"
#include "media/codecs/jpeg.hpp"
#include "media/footage.hpp"

// After <cstdio>, which it needs.
#include <jpeglib.h>

namespace kcf::io {
namespace {

using namespace std::string_literals;

// Orange, with a white top-left quarter.
cv::Mat picture() {
  cv::Mat image(32, 64, CV_8UC3, cv::Scalar(20, 120, 240));
  image(cv::Rect(0, 0, 32, 16)) = cv::Scalar::all(255);
  return image;
}

cv::Mat decoded(const std::string& bytes) {
  cv::Mat image;
  decode_jpeg(bytes, image);
  return image;
}

double mean_error(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_L1) / static_cast<double>(a.total() * a.channels());
}

std::string progressive_jpeg(cv::Mat image, J_COLOR_SPACE colours) {
  jpeg_compress_struct info{};
  jpeg_error_mgr errors{};
  info.err = jpeg_std_error(&errors);
  jpeg_create_compress(&info);
  std::string bytes(1 << 16, '\0');
  auto* start = reinterpret_cast<unsigned char*>(bytes.data());
  unsigned long size = bytes.size();
  jpeg_mem_dest(&info, &start, &size);
  info.image_width = image.cols;
  info.image_height = image.rows;
  info.input_components = image.channels();
  info.in_color_space = colours;
  jpeg_set_defaults(&info);
  jpeg_simple_progression(&info);
  jpeg_start_compress(&info, TRUE);
  for (int y = 0; y < image.rows; ++y) {
    JSAMPROW row = image.ptr(y);
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  jpeg_destroy_compress(&info);
  return bytes.substr(0, size);
}

std::string exif_segment(int orientation) {
  return "\xFF\xE1\0\x22"
         "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s +
         static_cast<char>(orientation) + "\0\0\0\0\0\0"s;
}

TEST(Jpeg, DecodesColourGreyProgressiveAndCmyk) {
  EXPECT_LT(mean_error(decoded(encode_jpeg(picture(), 90)), picture()), 4);
  EXPECT_LT(mean_error(decoded(progressive_jpeg(picture(), JCS_EXT_BGR)), picture()), 4);
  EXPECT_EQ(decoded(encode_jpeg(converted(picture(), CV_8UC1), 90)).type(), CV_8UC1);
  const cv::Mat inks(16, 16, CV_8UC4, cv::Scalar(240, 120, 20, 128));
  EXPECT_LT(mean_error(decoded(progressive_jpeg(inks, JCS_CMYK)),
                       cv::Mat(16, 16, CV_8UC3, cv::Scalar(10, 60, 120))),
            2);
}

TEST(Jpeg, RefusesEveryTruncation) {
  for (const std::string& whole :
       {encode_jpeg(picture(), 90), progressive_jpeg(picture(), JCS_EXT_BGR),
        encode_jpeg(picture(), 90).insert(2, exif_segment(6))}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      ASSERT_THROW(decoded(whole.substr(0, size)), DataError) << size << " of " << whole.size();
    }
  }
}

TEST(Jpeg, AcceptsThePaddingThatWebcamsWrite) {
  std::string bytes = encode_jpeg(picture(), 90);
  bytes.insert(bytes.size() - 2, 64, '\0');
  bytes.insert(bytes.find("\xFF\xDB"), "stray bytes between segments");
  cv::Mat image;
  EXPECT_EQ(decode_jpeg(bytes, image), 0U);
  EXPECT_LT(mean_error(image, picture()), 4);
}

TEST(Jpeg, CountsWhatADamagedScanLeavesOver) {
  cv::Mat noise(64, 64, CV_8UC3);
  cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 256);
  std::string bytes = encode_jpeg(noise, 90);
  cv::Mat image;
  EXPECT_EQ(decode_jpeg(bytes, image), 0U);
  // Blocks without detail, of which few bytes hold many.
  const std::size_t scan = bytes.find("\xFF\xDA") + 14;
  for (std::size_t i = 0; i < 8; ++i) bytes.replace(scan + 4 * i, 4, "\x28\xA2\x8A\0"s);
  EXPECT_GT(decode_jpeg(bytes, image), 1000U);
  EXPECT_EQ(plain_jpeg_shape(bytes), std::nullopt);
}

TEST(Jpeg, IsPlainOnlyIfAGpuWouldGiveTheSamePicture) {
  const std::string colour = encode_jpeg(picture(), 90);
  const auto turned = [&](int orientation) {
    return std::string(colour).insert(2, exif_segment(orientation));
  };
  EXPECT_EQ(plain_jpeg_shape(colour), (JpegShape{picture().size(), false}));
  EXPECT_EQ(plain_jpeg_shape(turned(1)), plain_jpeg_shape(colour));
  EXPECT_EQ(plain_jpeg_shape(encode_jpeg(converted(picture(), CV_8UC1), 90)),
            (JpegShape{picture().size(), true}));
  EXPECT_EQ(plain_jpeg_shape(turned(3)), std::nullopt);
  EXPECT_EQ(plain_jpeg_shape(progressive_jpeg(picture(), JCS_EXT_BGR)), std::nullopt);
  for (std::size_t size = 0; size < colour.size(); ++size) {
    ASSERT_EQ(plain_jpeg_shape(colour.substr(0, size)), std::nullopt) << size;
  }
}

TEST(Jpeg, RefusesAHugeHeaderBeforeAllocating) {
  std::string bytes = encode_jpeg(picture(), 90);
  bytes.replace(bytes.find("\xFF\xC0") + 5, 4, "\xFD\xE8\xFD\xE8");
  cv::Mat image;
  EXPECT_THAT([&] { decode_jpeg(bytes, image); }, refused_naming("65000x65000", "16384"));
  bytes.replace(bytes.find("\xFF\xC0") + 5, 4, "\x2E\xE0\x2E\xE0");
  EXPECT_THAT([&] { decode_jpeg(bytes, image); }, refused_naming("12000x12000", "bytes"));
  EXPECT_TRUE(image.empty());
}

TEST(Jpeg, TurnsUprightByExif) {
  // Where the stored top-left quarter is to be seen, by orientation: 0 is left or top.
  const std::vector<cv::Point> quarters{{0, 0}, {1, 0}, {1, 1}, {0, 1},
                                        {0, 0}, {1, 0}, {1, 1}, {0, 1}};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const cv::Mat3b image =
        decoded(encode_jpeg(picture(), 90).insert(2, exif_segment(orientation)));
    EXPECT_EQ(image.size(), orientation > 4 ? cv::Size(32, 64) : cv::Size(64, 32));
    const cv::Point quarter = quarters[orientation - 1];
    EXPECT_GT(image((1 + 2 * quarter.y) * image.rows / 4, (1 + 2 * quarter.x) * image.cols / 4)[0],
              240)
        << orientation;
  }
}

TEST(Jpeg, FindsExifAmongAnyNumberOfSegments) {
  std::string others;
  for (int i = 0; i < 500'000; ++i) others += i % 2 == 0 ? "\xFF\xE1\0\x02"s : "\xFF\xE1\0\0"s;
  const std::string bytes = encode_jpeg(picture(), 90).insert(2, others + exif_segment(6) + others);
  EXPECT_EQ(decoded(bytes).size(), cv::Size(32, 64));
}

TEST(Jpeg, LimitsTheScans) {
  // A first scan of the mean values may be repeated without a warning.
  const std::string whole = progressive_jpeg(converted(picture(), CV_8UC1), JCS_GRAYSCALE);
  const std::size_t start = whole.find("\xFF\xDA");
  std::string scan = whole.substr(start, whole.find("\xFF\xC4", start) - start);
  scan[9] = 0;  // at full precision
  std::string scans;
  for (int i = 0; i < kMaxJpegScans; ++i) scans += scan;
  EXPECT_EQ(decoded(whole.substr(0, start) + scans + "\xFF\xD9").size(), picture().size());
  EXPECT_THAT([&] { decoded(whole.substr(0, start) + scans + scan + "\xFF\xD9"); },
              refused_naming("scans", "200"));
}

using Images = WithScratchFolder;

VideoOptions on_threads(int threads) {
  VideoOptions options;
  options.decoder = Decoder::cpu;
  options.threads = threads;
  return options;
}

TEST_F(Images, OtherFormatsKeepTheirPixels) {
  write_image(at("a.png"), picture());
  EXPECT_EQ(mean_error(read_image(at("a.png")), picture()), 0);
  write_image(at("deep.png"), cv::Mat(4, 4, CV_16UC1, cv::Scalar(40000)));
  EXPECT_EQ(read_image(at("deep.png")).at<ushort>(0, 0), 40000);
  write_image(at("alpha.png"), cv::Mat(4, 4, CV_8UC4, cv::Scalar::all(9)));
  EXPECT_EQ(read_image(at("alpha.png")).type(), CV_8UC3);
  EXPECT_THAT([&] { read_image(put("b.png", "words")); }, refused_naming("b.png"));
}

TEST_F(Images, DimSixteenBitColourKeepsItsContrast) {
  cv::Mat deep;
  picture().convertTo(deep, CV_16U, 2, 1000);
  write_image(at("dim.png"), deep);
  double darkest = 0;
  double brightest = 0;
  cv::minMaxLoc(read_image(at("dim.png")).reshape(1), &darkest, &brightest);
  EXPECT_GT(brightest - darkest, 80);
}

TEST_F(Images, OtherFormatsAreRefusedWhenCutShort) {
  cv::Mat noise(64, 64, CV_8UC3);
  cv::randu(noise, 0, 256);
  for (const char* name : {"a.png", "a.bmp", "a.ppm", "a.tif", "a.webp", "a.jp2"}) {
    write_image(at(name), noise);
    std::filesystem::resize_file(at(name), std::filesystem::file_size(at(name)) * 3 / 4);
    EXPECT_THAT([&] { read_image(at(name)); }, refused_naming(name));
  }
}

TEST_F(Images, ATinyFileMayNotClaimAHugeSize) {
  EXPECT_THAT([&] { read_image(put("a.ppm", "P6 12000 11000 255\n123")); },
              refused_naming("a.ppm", "12000x11000", "22 bytes"));
  write_image(at("flat.png"), cv::Mat(4320, 8192, CV_8UC1, cv::Scalar(0)));
  EXPECT_EQ(read_image(at("flat.png")).cols, 8192);
}

TEST_F(Images, TilesMayNotBeHugeOrCountless) {
  write_image(at("a.jp2"), cv::Mat(64, 64, CV_8UC3, cv::Scalar::all(0)));
  std::string bytes;
  read_file(at("a.jp2"), kMaxImageBytes, bytes);
  bytes.replace(bytes.find("\xFF\x4F\xFF\x51") + 24, 8, "\0\0\0\1\0\0\0\1"s);
  EXPECT_THAT([&] { read_image(put("a.jp2", bytes)); }, refused_naming("a.jp2"));

  TIFF* tiff = TIFFOpen(at("a.tif").c_str(), "w");
  for (const int tag : {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH, TIFFTAG_BITSPERSAMPLE}) {
    TIFFSetField(tiff, tag, 8);
  }
  for (const int tag : {TIFFTAG_TILEWIDTH, TIFFTAG_TILELENGTH}) TIFFSetField(tiff, tag, 12000);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
  TIFFWriteRawTile(tiff, 0, bytes.data(), 8);
  TIFFClose(tiff);
  EXPECT_THAT([&] { read_image(at("a.tif")); }, refused_naming("claims 12000x12000"));
}

TEST_F(Images, ADamagedTiffIsRefused) {
  write_image(at("a.tif"), picture());
  EXPECT_EQ(mean_error(read_image(at("a.tif")), picture()), 0);
  std::string bytes;
  read_file(at("a.tif"), kMaxImageBytes, bytes);
  EXPECT_THAT([&] { read_image(put("a.tif", bytes.replace(8, 20, 20, '\xFF'))); },
              refused_naming("a.tif", "damaged"));
}

// The picture takes two strips, or two tiles that overhang it. The first `pieces` are written.
void write_flat_tiff(const std::filesystem::path& path, int compression, bool tiled, int pieces) {
  TIFF* tiff = TIFFOpen(path.c_str(), "w");
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 30);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 40);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 3);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, compression);
  const bool jpeg = compression == COMPRESSION_JPEG;
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, jpeg ? PHOTOMETRIC_YCBCR : PHOTOMETRIC_RGB);
  if (jpeg) TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  TIFFSetField(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, 32);
  if (tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, 32);
  for (int piece = 0; piece < pieces; ++piece) {
    std::string pixels(tiled ? TIFFTileSize(tiff) : TIFFVStripSize(tiff, 32 - 24 * piece), 100);
    const auto write = tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
    write(tiff, piece, pixels.data(), std::ssize(pixels));
  }
  TIFFClose(tiff);
}

TEST_F(Images, ATiffOfAnyLayoutIsReadIfItHasAllItsPieces) {
  const cv::Mat flat(40, 30, CV_8UC3, cv::Scalar::all(100));
  for (const int compression :
       {COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_PACKBITS, COMPRESSION_JPEG}) {
    for (const bool tiled : {false, true}) {
      SCOPED_TRACE(text("compression ", compression, tiled ? " in tiles" : " in strips"));
      write_flat_tiff(at("a.tif"), compression, tiled, 2);
      EXPECT_LT(mean_error(read_image(at("a.tif")), flat), 1);
      write_flat_tiff(at("a.tif"), compression, tiled, 1);
      EXPECT_THAT([&] { read_image(at("a.tif")); }, refused_naming("a.tif", "damaged"));
    }
  }
}

TEST_F(Images, ADeepTiffKeepsItsValuesAndIsTurnedUpright) {
  for (const int bits : {12, 16}) {
    TIFF* tiff = TIFFOpen(at("a.tif").c_str(), "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 2);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, ORIENTATION_LEFTBOT);
    std::string row = bits == 12 ? "\x12\x3A\xBC" : "\x23\x01\xBC\x0A";
    TIFFWriteEncodedStrip(tiff, 0, row.data(), std::ssize(row));
    TIFFClose(tiff);
    const cv::Mat1w image = read_image(at("a.tif"));
    ASSERT_EQ(image.size(), cv::Size(1, 2));
    EXPECT_EQ(std::pair(image(0), image(1)), (std::pair<ushort, ushort>(0xABC, 0x123))) << bits;
  }
}

TEST_F(Images, LeaveOpenCvsAllocatorAlone) {
  const cv::MatAllocator* before = cv::Mat::getDefaultAllocator();
  write_image(at("a.png"), picture());
  read_image(at("a.png"));
  EXPECT_EQ(cv::Mat::getDefaultAllocator(), before);
}

// Page n, from 1, is flat at 1000 n. A thumbnail follows the first.
void write_stack(const std::filesystem::path& path, const char* mode, int pages) {
  TIFF* tiff = TIFFOpen(path.c_str(), mode);
  for (int page = 1; page <= pages; ++page) {
    for (const int side : page == 1 ? std::vector{8, 2} : std::vector{8}) {
      TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, side == 2 ? FILETYPE_REDUCEDIMAGE : 0);
      TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, side);
      TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, side);
      TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
      TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
      cv::Mat pixels(side, side, CV_16UC1, cv::Scalar(1000 * page));
      TIFFWriteEncodedStrip(tiff, 0, pixels.data, static_cast<tmsize_t>(2 * pixels.total()));
      TIFFWriteDirectory(tiff);
    }
  }
  TIFFClose(tiff);
}

TEST_F(Images, TiffStacksPlayPageByPage) {
  const auto levels = [](const std::filesystem::path& input) {
    const FrameList frames = read_sequence(find_sequence(input)).frames;
    const auto source = play_images(frames, on_threads(2), kAssumedFps);
    std::vector<int> found;
    while (const auto frame = source->next())
      found.push_back(frame->frame().owner()->image().at<ushort>(7, 7) / 1000);
    return found;
  };
  for (const char* mode : {"wl", "wb", "wl8", "wb8"}) {  // either byte order, and BigTIFF
    write_stack(at("part1.tif"), mode, 3);
    EXPECT_THAT(levels(at("part1.tif")), testing::ElementsAre(1, 2, 3)) << mode;
  }
  write_stack(at("part2.tif"), "w", 1);
  write_stack(at("part3.TIFF"), "w", 2);
  EXPECT_THAT(levels(at("")), testing::ElementsAre(1, 2, 3, 1, 1, 2));
  put("groundtruth.txt", "1,2,3,4\n1,2,3,4\n1,2,3,4\n");
  EXPECT_THAT(levels(at("")), testing::ElementsAre(1, 1, 1));
  std::filesystem::resize_file(at("part1.tif"), std::filesystem::file_size(at("part1.tif")) - 200);
  EXPECT_THAT([&] { levels(at("part1.tif")); }, refused_naming("part1.tif", "after page 2"));
}

TEST_F(Images, ArriveInOrderUpToABadOneOnAnyNumberOfThreads) {
  FrameList frames{at(""), {}};
  for (int i = 0; i < 40; ++i) {
    frames.names.push_back(text(i, ".jpg"));
    const int type = i % 7 == 3 ? CV_8UC1 : CV_8UC3;
    if (i != 30) write_image(frames[i], cv::Mat(8, 8, type, cv::Scalar::all(5 * i)));
  }
  for (const int threads : {0, 1, 5}) {
    const auto source = play_images(frames, on_threads(threads), kAssumedFps);
    for (int i = 0; i < 30; ++i) {
      const cv::Mat frame = source->next().value().frame().owner()->image();
      ASSERT_EQ(frame.type(), CV_8UC3);
      EXPECT_NEAR(frame.at<cv::Vec3b>(0, 0)[1], 5 * i, 1);
    }
    EXPECT_THAT([&] { source->next(); }, refused_naming("30.jpg"));
  }
}

TEST_F(Images, MustKeepTheirSize) {
  const FrameList frames{at(""), {"a.jpg", "b.jpg"}};
  write_image(frames[0], picture());
  write_image(frames[1], picture().t());
  const auto source = play_images(frames, on_threads(1), kAssumedFps);
  source->next();
  EXPECT_THAT([&] { source->next(); }, refused_naming("b.jpg", "32x64", "64x32"));
}

}  // namespace
}  // namespace kcf::io
