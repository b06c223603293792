#include "media/ffmpeg/host_pixels.hpp"

#include <algorithm>
#include <cstdint>
#include <opencv2/core.hpp>
#include <optional>
#include <utility>

#include "core/pixel_format.hpp"

namespace kcf::io::ffmpeg {
namespace {

using enum PixelFormat;

/// The formats that `Frame` views. Others are converted to the first that is listed for theirs.
constexpr std::pair<AVPixelFormat, PixelFormat> kViews[] = {
    {AV_PIX_FMT_GRAY8, gray8},   {AV_PIX_FMT_GRAY16, gray16}, {AV_PIX_FMT_GRAY10, gray16},
    {AV_PIX_FMT_GRAY12, gray16}, {AV_PIX_FMT_BGR24, bgr8},    {AV_PIX_FMT_RGB24, rgb8},
    {AV_PIX_FMT_BGRA, bgra8},    {AV_PIX_FMT_BGR0, bgra8},    {AV_PIX_FMT_RGBA, rgba8},
    {AV_PIX_FMT_RGB0, rgba8},    {AV_PIX_FMT_NV12, nv12},     {AV_PIX_FMT_YUV420P, i420},
    {AV_PIX_FMT_YUVJ420P, i420}, {AV_PIX_FMT_YUV422P, i420},  {AV_PIX_FMT_YUVJ422P, i420},
    {AV_PIX_FMT_YUYV422, yuyv},  {AV_PIX_FMT_P016, p010},     {AV_PIX_FMT_P010, p010}};

const AVPixFmtDescriptor& layout_of(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

std::optional<PixelFormat> viewed_as(const AVFrame& frame, Orientation orientation) {
  const auto* view =
      std::ranges::find(kViews, frame.format, [](auto entry) { return entry.first; });
  if (view == std::end(kViews) || frame.linesize[0] < 0) return std::nullopt;
  const PixelFormat format = view->second;
  if (format == yuyv && !orientation.is_upright()) return std::nullopt;
  if (is_yuv(format) && format != i420 && has_full_range(frame)) return std::nullopt;
  return format;
}

/// The format that loses least of a frame that cannot be viewed.
PixelFormat nearest_format(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = layout_of(frame);
  const bool deep = layout.comp[0].depth > 8;
  if ((layout.flags & AV_PIX_FMT_FLAG_PAL) != 0) return bgr8;
  if (layout.nb_components < 3) return deep ? gray16 : gray8;
  if (deep) return p010;
  return (layout.flags & AV_PIX_FMT_FLAG_RGB) != 0 ? bgr8 : i420;
}

AVPixelFormat stored_as(PixelFormat format) {
  return std::ranges::find(kViews, format, [](auto entry) { return entry.second; })->first;
}

/// Of 4:2:2 chroma, it has every other row.
cv::Mat plane_of(const AVFrame& frame, PixelFormat format, int plane) {
  const PlaneShape shape = plane_shape(format, plane);
  const std::size_t row_step = plane > 0 && layout_of(frame).log2_chroma_h == 0 ? 2 : 1;
  return {shape.rows(frame.height), shape.row_bytes(frame.width) / shape.bytes, CV_8UC(shape.bytes),
          frame.data[plane], row_step * frame.linesize[plane]};
}

cv::Mat oriented(const cv::Mat& plane, Orientation orientation) {
  cv::Mat turned = plane;
  if (orientation.transpose) turned = plane.t();
  if (!orientation.mirror_x && !orientation.mirror_y) return turned;
  cv::Mat mirrored;
  cv::flip(turned, mirrored, !orientation.mirror_x ? 0 : orientation.mirror_y ? -1 : 1);
  return mirrored;
}

cv::Mat with_limited_range(const cv::Mat& plane, bool is_luma) {
  const double gain = (is_luma ? 219.0 : 224.0) / 255;
  cv::Mat limited;
  plane.convertTo(limited, CV_8U, gain, is_luma ? 16 : 128 * (1 - gain));
  return limited;
}

cv::Size oriented(cv::Size size, Orientation orientation) {
  return orientation.transpose ? cv::Size(size.height, size.width) : size;
}

class HostPixels : public Pixels {
 public:
  /// `converted` is null if `decoded` can be viewed as `format`.
  HostPixels(FramePointer decoded, FramePointer converted, PixelFormat format,
             Orientation orientation)
      : decoded_(std::move(decoded)),
        converted_(std::move(converted)),
        format_(format),
        orientation_(orientation) {
    const AVFrame& viewed = converted_ ? *converted_ : *decoded_;
    frame_size_ = oriented(cv::Size(viewed.width, viewed.height), orientation);
    for (int i = 0; i < plane_count(format); ++i) {
      planes_[i] = oriented(plane_of(viewed, format, i), orientation);
      if (format == i420 && has_full_range(viewed)) {
        planes_[i] = with_limited_range(planes_[i], i == 0);
      }
    }
  }

  Frame frame() const override {
    Frame::Planes planes;
    for (int i = 0; i < plane_count(format_); ++i)
      planes[i] = {planes_[i].data, planes_[i].step[0]};
    return Frame::on_host(planes, frame_size_, format_);
  }

  cv::Mat image() const override {
    thread_local Scaler scaler;
    const int type = nearest_format(*decoded_) == gray16 ? CV_16UC1 : CV_8UC3;
    return oriented(scaler.to_image(*decoded_, type), orientation_);
  }

 private:
  FramePointer decoded_;
  FramePointer converted_;
  PixelFormat format_;
  Orientation orientation_;
  cv::Size frame_size_;
  std::array<cv::Mat, 3> planes_;
};

const std::int32_t* display_matrix(const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* entry =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data,
                              AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* bytes = entry != nullptr ? entry->data : nullptr;
#else
  const std::uint8_t* bytes = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  return reinterpret_cast<const std::int32_t*>(bytes);
}

}  // namespace

// The stored point (x, y) is shown at (m[0] x + m[3] y, m[1] x + m[4] y).
Orientation orientation_of(const AVStream& stream) {
  const std::int32_t* m = display_matrix(stream);
  if (m == nullptr) return {};
  if (std::abs(std::int64_t{m[1]}) > std::abs(std::int64_t{m[0]}))
    return {true, m[3] < 0, m[1] < 0};
  return {false, m[0] < 0, m[4] < 0};
}

std::shared_ptr<const Pixels> make_host_pixels(FramePointer decoded, Orientation orientation,
                                               Scaler& scaler) {
  const cv::Size size(decoded->width, decoded->height);
  if (std::max(size.width, size.height) > Frame::kMaxSide) {
    fail("it is ", size.width, "x", size.height, ", above the limit of ", Frame::kMaxSide,
         " pixels a side");
  }
  const std::optional<PixelFormat> viewed = viewed_as(*decoded, orientation);
  const PixelFormat format = viewed.value_or(nearest_format(*decoded));
  FramePointer converted = viewed ? nullptr : scaler.convert(*decoded, stored_as(format), size);
  return std::make_shared<HostPixels>(std::move(decoded), std::move(converted), format,
                                      orientation);
}

}  // namespace kcf::io::ffmpeg
