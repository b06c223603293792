#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "core/clock.hpp"
#include "media/footage.hpp"
#include "media/video/address.hpp"
#include "media/video/codecs.hpp"

namespace kcf::io {
namespace {

using Wall = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Kind = VideoInput::Kind;

/// Frames that wait for the tracker. A file's decoder then waits too, and a live source loses its
/// oldest. That has room for more, since a network delivers in bursts.
constexpr std::size_t kFileQueue = 4;
constexpr std::size_t kLiveQueue = 8;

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
    if (input_.kind != Kind::url) open();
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
      std::optional<DecodedFrame> frame = read(clock);
      if (!frame) break;
      last_arrival_ = Wall::now();
      Picture picture(std::move(frame->pixels));
      picture.source = settings_.source;
      picture.index = static_cast<std::int64_t>(decoded_);
      picture.time = clock.advance(frame->timestamp).time;
      picture.fps = fps_;
      if (decoded_++ >= skipped_) deliver(std::move(picture));
    }
    if (decoded_ <= skipped_) {
      fail("cannot read frame ", skipped_ + 1, " of ", name_, ": it has ", decoded_, " frames");
    }
  }

  std::optional<DecodedFrame> read(Clock& clock) {
    std::string cause = "the stream ended";
    try {
      std::optional<DecodedFrame> frame = reader_->read();
      if (frame || !live_) return frame;
    } catch (const DataError& error) {
      if (!live_) fail("cannot read frame ", decoded_ + 1, " of ", name_, ": ", error.what());
      cause = error.what();
    }
    if (stopping_) return std::nullopt;
    // A connection that was closed cannot be told from one that broke.
    const bool reconnects = settings_.reconnect > 0;
    tell(settings_.notify, "lost ", name_, " after frame ", decoded_, ": ", cause,
         reconnects ? "; reconnecting" : "");
    if (!reconnects) return std::nullopt;
    std::optional<DecodedFrame> frame = reconnect(cause);
    clock.restart(Seconds(Wall::now() - last_arrival_).count());
    return frame;
  }

  /// The first frame of a new connection; empty if the footage is closed meanwhile.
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
      }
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
    if (!live_) changed_.wait(lock, [&] { return queue_.size() < kFileQueue || stopping_; });
    if (live_ && queue_.size() == kLiveQueue) {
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
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> live_ = true;
  std::atomic<std::size_t> size_ = 0;
  std::atomic<double> fps_ = kAssumedFps;

  // The thread's own.
  std::unique_ptr<VideoReader> reader_;
  Wall::time_point last_arrival_;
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
    name = without_password(word);
  } else if (const std::optional<std::string> device = camera_device(word)) {
    enable_cameras();
    input.kind = Kind::camera;
    input.address = *device;
    name = "camera " + word;
  }
  return std::make_unique<VideoFootage>(std::move(input), std::move(name), options, skipped);
}

}  // namespace kcf::io
