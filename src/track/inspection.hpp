#pragma once

#include "engine/engine.hpp"
#include "kcf/tracker.hpp"

namespace kcf {

/// The windows of a job's next search, and the filter's responses in them. It waits.
Inspection inspect_search(Engine& engine, Job job);

}  // namespace kcf
