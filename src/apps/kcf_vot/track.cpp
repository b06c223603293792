#include <algorithm>
#include <cstdio>

#include "apps/kcf_vot/input.hpp"
#include "apps/kcf_vot/modes.hpp"
#include "apps/kcf_vot/summary.hpp"
#include "apps/kcf_vot/viewer.hpp"
#include "apps/playback.hpp"
#include "apps/progress.hpp"
#include "apps/recorder.hpp"
#include "core/text.hpp"
#include "datasets/tables/cells.hpp"

namespace kcf::apps {
namespace {

void print_debug_line(std::size_t index, double seconds, const std::vector<Result>& results) {
  std::string line = text("frame ", index, ": ", fixed(1000 * seconds, 3), " ms");
  for (const Result& result : results) {
    line += text("; #", result.id, " box ", io::ResultStyle{io::Format::otb}.region(result),
                 " angle ", rounded(result.angle, 1), " confidence ", io::confidence_text(result),
                 " ", io::status_text(result));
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

// Returns the number of frames done.
std::size_t track_frames(const Settings& settings, Input& input, Session& session,
                         Summary& summary) {
  const std::vector<io::Target>& targets = input.targets();
  io::Footage& footage = input.footage();
  Viewer viewer(settings, session,
                targets.empty() ? 0 : std::max<TargetId>(targets.back().id + 1, 1));
  BoxesFile boxes(input.output(), settings.style.heading());
  auto video = annotated_video(settings.video_out, settings.style.format);
  Progress progress(footage.size(), !settings.debug && !io::is_standard_output(input.output()));

  std::size_t done = 0;
  std::size_t first = 0;
  for (bool going = true; going; ++done) {
    const std::optional<Picture> picture = await_picture(footage);
    if (!picture) break;
    if (done == 0) first = picture->index;
    const std::size_t index = picture->index - first;
    const Frame frame = picture->frame();
    viewer.before_update(frame);
    const double before = session.timing().seconds;
    session.advance(frame, index, targets);
    going = viewer.after_update(*picture, index);
    if (!going && index == 0 && session.results().empty()) break;  // no box was drawn

    if (video) video->write(*picture, session.results());
    boxes.write(
        settings.style.lines(settings.style.format == io::Format::csv ? picture->index : index,
                             session.results(), picture->time));
    viewer.save_boxes();
    compare_with_labels(input, index, session, summary);
    if (settings.debug)
      print_debug_line(index, session.timing().seconds - before, session.results());
    progress.advance();
  }
  boxes.close();
  if (video) video->close();
  viewer.close();
  return done;
}

}  // namespace

void track(const Settings& settings) {
  Input input(settings);
  Session session(settings.options);
  Summary summary;
  defer_interrupts();
  warn_if_interrupted(track_frames(settings, input, session, summary), input.output());
  const std::string line = summary.line(session.timing());
  if (!io::is_standard_output(input.output())) return print(line);
  std::fputs(line.c_str(), stderr);
}

}  // namespace kcf::apps
