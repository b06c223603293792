#include <utility>

#include "io/footage.hpp"
#include "io/frame_source.hpp"
#include "io/gpu_images.hpp"

namespace kcf::io {
namespace {

class ImageFootage : public Footage {
 public:
  ImageFootage(const FrameList& frames, const Decoders& decoders, double fps, std::size_t first)
      : on_gpu_(decoders.gpu ? GpuImages::open(frames, *decoders.gpu, decoders) : nullptr),
        on_cpu_(on_gpu_ ? nullptr : open_images(frames, decoders.threads)),
        size_(frames.size()),
        fps_(fps),
        index_(first) {}

  std::optional<Picture> next() override {
    std::shared_ptr<const Pixels> pixels = next_pixels();
    if (!pixels) return std::nullopt;
    const std::size_t index = index_++;
    return Picture{std::move(pixels), index, static_cast<double>(index) / fps_};
  }

  std::size_t size() const override { return size_; }
  double fps() const override { return fps_; }

 private:
  std::shared_ptr<const Pixels> next_pixels() {
    if (on_gpu_) return on_gpu_->next();
    const cv::Mat* image = on_cpu_->next();
    return image != nullptr ? std::make_shared<ImagePixels>(*image) : nullptr;
  }

  std::unique_ptr<GpuImages> on_gpu_;
  std::unique_ptr<FrameSource> on_cpu_;
  std::size_t size_;
  double fps_;
  std::size_t index_;
};

}  // namespace

std::unique_ptr<Footage> play_images(const FrameList& frames, const Decoders& decoders, double fps,
                                     std::size_t first) {
  return std::make_unique<ImageFootage>(frames, decoders, fps, first);
}

}  // namespace kcf::io
