#pragma once

#include <cstddef>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <utility>

#include "kcf/frame.hpp"

namespace kcf::io {

/// A decoded frame's pixels, which may be in any format and memory.
class Pixels {
 public:
  virtual ~Pixels() = default;

  /// For the trackers, as the decoder left them wherever that can be.
  virtual Frame frame() const = 0;

  /// For drawing and detecting, in a type that `ImageReader` gives. This may cost a conversion.
  virtual cv::Mat image() const = 0;

  /// That of `image`. Where `VideoInput::uniform` scales a frame, `frame` has another.
  virtual cv::Size size() const = 0;
};

/// An image that `ImageReader` gave.
class ImagePixels : public Pixels {
 public:
  explicit ImagePixels(cv::Mat image) : image_(std::move(image)) {}

  Frame frame() const override { return image_; }
  cv::Mat image() const override { return image_; }
  cv::Size size() const override { return image_.size(); }

 private:
  cv::Mat image_;
};

/// One frame of an input.
struct Picture {
  std::shared_ptr<const Pixels> pixels;
  std::size_t index = 0;  ///< In the input, from 0. Frames that were skipped or dropped count.
  double time = 0;        ///< Seconds since the input's first frame.
};

}  // namespace kcf::io
