#pragma once

#include <deque>
#include <exception>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/footage.hpp"
#include "io/gpu_jpeg.hpp"

namespace kcf::io {

/// Gives a run's JPEG files in order, decoded ahead on a GPU in batches. A file that is not plain,
/// or not like the first, is read as `FrameSource` reads it, with the same warnings and errors.
class GpuImages {
 public:
  using JpegDecoders = std::vector<std::unique_ptr<GpuJpegDecoder>>;

  /// Null, after a report of the obstacle, if the GPU cannot decode the first of `frames`. They
  /// must outlive it.
  static std::unique_ptr<GpuImages> open(const FrameList& frames, int gpu,
                                         const Decoders& decoders);

  /// One of `jpeg_decoders` holds the batch in use, and each other one works ahead on a thread.
  GpuImages(const FrameList& frames, JpegShape shape, JpegDecoders jpeg_decoders,
            Decoders::Report report);

  /// Valid until the next call; null at the end.
  /// @throws DataError naming a frame that is missing, damaged or of another size.
  std::shared_ptr<const Pixels> next();

 private:
  struct Entry {
    std::shared_ptr<const Pixels> pixels;
    std::string obstacle;  // why the CPU decoded it
    std::exception_ptr error;
  };
  using Batch = std::vector<Entry>;

  void start_batch();
  Batch decode_batch(std::size_t first, GpuJpegDecoder& decoder) const;
  void decode_on_cpu(std::size_t index, Entry& entry) const;

  const FrameList& frames_;
  JpegShape shape_;
  std::size_t batch_size_;
  JpegDecoders decoders_;
  Decoders::Report report_;
  std::optional<std::string> reported_;
  std::size_t index_ = 0;
  std::size_t batches_started_ = 0;
  Batch current_;
  std::deque<std::future<Batch>> ahead_;  // last, so that they are waited for first
};

}  // namespace kcf::io
