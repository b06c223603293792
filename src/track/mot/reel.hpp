#pragma once

#include <map>

#include "track/mot/batch.hpp"
#include "track/mot/path.hpp"

namespace kcf::mot {

/// The last frames of one source with its tracks' paths, which it mends before it answers them.
class Reel {
 public:
  using Answers = std::deque<std::vector<Track>>;

  /// All must outlive it.
  Reel(Batch& batch, int source, TargetId& next_id, Answers& answers)
      : batch_(batch), set_(batch.tracks_of(source)), next_id_(next_id), answers_(answers) {}

  /// Follows the batch's update with that input.
  void record(const Input& input, std::shared_ptr<const void> keep);

  /// Answers all frames that wait.
  void finish() { answer(shots_.end()); }

 private:
  struct Return;

  void extend(Path& path, const TrackRecord& track);
  void look_back(std::vector<Return>& returns);
  bool is_real(const Path& path) const;
  bool shows(const Path& path, std::int64_t frame) const;
  void answer(std::int64_t end);
  void forget(std::int64_t end);

  Batch& batch_;
  const TrackSet& set_;
  TargetId& next_id_;
  Answers& answers_;
  Shots shots_;
  std::int64_t answered_ = 0;
  std::map<std::int64_t, Path> paths_;  ///< By their tracks' serial numbers.
};

}  // namespace kcf::mot
