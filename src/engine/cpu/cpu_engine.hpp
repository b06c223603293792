#pragma once

#include <memory>

#include "engine/engine.hpp"

namespace kcf {

/// `weights` is null unless the recipe has a network.
std::unique_ptr<Engine> make_cpu_engine(const Options& options, const Recipe& recipe,
                                        const std::shared_ptr<const network::Model>& weights);

}  // namespace kcf
