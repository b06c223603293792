#include <algorithm>
#include <array>
#include <list>
#include <span>
#include <utility>

#include "core/parallel.hpp"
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

// A clip in one direction. Its runs exist while it is being played.
struct Leg {
  Leg(Clip& whole, Outcome& its_outcome, bool backwards, std::size_t sequence_end)
      : clip(&whole), outcome(&its_outcome), labels(whole.labels), first(whole.first) {
    if (!backwards) return;
    while (!labels.back()) labels.pop_back();
    std::ranges::reverse(labels);
    first = sequence_end - end();
  }

  std::size_t end() const { return first + labels.size(); }

  Clip* clip;
  Outcome* outcome;
  std::vector<Label> labels;
  std::size_t first;  // among the sequence's frames, in that direction
  std::vector<Run> runs;
};

// What one sequence may use.
struct Means {
  int threads;
  std::size_t trackers;  // at once, unless a single clip needs more
};

// Plays a sequence in one direction to all its clips, trackers and starts together. Each run has a
// tracker of its own, so that no target's figures depend on the others.
class Player {
 public:
  // Of `clips`, it plays those that have no error so far.
  Player(const Evaluation& evaluation, std::span<Clip> clips, std::span<Outcome> outcomes,
         bool backwards, Means means)
      : evaluation_(evaluation), backwards_(backwards), means_(means), fps_(clips[0].fps) {
    frames_.folder = clips[0].frames.folder;
    for (const Clip& clip : clips) {
      frames_.names.resize(std::max(frames_.size(), clip.first + clip.frames.size()));
      std::ranges::copy(clip.frames.names, &frames_.names[clip.first]);
    }
    if (backwards) frames_ = frames_.reversed();
    for (std::size_t i = 0; i < clips.size(); ++i) {
      if (outcomes[i].error.empty())
        waiting_.emplace_back(clips[i], outcomes[i], backwards, frames_.size());
    }
    waiting_.sort([](const Leg& a, const Leg& b) { return a.first < b.first; });
  }

  // Returns false if it was interrupted.
  bool play(const std::function<bool()>& go_on) {
    while (!waiting_.empty()) {
      try {
        if (!pass(go_on)) return false;
      } catch (const DataError& error) {
        // A frame that cannot be read costs the clips that have it.
        if (playing_.empty()) playing_.splice(playing_.end(), waiting_, waiting_.begin());
        for (const Leg& leg : playing_) leg.outcome->error = error.what();
        playing_.clear();
      }
    }
    return true;
  }

 private:
  // Plays from the first clip that waits, for as long as any is playing.
  bool pass(const std::function<bool()>& go_on) {
    const std::size_t first = waiting_.front().first;
    std::size_t end = waiting_.front().end();
    for (const Leg& leg : waiting_) end = leg.first <= end ? std::max(end, leg.end()) : end;
    VideoOptions reading = evaluation_.reading;
    reading.threads = thread_count(means_.threads);
    const auto footage = io::play_images(frames_.slice(first, end - first), reading, fps_, first);
    while (const std::optional<Picture> picture = footage->next()) {
      if (!std::ranges::all_of(playing_, [&](const Leg&) { return go_on(); })) return false;
      update(*picture);
      for (auto next = waiting_.begin();
           next != waiting_.end() && std::cmp_less_equal(next->first, picture->index);) {
        const auto leg = next++;
        if (std::cmp_not_equal(leg->first, picture->index) || is_full()) continue;
        if (!go_on()) return false;
        playing_.splice(playing_.end(), waiting_, leg);
        start(*picture);
      }
      playing_.remove_if([&](Leg& leg) {
        const bool ends = std::cmp_equal(leg.end(), picture->index + 1);
        if (ends) finish(leg);
        return ends;
      });
      if (playing_.empty()) break;
    }
    return true;
  }

  bool is_full() const {
    return !playing_.empty() &&
           (playing_.size() + 1) * playing_.front().runs.size() > means_.trackers;
  }

  // A clip's time counts from its own start.
  Frame frame_for(const Leg& leg, Picture picture) const {
    picture.time = static_cast<double>(picture.index - leg.first) / fps_;
    return picture;
  }

  // Starts the runs of the clip that has just joined.
  void start(const Picture& picture) {
    Leg& leg = playing_.back();
    for (std::size_t i = 0; i < evaluation_.contenders.size(); ++i) {
      const std::optional<Options>& options = evaluation_.contenders[i].options;
      for (int start = 0; options && start < evaluation_.starts; ++start) {
        leg.runs.push_back({i, start, Session(*options), {}});
      }
    }
    try {
      for (Run& run : leg.runs) {
        run.session.add(frame_for(leg, picture), 0,
                        jittered(leg.labels[0].value_or(cv::Rect2d()), run.start),
                        backwards_ ? "the last box" : "the first box");
        run.results.push_back(run.session.results()[0]);
      }
    } catch (const DataError& error) {
      leg.outcome->error = error.what();
      playing_.pop_back();
    }
  }

  void update(const Picture& picture) {
    std::vector<std::pair<Run*, Frame>> updates;
    for (Leg& leg : playing_) {
      for (Run& run : leg.runs) updates.emplace_back(&run, frame_for(leg, picture));
    }
    run_tasks(static_cast<int>(updates.size()), means_.threads, [&](int i) {
      const auto& [run, frame] = updates[i];
      run->session.update(frame);
      run->results.push_back(run->session.results()[0]);
    });
  }

  void finish(Leg& leg) const {
    Clip& clip = *leg.clip;
    for (Run& run : leg.runs) {
      Tally& tally = clip.tallies[run.contender];
      for (std::size_t i = 1; i < leg.labels.size(); ++i)
        tally.confidence.add(leg.labels[i], run.results[i]);
      std::vector<Label> boxes(run.results.size());
      std::ranges::transform(run.results, boxes.begin(), as_written);
      tally.scores.push_back(kcf::score(leg.labels, boxes));
      tally.timing.add(run.session.timing());
      if (backwards_ || run.start != 0) continue;
      clip.boxes[run.contender] = std::move(boxes);
      clip.results[run.contender] = std::move(run.results);
    }
    leg.outcome->finished = backwards_ == evaluation_.reversed;
  }

  const Evaluation& evaluation_;
  bool backwards_;
  Means means_;
  double fps_;
  io::FrameList frames_;    // without names where no clip lies
  std::list<Leg> waiting_;  // by their first frames
  std::list<Leg> playing_;
};

}  // namespace

void run_trackers(int jobs, Evaluation& evaluation, const std::function<bool()>& go_on) {
  std::vector<Clip>& clips = evaluation.clips;
  std::vector<std::span<Clip>> sequences;
  for (auto first = clips.begin(); first != clips.end(); first += std::ssize(sequences.back())) {
    sequences.emplace_back(first, std::find_if(first, clips.end(), [&](const Clip& clip) {
                             return clip.sequence != first->sequence;
                           }));
  }
  // Jobs that find no sequence of their own help with the others. The bound on trackers spares
  // memory, and leaves so many that decoding a frame again is a small part of their time.
  constexpr int kMostTrackers = 512;
  constexpr int kLeastShare = 32;
  const int at_once = std::clamp(static_cast<int>(sequences.size()), 1, jobs);
  const Means means{jobs / at_once,
                    static_cast<std::size_t>(std::max(kMostTrackers / at_once, kLeastShare))};

  std::vector<Outcome> outcomes(clips.size());
  const auto length = [&](std::size_t i) {
    std::size_t frames = 0;
    for (const Clip& clip : sequences[i]) frames += clip.labels.size();
    return frames;
  };
  for_each_in_parallel(sequences.size(), jobs, length, [&](std::size_t i) {
    const std::span own =
        std::span(outcomes).subspan(sequences[i].data() - clips.data(), sequences[i].size());
    const auto play = [&](bool backwards) {
      return Player(evaluation, sequences[i], own, backwards, means).play(go_on);
    };
    if (play(false) && evaluation.reversed) play(true);
  });
  keep_finished(clips, outcomes, evaluation.problems);
}

}  // namespace kcf
