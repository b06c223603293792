#pragma once

#include <cstddef>

// Limits that several layers share. docs/library.md lists them for users.

namespace kcf {

/// In one tracker.
constexpr std::size_t kMaxTargets = 100'000;

constexpr int kMaxSources = 65536;
constexpr int kMaxThreads = 1024;

/// In pixels.
constexpr int kMinPatchSide = 16;
constexpr int kMaxPatchSide = 1024;

}  // namespace kcf
