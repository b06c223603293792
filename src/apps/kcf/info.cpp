#include <string>

#include "apps/command_line.hpp"
#include "apps/kcf/subcommands.hpp"
#include "core/text.hpp"
#include "kcf/options.hpp"
#include "media/images/codecs.hpp"
#include "media/video/codecs.hpp"
#include "media/window/window.hpp"

namespace kcf::apps {
namespace {

std::string describe(Backend backend, Preset preset, int device) {
  Options options(preset);
  options.backend = backend;
  options.device = device;
  try {
    return describe_backend(options);
  } catch (const Error& error) {
    return text("cannot run: ", error.what());
  }
}

std::string padded(std::string word) {
  word.resize(11, ' ');
  return word;
}

// A line for the standard preset, and one for each other that takes a different route.
std::string lines_for(Backend backend, int device) {
  const std::string usual = describe(backend, Preset::standard, device);
  std::string lines = text(padded(to_string(backend)), usual, "\n");
  for (const Preset preset : {Preset::classic, Preset::accurate}) {
    const std::string route = describe(backend, preset, device);
    if (route != usual) lines += text(padded(""), "with ", to_string(preset), ": ", route, "\n");
  }
  return lines;
}

std::string describe_video() {
  try {
    io::video_codecs();
    io::enable_cameras();
    return "files, URLs and cameras";
  } catch (const Unavailable& error) {
    return error.what();
  }
}

std::string describe_windows() {
  try {
    return io::windows().has_display() ? "windows" : "no display for windows";
  } catch (const Unavailable& error) {
    return error.what();
  }
}

std::string describe_images() {
  try {
    io::image_codecs();
    return text("JPEG and TIFF; ", describe_windows());
  } catch (const Unavailable& error) {
    return error.what();
  }
}

}  // namespace

void run_info(const Arguments& arguments) {
  int device = 0;
  CommandLine line("kcf info", "Examples:\n  kcf info\n  kcf info --device 1\n");
  line.value("device", "N", "the GPU to describe",
             [&](const auto& n) { device = parse_integer(n, 0, 1024); });
  require(line.parse(arguments).empty(), "info takes no arguments");

  print(text("kcf ", version(), "\n\nBack ends:\n"));
  for (const Backend backend : {Backend::cpu, Backend::opencv, Backend::fftw, Backend::cufft,
                                Backend::cuda, Backend::automatic}) {
    print(lines_for(backend, device));
  }
  print(text("\nMedia: ", describe_images(), "\nVideo: ", describe_video(), "\n"));
}

}  // namespace kcf::apps
