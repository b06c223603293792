#include <algorithm>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "core/clock.hpp"
#include "files/file.hpp"
#include "media/footage.hpp"
#include "media/video/address.hpp"
#include "media/video/codecs.hpp"
#include "media/video/playlist.hpp"

namespace kcf::io {
namespace {

using Wall = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Kind = VideoInput::Kind;

/// Frames that wait for the tracker. A file's decoder then waits too, and a live source loses its
/// oldest. That has room for more, since a network delivers in bursts.
constexpr std::size_t kFileQueue = 4;
constexpr std::size_t kLiveQueue = 8;

/// A live source that is ahead of its time, as with each segment of HLS, waits for the tracker too.
/// That time runs a little fast, so that a delay is made up, and skips long pauses.
constexpr double kCatchingUp = 1.05;
constexpr double kLongestStep = 2;

/// The pause before connecting again doubles from the one to the other.
constexpr Seconds kFirstPause{0.1};
constexpr Seconds kLongestPause{2};

class VideoFootage : public Footage {
 public:
  VideoFootage(VideoInput input, std::string name, const VideoOptions& options, std::size_t skipped)
      : input_(std::move(input)), name_(std::move(name)), settings_(options), skipped_(skipped) {
    input_.threads = settings_.threads;
    input_.ignore_damage = settings_.ignore_damage;
    input_.cancelled = [this] { return stopping_.load(); };
    if (settings_.gpu) input_.gpu = make_gpu_stream(*settings_.gpu);
    input_.report = [this](std::string_view obstacle) { settings_.report(name_, obstacle); };
    input_.ca_file = settings_.ca_file.string();
    live_ = input_.kind != Kind::file;
    if (input_.kind == Kind::file) {
      files_.emplace([path = std::filesystem::absolute(input_.address)](const auto& visit) {
        for_each_part(path, visit);
      });
    }
    if (input_.kind != Kind::url && !input_.is_pipe) open();
    thread_ = std::thread([this] { run(); });
  }

  ~VideoFootage() override {
    change([&] { stopping_ = true; });
    thread_.join();
    if (dropped_ == 0) return;
    tell(settings_.notify, "dropped ", dropped_, " of the ", decoded_, " frames of ", name_,
         ", as they came faster than they were tracked");
  }

  std::optional<Picture> next() override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return has_news(); });
    if (queue_.empty()) {
      if (error_) std::rethrow_exception(error_);
      return std::nullopt;
    }
    Picture picture = std::move(queue_.front());
    queue_.pop_front();
    changed_.notify_all();
    return picture;
  }

  bool ready(std::chrono::milliseconds patience) override {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, patience, [&] { return has_news(); });
  }

  bool is_live() const override { return live_; }
  std::size_t size() const override { return size_; }
  double fps() const override { return fps_; }
  void hurry_to(std::size_t index) override { wanted_ = index; }

 private:
  bool has_news() const { return !queue_.empty() || ended_; }

  template <typename Change>
  void change(const Change& apply) {
    const std::lock_guard lock(mutex_);
    apply();
    changed_.notify_all();
  }

  void open() {
    try {
      reader_ = video_codecs().open_reader(input_);
    } catch (const DataError& error) {
      if (input_.kind == Kind::camera)
        throw Unavailable(text("cannot open ", name_, ": ", error.what()));
      fail("cannot read ", name_, " as a video: ", error.what());
    }
    live_ = reader_->is_live();
    size_ = std::max(reader_->frame_count(), skipped_) - skipped_;
    if (reader_->fps() > 0) fps_ = reader_->fps();
  }

  void run() {
    std::exception_ptr error;
    try {
      if (!reader_) open();
      decode();
    } catch (...) {
      error = std::current_exception();
    }
    change([&] {
      error_ = error;
      ended_ = true;
    });
  }

  void decode() {
    Clock clock(1 / fps_);
    last_arrival_ = Wall::now();
    while (!stopping_) {
      if (const std::size_t wanted = wanted_.exchange(0); wanted > decoded_) {
        for (const double timestamp : reader_->skip(decoded_, wanted)) {
          clock.advance(timestamp);
          ++decoded_;
        }
      }
      std::optional<DecodedFrame> frame = read(clock);
      if (!frame) break;
      last_arrival_ = Wall::now();
      Picture picture(std::move(frame->pixels));
      picture.source = settings_.source;
      picture.index = static_cast<std::int64_t>(decoded_);
      picture.time = clock.advance(frame->timestamp).time;
      if (reader_->fps() == 0) fps_ = 1 / std::clamp(clock.interval(), 1e-3, 1e3);
      picture.fps = fps_;
      picture.pixel_aspect = frame->pixel_aspect;
      if (decoded_++ >= skipped_) deliver(std::move(picture));
    }
    if (decoded_ <= skipped_) {
      fail("cannot read frame ", skipped_ + 1, " of ", name_, ": it has ", decoded_, " frames");
    }
  }

  [[noreturn]] void fail_at_frame(std::string_view cause) const {
    fail("cannot read frame ", decoded_ + 1, " of ", name_, ": ", cause);
  }

  std::optional<DecodedFrame> read(Clock& clock) {
    std::string cause = "the stream ended";
    try {
      std::optional<DecodedFrame> frame = reader_->read();
      if (frame || !live_) return frame;
    } catch (const DataError& error) {
      if (!live_) fail_at_frame(error.what());
      cause = error.what();
    }
    if (stopping_ || reader_->has_finished()) return std::nullopt;
    // A connection that was closed cannot be told from one that broke.
    const bool reconnects = settings_.reconnect > 0;
    tell(settings_.notify, "lost ", name_, " after frame ", decoded_, ": ", cause,
         reconnects ? "; reconnecting" : "");
    if (!reconnects) return std::nullopt;
    std::optional<DecodedFrame> frame = reconnect(cause);
    if (frame && !frame->resumes) clock.restart(Seconds(Wall::now() - last_arrival_).count());
    return frame;
  }

  /// The first frame of a new connection; empty if there is no more, or the footage is closed.
  std::optional<DecodedFrame> reconnect(std::string cause) {
    const Wall::time_point lost = Wall::now();
    for (Seconds pause = kFirstPause; sleep(pause); pause = std::min(2 * pause, kLongestPause)) {
      try {
        reader_->reopen();
        if (std::optional<DecodedFrame> frame = reader_->read()) {
          tell(settings_.notify, name_, " is back");
          return frame;
        }
      } catch (const DataError& error) {
        cause = error.what();
        if (reader_->has_finished()) fail_at_frame(cause);
      }
      if (reader_->has_finished()) break;
      if (Wall::now() - lost >= Seconds(settings_.reconnect)) {
        fail("cannot read frame ", decoded_ + 1, " of ", name_, ", after trying for ",
             settings_.reconnect, " s: ", cause);
      }
    }
    return std::nullopt;
  }

  /// False if the footage is closed meanwhile.
  bool sleep(Seconds pause) {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, pause, [&] { return stopping_.load(); });
  }

  void deliver(Picture picture) {
    std::unique_lock lock(mutex_);
    const double step = picture.time - std::exchange(last_time_, picture.time);
    due_ =
        queue_.empty() ? Wall::now() : due_ + Seconds(std::min(step, kLongestStep) / kCatchingUp);
    const auto has_room = [&] {
      return queue_.size() < (live_ ? kLiveQueue : kFileQueue) || stopping_;
    };
    if (!live_) {
      changed_.wait(lock, has_room);
    } else if (!changed_.wait_until(lock, due_, has_room)) {
      // The first frame stays, since the start boxes are in it.
      queue_.erase(queue_.begin() + (std::cmp_equal(queue_.front().index, skipped_) ? 1 : 0));
      ++dropped_;
    }
    queue_.push_back(std::move(picture));
    changed_.notify_all();
  }

  VideoInput input_;
  std::string name_;
  Decoders settings_;
  std::size_t skipped_;
  std::atomic<std::size_t> wanted_ = skipped_;  ///< A frame to try to skip to, or 0.
  std::optional<OpenInputs> files_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> live_ = false;
  std::atomic<std::size_t> size_ = 0;
  std::atomic<double> fps_ = kAssumedFps;

  // The thread's own.
  std::unique_ptr<VideoReader> reader_;
  Wall::time_point last_arrival_;
  double last_time_ = 0;

  /// When the newest frame would have come, at the video's own pace since the queue was empty.
  std::chrono::time_point<Wall, Seconds> due_;

  std::size_t decoded_ = 0;
  std::size_t dropped_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Picture> queue_;
  bool ended_ = false;
  std::exception_ptr error_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Footage> play_video(const std::string& word, const VideoOptions& options,
                                    std::size_t skipped) {
  VideoInput input;
  input.address = word;
  std::string name = word;
  if (is_url(word)) {
    check_scheme(word);
    input.kind = Kind::url;
    name = shown_input(word, options.source);
  } else if (const std::optional<std::string> device = camera_device(word)) {
    enable_cameras();
    input.kind = Kind::camera;
    input.address = *device;
    name = "camera " + word;
  } else {
    std::error_code error;
    input.is_pipe =
        std::filesystem::is_fifo(word, error) || std::filesystem::is_character_file(word, error);
  }
  if (!options.ca_file.empty()) {
    if (!is_file(options.ca_file)) fail_on_file("read", options.ca_file, ENOENT);
    note_input(options.ca_file);
  }
  return std::make_unique<VideoFootage>(std::move(input), std::move(name), options, skipped);
}

}  // namespace kcf::io
