#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <opencv2/core/types.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "kcf/export.hpp"
#include "kcf/frame.hpp"
#include "kcf/load_options.hpp"
#include "kcf/options.hpp"
#include "kcf/result.hpp"
#include "kcf/stream.hpp"

// Multi-object tracking: cameras' frames and a detector's boxes in, tracks with stable ids out.
// docs/method/mot.md has the method.

namespace kcf::mot {

/// A box that a detector found, in pixels.
struct Detection {
  cv::Rect2f box;
  float score = 1;  ///< On the detector's own scale. Higher is surer.
  int class_id = 0;
};

/// The next frame of one source.
class Input {
 public:
  /// A frame on which the detector did not run.
  Input(int source_number, const Frame& pixels) : source(source_number), frame(pixels) {}

  /// A frame on which it ran. It may have found nothing.
  Input(int source_number, const Frame& pixels, std::vector<Detection> found,
        std::optional<double> seconds = std::nullopt)
      : source(source_number), frame(pixels), detections(std::move(found)), time(seconds) {}

  int source;   ///< In 0..65535.
  Frame frame;  ///< Empty to follow boxes alone.
  std::optional<std::vector<Detection>> detections;

  /// When the frame was taken, in seconds on any clock. Unset, it is that of a `Picture`.
  /// Without times, frames count as evenly spaced.
  std::optional<double> time;

  /// The detector saw this source's frame of that many updates ago. In 0..`Options::max_delay`.
  int delay = 0;
};

/// Where an object is in one frame.
class Track {
 public:
  TargetId id = 0;  ///< Unique across sources. Ids count up from 0 and are never reused.
  int source = 0;
  cv::Rect2f box;
  int class_id = 0;      ///< That most of its recent detections have named.
  float score = 0;       ///< Of its last detection.
  float confidence = 1;  ///< The tracker's own, as in `Result`.
  int detection = -1;    ///< Its index among this frame's detections, or -1 for none.
  cv::Point2f velocity;  ///< In the picture: pixels a second with times, else a frame.
  std::int64_t age = 0;  ///< Its source's frames since its first detection.
  float angle = 0;       ///< As in `Result`.

 private:
  // Keeps structured bindings and brace lists from fixing the number of members.
  [[maybe_unused]] char reserved_ = 0;
};

class KCF_API Options {
 public:
  Options();

  /// The correlation filter that each track has, and where it runs.
  kcf::Options filter;

  /// Detections that score at least this start tracks at once. The others
  /// only continue tracks. Minus infinity makes every detection count in full. Unset, the tracker
  /// suits itself to the detector's scores, as docs/mot.md describes.
  std::optional<float> start_score;

  /// A track gets its id and is reported from its Nth detection in a row. 1 or more.
  int min_detections = 1;

  /// The runs of the detector in a row that may miss a track before it is hidden. 0 or more.
  int max_misses = 1;

  /// The frames for which a hidden track may come back under its id. 0 or more.
  int max_lost_frames = 90;

  /// The most that an `Input::delay` may be. Each source keeps as many reduced frames.
  int max_delay = 0;

  /// Whether a track's box blends its detection with its motion and its filter, which takes out a
  /// detector's jitter. Without it, the box is the detection.
  bool smooth = true;

  /// Whether to make up for a camera's motion. That costs less than one more track.
  bool camera_motion = true;

  /// Whether to ignore classes in matching. Otherwise a track takes a detection of another class
  /// only right where it expects its own.
  bool match_across_classes = false;

  /// @throws InvalidArgument naming the first wrong setting. Trackers call it.
  void validate() const;
};

/// Follows everything that a detector sees in any number of videos, which are called sources. The
/// detector may run on any frames; correlation filters carry the tracks in between.
///
/// An object serves one thread at a time. A call that throws `InvalidArgument` changes nothing.
/// Between `submit` and `collect`, every other non-const call throws it.
class KCF_API Tracker {
 public:
  Tracker();

  /// @throws InvalidArgument for wrong options.
  /// @throws Unavailable if the back end cannot run here.
  explicit Tracker(const Options& options);

  Tracker(Tracker&& other) noexcept;
  Tracker& operator=(Tracker&& other) noexcept;
  ~Tracker();

  /// Takes the next frames of some sources as one batch, and waits for the answer, so they may be
  /// reused on return. A source may be new, and may change its size or format; those that are left
  /// out stand still. Returns the tracks of these sources that are not hidden, in the order of the
  /// inputs and then by rising id. They are valid until the next non-const call.
  /// @throws InvalidArgument if a source comes twice, a time is not finite, a delay reaches a frame
  /// that is not kept, a source's first boxes are normalised to 0..1, a frame is on the device and
  /// the back end is not, or tracks and detections together are more than 100,000.
  /// @throws OutOfMemory if the GPU is full. The tracks already there go on.
  const std::vector<Track>& update(const std::vector<Input>& inputs);

  /// Starts an update, as `MultiTracker::submit` does. The pixels must stay valid and unchanged
  /// until `collect` returns; `inputs` need not.
  void submit(const std::vector<Input>& inputs, Stream stream = nullptr);

  /// Finishes the update that `submit` started, and returns what `update` would.
  const std::vector<Track>& collect();

  /// Ends a source's tracks and frees their memory. Its number may then serve another video.
  void remove_source(int source);

  /// The detections so far that were not finite, had no area or lay wholly outside their frame.
  std::int64_t skipped_detections() const;

  /// The number of tracks, hidden ones included.
  std::size_t size() const;

  /// Those that it was made or loaded with.
  const Options& options() const;

  /// As those of `MultiTracker`.
  void save(std::ostream& out) const;
  static Tracker load(std::istream& in);
  static Tracker load(std::istream& in, const LoadOptions& where);

 private:
  class Impl;

  Impl& impl() const;

  std::unique_ptr<Impl> impl_;
};

}  // namespace kcf::mot
