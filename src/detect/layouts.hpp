#pragma once

#include <optional>
#include <span>
#include <vector>

#include "detect/head.hpp"
#include "detect/letterbox.hpp"
#include "kcf/detector.hpp"

// What each family of detectors expects, and what it gives.

namespace kcf::detect {

using Signature = DetectorNetwork::Signature;

/// Of its metadata. It is empty if there is none.
std::string entry(const Signature& network, const std::string& key);

/// The layout that the metadata leaves no doubt of, or else `automatic`.
/// @throws DataError if they say that it is no detector of upright boxes.
DetectorLayout layout_by_metadata(const Signature& network);

/// The layout of `outputs`, which are single precision on the host, for an input of that size.
/// @throws InvalidArgument naming --layout unless that is certain, and DataError if none fits.
DetectorLayout layout_by_outputs(const Signature& network, const std::vector<Tensor>& outputs,
                                 cv::Size input);

/// The size that a network's input has at most, if the caller names none.
cv::Size usual_size(const Signature& network, DetectorLayout layout);

/// Where `frames` go in an input of `size`. If that `may_shrink`, it has the least padding.
std::vector<Letterbox> letterboxes(DetectorLayout layout, std::span<const Frame> frames,
                                   cv::Size size, bool may_shrink);

/// What only the values of a network's outputs tell.
struct Habits {
  bool is_decoded = false;      ///< YOLOX's boxes are in pixels, or RT-DETR's class is chosen.
  bool has_background = false;  ///< DETR's last logit stands for no object.
};

/// `outputs` are single precision on the host.
Habits habits_of(DetectorLayout layout, const std::vector<Tensor>& outputs);

/// `names` is one more than the highest class that has a name.
/// @throws DataError saying what was expected, if the outputs do not fit.
Head head_of(const Signature& network, DetectorLayout layout, Habits habits,
             const std::vector<Tensor>& outputs, const Tensor& input, int names);

}  // namespace kcf::detect
