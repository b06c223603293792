#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kcf/detector.hpp"
#include "kcf/export.hpp"
#include "kcf/mot.hpp"
#include "kcf/video.hpp"

// Videos and a detector in, tracks out. docs/pipeline.md describes it.

namespace kcf {

struct PipelineOptions {
  /// With a live source, a `max_delay` of 0 stands for `kLiveDelay`.
  mot::Options tracker;
  static constexpr int kLiveDelay = 50;

  /// The detector runs on every Nth frame, from the first. With 0, on those that need it.
  int every = 0;

  /// Whether to look ahead in files, which gives better tracks some frames later.
  bool offline = false;

  /// For the sources that the pipeline opens. `automatic` decodes where the tracker runs. `notify`
  /// also hears of a source that fails while others go on.
  VideoOptions video;
};

/// The boxes that a detector found in the frame with that index.
struct Found {
  std::int64_t index = 0;
  std::vector<mot::Detection> boxes;
};

/// One frame with its answer.
struct Tracked {
  Picture picture;  ///< Its `source` is its place in the list of sources.
  std::vector<mot::Track> tracks;

  /// What the tracker was given with it, to which `Track::detection` refers. For a live source,
  /// that was found in an earlier frame.
  std::optional<Found> found;
};

/// Decodes, detects and tracks at the same time, each with the frames of all sources as a batch.
/// Files give the same result on every run. A live source's frames are answered at once, and the
/// detector's boxes are taken when they come. An object serves one thread at a time.
///
///     kcf::Pipeline pipeline({"street.mp4"}, kcf::Detector("yolo11n.onnx"));
///     while (const auto frame = pipeline.read()) count(frame->tracks);
class KCF_API Pipeline {
 public:
  /// Gives the boxes of each picture. It is called on one thread of the pipeline's own.
  using Detect = std::function<std::vector<Detector::Boxes>(const std::vector<Picture>&)>;

  /// Gives the boxes that have come from elsewhere for this picture, or for an earlier one of a
  /// live source. It is called for each picture, on the caller's thread.
  using Lookup = std::function<std::optional<Found>(const Picture&, bool is_live)>;

  /// Each source is what `Video` takes. They throw as that and `mot::Tracker` do.
  Pipeline(const std::vector<std::string>& sources, Detector detector,
           const PipelineOptions& options = {});
  Pipeline(const std::vector<std::string>& sources, Detect detect,
           const PipelineOptions& options = {});

  static Pipeline detecting(std::vector<Video> videos, Detect detect,
                            const PipelineOptions& options = {});
  static Pipeline looking_up(std::vector<Video> videos, Lookup lookup,
                             const PipelineOptions& options = {});

  Pipeline(Pipeline&& other) noexcept;
  Pipeline& operator=(Pipeline&& other) noexcept;

  /// Ends its threads, once the detector's call in progress has returned.
  ~Pipeline();

  /// Waits for the next frame of any source. Empty when all have ended. What the detector throws
  /// comes out here, and ends the run.
  /// @throws DataError once all sources have ended, if one could not be read to its end.
  std::optional<Tracked> read();

  /// Whether `read` would now return at once. Works for up to about `patience` towards that, and
  /// throws as `read` does.
  bool ready(std::chrono::milliseconds patience = {});

  /// Those of the `Detector`, if it was given one.
  const ClassNames& names() const;

  /// As that of `mot::Tracker`.
  std::int64_t skipped_detections() const;

 private:
  class Impl;

  explicit Pipeline(std::unique_ptr<Impl> impl);
  Impl& impl() const;

  std::unique_ptr<Impl> impl_;
};

}  // namespace kcf
