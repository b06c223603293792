#include <cstdio>
#include <optional>

#include "apps/kcf_vot/input.hpp"
#include "apps/kcf_vot/modes.hpp"
#include "apps/kcf_vot/summary.hpp"
#include "apps/kcf_vot/viewer.hpp"
#include "apps/progress.hpp"
#include "core/text.hpp"
#include "io/draw.hpp"
#include "io/video_file.hpp"

namespace kcf::apps {
namespace {

// The files that get every frame. They are created with the first results, so that a run that
// cannot start leaves those of an earlier run.
class Recorder {
 public:
  Recorder(const Settings& settings, const Input& input) : settings_(settings), input_(input) {}

  void write(const cv::Mat& frame, std::size_t index, const std::vector<Result>& results) {
    if (!boxes_) boxes_.emplace(input_.output());
    boxes_->write(settings_.style.lines(index, results));
    if (settings_.video_out.empty()) return;
    if (!video_) video_.emplace(settings_.video_out, input_.fps(), frame.size());
    video_->write(io::annotated(frame, results));
  }

  void close() {
    if (boxes_) boxes_->close();
    if (video_) video_->close();
  }

 private:
  const Settings& settings_;
  const Input& input_;
  std::optional<io::OutputFile> boxes_;
  std::optional<io::VideoFile> video_;
};

void print_debug_line(std::size_t index, double seconds, const std::vector<Result>& results) {
  std::string line = text("frame ", index, ": ", io::fixed(1000 * seconds, 3), " ms");
  for (const Result& result : results) {
    line += text("; #", result.id, " box ", io::ResultStyle{io::Format::otb}.region(result),
                 " angle ", io::rounded(result.angle, 1), " confidence ",
                 io::confidence_text(result), " ", io::status_text(result));
  }
  std::fprintf(stderr, "%s\n", line.c_str());
}

void compare_with_labels(const Input& input, std::size_t index, const Session& session,
                         Summary& summary) {
  for (const io::Target& target : input.targets()) {
    if (input.labelled() && index >= target.first && index < target.end()) {
      summary.compare(target.labels[index - target.first], session.find(target.id));
    }
  }
}

// Returns the number of frames done, and whether the input came to its end.
std::pair<std::size_t, bool> track_frames(const Settings& settings, Input& input, Session& session,
                                          Summary& summary) {
  const std::vector<io::Target>& targets = input.targets();
  Viewer viewer(settings, session, targets.empty() ? 0 : targets.back().id + 1);
  Recorder recorder(settings, input);
  Progress progress(input.frames().size(), !settings.debug && input.output() != "-");

  std::size_t index = 0;
  bool going = true;
  for (const cv::Mat* frame = nullptr; going && (frame = input.frames().next()) != nullptr;
       ++index) {
    viewer.before_update(*frame);
    const double before = session.timing().seconds;
    session.advance(*frame, index, targets);
    going = viewer.after_update(*frame, index) && !interrupted();
    if (!going && index == 0 && session.results().empty()) break;  // no box was drawn

    recorder.write(*frame, index, session.results());
    compare_with_labels(input, index, session, summary);
    if (settings.debug)
      print_debug_line(index, session.timing().seconds - before, session.results());
    progress.advance();
  }
  recorder.close();
  viewer.close();
  return {index, going};
}

}  // namespace

void track(const Settings& settings) {
  Input input(settings);
  Session session(settings.options);
  Summary summary;
  defer_interrupts();
  const auto [frames, ended] = track_frames(settings, input, session, summary);

  if (interrupted()) {
    warn(text("interrupted; the boxes of ", frames, " frames are in ", input.output().string()));
  } else if (ended && frames + 1 < input.frames().size()) {  // containers round the count
    warn(text("the video claims ", input.frames().size(), " frames, but only ", frames,
              " could be read"));
  }
  const std::string line = summary.line(session.timing());
  if (input.output() != "-") return print(line);
  std::fputs(line.c_str(), stderr);
}

}  // namespace kcf::apps
