#pragma once

#include <string>
#include <string_view>

#include "datasets/tables/corners.hpp"
#include "track/fill/labelling.hpp"

// Keyframes and their gaps as MOTChallenge's rows, in which frames and ids count from 1.

namespace kcf::filling {

/// An object lasts from its first row to its last.
/// @throws DataError with `name` and the line.
Objects parse_mot_rows(std::string_view content, std::string_view name,
                       std::string_view columns = {},
                       const io::FrameSize& frame_size = io::unknown_frame_size);

/// By frame, and then by id.
std::string mot_rows(const Objects& objects);

/// A keyframe's coordinate as it was typed. Subtracting two of them leaves no noise in it.
std::string exact(double value);

/// An estimate's coordinate or confidence.
std::string approximate(double value);

}  // namespace kcf::filling
