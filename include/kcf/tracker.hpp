#pragma once

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <utility>
#include <vector>

#include "kcf/export.hpp"
#include "kcf/frame.hpp"
#include "kcf/load_options.hpp"
#include "kcf/options.hpp"
#include "kcf/result.hpp"
#include "kcf/stream.hpp"

namespace kcf {

/// What a search sees, for display. There is one entry per scale and angle searched.
struct Inspection {
  std::vector<cv::Mat> patches;    ///< The resampled search windows, CV_8UC3.
  std::vector<cv::Mat> responses;  ///< The filter's response over those windows, CV_32FC1.
};

/// Follows any number of targets through one or several videos, which are called sources and
/// numbered from 0. An object serves one thread at a time; separate objects are independent.
///
/// A bare frame must have the size and format of its source's earlier ones. A `Picture` may have
/// others, and the targets are then scaled to it.
///
/// A call that throws `InvalidArgument` changes nothing. Between `submit` and `collect`, every
/// other non-const call throws it.
class KCF_API MultiTracker {
 public:
  /// Sources' numbers, each with its next frame.
  using SourceFrames = std::vector<std::pair<int, Frame>>;

  MultiTracker();

  /// @throws InvalidArgument for wrong options.
  /// @throws Unavailable if the back end cannot run here.
  explicit MultiTracker(const Options& options);

  MultiTracker(MultiTracker&& other) noexcept;
  MultiTracker& operator=(MultiTracker&& other) noexcept;
  ~MultiTracker();

  /// Learns the target in `box` of `frame`, and waits, so `frame` may be reused on return.
  /// @throws InvalidArgument if the box is not finite, has no area or is wholly outside the frame,
  /// if the frame's size or format differs from that of the source's other targets, or if there
  /// are 100,000 targets already.
  /// @throws OutOfMemory if the GPU is full. The other targets go on.
  TargetId add(const Frame& frame, const cv::Rect2f& box, int source = 0);

  /// The same for many boxes as one batch. Returns their ids. If it throws, none was added.
  std::vector<TargetId> add_many(const Frame& frame, const std::vector<cv::Rect2f>& boxes,
                                 int source = 0);

  /// Moves a target to a detector's box, for the next update to start from. It keeps its id and
  /// its model, and is no longer lost. The model is stretched to the box, which mends a size that
  /// drifted; to change which part of the object the box covers, add it anew.
  /// @throws InvalidArgument for an unknown id, or a box that `add` would refuse.
  void correct(TargetId id, const cv::Rect2f& box);

  /// @throws InvalidArgument for an unknown id.
  void remove(TargetId id);

  /// Finds every target in `frame` and waits for the answer, so `frame` may be reused on return.
  /// Does not allocate, except once after the targets or the kind of upload changed, and while
  /// `long_term` checks or searches for a target. The results are in the order of adding, and valid
  /// until the next non-const call.
  /// @throws InvalidArgument if the frame's size or format differs from the first frame's, or if
  /// it is on the device and the back end is not.
  const std::vector<Result>& update(const Frame& frame);

  /// The same for several sources in one batch: `frames[s]` is the next frame of source `s`.
  /// It is a template only so that a `cv::Mat`, which also converts to a vector, takes the other.
  template <typename = void>
  const std::vector<Result>& update(const std::vector<Frame>& frames) {
    submit(frames);
    return collect();
  }

  /// The same for only those sources that have a new frame, in any order. The targets of the others
  /// stand still: they repeat their last results, and go on from there with their next frame.
  /// @throws InvalidArgument also if a source with targets comes twice.
  const std::vector<Result>& update_sources(const SourceFrames& frames);

  /// Starts an update. On a GPU it is queued on `stream` (null: the tracker's own) and the call
  /// does not wait for it. The pixels must stay valid and unchanged until `collect` returns.
  void submit(const Frame& frame, Stream stream = nullptr);
  template <typename = void>
  void submit(const std::vector<Frame>& frames, Stream stream = nullptr) {
    submit_frames(frames, stream);
  }
  void submit_sources(const SourceFrames& frames, Stream stream = nullptr);

  /// Waits for the update that `submit` started, and returns what `update` would.
  const std::vector<Result>& collect();

  /// Shows what the next update would see of a target in `frame`, without changing the target.
  Inspection inspect(const Frame& frame, TargetId id);

  /// The number of targets.
  std::size_t size() const;

  /// Those that it was made or loaded with.
  const Options& options() const;

  /// Writes the options and all that the tracker has learnt to a binary stream, and flushes it.
  /// @throws InvalidArgument between `submit` and `collect`.
  /// @throws Error if the stream fails.
  void save(std::ostream& out) const;

  /// Reads what `save` wrote, in this or an earlier version, and nothing after it. On the same back
  /// end and hardware, the tracker goes on exactly as the saved one would have.
  /// @throws InvalidArgument if the input is cut short, damaged, newer or of another class.
  /// @throws Unavailable if its back end cannot run here.
  static MultiTracker load(std::istream& in);

  /// The same on another back end, device or number of threads.
  static MultiTracker load(std::istream& in, const LoadOptions& where);

 private:
  friend class Tracker;
  class Impl;

  /// Replaces all targets by one with the id 0.
  void restart(const Frame& frame, const cv::Rect2f& box);

  /// `kind` is the name of the class that saves or loads.
  void save_as(const char* kind, std::ostream& out) const;
  static MultiTracker load_as(const char* kind, std::istream& in, const LoadOptions& where);

  void submit_frames(const std::vector<Frame>& frames, Stream stream);
  Impl& impl() const;

  std::unique_ptr<Impl> impl_;
};

/// Follows one target: a `MultiTracker` of one, whose calls it mirrors. The result's id is 0.
class KCF_API Tracker {
 public:
  Tracker() = default;
  explicit Tracker(const Options& options) : many_(options) {}

  /// Starts on the target in `box`, and forgets any earlier target and frame size.
  void init(const Frame& frame, const cv::Rect2f& box);

  /// These throw `InvalidArgument` before `init`.
  Result update(const Frame& frame);
  void correct(const cv::Rect2f& box);
  Inspection inspect(const Frame& frame);

  const Options& options() const { return many_.options(); }

  /// These also work before `init`.
  void save(std::ostream& out) const;
  static Tracker load(std::istream& in);
  static Tracker load(std::istream& in, const LoadOptions& where);

 private:
  Tracker(std::in_place_t /*tag*/, MultiTracker many) : many_(std::move(many)) {}

  MultiTracker& started(const char* call);

  MultiTracker many_;
};

}  // namespace kcf
