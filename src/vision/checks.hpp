#pragma once

#include <initializer_list>

#include "kcf/view.hpp"

// What the operators ask of their arguments. Each throws `InvalidArgument`, and calls the view or
// value by `name`.

namespace kcf {

/// Requires one of `types` in `planes` planes, in memory that the operator can reach.
void require_view(const View& view, const char* name, std::initializer_list<int> types, bool on_gpu,
                  int planes = 1);

void require_size(const View& view, const char* name, cv::Size size);

/// Requires sides from 1 to `Frame::kMaxSide`.
void require_image_size(const View& view, const char* name);

/// Requires that both are in host memory or both in device memory.
void require_same_memory(const View& input, const View& output);

/// Requires that 8-bit values in a plane of this size cannot overflow a 32-bit sum.
void require_summable(cv::Size size, const char* name);

/// Requires `low <= value <= high`, which NaN is not.
void require_within(double value, const char* name, double low, double high);

}  // namespace kcf
