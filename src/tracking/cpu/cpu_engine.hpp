#pragma once

#include <memory>

#include "tracking/engine.hpp"

namespace kcf {

std::unique_ptr<Engine> make_cpu_engine(const Options& options, const Recipe& recipe);

}  // namespace kcf
