#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace kcf::io::ffmpeg {

/// Notices from the names of a playlist's parts that one is left out.
class PartNumbers {
 public:
  /// For each in turn.
  void note(std::string_view url);

  /// Whether names that count by one have skipped a number.
  bool has_skipped() const;

 private:
  struct Series {
    std::size_t last;
    std::int64_t steps_of_one;  ///< A start at 0 or 1 is one.
    std::int64_t skips = 0;
  };

  std::map<std::string, Series> series_;  // by the rest of the name
};

}  // namespace kcf::io::ffmpeg
