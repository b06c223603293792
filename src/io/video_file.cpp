#include "io/video_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <utility>

#include "io/data_error.hpp"
#include "io/file.hpp"

namespace kcf::io {

VideoFile::VideoFile(std::filesystem::path path, double fps, cv::Size size)
    : path_(std::move(path)) {
  const std::filesystem::path folder = std::filesystem::absolute(path_).parent_path();
  std::error_code reported_below;
  std::filesystem::create_directories(folder, reported_below);
  writer_ = media().create_video(path_, fps, size);
  if (writer_) return;
  if (::access(folder.c_str(), W_OK) != 0) fail_on_file("write to", path_, errno);
  fail("cannot write a video to ", path_.string(), "; try a name ending in .avi or .mp4");
}

// OpenCV drops the errors of its writes. A disk that filled is still full, so see whether the file
// can grow by more than a block, and take that back.
void VideoFile::close() {
  writer_.reset();
  const Descriptor file(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  const off_t length = ::lseek(file.get(), 0, SEEK_END);
  write_all(file.get(), std::string(1 << 16, '\0'), path_);
  if (::ftruncate(file.get(), length) != 0) fail_on_file("write to", path_, errno);
}

}  // namespace kcf::io
