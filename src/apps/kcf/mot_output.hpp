#pragma once

#include <deque>
#include <future>
#include <optional>

#include "apps/kcf/mot_settings.hpp"
#include "apps/recorder.hpp"
#include "datasets/output_guard.hpp"
#include "pipeline/worker.hpp"

namespace kcf::apps {

/// Keeps all that `kcf mot` will write off what it reads.
io::OutputGuard guard_mot_outputs(const MotSettings& settings);

/// The files of `kcf mot`. Videos are drawn and encoded on another thread.
class MotOutput {
 public:
  /// `has_names` adds a column to the CSV.
  MotOutput(const MotSettings& settings, bool has_names);

  void write(const Tracked& frame, const ClassNames& names);
  void close();

  /// Of one source so far.
  struct Tally {
    std::size_t frames = 0;
    bool has_detections = false;
    bool has_tracks = false;
  };

  const Tally& tally(std::size_t source) const { return sources_[source].tally; }
  const std::filesystem::path& path(std::size_t source) { return boxes(source).path(); }

 private:
  struct Source {
    std::optional<BoxesFile> boxes;
    std::optional<VideoWriter> video;
    Tally tally;
  };

  BoxesFile& boxes(std::size_t source) { return csv_ ? *csv_ : *sources_[source].boxes; }
  void await_drawing(std::size_t left);

  bool has_names_;
  std::optional<BoxesFile> csv_;
  std::deque<Source> sources_;
  std::deque<std::future<void>> drawing_;
  Worker<void> drawer_;
};

}  // namespace kcf::apps
