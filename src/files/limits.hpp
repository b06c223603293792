#pragma once

#include <cstddef>

#include "core/limits.hpp"

// What the readers accept. Past a limit comes a refusal, before anything large is allocated.
// docs/files.md lists them for users.

namespace kcf::io {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;

constexpr std::size_t kMaxTextBytes = 256 * kMebibyte;
constexpr std::size_t kMaxImageBytes = 1024 * kMebibyte;

/// An image may have the pixels of an 8K frame, and so many more for each byte of its file. One
/// flat colour in a PNG has about 1,000 to the byte.
constexpr std::size_t kFreePixels = std::size_t{1} << 25;
constexpr std::size_t kMaxPixelsPerByte = 2048;

/// The inputs of one run.
constexpr std::size_t kMaxInputs = 1024;

/// A line of text, which bounds a mask and a TraX message too.
constexpr std::size_t kMaxLineBytes = 8 * kMebibyte;

/// Frames in a sequence, and lines in a text file.
constexpr std::size_t kMaxFrames = 10'000'000;

/// A box's position and sides, in pixels either way.
constexpr double kMaxCoordinate = 1e9;

/// Detections in one frame.
constexpr std::size_t kMaxDetections = 10'000;

/// Each scan of a progressive JPEG costs a pass over the image. Encoders write about ten.
constexpr int kMaxJpegScans = 200;

}  // namespace kcf::io
