#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "datasets/sequence.hpp"
#include "kcf/pipeline.hpp"
#include "pipeline/eval/mot_scores.hpp"

namespace kcf {

/// One column of the comparison: a tracker to run, or a folder of results to score.
struct MotContender {
  std::string name;
  std::filesystem::path results;  ///< Empty for a tracker.
  PipelineOptions options{};
  bool boxes_only = false;
  std::vector<std::string> flags{};  ///< That give the options to `kcf mot`.
};

/// How a contender did on one sequence, or on several.
struct MotOutcome {
  MotTally tally;
  std::string rows;  ///< A tracker's, as `kcf mot` writes them.
};

/// A sequence in MOTChallenge's layout.
struct MotClip {
  std::string name;
  io::SequenceFiles files;
  std::filesystem::path folder;
  BoxesByFrame labels;
  std::vector<MotOutcome> outcomes;  ///< By contender.

  std::filesystem::path detections() const { return folder / "det/det.txt"; }
  std::filesystem::path file_in(const std::filesystem::path& results) const {
    return results / (name + ".txt");
  }

  /// The one video in its folder, or else the folder, for its images.
  std::filesystem::path footage() const;
};

/// What `kcf eval --mot` is to do, and what it found.
struct MotEvaluation {
  /// Fills in `clips` with their labels.
  /// @throws DataError if the data set has no sequence.
  void load();

  /// Runs and scores the contenders on `jobs` threads, which call `go_on` at each frame. Once that
  /// is false, only the clips that were finished remain.
  void run(int jobs, const std::function<bool()>& go_on);

  /// A contender's counts over all clips.
  MotTally pooled(std::size_t contender) const;

  std::string dataset;
  std::vector<MotContender> contenders;
  std::vector<MotClip> clips;

  /// Why each sequence that is not among the clips was left out.
  std::vector<std::string> problems;
};

std::string text_report(const MotEvaluation& evaluation);
std::string json_report(const MotEvaluation& evaluation);
std::string html_report(const MotEvaluation& evaluation);

}  // namespace kcf
