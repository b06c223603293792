#include "media/ffmpeg/nvdec.hpp"

#include <dlfcn.h>

#include <mutex>
#include <tuple>
#include <utility>

// FFmpeg's header needs only these names of CUDA's, and leaves out cuda.h if it sees the version.
// So this module builds without the toolkit.
#define CUDA_VERSION 12000
using CUcontext = void*;
using CUstream = kcf::Stream;
extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
}

#include "media/ffmpeg/host_pixels.hpp"

namespace kcf::io::ffmpeg {
namespace {

using SharedStream = std::shared_ptr<const GpuStream>;

bool has_nvdec(AVCodecID id) {
  const AVCodec* codec = avcodec_find_decoder(id);
  for (int i = 0; codec != nullptr && avcodec_get_hw_config(codec, i) != nullptr; ++i) {
    if (avcodec_get_hw_config(codec, i)->device_type == AV_HWDEVICE_TYPE_CUDA) return true;
  }
  return false;
}

class DevicePixels : public Pixels {
 public:
  DevicePixels(FramePointer frame, PixelFormat format, const GpuStream& gpu)
      : frame_(std::move(frame)), format_(format), gpu_(gpu) {}

  Frame frame() const override {
    Frame::Planes planes;
    for (const int i : {0, 1}) {
      planes[i] = {frame_->data[i], static_cast<std::size_t>(frame_->linesize[i])};
    }
    return Frame::on_device(planes, {frame_->width, frame_->height}, format_, gpu_.stream);
  }

  std::optional<int> gpu() const override { return gpu_.device; }
  Frame on_host() const override { return fetched().frame(); }
  cv::Mat image() const override { return fetched().image(); }

 private:
  const Pixels& fetched() const {
    std::call_once(once_, [this] {
      Scaler scaler;
      copy_ = make_host_pixels(downloaded(*frame_), {}, scaler);
    });
    return *copy_;
  }

  FramePointer frame_;  // which keeps the stream alive
  PixelFormat format_;
  GpuStream gpu_;
  mutable std::once_flag once_;
  mutable std::shared_ptr<const Pixels> copy_;
};

}  // namespace

std::string nvdec_obstacle(const AVStream& stream) {
  const AVCodecParameters& coding = *stream.codecpar;
  if (!has_nvdec(coding.codec_id)) {
    return text("FFmpeg's usual decoder for ", avcodec_get_name(coding.codec_id), " has no NVDEC");
  }
  const auto format = static_cast<AVPixelFormat>(coding.format);
  const bool deep = format == AV_PIX_FMT_YUV420P10 || format == AV_PIX_FMT_YUV420P12;
  if (format != AV_PIX_FMT_NONE && format != AV_PIX_FMT_YUV420P &&
      (!deep || coding.codec_id == AV_CODEC_ID_H264)) {
    return text("it is ", avcodec_get_name(coding.codec_id), " in ", av_get_pix_fmt_name(format));
  }
  if (coding.height % 2 != 0)
    return "its height is odd";  // FFmpeg's copy would lack a row of chroma.
  if (coding.color_range == AVCOL_RANGE_JPEG) return "its values have the full range";
  if (!orientation_of(stream).is_upright()) return "it must be turned or mirrored";
  // Containers often lack this part of the driver. FFmpeg would then go on with one CPU thread.
  static const bool has_driver = dlopen("libnvcuvid.so.1", RTLD_LAZY) != nullptr;
  return has_driver ? "" : "the driver's libnvcuvid.so.1 is missing";
}

void attach_gpu(AVCodecContext& decoder, const SharedStream& gpu) {
  decoder.hw_device_ctx = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
  auto& device = *reinterpret_cast<AVHWDeviceContext*>(allocated(decoder.hw_device_ctx)->data);
  *static_cast<AVCUDADeviceContext*>(device.hwctx) = {gpu->context, gpu->stream, nullptr};
  // Frames hold the device, and may outlive the decoder.
  device.user_opaque = new SharedStream(gpu);
  device.free = [](AVHWDeviceContext* freed) {
    delete static_cast<SharedStream*>(freed->user_opaque);
  };
  check(av_hwdevice_ctx_init(decoder.hw_device_ctx));
  decoder.thread_count = 1;  // Each thread would only hold another of the decoder's 32 surfaces.
}

std::optional<PixelFormat> device_format(const AVFrame& frame) {
  if (has_full_range(frame) || frame.crop_left != 0 || frame.crop_top != 0) return std::nullopt;
  const AVPixelFormat stored =
      reinterpret_cast<const AVHWFramesContext*>(frame.hw_frames_ctx->data)->sw_format;
  if (stored == AV_PIX_FMT_NV12) return PixelFormat::nv12;
  if (stored == AV_PIX_FMT_P010 || stored == AV_PIX_FMT_P016) return PixelFormat::p010;
  return std::nullopt;
}

std::shared_ptr<const Pixels> make_device_pixels(FramePointer frame, PixelFormat format,
                                                 const GpuStream& gpu) {
  // FFmpeg 5 gives the decoder's own surface, which the next picture needs. This copies it on the
  // GPU, as later versions do by themselves. The copy has the coded size, such as 1088 rows for
  // 1080.
  const auto shown = std::pair(frame->width, frame->height);
  check(av_frame_make_writable(frame.get()));
  std::tie(frame->width, frame->height) = shown;
  return std::make_shared<DevicePixels>(std::move(frame), format, gpu);
}

FramePointer downloaded(const AVFrame& frame) {
  const Quiet quiet;
  FramePointer copy = new_frame();
  check(av_hwframe_transfer_data(copy.get(), &frame, 0));
  check(av_frame_copy_props(copy.get(), &frame));
  check(av_frame_apply_cropping(copy.get(), AV_FRAME_CROP_UNALIGNED));
  return copy;
}

}  // namespace kcf::io::ffmpeg
