#include "io/gpu_images.hpp"

#include <algorithm>
#include <utility>

#include "core/cuda_module.hpp"
#include "io/data_error.hpp"
#include "io/file.hpp"
#include "io/frame_source.hpp"
#include "io/image.hpp"
#include "io/limits.hpp"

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
  return plain_jpeg_shape(bytes);
}

std::unique_ptr<GpuJpegDecoder> make_jpeg_decoder(int gpu) {
  cuda_module();  // which says so if there is no GPU
  static const Module module("libkcf_nvjpeg.so");
  return std::unique_ptr<GpuJpegDecoder>(
      module.function<decltype(kcf_new_jpeg_decoder)>("kcf_new_jpeg_decoder")(gpu));
}

class DeviceImage : public Pixels {
 public:
  DeviceImage(const Frame& frame, std::string file) : frame_(frame), file_(std::move(file)) {}

  Frame frame() const override { return frame_; }
  cv::Size size() const override { return frame_.size(); }

  cv::Mat image() const override {
    cv::Mat image;
    decode_jpeg(file_, image);
    return image;
  }

 private:
  Frame frame_;
  std::string file_;
};

}  // namespace

std::unique_ptr<GpuImages> GpuImages::open(const FrameList& frames, int gpu,
                                           const Decoders& decoders) {
  if (frames.size() == 0) return nullptr;
  std::string bytes;
  std::string obstacle = kNotPlain;
  try {
    if (const std::optional<JpegShape> shape = read_plain_jpeg(frames[0], bytes)) {
      JpegDecoders made(std::max(decoders.threads, 1) + 1);
      for (auto& decoder : made) decoder = make_jpeg_decoder(gpu);
      return std::make_unique<GpuImages>(frames, *shape, std::move(made), decoders.report);
    }
  } catch (const Error& error) {
    obstacle = error.what();
  }
  decoders.report(frames[0].string(), obstacle);
  return nullptr;
}

GpuImages::GpuImages(const FrameList& frames, JpegShape shape, JpegDecoders jpeg_decoders,
                     Decoders::Report report)
    : frames_(frames),
      shape_(shape),
      batch_size_(std::clamp(kMostPixels / shape.size.area(), 1, kMostFiles)),
      decoders_(std::move(jpeg_decoders)),
      report_(std::move(report)) {
  for (std::size_t i = 1; i < decoders_.size(); ++i) start_batch();
}

std::shared_ptr<const Pixels> GpuImages::next() {
  if (index_ == frames_.size()) return nullptr;
  if (index_ % batch_size_ == 0) {
    start_batch();  // with the decoder of the batch that has just ended
    current_ = ahead_.front().get();
    ahead_.pop_front();
  }
  const std::size_t index = index_++;
  const Entry& entry = current_[index % batch_size_];
  if (entry.error) std::rethrow_exception(entry.error);
  if (reported_ != entry.obstacle) {
    reported_ = entry.obstacle;
    report_(frames_[index].string(), entry.obstacle);
  }
  return entry.pixels;
}

void GpuImages::start_batch() {
  const std::size_t first = batches_started_ * batch_size_;
  if (first >= frames_.size()) return;
  GpuJpegDecoder& decoder = *decoders_[batches_started_++ % decoders_.size()];
  ahead_.push_back(std::async(std::launch::async,
                              [this, first, &decoder] { return decode_batch(first, decoder); }));
}

GpuImages::Batch GpuImages::decode_batch(std::size_t first, GpuJpegDecoder& decoder) const {
  Batch batch(std::min(batch_size_, frames_.size() - first));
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

  std::vector<Frame> decoded;
  try {
    if (!plain.empty()) decoded = decoder.decode(plain, shape_);
  } catch (const Error& error) {
    const std::string obstacle =
        text(error.what(), ", on one of the ", batch.size(), " files of its batch");
    for (Entry& entry : batch) {
      if (entry.obstacle.empty()) entry.obstacle = obstacle;
    }
  }

  auto frame = decoded.begin();
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (batch[i].obstacle.empty()) {
      batch[i].pixels = std::make_shared<DeviceImage>(*frame++, std::move(files[i]));
    } else {
      decode_on_cpu(first + i, batch[i]);
    }
  }
  return batch;
}

void GpuImages::decode_on_cpu(std::size_t index, Entry& entry) const {
  try {
    cv::Mat image = read_image(frames_[index]);
    match_first_frame(image, shape_.size, shape_.grey ? CV_8UC1 : CV_8UC3, frames_[index].string());
    entry.pixels = std::make_shared<ImagePixels>(std::move(image));
  } catch (const Error&) {
    entry.error = std::current_exception();
  }
}

}  // namespace kcf::io
