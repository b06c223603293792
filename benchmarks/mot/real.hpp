#pragma once

#include <string_view>

#include "mot/street.hpp"

namespace kcf::benchmark {

/// Prints the mean step of `mot::Tracker` on the street, for the rows whose names contain `only`.
void measure_real(const Street& street, const Options& options, bool on_gpu, std::string_view only);

}  // namespace kcf::benchmark
