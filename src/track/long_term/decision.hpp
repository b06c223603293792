#pragma once

#include <optional>

#include "track/long_term/verification.hpp"

// What the verified boxes of successive frames add up to. `own` is the box of the target's filter,
// and `found` the best that a search gave. The rules do not depend on what proposed it.

namespace kcf {

/// Counts whether a search has found the same box as the filter.
void count_agreement(const Candidate& own, const std::optional<Candidate>& found,
                     LongTermState& memory);

/// Follows `found` as the tentative track. Once that has beaten `own` clearly in successive
/// searches, returns the box that the filter must switch to.
std::optional<Candidate> challenge(const Candidate& own, const std::optional<Candidate>& found,
                                   LongTermState& memory);

/// Returns whether `own` is reported as the target, and ends the target's absence or prolongs it.
bool accept(const Candidate& own, const std::optional<Candidate>& found, LongTermState& memory);

/// Whether the filter may learn from the next frame, given its `state` after this one.
bool may_learn(const TargetState& state, const LongTermState& memory);

}  // namespace kcf
