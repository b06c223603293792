#include "io/video_file.hpp"

#include <utility>

#include "io/data_error.hpp"

namespace kcf::io {
namespace {

template <typename Call>
void naming(const std::filesystem::path& path, const Call& call) {
  try {
    call();
  } catch (const DataError& error) {
    fail("cannot write a video to ", path.string(), ": ", error.what());
  }
}

}  // namespace

VideoFile::VideoFile(std::filesystem::path path, double fps, cv::Size size)
    : path_(std::move(path)) {
  std::error_code reported_below;
  std::filesystem::create_directories(path_.parent_path(), reported_below);
  // Claiming a file creates it, so a new one is claimed only once the encoder has started.
  const auto claim = [&] {
    if (claim_.get() < 0 && std::filesystem::is_regular_file(path_, reported_below)) {
      claim_ = claim_output(path_);
    }
  };
  claim();
  naming(path_, [&] { writer_ = video_codecs().create(path_, fps, size); });
  claim();
}

void VideoFile::write(const cv::Mat& bgr, double time) {
  naming(path_, [&] { writer_->write(bgr, time); });
}

void VideoFile::close() {
  naming(path_, [&] { writer_->close(); });
}

}  // namespace kcf::io
