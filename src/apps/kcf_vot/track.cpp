#include <algorithm>
#include <cstdio>

#include "apps/kcf_vot/input.hpp"
#include "apps/kcf_vot/modes.hpp"
#include "apps/kcf_vot/summary.hpp"
#include "apps/kcf_vot/viewer.hpp"
#include "apps/progress.hpp"
#include "apps/recorder.hpp"
#include "core/text.hpp"
#include "io/numbers.hpp"

namespace kcf::apps {
namespace {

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
  Viewer viewer(settings, session,
                targets.empty() ? 0 : std::max<TargetId>(targets.back().id + 1, 1));
  Recorder recorder(input.output(), settings.style, settings.video_out, input.fps());
  Progress progress(input.frames().size(),
                    !settings.debug && !io::is_standard_output(input.output()));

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
    viewer.save_boxes();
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

  if (ended || interrupted()) warn_if_cut_short(frames, input.frames().size(), input.output());
  const std::string line = summary.line(session.timing());
  if (!io::is_standard_output(input.output())) return print(line);
  std::fputs(line.c_str(), stderr);
}

}  // namespace kcf::apps
