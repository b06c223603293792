#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <vector>

// What surrounds a saved tracker in every version of the format: a signature, its length and its
// checksum.

namespace kcf {

/// Flushes `out`.
/// @throws Error if it fails.
void write_envelope(std::ostream& out, std::span<const std::uint8_t> content);

/// Reads nothing past the content.
/// @throws InvalidArgument if `in` holds something else, or is cut short or damaged.
std::vector<std::uint8_t> read_envelope(std::istream& in);

}  // namespace kcf
