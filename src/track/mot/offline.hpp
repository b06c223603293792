#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "kcf/mot.hpp"

namespace kcf::mot {

/// Tracks with hindsight, for videos that may be looked ahead in. A frame is answered when at most
/// `kWindow` frames of its source wait, or its source has finished. docs/method/mot.md has the
/// method.
class KCF_API OfflineTracker {
 public:
  static constexpr int kWindow = 80;

  explicit OfflineTracker(const Options& options);
  OfflineTracker(OfflineTracker&& other) noexcept;
  OfflineTracker& operator=(OfflineTracker&& other) noexcept;
  ~OfflineTracker();

  /// As `Tracker::update`, but with no delays. `keep[i]` keeps the pixels of `inputs[i]` alive for
  /// as long as they are needed.
  void push(const std::vector<Input>& inputs, const std::vector<std::shared_ptr<const void>>& keep);

  /// Says that a source has no more frames. Its number may then serve another video.
  void finish(int source);

  /// The tracks of a source's oldest unanswered frame, once they are final.
  std::optional<std::vector<Track>> pop(int source);

  std::int64_t skipped_detections() const;

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace kcf::mot
