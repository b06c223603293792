#pragma once

#include "network/version.hpp"

// The two layers whose weights come from the template. XNNPACK takes only constant ones.

namespace kcf::network {

/// Writes the product of each cell of `search` with each template cell's kernel. A kernel is
/// a weight for each channel and then a bias.
void correlate_cells(const float* search, const float* kernels, Constants constants, float* result);

/// Correlates each channel of `search`, padded by 1, with that channel of a 4x4 `kernel`. There are
/// v3's 96 channels.
void correlate_channels(const float* search, const float* kernel, Constants constants,
                        float* result);

}  // namespace kcf::network
