#include "io/frame_source.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "io/data_error.hpp"
#include "io/image.hpp"

namespace kcf::io {
namespace {

// Frame i is decoded into slot i % slots, once the reader is done with frame i - slots.
class ImageSource : public FrameSource {
 public:
  ImageSource(const FrameList& frames, int threads)
      : frames_(frames), slots_(threads > 0 ? threads + 2 : 1) {
    for (int i = 0; i < threads; ++i) {
      decoders_.emplace_back([this](const std::stop_token& stop) { decode_ahead(stop); });
    }
  }

 private:
  struct Slot {
    cv::Mat image;
    std::exception_ptr error;
    std::size_t ready_until = 0;  // one past the frame that it holds
  };

  cv::Mat* read(std::size_t index) override {
    if (index >= frames_.size()) return nullptr;
    Slot& slot = slots_[index % slots_.size()];
    if (decoders_.empty()) {
      reader_.read(frames_[index], slot.image);
      return &slot.image;
    }
    std::unique_lock lock(mutex_);
    released_ = index;
    slot_freed_.notify_one();
    slot_filled_.wait(lock, [&] { return slot.ready_until > index; });
    if (slot.error) std::rethrow_exception(slot.error);
    return &slot.image;
  }

  std::string name(std::size_t index) const override { return frames_[index].string(); }

  void decode_ahead(const std::stop_token& stop) {
    ImageReader reader;
    std::unique_lock lock(mutex_);
    const auto has_work = [&] {
      return claimed_ < std::min(frames_.size(), released_ + slots_.size());
    };
    while (slot_freed_.wait(lock, stop, has_work) && !stop.stop_requested()) {
      const std::size_t index = claimed_++;
      Slot& slot = slots_[index % slots_.size()];
      lock.unlock();
      try {
        reader.read(frames_[index], slot.image);
      } catch (...) {
        slot.error = std::current_exception();
      }
      lock.lock();
      slot.ready_until = index + 1;
      if (index == released_) slot_filled_.notify_one();
    }
  }

  const FrameList& frames_;
  ImageReader reader_;
  std::vector<Slot> slots_;
  std::mutex mutex_;
  std::condition_variable_any slot_freed_;
  std::condition_variable slot_filled_;
  std::size_t released_ = 0;  // the reader is done with the frames before this one
  std::size_t claimed_ = 0;
  std::vector<std::jthread> decoders_;  // last, so that they stop first
};

}  // namespace

const cv::Mat* FrameSource::next() {
  cv::Mat* frame = read(index_);
  if (frame == nullptr) return nullptr;
  if (index_ == 0) {
    first_size_ = frame->size();
    first_type_ = frame->type();
  } else if (frame->size() != first_size_ || frame->type() != first_type_) {
    match_first_frame(*frame, first_size_, first_type_, name(index_));
  }
  ++index_;
  return frame;
}

std::unique_ptr<FrameSource> open_images(const FrameList& frames, int threads) {
  return std::make_unique<ImageSource>(frames, threads);
}

void match_first_frame(cv::Mat& frame, cv::Size size, int type, const std::string& name) {
  if (frame.size() != size) {
    fail(name, " is ", frame.cols, "x", frame.rows, ", but the first frame is ", size.width, "x",
         size.height);
  }
  frame = converted(frame, type);
}

}  // namespace kcf::io
