#include "apps/kcf_vot/input.hpp"

#include <cerrno>
#include <utility>

#include "apps/playback.hpp"
#include "datasets/output_guard.hpp"
#include "files/data_error.hpp"
#include "media/video/address.hpp"

namespace kcf::apps {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultOutput = "output.txt";

bool has_boxes(const Settings& settings) {
  return !settings.boxes.empty() || settings.boxes_to_draw > 0;
}

}  // namespace

Input::Input(const Settings& settings) : output_(settings.output) {
  const Arguments& words = settings.inputs;
  const auto write_in = [&](const fs::path& folder) {
    if (output_.empty()) output_ = folder / kDefaultOutput;
  };
  if (words.size() >= 2) {
    require(io::is_url(words[0]) || !fs::is_directory(words[0]), words[0],
            " is a folder, so it takes no second argument; ", "name the output with -o");
    for (const std::string& word : {words[0], words[1]}) {
      require(!io::is_url(word) && (fs::is_directory(word) || !io::is_video_name(word)), word,
              " is a video, which takes no label file or ",
              "second argument; give its first box as --box=X,Y,W,H, and the output with -o");
    }
    write_in(fs::path(words[0]).parent_path());
    open_sequence(settings, io::pair_sequence(words[0], words[1]));
  } else if (const fs::path folder = words.empty() ? "." : words[0];
             !io::is_url(folder.native()) && io::is_sequence(folder)) {
    write_in(fs::is_directory(folder) ? folder : "");
    const io::SequenceFiles files = io::find_sequence(folder);
    require(!words.empty() || !files.labels.empty() || has_boxes(settings),
            "this folder has no groundtruth.txt or region.txt; see kcf_vot --help");
    open_sequence(settings, files);
  } else {
    write_in("");
    open_stream(settings, words[0]);
  }
  for (const cv::Rect2d& box : settings.boxes) {
    sequence_.targets.push_back(io::target_from({box}, "--box"));
    sequence_.targets.back().id = static_cast<TargetId>(sequence_.targets.size()) - 1;
  }
  check_targets(settings);
}

void Input::open_sequence(const Settings& settings, io::SequenceFiles files) {
  const io::OutputGuard guard({output_, settings.box_out, settings.video_out});
  guard.protect(files);
  files.boxes_given = has_boxes(settings);
  files.first_frame = settings.first_frame;
  files.columns = settings.columns;
  sequence_ = io::read_sequence(files, warn);
  guard.protect(sequence_.frames);
  // Only CSV shows it, and a folder may be large.
  const bool counts_all = settings.style.format == io::Format::csv;
  footage_ = io::play_images(sequence_.frames, settings.video, files.fps,
                             counts_all ? io::first_image(files, sequence_.frames) : 0);
}

void Input::open_stream(const Settings& settings, const std::string& name) {
  if (!io::is_stream(name)) {
    if (!fs::exists(name)) io::fail_on_file("read", name, ENOENT);
    require(!io::is_image_name(name) && !name.ends_with(".txt"), name,
            " is not a video; give a sequence's folder, or REGION IMAGES");
  }
  require(has_boxes(settings) || settings.delay, "a video or camera needs --box=X,Y,W,H, ",
          "or --box to draw it");
  require(!io::camera_device(name) || !settings.first_frame, "a camera has no --first-frame");
  io::OutputGuard({output_, settings.box_out, settings.video_out}).protect(name);
  footage_ = io::play_video(name, settings.video, settings.first_frame.value_or(1) - 1);
}

void Input::check_targets(const Settings& settings) const {
  const std::size_t count = sequence_.targets.size() + settings.boxes_to_draw;
  require(count > 0 || settings.delay, "the folder has no groundtruth.txt or region.txt; ",
          "give the first box as --box=X,Y,W,H, or draw it with --box");
  require(count <= 1 || settings.style.holds_several_targets(), "there are ", count,
          " targets, which need --format mot, jsonl or csv");
}

}  // namespace kcf::apps
