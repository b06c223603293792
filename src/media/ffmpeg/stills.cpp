// Single images in the formats that have no library of their own here.

#include <algorithm>
#include <cstring>
#include <exception>

#include "media/ffmpeg/entries.hpp"
#include "media/ffmpeg/scaler.hpp"
#include "media/images/image.hpp"

namespace kcf::io::ffmpeg {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view signature;
  std::string_view extension;
  AVCodecID codec;
};

constexpr Format kFormats[] = {{"\x89PNG", ".png", AV_CODEC_ID_PNG},
                               {"BM", ".bmp", AV_CODEC_ID_BMP},
                               {"RIFF", ".webp", AV_CODEC_ID_WEBP},
                               {"\0\0\0\x0CjP"sv, ".jp2", AV_CODEC_ID_JPEG2000},
                               {"\xFF\x4F", ".j2k", AV_CODEC_ID_JPEG2000},
                               {"P6", ".ppm", AV_CODEC_ID_PPM},
                               {"P", ".pnm", AV_CODEC_ID_PPM},
                               {"P5", ".pgm", AV_CODEC_ID_PGM},
                               {"P4", ".pbm", AV_CODEC_ID_PBM},
                               {"II", ".tif", AV_CODEC_ID_TIFF},
                               {"MM", ".tiff", AV_CODEC_ID_TIFF}};

/// A decoder asks for its frame as soon as it has read the header.
struct SizeCheck {
  static int get_buffer(AVCodecContext* decoder, AVFrame* frame, int flags) {
    auto& self = *static_cast<SizeCheck*>(decoder->opaque);
    try {
      check_claimed_size({frame->width, frame->height}, self.file_bytes);
      return avcodec_default_get_buffer2(decoder, frame, flags);
    } catch (...) {
      self.refusal = std::current_exception();
      return AVERROR(EINVAL);
    }
  }

  std::size_t file_bytes;
  std::exception_ptr refusal{};
};

}  // namespace

cv::Mat decode_still(std::string_view bytes) {
  const Quiet quiet;
  const auto* format = std::ranges::find_if(
      kFormats, [&](const Format& one) { return bytes.starts_with(one.signature); });
  const AVCodec* codec =
      format != std::end(kFormats) ? avcodec_find_decoder(format->codec) : nullptr;
  if (codec == nullptr) fail("it is not an image");
  SizeCheck size{bytes.size()};
  const CodecPointer decoder = new_codec(codec);
  decoder->opaque = &size;
  decoder->get_buffer2 = SizeCheck::get_buffer;
  decoder->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
  check(avcodec_open2(decoder.get(), codec, nullptr));
  const PacketPointer packet = new_packet();
  check(av_new_packet(packet.get(), static_cast<int>(bytes.size())));
  std::memcpy(packet->data, bytes.data(), bytes.size());
  const FramePointer frame = new_frame();
  int code = avcodec_send_packet(decoder.get(), packet.get());
  if (code >= 0) code = avcodec_receive_frame(decoder.get(), frame.get());
  if (size.refusal) std::rethrow_exception(size.refusal);
  if (code < 0) {
    // A decoder may give up on too few bytes before it asks for its frame.
    if (decoder->width > 0) check_claimed_size({decoder->width, decoder->height}, bytes.size());
    fail("it is damaged, cut short, or above the limit of ", Frame::kMaxSide, " pixels a side");
  }

  const AVPixFmtDescriptor& layout =
      *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame->format));
  if ((layout.flags & AV_PIX_FMT_FLAG_FLOAT) != 0)
    fail("its pixels are not 8-bit or 16-bit whole numbers");
  const bool grey = layout.nb_components < 3 && (layout.flags & AV_PIX_FMT_FLAG_PAL) == 0;
  return Scaler().to_image(*frame,
                           CV_MAKETYPE(layout.comp[0].depth > 8 ? CV_16U : CV_8U, grey ? 1 : 3));
}

std::string encode_still(const cv::Mat& image, const std::string& extension) {
  const Quiet quiet;
  const auto* format = std::ranges::find(kFormats, extension, &Format::extension);
  const AVCodec* codec =
      format != std::end(kFormats) ? avcodec_find_encoder(format->codec) : nullptr;
  if (codec == nullptr) return {};
  const FramePointer view = view_of(image);
  const CodecPointer encoder = new_codec(codec);
  encoder->width = image.cols;
  encoder->height = image.rows;
  encoder->time_base = {1, 1};
  encoder->pix_fmt = avcodec_find_best_pix_fmt_of_list(
      formats_of(*codec), static_cast<AVPixelFormat>(view->format), 0, nullptr);
  if (avcodec_open2(encoder.get(), codec, nullptr) < 0) return {};
  check(avcodec_send_frame(encoder.get(),
                           Scaler().convert(*view, encoder->pix_fmt, image.size()).get()));
  check(avcodec_send_frame(encoder.get(), nullptr));
  const PacketPointer packet = new_packet();
  check(avcodec_receive_packet(encoder.get(), packet.get()));
  return {packet->data, packet->data + packet->size};
}

}  // namespace kcf::io::ffmpeg
