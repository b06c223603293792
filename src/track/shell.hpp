#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/clock.hpp"
#include "engine/canvas.hpp"
#include "track/camera_motion.hpp"
#include "track/long_term/long_term.hpp"

namespace kcf {

/// `make_recipe`, with the belief that was fitted for the preset.
Recipe believing_recipe(const Options& options);

/// What every tracker knows of one video.
struct Source {
  static constexpr int kNoFrame = -1;

  /// Has the update measure the motion of its camera. Otherwise its scene is forgotten.
  void watch_camera() {
    thumbnail = camera.look(frame, size);
    expected = camera.expected();
  }

  /// Readies one of its targets for a search of its frame, and scales it to that frame's size. A
  /// target that is `doubted` learns nothing.
  void aim(Target& target, bool doubted = false) const {
    target.rescale(extent_of(size));
    target.job.frame = frame;
    target.job.doubted = doubted;
    target.job.rate = doubted ? 0 : 1;
  }

  cv::Size size;  ///< Of its last frame; empty if that had no pixels.
  PixelFormat format = PixelFormat::bgr8;
  Clock clock;
  CameraMotion camera;

  // The update that is under way.
  bool offered = false;
  int frame = kNoFrame;  ///< Among the engine's.
  Clock::Tick tick;
  std::optional<Patch> thumbnail;
  Similarity expected;  ///< The picture's motion, as it was expected before the frame was seen.
};

/// What all trackers share around their engine: sources, time, the camera's motion, ids, long-term
/// tracking and saving. The tracker owns the targets, and lends them for an update, which goes
/// through the calls from `begin` to `collect` in their order.
class Shell {
 public:
  /// Unless its tracker `reads_beliefs`, targets have them only for long-term tracking.
  Shell(const Options& options, bool reads_beliefs);

  /// With paths that hold in any working directory.
  const Options& options() const { return options_; }
  Engine& engine() const { return *engine_; }

  TargetId next_id() const { return next_id_; }
  TargetId take_id() noexcept { return next_id_++; }
  void restart_ids() noexcept { next_id_ = 0; }

  /// It may be new, and stays in place until it is removed.
  /// @throws InvalidArgument unless a source may have that number.
  Source& source(int number);
  void remove_source(int number) noexcept;

  /// @throws InvalidArgument between `submit` and `collect`.
  void require_idle(const char* call) const;

  /// Makes sure that an update of so many targets will not allocate.
  void reserve(std::size_t targets, std::size_t new_models);

  void begin(const char* call);

  /// `frame` as the engine reads it.
  /// @throws InvalidArgument if it cannot.
  Frame readable(const Frame& frame) const;

  /// Adds a source's next frame to the update, and changes nothing that lasts.
  /// @throws InvalidArgument if the frame or its time will not do, or the source has one already.
  Source& offer(int number, const Frame& frame, std::optional<double> time) {
    return offer(number, &frame, time);
  }

  /// The same, with null for a frame without pixels.
  Source& offer(int number, const Frame* frame, std::optional<double> time);

  /// Moves those sources on to their frames.
  void advance();

  /// Has the update copy patches out of its frames. Returns the number of the first.
  std::size_t sample(std::span<const SampleJob> jobs);

  /// The pixels of the patch with that number, from `collect` until the next update.
  const Pixel* sampled(std::size_t number) const {
    return samples_[watched_.size() + number].pixels;
  }

  /// Has the update track a target that its source has aimed.
  void list(Target& target) { listed_.push_back(&target); }
  std::size_t listed() const { return listed_.size(); }

  void submit(Stream stream);
  void collect();

  /// Learns targets that have begun, from the engine's frames. It may not have waited.
  void start(TargetList targets);

  /// Save or load all but the options, the sources and the targets; and one source.
  void transfer(const Archive& archive);
  void transfer(const Archive& archive, Source& source);

 private:
  struct Offer {
    int number;
    std::optional<double> time;
  };

  JobList jobs_of(TargetList targets);

  Options options_;
  std::unique_ptr<Engine> engine_;
  Canvas canvas_;
  std::optional<LongTerm> long_term_;
  std::vector<std::unique_ptr<Source>> sources_;
  TargetId next_id_ = 0;

  // The update that is under way.
  std::vector<Frame> frames_;
  std::vector<Offer> offers_;
  std::vector<Target*> listed_;
  std::vector<Job*> jobs_;
  std::vector<Source*> watched_;
  std::vector<SampleJob> samples_;
  bool submitted_ = false;
};

}  // namespace kcf
