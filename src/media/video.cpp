#include "kcf/video.hpp"

#include <algorithm>
#include <cerrno>

#include "core/cores.hpp"
#include "core/cuda_module.hpp"
#include "core/gpu_stream.hpp"
#include "core/limits.hpp"
#include "core/pixels.hpp"
#include "files/file.hpp"
#include "media/footage.hpp"
#include "media/images/folder.hpp"
#include "media/images/image.hpp"
#include "media/video/address.hpp"

namespace kcf {
namespace io {
namespace {

/// Enough to keep ahead of a tracker, and few enough to keep their buffers small. The CPU still
/// checks each JPEG file's scan for a GPU, and needs more to keep up with that.
constexpr int kMostThreads = 8;
constexpr int kMostThreadsBesideGpu = 16;

}  // namespace

Decoders::Decoders(const VideoOptions& options) : VideoOptions(options) {
  require(device >= 0, "device must be 0 or more, got ", device);
  require(threads >= 0 && threads <= kMaxThreads, "threads must be in 0..", kMaxThreads, ", got ",
          threads);
  require(reconnect >= 0, "reconnect must be 0 seconds or more, got ", reconnect);
  try {
    if (decoder != Decoder::cpu && make_gpu_stream(device)) gpu = device;
  } catch (const Unavailable& error) {
    if (decoder == Decoder::cuda) throw;
    if (explain) tell(notify, "decoding on the CPU: ", error.what());
  }
  if (threads == 0) threads = std::min(usable_cores(), gpu ? kMostThreadsBesideGpu : kMostThreads);
}

void Decoders::report(std::string_view name, std::string_view obstacle) const {
  if (decoder == Decoder::cuda && !obstacle.empty()) {
    throw Unavailable(text("the decoder cuda cannot decode ", name, ": ", obstacle));
  }
  if (!explain) return;
  tell(notify, "decoding on the ", obstacle.empty() ? "GPU: " : "CPU: ", name,
       obstacle.empty() ? "" : ": ", obstacle);
}

std::unique_ptr<Footage> play(const std::string& word, const VideoOptions& options) {
  if (is_stream(word)) return play_video(word, options);
  if (!is_present(word)) fail_on_file("read", word, ENOENT);
  if (!is_sequence(word)) return play_video(word, options);
  const ImageFolder folder = find_images(word);
  return play_images(frames_in(folder, options.notify), options, folder.fps);
}

}  // namespace io

Picture::Picture(const cv::Mat& image) : Picture(std::make_shared<ImagePixels>(image)) { frame(); }

Picture::Picture(std::shared_ptr<const Pixels> pixels) : pixels_(std::move(pixels)) {}

Frame Picture::frame() const {
  require(pixels_ != nullptr, "this picture was moved from");
  Frame view = pixels_->frame();
  view.time_ = time;
  view.owner_ = pixels_.get();
  return view;
}

std::optional<int> Picture::device() const { return frame().owner()->gpu(); }

cv::Mat Picture::image() const { return io::converted(frame().owner()->image(), CV_8UC3); }

std::shared_ptr<std::uint8_t> Picture::device_image() const {
  require(device().has_value(), "the picture is not on a GPU");
  std::shared_ptr<std::uint8_t> image;
  KCF_CUDA(kcf_cuda_to_bgr)(frame(), device().value_or(0), image);
  return image;
}

Decoder parse_decoder(std::string_view name) {
  return parse_name<Decoder>(name, std::array{"auto", "cpu", "cuda"}, "decoder");
}

Video::Video(const std::string& source, const VideoOptions& options)
    : footage_(io::play(source, options)) {}
Video::Video(std::unique_ptr<io::Footage> footage) : footage_(std::move(footage)) {}
Video::Video(Video&& other) noexcept = default;
Video& Video::operator=(Video&& other) noexcept = default;
Video::~Video() = default;

io::Footage& Video::footage() const {
  require(footage_ != nullptr, "this video was moved from");
  return *footage_;
}

std::optional<Picture> Video::read() { return footage().next(); }
bool Video::ready(std::chrono::milliseconds patience) { return footage().ready(patience); }
bool Video::is_live() const { return footage().is_live(); }
std::size_t Video::size() const { return footage().size(); }
double Video::fps() const { return footage().fps(); }

}  // namespace kcf
