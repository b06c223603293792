#pragma once

#include <optional>
#include <string>

#include "media/ffmpeg/handles.hpp"
#include "media/video/codecs.hpp"

// Decoding on NVIDIA's video engines, through FFmpeg.

namespace kcf::io::ffmpeg {

/// What is known beforehand to keep the frames of `stream` off the GPU; empty if nothing is.
std::string nvdec_obstacle(const AVStream& stream);

/// Has `decoder`, which is not yet open, use the GPU if that takes its stream.
void attach_gpu(AVCodecContext& decoder, const std::shared_ptr<const GpuStream>& gpu);

inline bool is_on_gpu(const AVFrame& frame) { return frame.format == AV_PIX_FMT_CUDA; }

/// The format in which a `Frame` can view a frame on the GPU, if any.
std::optional<PixelFormat> device_format(const AVFrame& frame);

std::shared_ptr<const Pixels> make_device_pixels(FramePointer frame, PixelFormat format,
                                                 const GpuStream& gpu);

/// A copy in host memory.
FramePointer downloaded(const AVFrame& frame);

}  // namespace kcf::io::ffmpeg
