#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <utility>
#include <vector>

#include "io/sequence.hpp"

namespace kcf::apps {

/// Keeps a program's outputs off its inputs, by whatever path or link they are reached.
/// Every call throws `InvalidArgument` on a clash.
class OutputGuard {
 public:
  /// Empty paths are ignored. Refuses one file named twice, and an existing file that its name
  /// marks as labels or an image, even if this run does not read it.
  explicit OutputGuard(const std::vector<std::filesystem::path>& outputs);

  void protect(const std::filesystem::path& input) const;
  void protect(const io::FrameList& frames) const;
  void protect(const io::SequenceFiles& files) const;

 private:
  std::set<std::pair<std::uintmax_t, std::uintmax_t>> existing_;  // by device and inode
};

}  // namespace kcf::apps
