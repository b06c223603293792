#include "files/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <utility>

#include "files/data_error.hpp"
#include "files/guard.hpp"
#include "files/limits.hpp"

namespace kcf::io {
namespace {

namespace fs = std::filesystem;

std::atomic<bool> waits_for_input = true;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Removes the digits at the start of `name`, and returns them without leading zeros.
std::string_view take_number(std::string_view& name) {
  std::string_view digits = name.substr(0, name.find_first_not_of("0123456789"));
  name.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits;
}

fs::file_status status_of(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) fail_on_file("read", path, error.value());
  return status;
}

// Whether `path` leads to what `descriptor` has open, as /dev/stdout does. A device such as
// /dev/null is everybody's.
bool leads_to(const fs::path& path, int descriptor) {
  struct stat named {};
  struct stat open {};
  return ::stat(path.c_str(), &named) == 0 && ::fstat(descriptor, &open) == 0 &&
         named.st_dev == open.st_dev && named.st_ino == open.st_ino &&
         (!S_ISCHR(open.st_mode) || ::isatty(descriptor) != 0);
}

// Opening such a stream anew would empty a log that the shell appends to, and fails on a socket.
int standard_stream(const fs::path& path) {
  if (is_standard_output(path)) return STDOUT_FILENO;
  return leads_to(path, STDERR_FILENO) ? STDERR_FILENO : -1;
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

int Descriptor::release() { return std::exchange(number_, -1); }

std::size_t read_some(int descriptor, char* bytes, std::size_t size, const fs::path& name) {
  constexpr int kWaitMilliseconds = 100;
  for (pollfd input{descriptor, POLLIN, 0};;) {
    if (::poll(&input, 1, kWaitMilliseconds) > 0) {
      const ssize_t count = ::read(descriptor, bytes, size);
      if (count >= 0) return count;
      if (errno != EAGAIN) fail_on_file("read", name, errno);
    }
    if (!waits_for_input) fail_on_file("read", name, EINTR);
  }
}

void stop_waiting_for_input() { waits_for_input = false; }

void write_all(int descriptor, std::string_view bytes, const fs::path& name) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0) fail_on_file("write to", name, errno);
    bytes.remove_prefix(count);
  }
}

void read_file(const fs::path& path, std::size_t limit, std::string& bytes) {
  note_input(path);
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) fail_on_file("read", path, errno);

  // A pipe has no size, so the buffer may have to grow. The spare byte lets a read see the end.
  std::size_t filled = 0;
  for (std::size_t expected = status.st_size; expected <= limit;) {
    bytes.resize(expected + 1);
    const std::size_t count = read_some(file.get(), &bytes[filled], bytes.size() - filled, path);
    if (count == 0) return bytes.resize(filled);
    filled += count;
    if (filled > expected) expected = std::max(filled, std::min(2 * filled + 4096, limit));
  }
  fail(path.string(), " is longer than the limit of ", limit / kMebibyte, " MiB");
}

bool is_standard_output(const fs::path& path) {
  return path == "-" || leads_to(path, STDOUT_FILENO);
}

Descriptor claim_output(const fs::path& path) {
  check_output(path);
  std::error_code reported_by_open;
  fs::create_directories(path.parent_path(), reported_by_open);
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (file.get() < 0) fail_on_file("write to", path, errno);
  if (is_file(path) && ::flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fail("cannot write to ", path.string(), ": another run or output is writing to it");
  }
  return file;
}

OutputFile::OutputFile(const fs::path& path)
    : path_(path == "-" ? "standard output" : path), stream_(standard_stream(path)) {
  if (stream_ >= 0) return;
  file_ = claim_output(path);
  if (is_file(path) && ::ftruncate(file_.get(), 0) != 0) fail_on_file("write to", path, errno);
}

void OutputFile::write(std::string_view bytes) {
  if (stream_ >= 0) return write_all(stream_, bytes, path_);
  try {
    write_all(file_.get(), bytes, path_);
    written_ += bytes.size();
  } catch (const DataError&) {
    [[maybe_unused]] const int fails_on_pipes = ::ftruncate(file_.get(), written_);
    throw;
  }
}

void OutputFile::close() {
  if (file_.get() >= 0 && ::close(file_.release()) != 0) fail_on_file("write to", path_, errno);
}

bool is_replaceable(const fs::path& path) {
  std::error_code error;
  const fs::path target = fs::canonical(path, error);
  struct stat file {};
  struct stat folder {};
  return standard_stream(path) < 0 && ::stat(target.c_str(), &file) == 0 && S_ISREG(file.st_mode) &&
         file.st_uid == ::geteuid() && ::stat(target.parent_path().c_str(), &folder) == 0 &&
         file.st_dev == folder.st_dev && ::access(target.parent_path().c_str(), W_OK) == 0;
}

Draft::Draft(const fs::path& path) : path_(path) {
  if (!is_replaceable(path)) {
    file_ = claim_output(path);
    if (is_file(path) && ::ftruncate(file_.get(), 0) != 0) fail_on_file("write to", path, errno);
    return;
  }
  earlier_ = claim_output(path);
  const fs::perms permissions = status_of(path).permissions();
  std::string name = fs::canonical(path).parent_path() / ".kcf-XXXXXX";
  file_ = Descriptor(::mkostemp(name.data(), O_CLOEXEC));
  if (file_.get() < 0) fail_on_file("write to", path, errno);
  beside_ = name;
  ::fchmod(file_.get(), static_cast<mode_t>(permissions));
  ::flock(file_.get(), LOCK_EX | LOCK_NB);  // The claim goes on once it is in place.
}

Draft::~Draft() {
  if (!beside_.empty()) ::unlink(beside_.c_str());
  [[maybe_unused]] const int fails_on_pipes = ::ftruncate(file_.get(), kept_);
}

void Draft::keep() {
  struct stat status {};
  if (::fstat(file_.get(), &status) == 0) kept_ = status.st_size;
  if (beside_.empty()) return;
  // Some file systems tell of a full disk only when a descriptor is closed.
  std::error_code error;
  if (::close(::dup(file_.get())) != 0 ||
      ::rename(beside_.c_str(), fs::weakly_canonical(path_, error).c_str()) != 0) {
    fail_on_file("write to", path_, errno);
  }
  beside_.clear();
  earlier_ = Descriptor();
}

void Draft::close() {
  keep();
  if (::close(file_.release()) != 0) fail_on_file("write to", path_, errno);
}

void check_writable(const fs::path& path) {
  if (path.empty() || standard_stream(path) >= 0) return;
  std::error_code error;
  if (!path.has_filename() || fs::is_directory(path, error)) fail_on_file("write to", path, EISDIR);
  fs::path nearest = fs::absolute(path);
  while (::access(nearest.c_str(), W_OK) != 0) {
    if (errno != ENOENT) fail_on_file("write to", path, errno);
    nearest = nearest.parent_path();
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (standard_stream(path) >= 0) return OutputFile(path).write(bytes);
  Draft draft(path);
  write_all(draft.descriptor(), bytes, path);
  draft.close();
}

bool is_present(const fs::path& path) { return fs::exists(status_of(path)); }
bool is_folder(const fs::path& path) { return fs::is_directory(status_of(path)); }
bool is_file(const fs::path& path) { return fs::is_regular_file(status_of(path)); }

bool natural_less(std::string_view a, std::string_view b) {
  const bool tie_break = a < b;
  while (!a.empty() && !b.empty()) {
    if (is_digit(a[0]) && is_digit(b[0])) {
      const std::string_view x = take_number(a);
      const std::string_view y = take_number(b);
      if (x != y) return std::pair(x.size(), x) < std::pair(y.size(), y);
    } else {
      const int x = std::tolower(static_cast<unsigned char>(a[0]));
      const int y = std::tolower(static_cast<unsigned char>(b[0]));
      if (x != y) return x < y;
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() && b.empty() ? tie_break : a.empty();
}

fs::path full_path(const fs::path& folder) {
  return (fs::absolute(folder) / "").lexically_normal().parent_path();
}

std::vector<std::string> list_folder(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    std::string name = entry.path().filename().string();
    if (!name.starts_with('.')) names.push_back(std::move(name));
  }
  if (error) fail_on_file("list", folder, error.value());
  std::sort(names.begin(), names.end(), natural_less);
  return names;
}

}  // namespace kcf::io
