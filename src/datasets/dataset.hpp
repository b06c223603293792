#pragma once

#include <filesystem>
#include <vector>

#include "datasets/sequence.hpp"

namespace kcf::io {

/// The sequences with label files in or below `root`, in natural order. `root` may be one itself.
/// @throws DataError if there is none.
std::vector<SequenceFiles> find_dataset(const std::filesystem::path& root);

}  // namespace kcf::io
