#pragma once

#include <memory>

#include "kcf/fft.hpp"

namespace kcf::gpu {

/// cuFFT with all its plans made by `init`, whose batch must be `group` times a power of two. They
/// serve any number of whole groups, and up to that power of single items. Planes must be at least
/// two wide.
std::unique_ptr<Fft> make_planned_fft(Stream stream, int group);

}  // namespace kcf::gpu
