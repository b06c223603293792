// The VOT toolkit's folder protocol: frames_<channel>.txt and query_<id>.txt in, and for each
// query output_<id>.txt and output_<id>_confidence.txt out, with exactly one line per frame.

#include <algorithm>
#include <string>
#include <vector>

#include "apps/kcf_vot/input.hpp"
#include "apps/kcf_vot/modes.hpp"
#include "apps/kcf_vot/summary.hpp"
#include "io/data_error.hpp"
#include "io/file.hpp"
#include "io/frame_source.hpp"
#include "io/lines.hpp"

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

io::FrameList read_frames() {
  const std::vector<std::string> channels = find_names("frames_");
  const bool has_colour = std::count(channels.begin(), channels.end(), "color") > 0;
  return io::read_image_list(text("frames_", has_colour ? "color" : channels[0], ".txt"), {""});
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
  const io::FrameList frames = read_frames();
  const std::vector<io::Target> targets = read_queries(frames.size());
  const io::ResultStyle style = settings.style.for_toolkit();
  Session session(settings.options);

  struct Answer {
    io::OutputFile regions;
    io::OutputFile confidences;
  };
  std::vector<Answer> answers;
  answers.reserve(targets.size());
  for (const io::Target& target : targets) {
    answers.push_back({io::OutputFile(text("output_", target.name, ".txt")),
                       io::OutputFile(text("output_", target.name, "_confidence.txt"))});
  }

  const auto source = io::open_images(frames, decoder_count());
  for (std::size_t index = 0; const cv::Mat* frame = source->next(); ++index) {
    session.advance(*frame, index, targets);
    for (const io::Target& target : targets) {
      const Result* result = session.find(target.id);
      const bool absent = result == nullptr || style.hides(*result);
      answers[target.id].regions.write(absent ? "0\n" : style.region(*result) + "\n");
      answers[target.id].confidences.write(result == nullptr ? "0\n"
                                                             : io::confidence_text(*result) + "\n");
    }
  }
  for (Answer& answer : answers) {
    answer.regions.close();
    answer.confidences.close();
  }
  print(Summary().line(session.timing()));
}

}  // namespace kcf::apps
