#include "pipeline/blank_video.hpp"

#include "core/pixels.hpp"
#include "media/footage.hpp"

namespace kcf {
namespace {

class NoPixels : public Pixels {
 public:
  Frame frame() const override { return {}; }
  cv::Mat image() const override { return {}; }
};

class BlankFootage : public io::Footage {
 public:
  BlankFootage(double fps, std::function<bool(std::int64_t)> reaches)
      : fps_(fps), reaches_(std::move(reaches)) {}

  std::optional<Picture> next() override {
    if (!reaches_(next_)) return std::nullopt;
    Picture picture(std::make_shared<NoPixels>());
    picture.index = next_++;
    picture.time = static_cast<double>(picture.index) / fps_;
    picture.fps = fps_;
    return picture;
  }

  std::size_t size() const override { return 0; }
  double fps() const override { return fps_; }

 private:
  double fps_;
  std::function<bool(std::int64_t)> reaches_;
  std::int64_t next_ = 0;
};

}  // namespace

Video blank_video(double fps, std::function<bool(std::int64_t)> reaches) {
  return Video(std::make_unique<BlankFootage>(fps, std::move(reaches)));
}

}  // namespace kcf
