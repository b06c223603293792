#pragma once

#include "track/long_term/verification.hpp"

namespace kcf {

/// Whether a box that would pass for a missing target holds something that was in view beside it:
/// another target, a near duplicate from its surroundings, or a thing that has not moved since.
bool is_distractor(const Candidate& candidate, const Query& target, Sampler& sampler);

}  // namespace kcf
