#pragma once

#include "kcf/tracker.hpp"
#include "tracking/engine.hpp"

namespace kcf {

/// The windows of a job's next search, and the filter's responses in them. It waits.
Inspection inspect_search(Engine& engine, Job job);

}  // namespace kcf
