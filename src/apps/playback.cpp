#include "apps/playback.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <filesystem>

#include "core/cores.hpp"
#include "core/cuda_module.hpp"
#include "core/gpu_stream.hpp"
#include "core/text.hpp"
#include "io/address.hpp"
#include "io/data_error.hpp"
#include "io/file.hpp"

namespace kcf::apps {
namespace {

namespace fs = std::filesystem;

constexpr std::array kDecoderNames{"auto", "cpu", "cuda"};

bool is_usable(int device) {
  try {
    return make_gpu_stream(device) != nullptr;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void DecoderFlag::add_to(CommandLine& line) {
  line.value(
      "decoder", "NAME",
      "cpu, cuda, or auto (the default): on the back end's GPU\nif that can decode the input",
      [&](const auto& name) { decoder_ = parse_name<Decoder>(name, kDecoderNames, "decoder"); });
}

io::Decoders DecoderFlag::decoders(Backend backend, int device, bool explain) const {
  const bool named = decoder_ == Decoder::cuda;
  const bool automatic = backend == Backend::automatic;
  require(!named || automatic || runs_on_gpu(backend),
          "--decoder cuda needs all tracking on one GPU, as by --backend cuda");
  io::Decoders decoders;
  decoders.threads = decoder_count();
  if (decoder_ == Decoder::cpu ||
      !(automatic ? named || is_usable(device) : runs_on_gpu(backend))) {
    if (explain) {
      warn(text("decoding on the CPU: ",
                decoder_ == Decoder::cpu ? "--decoder says so" : "the back end runs there"));
    }
    return decoders;
  }
  decoders.gpu = device;
  // The CPU still checks each JPEG file's scan, and needs more threads to keep up with the GPU.
  constexpr int kMostThreadsBesideGpu = 16;
  decoders.threads = std::min(usable_cores(), kMostThreadsBesideGpu);
  decoders.report = [named, explain](std::string_view name, std::string_view obstacle) {
    if (named && !obstacle.empty()) {
      throw Unavailable(text("--decoder cuda cannot decode ", name, ": ", obstacle));
    }
    if (!explain) return;
    warn(obstacle.empty() ? text("decoding on the GPU: ", name)
                          : text("decoding on the CPU: ", name, ": ", obstacle));
  };
  return decoders;
}

void PlaybackFlags::add_to(CommandLine& line) {
  line.section("Video");
  decoder_.add_to(line);
  line.value("reconnect", "SECONDS",
             text("how long to try a live source that drops; ", settings_.reconnect_seconds,
                  ". With 0 the\nrun ends when the stream does"),
             [&](const auto& s) { settings_.reconnect_seconds = parse_number(s, 0, 1e9); });
  line.flag("ignore-damage",
            "read on through a damaged file, as a player does; frame\nnumbers may then shift",
            [&] { settings_.ignore_damage = true; });
}

io::VideoSettings PlaybackFlags::settings(Backend backend, int device, bool explain) const {
  io::VideoSettings settings = settings_;
  settings.decoders = decoder_.decoders(backend, device, explain);
  settings.notify = warn;
  return settings;
}

Playback::Playback(const std::string& input, const OutputGuard& guard,
                   const io::VideoSettings& video) {
  const bool is_file = !is_stream(input);
  if (is_file && !io::is_present(input)) io::fail_on_file("read", input, ENOENT);
  guard.protect(fs::path(input));
  if (!is_file || !io::is_sequence(input)) {
    footage_ = io::play_video(input, video);
    return;
  }
  io::SequenceFiles files = io::find_sequence(input);
  guard.protect(files);
  guard.protect(fs::path(input) / "det/det.txt");  // MOTChallenge's
  files.labels.clear();
  images_ = io::read_sequence(files).frames;
  guard.protect(images_);
  footage_ = io::play_images(images_, video.decoders, files.fps);
}

bool is_stream(const std::string& word) { return io::is_url(word) || io::camera_device(word); }

std::string input_name(const std::string& word) {
  if (!io::is_url(word)) {
    return (fs::is_directory(word) ? fs::canonical(word).filename() : fs::path(word).stem())
        .string();
  }
  const fs::path location = io::url_location(word);
  return location.has_parent_path() && location.has_stem() ? location.stem().string()
                                                           : long_input_name(word);
}

std::string long_input_name(const std::string& word) {
  if (!io::is_url(word)) {
    const fs::path path = fs::is_directory(word) ? fs::canonical(word) : fs::absolute(word);
    return input_name(path.parent_path().string()) + "-" + input_name(word);
  }
  std::string name = io::url_location(word);
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '-');
  return name;
}

std::optional<io::Picture> await_picture(io::Footage& footage) {
  constexpr std::chrono::milliseconds kSlice(50);
  while (!interrupted()) {
    if (footage.ready(kSlice)) return footage.next();
  }
  return std::nullopt;
}

}  // namespace kcf::apps
