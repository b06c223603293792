// The module behind io/gpu_jpeg.hpp: the only code that links nvJPEG.

#include <nvjpeg.h>

#include <map>
#include <mutex>
#include <opencv2/core/utility.hpp>
#include <optional>

#include "core/text.hpp"
#include "cuda/core/streams.hpp"
#include "io/gpu_jpeg.hpp"

namespace kcf::io {
namespace {

void check(nvjpegStatus_t status) {
  if (status == NVJPEG_STATUS_SUCCESS) return;
  if (status == NVJPEG_STATUS_JPEG_NOT_SUPPORTED) throw Error("nvJPEG does not read such a file");
  throw Error(text("nvJPEG failed with status ", static_cast<int>(status)));
}

/// Threads may share it, and it is kept for the life of the process. Only some cards have JPEG
/// engines; on the others nvJPEG shares the work between the CPU and kernels.
nvjpegHandle_t library_on(int device) {
  static std::mutex mutex;
  static std::map<int, nvjpegHandle_t> opened;
  const std::scoped_lock lock(mutex);
  if (const auto found = opened.find(device); found != opened.end()) return found->second;
  nvjpegHandle_t library = nullptr;
  const auto open = [&](nvjpegBackend_t backend) {
    // libjpeg interpolates the chroma too.
    return nvjpegCreateEx(backend, nullptr, nullptr, NVJPEG_FLAGS_UPSAMPLING_WITH_INTERPOLATION,
                          &library);
  };
  if (open(NVJPEG_BACKEND_HARDWARE) != NVJPEG_STATUS_SUCCESS) check(open(NVJPEG_BACKEND_DEFAULT));
  return opened[device] = library;
}

class NvJpegDecoder : public GpuJpegDecoder {
 public:
  explicit NvJpegDecoder(int device) : device_(device) {
    const gpu::DeviceScope scope(device_);
    library_ = library_on(device_);
    resources_ = std::make_unique<Resources>();
    check(nvjpegJpegStateCreate(library_, &resources_->state));
  }

  NvJpegDecoder(const NvJpegDecoder&) = delete;
  NvJpegDecoder& operator=(const NvJpegDecoder&) = delete;

  ~NvJpegDecoder() override {
    const gpu::DeviceScope scope(device_);
    nvjpegJpegStateDestroy(resources_->state);
    resources_.reset();
  }

  std::vector<Frame> decode(std::span<const std::string_view> files, JpegShape shape) override {
    const gpu::DeviceScope scope(device_);
    auto& [stream, pixels, state] = *resources_;
    const auto batch = std::pair(static_cast<int>(files.size()),
                                 shape.grey ? NVJPEG_OUTPUT_Y : NVJPEG_OUTPUT_BGRI);
    // After a failure, too, the state must be set up again.
    if (std::exchange(prepared_for_, std::nullopt) != batch) {
      check(nvjpegDecodeBatchedInitialize(library_, state, batch.first, 1, batch.second));
    }

    const std::size_t pitch = cv::alignSize(shape.size.width * (shape.grey ? 1 : 3), kRowAlignment);
    const std::size_t frame_bytes = pitch * shape.size.height;
    pixels.reserve(files.size() * frame_bytes);
    std::vector<const unsigned char*> starts;
    std::vector<std::size_t> lengths;
    std::vector<nvjpegImage_t> images;
    std::vector<Frame> frames;
    for (const std::string_view file : files) {
      unsigned char* first_row = pixels.data() + frames.size() * frame_bytes;
      starts.push_back(reinterpret_cast<const unsigned char*>(file.data()));
      lengths.push_back(file.size());
      images.push_back({{first_row}, {pitch}});
      frames.push_back(Frame::on_device(first_row, shape.size, pitch,
                                        shape.grey ? PixelFormat::gray8 : PixelFormat::bgr8,
                                        stream));
    }
    const nvjpegStatus_t status =
        nvjpegDecodeBatched(library_, state, starts.data(), lengths.data(), images.data(), stream);
    gpu::wait_until_idle(stream);
    check(status);
    prepared_for_ = batch;
    return frames;
  }

 private:
  static constexpr int kRowAlignment = 256;

  /// Made and freed while the GPU is current.
  struct Resources {
    gpu::OwnStream stream;
    gpu::Buffer<unsigned char> pixels;
    nvjpegJpegState_t state = nullptr;
  };

  int device_;
  nvjpegHandle_t library_ = nullptr;
  std::unique_ptr<Resources> resources_;
  std::optional<std::pair<int, nvjpegOutputFormat_t>> prepared_for_;
};

}  // namespace

GpuJpegDecoder* kcf_new_jpeg_decoder(int device) {
  gpu::require_usable(device);
  return new NvJpegDecoder(device);
}

}  // namespace kcf::io
