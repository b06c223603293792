#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <span>
#include <vector>

// What guards a saved tracker against damage. In every version of the format, its document has an
// envelope: a signature, its length and its checksum. Its large arrays follow in an appendix.

namespace kcf {

/// Flushes `out`.
/// @throws Error if it fails.
void write_envelope(std::ostream& out, std::span<const std::uint8_t> content);

/// Reads nothing past the content.
/// @throws InvalidArgument if `in` holds something else, or is cut short or damaged.
std::vector<std::uint8_t> read_envelope(std::istream& in);

/// The appendix goes through memory in parts, each followed by the checksum of all up to its end.
/// Both ends know its `size`. Calls throw as those above do.
class AppendixWriter {
 public:
  AppendixWriter(std::ostream& out, std::uint64_t size) : out_(out), left_(size) {}

  /// The call that completes it flushes the stream.
  void write(std::span<const std::byte> bytes);

 private:
  std::ostream& out_;
  std::uint64_t left_;
  std::uint32_t checksum_ = 0;
  std::vector<std::byte> part_;
};

class AppendixReader {
 public:
  AppendixReader(std::istream& in, std::uint64_t size) : in_(in), size_(size) {}

  /// Gives only bytes that have passed their checksum.
  void read(std::span<std::byte> bytes);

 private:
  void read_part();

  std::istream& in_;
  std::uint64_t size_;
  std::uint64_t fetched_ = 0;
  std::uint32_t checksum_ = 0;
  std::vector<std::byte> part_;
  std::span<const std::byte> unread_;
};

}  // namespace kcf
