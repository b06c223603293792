#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace kcf::io {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return number_; }
  int release();

 private:
  int number_;
};

/// Reads what is there, up to `size` bytes, and returns their number: 0 at the end of the input.
std::size_t read_some(int descriptor, char* bytes, std::size_t size,
                      const std::filesystem::path& name);

/// From now on, a `read_some` fails on any thread where it would wait. A signal's handler may call
/// it.
void stop_waiting_for_input();

/// Writes all of `bytes`, or throws `DataError` naming `name`. A signal whose handler does not
/// restart system calls is such a failure.
void write_all(int descriptor, std::string_view bytes, const std::filesystem::path& name);

/// Replaces `bytes` with the file's content, reusing its storage.
/// @throws DataError if the file cannot be read or is longer than `limit`.
void read_file(const std::filesystem::path& path, std::size_t limit, std::string& bytes);

/// Whether `path` is `-`, or another way to standard output such as /dev/stdout.
bool is_standard_output(const std::filesystem::path& path);

/// Opens `path` for writing and leaves its content, creating it and the folders above it if need
/// be. No other run can claim the file until the descriptor is closed.
/// @throws DataError if that fails, or another run has it.
Descriptor claim_output(const std::filesystem::path& path);

/// A file that holds only whole writes, even if the disk fills or the program is killed: nothing
/// is buffered, and a write that fails is taken back. The path `-` is standard output.
class OutputFile {
 public:
  /// Claims the file, and empties it.
  explicit OutputFile(const std::filesystem::path& path);

  void write(std::string_view bytes);

  /// Reports the errors that some file systems hold back until now.
  void close();

 private:
  std::filesystem::path path_;
  int stream_;  // standard output or error, or else -1
  Descriptor file_;
  std::size_t written_ = 0;
};

/// Whether renaming another file to `path` can take the place of writing to it. That rules out
/// pipes, devices, a read-only folder, and a file that is mounted by itself, as in a container.
bool is_replaceable(const std::filesystem::path& path);

/// The new content of a file, which it claims. It grows beside an earlier file that is replaceable,
/// and else in its place.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& path);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  /// Takes back what was written since `keep`.
  ~Draft();

  int descriptor() const { return file_.get(); }

  /// Where the content is now.
  const std::filesystem::path& place() const { return beside_.empty() ? path_ : beside_; }

  /// The content so far stays, in place of the earlier file.
  void keep();

  /// The same, and reports the errors that some file systems hold back until now.
  void close();

 private:
  std::filesystem::path path_;
  std::filesystem::path beside_;
  Descriptor earlier_;
  Descriptor file_;
  std::ptrdiff_t kept_ = 0;
};

/// Throws the `DataError` that creating `path` would, as far as that shows without touching it.
/// An empty path and `-` pass.
void check_writable(const std::filesystem::path& path);

/// Writes a whole file. If that fails, an earlier file of that name stays as it was.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// As those of `std::filesystem`, but a path that cannot be looked at throws `DataError`.
bool is_present(const std::filesystem::path& path);
bool is_folder(const std::filesystem::path& path);
bool is_file(const std::filesystem::path& path);

/// Whether `a` comes first when runs of digits count as numbers, so that 2.jpg precedes 10.jpg.
bool natural_less(std::string_view a, std::string_view b);

/// The absolute path of `folder`, which ends in its name.
std::filesystem::path full_path(const std::filesystem::path& folder);

/// The names in `folder` in natural order, without those that start with a dot.
std::vector<std::string> list_folder(const std::filesystem::path& folder);

}  // namespace kcf::io
