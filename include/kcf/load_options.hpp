#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "kcf/backend.hpp"
#include "kcf/fft.hpp"

namespace kcf {

/// Where a loaded tracker runs. Each member replaces that of the saved `Options`, if it is set.
struct LoadOptions {
  std::optional<Backend> backend{};
  std::optional<int> device{};
  std::optional<int> threads{};

  /// A network is not saved, only the absolute path of its folder.
  std::optional<std::filesystem::path> network{};

  /// Nor is a transform of your own.
  std::function<std::unique_ptr<Fft>()> make_fft{};
};

}  // namespace kcf
