#pragma once

#include <span>

#include "detect/head.hpp"
#include "detect/letterbox.hpp"
#include "kcf/detector.hpp"

namespace kcf::detect {

/// Of one picture. The best are kept.
constexpr std::size_t kMostBoxes = 3000;

/// One picture's `candidates` in the pixels of its frame, best first and without those that a
/// better one of their class overlaps by more than `max_overlap`. It reorders them.
Detector::Boxes boxes_of(std::span<Candidate> candidates, float max_overlap, const Letterbox& box,
                         cv::Size frame);

}  // namespace kcf::detect
