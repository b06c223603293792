#pragma once

#include <cstddef>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>

#include "io/frame_list.hpp"

namespace kcf::io {

/// Gives a run's frames in order, all with the size and type of the first.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  /// The next frame, valid until the next call; null at the end.
  /// @throws DataError naming a frame that is missing, damaged or of another size.
  const cv::Mat* next();

 private:
  virtual cv::Mat* read(std::size_t index) = 0;
  virtual std::string name(std::size_t index) const = 0;

  std::size_t index_ = 0;
  cv::Size first_size_;
  int first_type_ = 0;
};

/// Reads `frames`, which must outlive the source. `threads` others decode ahead into a few reused
/// buffers; with 0, `next` decodes.
std::unique_ptr<FrameSource> open_images(const FrameList& frames, int threads);

/// Gives `frame` the type of a run's first frame: encoders save a colourless frame as grey.
/// @throws DataError naming `name` and both sizes if it has another size.
void match_first_frame(cv::Mat& frame, cv::Size size, int type, const std::string& name);

}  // namespace kcf::io
