// The VOT toolkit's folder protocol: frames_<channel>.txt and query_<id>.txt in, and for each
// query output_<id>.txt and output_<id>_confidence.txt out, with exactly one line per frame.

#include <algorithm>
#include <string>
#include <vector>

#include "apps/kcf_vot/input.hpp"
#include "apps/kcf_vot/modes.hpp"
#include "apps/kcf_vot/summary.hpp"
#include "apps/playback.hpp"
#include "datasets/output_guard.hpp"
#include "files/data_error.hpp"
#include "files/file.hpp"
#include "files/lines.hpp"

namespace kcf::apps {
namespace {

// The middles of the names `prefix`<middle>.txt in the working folder.
std::vector<std::string> find_names(std::string_view prefix) {
  constexpr std::string_view kSuffix = ".txt";
  std::vector<std::string> middles;
  for (const std::string& name : io::list_folder(".")) {
    if (name.starts_with(prefix) && name.ends_with(kSuffix)) {
      middles.push_back(name.substr(prefix.size(), name.size() - prefix.size() - kSuffix.size()));
    }
  }
  return middles;
}

std::string frames_file() {
  const std::vector<std::string> channels = find_names("frames_");
  const bool has_colour = std::count(channels.begin(), channels.end(), "color") > 0;
  return text("frames_", has_colour ? "color" : channels[0], ".txt");
}

std::vector<io::Target> read_queries(std::size_t frame_count) {
  std::vector<io::Target> targets;
  for (const std::string& id : find_names("query_")) {
    const std::string file = text("query_", id, ".txt");
    io::Target& target = targets.emplace_back(io::parse_query(io::read_text(file), file));
    target.id = static_cast<TargetId>(targets.size()) - 1;
    target.name = id;
    if (target.first >= frame_count) {
      io::fail(file, " starts at frame ", target.first, ", but there are ", frame_count, " frames");
    }
  }
  return targets;
}

}  // namespace

bool has_folder_queries() {
  return !find_names("query_").empty() && !find_names("frames_").empty();
}

void answer_folder_queries(const Settings& settings) {
  const io::FrameList frames = io::read_image_list(frames_file(), {""});
  const std::vector<io::Target> targets = read_queries(frames.size());
  const io::ResultStyle style = settings.style.for_toolkit();
  Session session(settings.options);

  std::vector<std::filesystem::path> files;  // two for each target
  for (const io::Target& target : targets) {
    files.emplace_back(text("output_", target.name, ".txt"));
    files.emplace_back(text("output_", target.name, "_confidence.txt"));
  }
  for (const std::filesystem::path& file : files) io::check_writable(file);
  const io::OutputGuard guard(files);
  guard.protect(frames);
  guard.protect(frames_file());
  for (const io::Target& target : targets) guard.protect(target.origin);

  // The answers wait in memory, as a process may not have a file open for each.
  std::vector<std::string> answers(files.size());
  const auto write_answers = [&] {
    for (std::size_t i = 0; i < files.size() && !answers[i].empty(); ++i) {
      io::write_file(files[i], answers[i]);
    }
  };
  defer_interrupts();
  try {
    const auto footage = io::play_images(frames, settings.video, io::kAssumedFps);
    while (const std::optional<Picture> picture = await_picture(*footage)) {
      session.advance(picture->frame(), picture->index, targets);
      for (const io::Target& target : targets) {
        const Result* result = session.find(target.id);
        const bool absent = result == nullptr || style.hides(*result);
        answers[2 * target.id] += absent ? "0\n" : style.region(*result) + "\n";
        answers[2 * target.id + 1] +=
            result == nullptr ? "0\n" : io::confidence_text(*result) + "\n";
      }
    }
  } catch (const Error&) {
    write_answers();
    throw;
  }
  write_answers();
  print(Summary().line(session.timing()));
}

}  // namespace kcf::apps
