#include "media/ffmpeg/muxer.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <utility>

#include "files/guard.hpp"

namespace kcf::io::ffmpeg {
namespace {

/// A growing file is brought up to date so often.
constexpr std::chrono::milliseconds kLongestUnkept{500};
constexpr int kMostUnkept = 25;

/// AVI has an empty slot for each frame of a pause, and FFmpeg writes no more than these.
constexpr std::int64_t kMostEmptySlots = 60'000;

}  // namespace

Muxer::Muxer(const std::filesystem::path& path, const AVOutputFormat& container, const Track& track,
             Layout layout)
    : layout_(layout), time_base_(track.time_base), rate_(track.rate) {
  std::error_code reported_below;
  std::filesystem::create_directories(path.parent_path(), reported_below);
  if ((container.flags & AVFMT_NOFILE) == 0) open_file(path);
  AVFormatContext* context = nullptr;
  check(avformat_alloc_output_context2(&context, &container, nullptr,
                                       file_address(draft_ ? draft_->place() : path).c_str()));
  context_.reset(context);
  context->pb = io_.get();
  context->opaque = this;
  context->io_open = open_part;
  stream_ = allocated(avformat_new_stream(context, nullptr));
  check(avcodec_parameters_copy(stream_->codecpar, &track.coding));
  stream_->codecpar->codec_tag = 0;
  stream_->time_base = time_base_;
  stream_->avg_frame_rate = rate_;
  stream_->sample_aspect_ratio = track.coding.sample_aspect_ratio;

  in_fragments_ = layout == Layout::growing && container.priv_class != nullptr &&
                  av_opt_find(context->priv_data, "movflags", nullptr, 0, 0) != nullptr;
  Dictionary options;
  // With its index first, a browser plays it while it loads.
  options.set("movflags", in_fragments_ ? "frag_custom+empty_moov+default_base_moof" : "faststart");
  options.set("hls_list_size", "0");
  check_call(avformat_write_header(context, options.get()));
}

void Muxer::open_file(const std::filesystem::path& path) {
  draft_.emplace(path);
  io_ = new_io(this, true);
  // FFmpeg's own writing would not give up on a full pipe at Ctrl-C.
  io_->write_packet = [](void* muxer, auto* bytes, int size) {
    const int file = static_cast<Muxer*>(muxer)->draft_->descriptor();
    for (int sent = 0; sent < size;) {
      const auto count = static_cast<int>(::write(file, bytes + sent, size - sent));
      if (count < 0) return AVERROR(errno);
      sent += count;
    }
    return size;
  };
  if (::lseek(draft_->descriptor(), 0, SEEK_CUR) < 0) return;
  io_->seekable = AVIO_SEEKABLE_NORMAL;
  io_->seek = [](void* muxer, std::int64_t offset, int whence) -> std::int64_t {
    return ::lseek(static_cast<Muxer*>(muxer)->draft_->descriptor(), offset, whence);
  };
}

/// For the images of a pattern, and the segments of a playlist.
int Muxer::open_part(AVFormatContext* context, AVIOContext** io, const char* url, int flags,
                     AVDictionary** options) {
  try {
    const bool is_file = std::string_view(url).starts_with("file:");
    if (is_file && (flags & AVIO_FLAG_WRITE) != 0) check_output(url + 5);
    return avio_open2(io, url, flags, nullptr, options);
  } catch (...) {
    static_cast<Muxer*>(context->opaque)->failure_ = std::current_exception();
    return AVERROR(EACCES);
  }
}

// After a failure, nothing more is written.
void Muxer::check_call(int code) {
  if (code >= 0 && io_) code = io_->error;
  if (code < 0 && !failure_) failure_ = std::make_exception_ptr(DataError(error_text(code)));
  if (failure_) std::rethrow_exception(failure_);
}

void Muxer::write(PacketPointer packet) {
  check_call(0);
  av_packet_rescale_ts(packet.get(), time_base_, stream_->time_base);
  if (held_) {
    packet->pts = std::max(packet->pts, held_->pts + 1);
    if (context_->oformat->name == std::string_view("avi")) {
      packet->pts = std::min(packet->pts, held_->pts + kMostEmptySlots);
    }
    store(packet->pts);
  }
  held_ = std::move(packet);
}

/// The packet that is held lasts until `end`.
void Muxer::store(std::int64_t end) {
  held_->stream_index = 0;
  held_->dts = held_->pts;
  held_->duration = end - held_->pts;
  check_call(av_write_frame(context_.get(), held_.get()));
  if (layout_ != Layout::growing || !draft_) return;
  if (++unkept_ < kMostUnkept && Clock::now() - kept_at_ < kLongestUnkept) return;
  check_call(av_write_frame(context_.get(), nullptr));
  avio_flush(io_.get());
  check_call(0);
  draft_->keep();
  unkept_ = 0;
  kept_at_ = Clock::now();
}

void Muxer::close() {
  check_call(0);
  const std::int64_t usual = av_rescale_q(1, av_inv_q(rate_), stream_->time_base);
  kept_at_ = {};
  if (held_) store(held_->pts + std::max<std::int64_t>(usual, 1));
  check_call(av_write_trailer(context_.get()));
  if (draft_) draft_->close();
}

}  // namespace kcf::io::ffmpeg
