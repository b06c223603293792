#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "datasets/score.hpp"
#include "datasets/sequence.hpp"
#include "media/footage.hpp"
#include "pipeline/session.hpp"

namespace kcf {

/// One column of the comparison: a tracker to run, or a folder of results to score.
struct Contender {
  std::string name;
  std::optional<Options> options;
  std::filesystem::path results;
  std::vector<std::string> flags{};  ///< That give the options on the command line.
};

/// The figures of one or more runs.
struct Tally {
  std::vector<Score> scores;
  io::ConfidenceScore confidence;
  Timing timing;

  Score score() const { return kcf::mean(scores); }
};

/// One target of one sequence, from its first box on, and how each contender did on it.
struct Clip {
  std::string name;
  std::string sequence;   ///< The name of the one that it is in.
  std::size_t first = 0;  ///< Its first frame in the sequence.
  io::FrameList frames;   ///< Empty if only results are scored and the images are not there.
  std::vector<Label> labels;
  std::size_t first_image = 0;  ///< As `io::first_image`, but the clip's.
  double fps = 0;

  /// By contender: the figures of all runs, and the boxes of the forward run from the exact start.
  std::vector<Tally> tallies;
  std::vector<std::vector<Label>> boxes;

  /// By contender, if it is a tracker: the results that `boxes` come from.
  std::vector<std::vector<Result>> results;

  /// Where a folder of results has this clip's.
  std::filesystem::path file_in(const std::filesystem::path& folder) const {
    return folder / (name + ".txt");
  }
};

/// What `kcf eval` is to do, and what it found.
struct Evaluation {
  std::string dataset;
  std::vector<Contender> contenders;
  int starts = 1;
  bool reversed = false;
  VideoOptions reading;

  std::vector<Clip> clips;

  /// Why each sequence that is not among the clips was left out.
  std::vector<std::string> problems;

  bool runs_a_tracker() const;

  /// A contender's figures over all clips, each with the same weight in the scores.
  Tally total(std::size_t contender) const;
};

/// Fills in `clips` from the sequences, and scores the contenders that are folders of results.
void load_clips(const std::vector<io::SequenceFiles>& sequences, Evaluation& evaluation);

/// Runs the contenders that are trackers, on `jobs` threads, which call `go_on` at each frame of
/// each clip. Once that is false, only the clips that were finished remain.
void run_trackers(int jobs, Evaluation& evaluation, const std::function<bool()>& go_on);

}  // namespace kcf
