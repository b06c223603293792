#pragma once

#include <functional>

#include "kcf/video.hpp"

namespace kcf {

/// Pictures without pixels, for tracking boxes alone. It goes on while it `reaches` the next index.
Video blank_video(double fps, std::function<bool(std::int64_t)> reaches);

}  // namespace kcf
