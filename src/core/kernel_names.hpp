#pragma once

#include <array>

namespace kcf {

/// Those of `Kernel`'s enumerators, in order.
inline constexpr std::array kKernelNames{"gaussian", "linear"};

}  // namespace kcf
