#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "kcf/export.hpp"
#include "kcf/frame.hpp"
#include "media/codecs/jpeg.hpp"

// The seam to nvJPEG, which sits in a module that is loaded on first use.

namespace kcf::io {

class GpuJpegDecoder {
 public:
  struct Batch {
    std::vector<Frame> frames;
    std::shared_ptr<void> memory;  ///< Keeps them valid.
  };

  virtual ~GpuJpegDecoder() = default;

  /// Decodes plain JPEG files of one `shape` into device memory, and waits. Several threads may
  /// call it at once.
  /// @throws Error if nvJPEG refuses one of them.
  virtual Batch decode(std::span<const std::string_view> files, JpegShape shape) = 0;
};

/// The module's entry point. The caller owns the decoder.
/// @throws Error if nvJPEG cannot start on the GPU `device`.
extern "C" KCF_API GpuJpegDecoder* kcf_new_jpeg_decoder(int device);

}  // namespace kcf::io
