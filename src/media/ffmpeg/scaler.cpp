#include "media/ffmpeg/scaler.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <string_view>

namespace kcf::io::ffmpeg {
namespace {

bool is_jpeg_format(int format) {
  return std::string_view(av_get_pix_fmt_name(static_cast<AVPixelFormat>(format)))
      .starts_with("yuvj");
}

bool is_rgb(int format) {
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format));
  return (layout.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
}

AVPixelFormat format_of(int type) {
  constexpr std::array kNarrow{AV_PIX_FMT_GRAY8, AV_PIX_FMT_NONE, AV_PIX_FMT_BGR24,
                               AV_PIX_FMT_BGRA};
  constexpr std::array kWide{AV_PIX_FMT_GRAY16, AV_PIX_FMT_NONE, AV_PIX_FMT_BGR48,
                             AV_PIX_FMT_BGRA64};
  return (CV_MAT_DEPTH(type) == CV_8U ? kNarrow : kWide).at(CV_MAT_CN(type) - 1);
}

}  // namespace

FramePointer view_of(const cv::Mat& image) {
  FramePointer view = new_frame();
  view->format = format_of(image.type());
  view->width = image.cols;
  view->height = image.rows;
  view->data[0] = image.data;
  view->linesize[0] = static_cast<int>(image.step[0]);
  return view;
}

cv::Mat Scaler::to_image(const AVFrame& from, int type) {
  const cv::Size size(from.width, from.height);
  const FramePointer shown = convert(from, format_of(type), size);
  return cv::Mat(size, type, shown->data[0], shown->linesize[0]).clone();
}

bool has_full_range(const AVFrame& frame) {
  return !is_rgb(frame.format) &&
         (frame.color_range == AVCOL_RANGE_JPEG || is_jpeg_format(frame.format));
}

FramePointer Scaler::convert(const AVFrame& from, AVPixelFormat format, cv::Size size) {
  const Quiet quiet;
  const int full = has_full_range(from) ? 1 : 0;
  const std::array<int, 8> settings{from.width, from.height, from.format, from.colorspace,
                                    full,       size.width,  size.height, format};
  if (settings != settings_) {
    settings_ = {};
    context_.reset(allocated(sws_alloc_context()));
    const std::initializer_list<std::pair<const char*, int>> options{
        {"srcw", from.width},   {"srch", from.height},     {"src_format", from.format},
        {"src_range", full},    {"dstw", size.width},      {"dsth", size.height},
        {"dst_format", format}, {"sws_flags", SWS_BICUBIC}};
    for (const auto& [name, value] : options) check(av_opt_set_int(context_.get(), name, value, 0));
    if (sws_init_context(context_.get(), nullptr, nullptr) < 0) {
      fail("cannot convert the pixel format ",
           av_get_pix_fmt_name(static_cast<AVPixelFormat>(from.format)));
    }
    if (is_rgb(format) && !is_rgb(from.format)) {
      const int* matrix = sws_getCoefficients(from.colorspace);
      constexpr int kOne = 1 << 16;
      sws_setColorspaceDetails(context_.get(), matrix, full, matrix, 1, 0, kOne, kOne);
    }
    settings_ = settings;
  }
  FramePointer to = new_frame();
  to->format = format;
  to->width = size.width;
  to->height = size.height;
  check(av_frame_get_buffer(to.get(), 0));
  check(
      sws_scale(context_.get(), from.data, from.linesize, 0, from.height, to->data, to->linesize));
  return to;
}

}  // namespace kcf::io::ffmpeg
