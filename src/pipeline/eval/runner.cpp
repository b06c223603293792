#include <algorithm>
#include <array>
#include <utility>

#include "datasets/tables/result_format.hpp"
#include "pipeline/eval/evaluation.hpp"
#include "pipeline/eval/play_each.hpp"

namespace kcf {
namespace {

// Start 0 is the label. The next eight lie a pixel from it in each direction, then two pixels, ...
cv::Rect2d jittered(const cv::Rect2d& box, int start) {
  static const std::array<cv::Point2d, 8> kSteps{
      {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}}};
  if (start == 0) return box;
  const int ring = (start - 1) / 8 + 1;
  return box + kSteps[(start - 1) % 8] * ring;
}

// The box as a results file holds it, so that scoring that file gives the same figures.
Label as_written(const Result& result) {
  return io::parse_region(io::ResultStyle{io::Format::otb}.region(result));
}

// One tracker from one start.
struct Run {
  std::size_t contender;
  int start;
  Session session;
  std::vector<Result> results;
};

// Plays a clip once to every tracker and start, so that each frame is decoded once.
// Returns false if it was interrupted.
bool play(const Evaluation& evaluation, bool backwards, Clip& clip,
          const std::function<bool()>& go_on) {
  std::vector<Label> labels = clip.labels;
  if (backwards) {
    while (!labels.back()) labels.pop_back();
    std::reverse(labels.begin(), labels.end());
  }
  const io::FrameList frames =
      backwards ? clip.frames.slice(0, labels.size()).reversed() : clip.frames;
  const cv::Rect2d start_box = labels[0].value_or(cv::Rect2d());

  std::vector<Run> runs;
  for (std::size_t i = 0; i < evaluation.contenders.size(); ++i) {
    const std::optional<Options>& options = evaluation.contenders[i].options;
    for (int start = 0; options && start < evaluation.starts; ++start) {
      runs.push_back({i, start, Session(*options), {}});
    }
  }

  const auto footage = io::play_images(frames, evaluation.reading, clip.fps);
  while (const std::optional<Picture> picture = footage->next()) {
    if (!go_on()) return false;
    const std::size_t index = picture->index;
    const Frame frame = *picture;
    for (Run& run : runs) {
      if (index == 0) {
        run.session.add(frame, 0, jittered(start_box, run.start),
                        backwards ? "the last box" : "the first box");
      } else {
        run.session.update(frame);
        clip.tallies[run.contender].confidence.add(labels[index], run.session.results()[0]);
      }
      run.results.push_back(run.session.results()[0]);
    }
  }

  for (Run& run : runs) {
    std::vector<Label> boxes(run.results.size());
    std::ranges::transform(run.results, boxes.begin(), as_written);
    clip.tallies[run.contender].scores.push_back(kcf::score(labels, boxes));
    clip.tallies[run.contender].timing.add(run.session.timing());
    if (backwards || run.start != 0) continue;
    clip.boxes[run.contender] = std::move(boxes);
    clip.results[run.contender] = std::move(run.results);
  }
  return true;
}

}  // namespace

void run_trackers(int jobs, Evaluation& evaluation, const std::function<bool()>& go_on) {
  play_each(evaluation.clips, jobs, evaluation.problems, [&](Clip& clip) {
    return play(evaluation, false, clip, go_on) &&
           (!evaluation.reversed || play(evaluation, true, clip, go_on));
  });
}

}  // namespace kcf
