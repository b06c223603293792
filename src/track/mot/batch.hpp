#pragma once

#include <map>

#include "track/mot/track_set.hpp"

namespace kcf::mot {

/// Takes all sources through a frame together, with one list for each of the engine's operations.
/// Its calls are those of `Tracker`.
class Batch {
 public:
  explicit Batch(const Options& options);

  void submit(const std::vector<Input>& inputs, Stream stream);
  const std::vector<Track>& collect();
  void remove_source(int source);

  std::int64_t skipped() const { return skipped_; }
  std::size_t size() const;
  const Options& options() const { return options_; }

  const Shell& shell() const { return shell_; }

  /// The source may be new.
  TrackSet& tracks_of(int source);

  /// Saves or loads all but the options.
  void transfer(const Archive& archive);

 private:
  void check(const Input& input) const;
  std::vector<float> frames_lost() const;
  void forget_longest_lost(std::vector<float> frames, std::size_t count);
  void start_filters();

  Shell shell_;
  Options options_;
  Scouts scouts_;
  std::map<int, TrackSet> sets_;  ///< By source.
  std::int64_t skipped_ = 0;

  // The call that is under way.
  std::vector<TrackSet*> current_;
  std::vector<TrackRecord*> starting_;
  std::vector<Target*> targets_;
  std::vector<Track> results_;
};

}  // namespace kcf::mot
