#include "apps/kcf_vot/settings.hpp"

#include <cmath>
#include <cstdlib>

#include "apps/command_line.hpp"
#include "apps/playback.hpp"
#include "apps/recorder.hpp"
#include "apps/tracker_flags.hpp"
#include "core/text.hpp"
#include "datasets/tables/cells.hpp"
#include "datasets/tables/region.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"

namespace kcf::apps {
namespace {

constexpr const char* kIntroduction = R"(Examples:
  kcf_vot OTB100/David -o david.txt            a benchmark's folder, as downloaded
  kcf_vot frames/ --box=120,80,64,78           any folder of images
  kcf_vot clip.mp4 --box -v --video_out        draw the box, watch, and record
  kcf_vot 0 --box -v                           the same from camera 0
  kcf_vot clip.mp4 -b10,20,50,50 -b200,90,40,60 --format jsonl --backend cuda
  kcf_vot rtsp://door/main -b10,20,50,50 --format csv -o-
  kcf_vot --demo                               a built-in scene

Usage:
  kcf_vot [DIR]                    a sequence's folder, by default this one; writes output.txt there
  kcf_vot REGION IMAGES [OUTPUT]   labels, and a list or folder of images; writes beside REGION
  kcf_vot VIDEO | URL | CAMERA     needs --box; writes output.txt here
)";

cv::Rect2d parse_box(std::string_view word) {
  const Label box = io::parse_region(word);
  require(box && !box->empty(), io::excerpt(word),
          " is no box; expected x,y,w,h with a positive width and height");
  return *box;
}

DebugView parse_view(const std::string& name) {
  require(name == "p" || name == "r", "expected p for the patches or r for the responses, got ",
          io::excerpt(name));
  return name == "p" ? DebugView::patches : DebugView::responses;
}

// An optional value must be attached, so that `-b DIR` has none. Numbers between commas are no
// folder, though, and people do type `--box 1,2,3,4`.
Arguments attach_boxes(const Arguments& arguments) {
  Arguments attached;
  for (const std::string& word : arguments) {
    const bool after_box =
        !attached.empty() && (attached.back() == "-b" || attached.back() == "--box");
    const std::size_t comma = word.find(',');
    std::error_code error;
    if (after_box && comma != std::string::npos && to_number(word.substr(0, comma)) &&
        !std::filesystem::exists(word, error)) {
      attached.back() = "--box=" + word;
    } else {
      attached.push_back(word);
    }
  }
  return attached;
}

void add_input_flags(CommandLine& line, Settings& settings) {
  line.section("Input");
  line.optional_value(
      "b,box", "X,Y,W,H",
      "the first box, in place of the labels; bare: draw it with the\n"
      "mouse. Repeat it for several targets",
      [&](const auto& box) {
        if (box) return settings.boxes.push_back(parse_box(*box));
        ++settings.boxes_to_draw;
      },
      is_numeric);
  line.value("first-frame", "N", "the 1-based position of the image that has the first box",
             [&](const auto& n) { settings.first_frame = parse_integer(n, 1, io::kMaxFrames); });
  add_columns_flag(line, settings.columns);
  line.optional_value(
      "trax", "3", "serve the VOT toolkit by TraX 4, or 3; TRAX=1 does the same",
      [&](const auto& v) { settings.trax_version = parse_integer(v.value_or("4"), 3, 4); });
  line.value("channel", "NAME", "the images to ask for by TraX: color (the default), depth or ir",
             [&](const std::string& name) {
               require(name == "color" || name == "depth" || name == "ir",
                       "expected color, depth or ir, got ", io::excerpt(name));
               settings.trax_channel = name;
             });
  line.optional_value("demo", "PICTURE", "track a built-in scene, and draw the result in demo.jpg",
                      [&](const auto& path) { settings.demo_picture = path.value_or("demo.jpg"); });
}

void add_output_flags(CommandLine& line, Settings& settings) {
  line.section("Output");
  line.value("o,output", "FILE", "where the boxes go; - is standard output",
             [&](const auto& path) { settings.output = path; });
  line.value("format", "NAME",
             "int (the default), otb (with fractions), vot (turned corners),\n"
             "or for any number of targets mot, jsonl or csv",
             [&](const auto& name) { settings.style.format = io::parse_format(name); });
  line.value("when-lost", "WHAT", "report a lost target as a guess (the default) or as empty",
             [&](const auto& name) { settings.style.when_lost = io::parse_when_lost(name); });
  add_video_out_flag(line, settings.video_out);
  line.value("B,box_out", "FILE", "record boxes drawn by hand, as FRAME:X,Y,W,H",
             [&](const auto& path) { settings.box_out = path; });
  line.optional_value(
      "v,visualize", "DELAY_MS",
      "show a window; 0 waits for a key at each frame. Keys: q or Esc\n"
      "quits, i draws a new box, o stops tracking",
      [&](const auto& ms) { settings.delay = parse_integer(ms.value_or("1"), 0, 3'600'000); },
      is_numeric);
  line.optional_value(
      "p,visual_debug", "p|r", "also show the search patches, or the responses",
      [&](const auto& name) { settings.view = parse_view(name.value_or("p")); },
      [](std::string_view word) { return word == "p" || word == "r"; });
  line.flag("d,debug", "write a line per frame to standard error", [&] { settings.debug = true; });
}

// The demonstration and TraX bring their own frames and boxes, and write no results.
void choose_source(Settings& settings) {
  const bool demo = !settings.demo_picture.empty();
  const bool has_own_run = !settings.inputs.empty() || !settings.boxes.empty() ||
                           settings.boxes_to_draw > 0 || settings.first_frame || settings.delay ||
                           !settings.output.empty() || !settings.video_out.empty() ||
                           !settings.box_out.empty();
  require(!has_own_run || (!demo && !settings.trax_version), demo ? "--demo" : "--trax",
          " takes no input, box, output file or window; its own value is attached by =");
  const char* trax = std::getenv("TRAX");
  if (trax != nullptr && std::string_view(trax) == "1" && settings.inputs.empty() && !demo) {
    settings.trax_version = settings.trax_version.value_or(4);
  }
  require(settings.trax_version || !settings.trax_channel, "--channel is only for --trax");
}

}  // namespace

Settings parse_settings(const Arguments& arguments) {
  Settings settings;
  Preset preset = Preset::standard;
  TrackerFlags tracker;
  CommandLine line("kcf_vot", kIntroduction);
  add_input_flags(line, settings);
  add_output_flags(line, settings);
  add_video_flags(line, settings.video);
  line.section("Tracker");
  add_preset_flag(line, preset);
  tracker.add_to(line);

  settings.inputs = line.parse(attach_boxes(arguments));
  settings.options = tracker.options(preset).filter;
  if (settings.view != DebugView::none && !settings.delay) settings.delay = 1;
  if (settings.inputs.size() == 3 && settings.output.empty()) settings.output = settings.inputs[2];
  require(settings.inputs.size() < 3 ||
              (settings.inputs.size() == 3 && settings.output == settings.inputs[2]),
          "too many arguments; expected DIR, VIDEO or REGION IMAGES [OUTPUT], and one output");

  choose_source(settings);
  settings.video.explain = settings.debug;
  decode_for(settings.options.backend, settings.options.device, settings.video);
  return settings;
}

}  // namespace kcf::apps
