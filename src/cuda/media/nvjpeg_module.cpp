// The module behind media/images/gpu_jpeg.hpp: the only code that links nvJPEG.

#include <nvjpeg.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <opencv2/core/utility.hpp>
#include <optional>

#include "core/text.hpp"
#include "cuda/core/streams.hpp"
#include "media/images/gpu_jpeg.hpp"

namespace kcf::io {
namespace {

void check(nvjpegStatus_t status) {
  if (status == NVJPEG_STATUS_SUCCESS) return;
  if (status == NVJPEG_STATUS_JPEG_NOT_SUPPORTED) throw Error("nvJPEG does not read such a file");
  throw Error(text("nvJPEG failed with status ", static_cast<int>(status)));
}

/// What one thread decodes with.
struct State {
  nvjpegJpegState_t handle = nullptr;
  std::optional<std::pair<int, nvjpegOutputFormat_t>> prepared_for;
};

/// nvJPEG on the current GPU. Threads may share it. Only some cards have JPEG engines; on the
/// others nvJPEG shares the work between the CPU and kernels.
class Library {
 public:
  using Lease = std::unique_ptr<State, std::function<void(State*)>>;

  Library() {
    const auto open = [&](nvjpegBackend_t backend) {
      // libjpeg interpolates the chroma too.
      return nvjpegCreateEx(backend, nullptr, nullptr, NVJPEG_FLAGS_UPSAMPLING_WITH_INTERPOLATION,
                            &handle_);
    };
    has_engines_ = open(NVJPEG_BACKEND_HARDWARE) == NVJPEG_STATUS_SUCCESS;
    if (!has_engines_) check(open(NVJPEG_BACKEND_DEFAULT));
  }

  nvjpegHandle_t handle() const { return handle_; }

  /// May wait for another thread's lease to end.
  Lease lend_state() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [&] {
      return !idle_.empty() || !has_engines_ || states_.size() < kMostStatesOnEngines;
    });
    if (idle_.empty()) {
      State made;
      check(nvjpegJpegStateCreate(handle_, &made.handle));
      idle_.push_back(&states_.emplace_back(made));
    }
    State* state = idle_.back();
    idle_.pop_back();
    return {state, [this](State* done) {
              const std::scoped_lock returning(mutex_);
              idle_.push_back(done);
              returned_.notify_one();
            }};
  }

 private:
  /// A state on the engines takes about 0.15 s to set up, and so many keep them busy.
  static constexpr std::size_t kMostStatesOnEngines = 2;

  nvjpegHandle_t handle_ = nullptr;
  bool has_engines_ = false;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::deque<State> states_;
  std::vector<State*> idle_;
};

/// It is kept for the life of the process.
Library& library_on(int device) {
  static std::mutex mutex;
  static std::map<int, Library> opened;
  const gpu::DeviceScope scope(device);
  const std::scoped_lock lock(mutex);
  return opened[device];
}

/// The memory of batches. One that is no longer used waits here for the next.
class Buffers : public std::enable_shared_from_this<Buffers> {
 public:
  struct Buffer {
    gpu::OwnStream stream;
    gpu::Buffer<unsigned char> pixels;
  };

  explicit Buffers(int device) : device_(device) {}
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;

  ~Buffers() {
    try {
      const gpu::DeviceScope scope(device_);
      all_.clear();
    } catch (const Error&) {
      return;  // The driver has shut down, and taken all with it.
    }
  }

  /// The GPU must be current.
  std::shared_ptr<Buffer> lend() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) idle_.push_back(&all_.emplace_back());
    Buffer* buffer = idle_.back();
    idle_.pop_back();
    return {buffer, [self = shared_from_this()](Buffer* done) {
              const std::scoped_lock returning(self->mutex_);
              self->idle_.push_back(done);
            }};
  }

 private:
  int device_;
  std::mutex mutex_;
  std::deque<Buffer> all_;
  std::vector<Buffer*> idle_;
};

class NvJpegDecoder : public GpuJpegDecoder {
 public:
  explicit NvJpegDecoder(int device)
      : device_(device),
        library_(library_on(device)),
        buffers_(std::make_shared<Buffers>(device)) {}

  Batch decode(std::span<const std::string_view> files, JpegShape shape) override {
    const gpu::DeviceScope scope(device_);
    const std::shared_ptr<Buffers::Buffer> memory = buffers_->lend();
    auto& [stream, pixels] = *memory;
    const Library::Lease state = library_.lend_state();
    const auto batch = std::pair(static_cast<int>(files.size()),
                                 shape.grey ? NVJPEG_OUTPUT_Y : NVJPEG_OUTPUT_BGRI);
    // After a failure, too, the state must be set up again.
    if (std::exchange(state->prepared_for, std::nullopt) != batch) {
      check(nvjpegDecodeBatchedInitialize(library_.handle(), state->handle, batch.first, 1,
                                          batch.second));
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
    const nvjpegStatus_t status = nvjpegDecodeBatched(
        library_.handle(), state->handle, starts.data(), lengths.data(), images.data(), stream);
    gpu::wait_until_idle(stream);
    check(status);
    state->prepared_for = batch;
    return {frames, memory};
  }

 private:
  static constexpr int kRowAlignment = 256;

  int device_;
  Library& library_;
  std::shared_ptr<Buffers> buffers_;
};

}  // namespace

GpuJpegDecoder* kcf_new_jpeg_decoder(int device) {
  gpu::require_usable(device);
  return new NvJpegDecoder(device);
}

}  // namespace kcf::io
