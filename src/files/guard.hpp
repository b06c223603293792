#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Keeps what is written off what is read, by whatever path or link they are reached. The readers
// and writers themselves report here. A clash throws `InvalidArgument`. Any thread may call.

namespace kcf::io {

/// A file by its device and inode, which every path and link to it share.
using FileId = std::pair<std::uintmax_t, std::uintmax_t>;

/// Nothing for a device or a pipe, which hold nothing to lose.
std::optional<FileId> id_of(const std::filesystem::path& path);

/// The existing paths that `name` stands for, with any number in place of a %d or %04d.
std::vector<std::filesystem::path> matches_of(std::string_view name);

[[noreturn]] void refuse_overwriting(const std::filesystem::path& input);

/// While it lives, nothing writes to some files.
class OpenInputs {
 public:
  using Visit = std::function<void(const std::filesystem::path&)>;

  /// `list` gives each file to its argument. It is called only if an output exists already.
  explicit OpenInputs(std::function<void(const Visit&)> list);
  OpenInputs(const OpenInputs&) = delete;
  OpenInputs& operator=(const OpenInputs&) = delete;
  ~OpenInputs();

 private:
  friend void check_output(const std::filesystem::path& path);

  std::function<void(const Visit&)> list_;
  std::optional<std::set<FileId>> files_;
};

/// A writer calls it before it touches `path`.
void check_output(const std::filesystem::path& path);

/// Makes the whole process one run, as a program is. Without it, the two calls below do nothing.
void guard_this_process();

/// The run will write to these files, whether it reads before or after this call.
void announce_outputs(const std::vector<std::filesystem::path>& paths);

/// A reader calls it for each file that it opens.
void note_input(const std::filesystem::path& path);

}  // namespace kcf::io
