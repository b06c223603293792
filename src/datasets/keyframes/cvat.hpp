#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "track/fill/labelling.hpp"

namespace kcf::filling {

/// A file in the format "CVAT for video 1.1". Filling it changes only the boxes between keyframes.
class CvatFile {
 public:
  /// `bytes` are UTF-8, or in the encoding that they declare.
  /// @throws DataError with `name` and the line.
  CvatFile(std::string_view bytes, std::string_view name);

  /// A new one with the keyframes of `objects`, for a video of so many frames.
  CvatFile(const Objects& objects, cv::Size size, std::size_t frames);

  /// The tracks of boxes, with the upright bounds of those that are turned. One lasts until it is
  /// marked as outside, or else to the end.
  const Objects& objects() const { return objects_; }

  /// That of the frames, or empty if the file does not say.
  cv::Size frame_size() const { return frame_size_; }

  /// The file with the estimates of `objects`, which are its own. Call it once.
  std::string filled_with(const Objects& objects);

 private:
  pugi::xml_document document_;
  Objects objects_;
  cv::Size frame_size_;
  std::size_t step_ = 1;  ///< The task has every so many frames of the video.

  /// The element of each keyframe, by object.
  std::vector<std::vector<pugi::xml_node>> elements_;
};

}  // namespace kcf::filling
