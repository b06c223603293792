#include <utility>

#include "io/footage.hpp"
#include "io/frame_source.hpp"

namespace kcf::io {
namespace {

class ImagePixels : public Pixels {
 public:
  explicit ImagePixels(cv::Mat image) : image_(std::move(image)) {}

  Frame frame() const override { return image_; }
  cv::Mat image() const override { return image_; }
  cv::Size size() const override { return image_.size(); }

 private:
  cv::Mat image_;
};

class ImageFootage : public Footage {
 public:
  ImageFootage(const FrameList& frames, int threads, double fps, std::size_t first)
      : source_(open_images(frames, threads)), size_(frames.size()), fps_(fps), index_(first) {}

  std::optional<Picture> next() override {
    const cv::Mat* image = source_->next();
    if (image == nullptr) return std::nullopt;
    const std::size_t index = index_++;
    return Picture{std::make_shared<ImagePixels>(*image), index, static_cast<double>(index) / fps_};
  }

  std::size_t size() const override { return size_; }
  double fps() const override { return fps_; }

 private:
  std::unique_ptr<FrameSource> source_;
  std::size_t size_;
  double fps_;
  std::size_t index_;
};

}  // namespace

std::unique_ptr<Footage> play_images(const FrameList& frames, int threads, double fps,
                                     std::size_t first) {
  return std::make_unique<ImageFootage>(frames, threads, fps, first);
}

}  // namespace kcf::io
