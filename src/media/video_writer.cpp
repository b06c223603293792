#include <utility>

#include "files/data_error.hpp"
#include "kcf/video.hpp"
#include "media/draw.hpp"
#include "media/video/codecs.hpp"

namespace kcf {

class VideoWriter::Impl {
 public:
  Impl(std::filesystem::path path, const WriterOptions& options)
      : path_(std::move(path)), options_(options) {
    require(options.fps >= 0 && options.fps <= 1e6, "fps must be in 0..1000000, got ", options.fps);
  }

  void write(const Picture& picture, std::vector<io::Mark> marks) {
    require(!closed_, "the video ", path_.string(), " is closed");
    for (io::Mark& mark : marks) mark.result.id += options_.first_id;
    trails_.extend(marks, picture.size());
    if (!encoder_) create(picture);
    const cv::Mat canvas = io::annotated(picture.image(), marks, trails_);
    naming([&] { encoder_->write(canvas, picture.time); });
  }

  void close() {
    if (!std::exchange(closed_, true) && encoder_) naming([&] { encoder_->close(); });
  }

 private:
  void create(const Picture& first) {
    const io::VideoShape shape{first.size(), first.pixel_aspect,
                               options_.fps > 0 ? options_.fps : first.fps};
    naming([&] { encoder_ = io::video_codecs().create_encoder(path_, shape); });
  }

  template <typename Call>
  void naming(const Call& call) const {
    try {
      call();
    } catch (const DataError& error) {
      if (std::string_view(error.what()).starts_with("cannot write")) throw;  // and names the file
      io::fail("cannot write a video to ", path_.string(), ": ", error.what());
    }
  }

  std::filesystem::path path_;
  WriterOptions options_;
  io::Trails trails_;
  std::unique_ptr<io::Encoder> encoder_;
  bool closed_ = false;
};

VideoWriter::VideoWriter(const std::filesystem::path& path, const WriterOptions& options)
    : impl_(std::make_unique<Impl>(path, options)) {}
VideoWriter::VideoWriter(VideoWriter&& other) noexcept = default;
VideoWriter& VideoWriter::operator=(VideoWriter&& other) noexcept = default;
VideoWriter::~VideoWriter() = default;

VideoWriter::Impl& VideoWriter::impl() const {
  require(impl_ != nullptr, "this writer was moved from");
  return *impl_;
}

void VideoWriter::write(const Picture& picture) { impl().write(picture, {}); }

void VideoWriter::write(const Picture& picture, const std::vector<Result>& results) {
  impl().write(picture, io::marks_of(results));
}

void VideoWriter::write(const Picture& picture, const std::vector<mot::Track>& tracks,
                        const ClassNames& names) {
  impl().write(picture, io::marks_of(tracks, names));
}

void VideoWriter::close() { impl().close(); }

}  // namespace kcf
