#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "io/jpeg.hpp"
#include "kcf/export.hpp"
#include "kcf/frame.hpp"

// The seam to nvJPEG, which sits in a module that is loaded on first use.

namespace kcf::io {

/// An object serves one thread at a time.
class GpuJpegDecoder {
 public:
  virtual ~GpuJpegDecoder() = default;

  /// Decodes plain JPEG files of one `shape` into device memory, and waits. The frames are valid
  /// until the next call.
  /// @throws Error if nvJPEG refuses one of them.
  virtual std::vector<Frame> decode(std::span<const std::string_view> files, JpegShape shape) = 0;
};

/// The module's entry point. The caller owns the decoder.
/// @throws Error if nvJPEG cannot start on the GPU `device`.
extern "C" KCF_API GpuJpegDecoder* kcf_new_jpeg_decoder(int device);

}  // namespace kcf::io
