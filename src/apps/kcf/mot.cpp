#include <deque>
#include <utility>

#include "apps/kcf/mot_output.hpp"
#include "apps/kcf/mot_settings.hpp"
#include "apps/kcf/subcommands.hpp"
#include "apps/playback.hpp"
#include "apps/progress.hpp"
#include "core/clock.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "files/data_error.hpp"
#include "pipeline/blank_video.hpp"
#include "pipeline/listed_detections.hpp"

namespace kcf::apps {
namespace {

void shrink(Detector::Boxes& boxes, cv::Size2f fill) {
  if (fill == cv::Size2f(1, 1)) return;
  for (mot::Detection& found : boxes) {
    const cv::Point2f size(found.box.width * fill.width, found.box.height * fill.height);
    found.box = {(found.box.tl() + found.box.br() - size) / 2, cv::Size2f(size)};
  }
}

/// The videos and the detector that the flags name, as a pipeline.
class Run {
 public:
  Run(const MotSettings& settings, const io::OutputGuard& guard) : settings_(settings) {
    std::vector<Video> videos;
    for (std::size_t i = 0; i < settings.sources().size(); ++i) {
      frames_ += videos.emplace_back(open(i, guard)).size();
    }
    if (lists_.empty()) {
      names_ = model_.emplace(settings.detector).names();
      pipeline_ = Pipeline::detecting(
          std::move(videos), [this](const auto& pictures) { return detect(pictures); },
          settings.pipeline);
      return;
    }
    if (!settings.detector.names.empty()) names_ = read_class_names(settings.detector.names);
    kept_classes();
    pipeline_ = Pipeline::looking_up(
        std::move(videos),
        [this](const auto& picture, bool live) { return look_up(picture, live); },
        settings.pipeline);
  }

  Pipeline& pipeline() { return *pipeline_; }

  /// The frames to expect.
  std::size_t frames() const { return frames_; }

  ClassNames names() const { return names_.empty() ? classes_.names() : names_; }
  bool may_have_names() const { return reads_standard_input() || !names().empty(); }

  void warn_of_unknown_classes() const {
    if (!lists_.empty()) kept_classes(warn);
  }

  void warn_of_rows_past(std::size_t source, std::size_t frames) const {
    if (lists_.empty() || std::cmp_less(lists_[source].last_frame(), frames)) return;
    warn(text(lists_[source].name(), " goes on to frame ", lists_[source].last_frame() + 1,
              ", but there are only ", frames, " frames"));
  }

 private:
  bool reads_standard_input() const { return std::ranges::count(settings_.detections, "-") > 0; }

  Video open(std::size_t source, const io::OutputGuard& guard) {
    std::optional<Playback> playback;
    if (!settings_.inputs.empty()) {
      playback.emplace(settings_.inputs[source], guard, settings_.pipeline.video);
    }
    if (!settings_.detections.empty()) {
      ListingOptions options{.columns = settings_.columns,
                             .every = settings_.pipeline.every,
                             .cancelled = interrupted};
      options.min_score = settings_.detector.min_score.value_or(options.min_score);
      lists_.emplace_back(settings_.detections[source], options,
                          playback ? playback->images() : io::FrameList(), classes_);
    }
    if (playback) return playback->release();
    return blank_video(settings_.fps.value_or(io::kAssumedFps), [this, source](std::int64_t index) {
      return lists_[source].reaches(index);
    });
  }

  std::vector<Detector::Boxes> detect(const std::vector<Picture>& pictures) {
    std::vector<Detector::Boxes> found = model_->detect(pictures);
    for (Detector::Boxes& boxes : found) shrink(boxes, settings_.fill.value_or(model_->fill()));
    return found;
  }

  /// A table names only the classes that it has, and standard input may not have shown all yet.
  std::vector<int> kept_classes(const io::Notify& complain = nullptr) const {
    const ClassNames known = names();
    std::vector<int> ids;
    for (const std::string& name : settings_.detector.network.classes) {
      try {
        const bool is_free = names_.empty() && to_number(name);
        std::ranges::copy(class_ids({name}, is_free ? ClassNames() : known),
                          std::back_inserter(ids));
      } catch (const InvalidArgument& error) {
        if (!reads_standard_input() || !names_.empty()) throw;
        io::tell(complain, error.what());
      }
    }
    return ids;
  }

  std::optional<Found> look_up(const Picture& picture, bool is_live) {
    ListedDetections& list = lists_[picture.source];
    const int patience =
        std::max(settings_.pipeline.tracker.max_delay, PipelineOptions::kLiveDelay);
    std::optional<Found> found =
        is_live ? list.take_newest(picture.index, patience) : list.take(picture.index);
    if (found && !settings_.detector.network.classes.empty()) {
      std::erase_if(found->boxes, [kept = kept_classes()](const mot::Detection& one) {
        return std::ranges::count(kept, one.class_id) == 0;
      });
    }
    if (found && settings_.fill) shrink(found->boxes, *settings_.fill);
    return found;
  }

  const MotSettings& settings_;
  std::size_t frames_ = 0;
  ClassNames names_;
  io::ClassNumbers classes_;
  std::deque<ListedDetections> lists_;
  std::optional<ModelDetector> model_;
  std::optional<Pipeline> pipeline_;
};

void play(Run& run, MotOutput& output, bool shows_progress) {
  constexpr std::chrono::milliseconds kSlice(50);
  Progress progress(run.frames(), shows_progress);
  while (!interrupted()) {
    if (!run.pipeline().ready(kSlice)) continue;
    const std::optional<Tracked> frame = run.pipeline().read();
    if (!frame) break;
    output.write(*frame, run.names());
    progress.advance();
  }
}

void warn_of_oddities(const MotSettings& settings, Run& run, MotOutput& output) {
  run.warn_of_unknown_classes();
  for (std::size_t i = 0; i < settings.sources().size(); ++i) {
    const MotOutput::Tally& tally = output.tally(i);
    warn_if_interrupted(tally.frames, output.path(i));
    if (!interrupted()) run.warn_of_rows_past(i, tally.frames);
    if (tally.has_tracks) continue;
    warn(text("input ", i + 1, " gave no tracks: ",
              tally.has_detections ? "if its detector's scores are low, set --start-score"
                                   : "it has no detections"));
  }
  if (const std::int64_t skipped = run.pipeline().skipped_detections(); skipped > 0) {
    warn(text("detections that are empty, not finite or wholly outside the frame were skipped: ",
              skipped));
  }
}

}  // namespace

void run_mot(const Arguments& arguments) {
  const MotSettings settings = parse_mot_settings(arguments);
  check_input_count(settings.inputs.size(), settings.video_out.empty() ? 2 : 3);
  const io::OutputGuard guard = guard_mot_outputs(settings);
  Run run(settings, guard);
  MotOutput output(settings, run.may_have_names());
  defer_interrupts();
  try {
    play(run, output, !io::is_standard_output(settings.output));
  } catch (const InvalidArgument& error) {
    output.close();
    io::fail(error.what());  // bad data, not misuse
  } catch (const DataError&) {
    output.close();
    throw;
  }
  output.close();
  warn_of_oddities(settings, run, output);
}

}  // namespace kcf::apps
