#include <algorithm>
#include <deque>
#include <future>
#include <mutex>
#include <utility>

#include "core/module.hpp"
#include "core/pixels.hpp"
#include "files/file.hpp"
#include "files/guard.hpp"
#include "files/limits.hpp"
#include "media/footage.hpp"
#include "media/images/codecs.hpp"
#include "media/images/folder.hpp"
#include "media/images/gpu_jpeg.hpp"
#include "media/images/image.hpp"

namespace kcf::io {
namespace {

/// A batch keeps a card's JPEG engines busy. Large frames get smaller ones, to spare its memory.
constexpr int kMostFiles = 8;
constexpr int kMostPixels = 1 << 23;

constexpr const char* kNotPlain = "it is not a sound, sequential and upright JPEG file";

/// Reads the file into `bytes`. Faults are left for the CPU's reader to name.
std::optional<JpegShape> read_plain_jpeg(const std::filesystem::path& path, std::string& bytes) {
  try {
    read_file(path, kMaxImageBytes, bytes);
  } catch (const DataError&) {
    return std::nullopt;
  }
  return image_codecs().plain_jpeg_shape(bytes);
}

/// It keeps its file, from which the CPU decodes it again on demand.
class DeviceImage : public Pixels {
 public:
  DeviceImage(const Frame& frame, std::shared_ptr<void> memory, std::optional<int> gpu,
              std::string file)
      : frame_(frame), memory_(std::move(memory)), gpu_(gpu), file_(std::move(file)) {}

  Frame frame() const override { return frame_; }
  std::optional<int> gpu() const override { return gpu_; }
  Frame on_host() const override { return image(); }

  cv::Mat image() const override {
    std::call_once(decoded_, [this] { image_codecs().decode_jpeg(file_, image_); });
    return image_;
  }

 private:
  Frame frame_;
  std::shared_ptr<void> memory_;
  std::optional<int> gpu_;
  std::string file_;
  mutable std::once_flag decoded_;
  mutable cv::Mat image_;
};

/// Threads decode batches ahead: of one file each on the CPU, and of several on a GPU. A file that
/// the GPU cannot take goes to the CPU, with the same warnings and errors.
class ImageFootage : public Footage {
 public:
  ImageFootage(FrameList frames, const VideoOptions& options, double fps, std::size_t first,
               std::shared_ptr<GpuJpegDecoder> on_gpu)
      : frames_(std::move(frames)),
        open_([this](const OpenInputs::Visit& visit) {
          for (std::size_t i = 0; i < frames_.size(); ++i) visit(file_of(frames_[i]));
        }),
        decoders_(options),
        warn_(first_few(options.notify)),
        fps_(fps),
        first_(first),
        on_gpu_(std::move(on_gpu)) {
    if ((decoders_.gpu || on_gpu_) && size() > 0) start_gpu();
    for (int i = 0; i < decoders_.threads; ++i) start_batch();
  }

  std::optional<Picture> next() override {
    if (index_ == size()) return std::nullopt;
    if (index_ % batch_size_ == 0) {
      current_ = ahead_.front().get();
      ahead_.pop_front();
      start_batch();
    }
    const std::size_t index = index_++;
    Entry entry = std::move(current_[index % batch_size_]);
    if (entry.error) std::rethrow_exception(entry.error);
    if (on_gpu_ && std::exchange(reported_, entry.obstacle) != entry.obstacle) {
      decoders_.report(frames_[index].string(), entry.obstacle);
    }
    if (!entry.pixels) {
      if (size_.empty()) std::tie(size_, type_) = std::pair(entry.image.size(), entry.image.type());
      match_first_frame(entry.image, size_, type_, frames_[index].string());
    }
    Picture picture = entry.pixels ? Picture(entry.pixels) : Picture(entry.image);
    picture.source = decoders_.source;
    picture.index = static_cast<std::int64_t>(first_ + index);
    picture.time = static_cast<double>(picture.index) / fps_;
    picture.fps = fps_;
    return picture;
  }

  std::size_t size() const override { return frames_.size(); }
  double fps() const override { return fps_; }

  void hurry_to(std::size_t index) override {
    if (started_ >= size() || index <= first_ + started_) return;
    ahead_.clear();
    index_ = started_ = std::min(index - first_, size() - 1) / batch_size_ * batch_size_;
    for (int i = 0; i < decoders_.threads; ++i) start_batch();
  }

 private:
  struct Entry {
    std::shared_ptr<const Pixels> pixels;  // from the GPU,
    cv::Mat image;                         // or from the CPU,
    std::string obstacle;                  // and why
    std::exception_ptr error;
  };
  using Batch = std::vector<Entry>;

  void start_gpu() {
    std::string bytes;
    try {
      shape_ = read_plain_jpeg(frames_[0], bytes);
      if (!shape_) throw Error(kNotPlain);
      if (!on_gpu_) {
        static const Module module("libkcf_nvjpeg.so");
        on_gpu_.reset(module.function<decltype(kcf_new_jpeg_decoder)>("kcf_new_jpeg_decoder")(
            decoders_.device));
      }
    } catch (const Error& error) {
      on_gpu_.reset();
      return decoders_.report(frames_[0].string(), error.what());
    }
    size_ = shape_->size;
    type_ = shape_->grey ? CV_8UC1 : CV_8UC3;
    batch_size_ = std::clamp(kMostPixels / size_.area(), 1, kMostFiles);
  }

  void start_batch() {
    const std::size_t first = std::exchange(started_, started_ + batch_size_);
    if (first >= size()) return;
    ahead_.push_back(std::async(std::launch::async, [this, first] { return decode(first); }));
  }

  Batch decode(std::size_t first) const {
    Batch batch(std::min(batch_size_, size() - first));
    if (on_gpu_) decode_on_gpu(first, batch);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      try {
        if (!batch[i].pixels) batch[i].image = read_image(frames_[first + i], warn_);
      } catch (...) {
        batch[i].error = std::current_exception();
      }
    }
    return batch;
  }

  void decode_on_gpu(std::size_t first, Batch& batch) const {
    std::vector<std::string> files(batch.size());
    std::vector<std::string_view> plain;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const std::optional<JpegShape> shape = read_plain_jpeg(frames_[first + i], files[i]);
      if (shape == shape_) {
        plain.push_back(files[i]);
      } else {
        batch[i].obstacle = shape ? "it is not like the first frame" : kNotPlain;
      }
    }
    if (plain.empty()) return;
    try {
      const auto [frames, memory] = on_gpu_->decode(plain, *shape_);
      for (std::size_t i = 0, next = 0; i < batch.size(); ++i) {
        if (!batch[i].obstacle.empty()) continue;
        batch[i].pixels = std::make_shared<DeviceImage>(frames[next++], memory, decoders_.gpu,
                                                        std::move(files[i]));
      }
    } catch (const Error& error) {
      for (Entry& entry : batch) {
        if (!entry.obstacle.empty()) continue;
        entry.obstacle =
            text(error.what(), ", on one of the ", batch.size(), " files of its batch");
      }
    }
  }

  FrameList frames_;
  OpenInputs open_;
  Decoders decoders_;
  Notify warn_;
  double fps_;
  std::size_t first_;
  std::shared_ptr<GpuJpegDecoder> on_gpu_;
  std::optional<JpegShape> shape_;
  cv::Size size_;  // of the first frame,
  int type_ = 0;   // and its type
  std::size_t batch_size_ = 1;
  std::size_t started_ = 0;
  std::size_t index_ = 0;
  std::optional<std::string> reported_;
  Batch current_;
  std::deque<std::future<Batch>> ahead_;  // last, so that they are waited for first
};

}  // namespace

std::unique_ptr<Footage> play_images(FrameList frames, const VideoOptions& options, double fps,
                                     std::size_t first, std::shared_ptr<GpuJpegDecoder> on_gpu) {
  return std::make_unique<ImageFootage>(std::move(frames), options, fps, first, std::move(on_gpu));
}

}  // namespace kcf::io
