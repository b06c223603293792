#include "apps/playback.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "core/cuda_module.hpp"
#include "core/text.hpp"
#include "files/data_error.hpp"
#include "files/file.hpp"
#include "media/video/address.hpp"

namespace kcf::apps {

namespace fs = std::filesystem;

namespace {

std::string short_name(const std::string& word) {
  if (!io::is_url(word)) {
    return (fs::is_directory(word) ? fs::canonical(word).filename() : fs::path(word).stem())
        .string();
  }
  std::string name = io::url_host(word);
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '-');
  return name;
}

}  // namespace

void add_decoder_flag(CommandLine& line, VideoOptions& options) {
  line.value(
      "decoder", "NAME",
      "cpu, cuda, or auto (the default): on the back end's GPU\nif that can decode the input",
      [&](const auto& name) { options.decoder = parse_decoder(name); });
}

void add_video_flags(CommandLine& line, VideoOptions& options) {
  line.section("Video");
  add_decoder_flag(line, options);
  line.value("reconnect", "SECONDS",
             text("how long to try a live source that drops; ", options.reconnect,
                  ". With 0 the\nrun ends when the stream does"),
             [&](const auto& s) { options.reconnect = parse_number(s, 0, 1e9); });
  line.value("ca-file", "FILE", "the authority to trust for TLS, in PEM, in place of the system's",
             [&](const auto& path) { options.ca_file = path; });
  line.flag("ignore-damage",
            "read on through a damaged file, as a player does; frame\nnumbers may then shift",
            [&] { options.ignore_damage = true; });
}

void decode_for(Backend backend, int device, VideoOptions& options) {
  const bool on_cpu = backend != Backend::automatic && !runs_on_gpu(backend);
  require(options.decoder != Decoder::cuda || !on_cpu,
          "--decoder cuda needs all tracking on one GPU, as by --backend cuda");
  if (options.explain && (on_cpu || options.decoder == Decoder::cpu)) {
    warn(text("decoding on the CPU: ",
              options.decoder == Decoder::cpu ? "--decoder says so" : "the back end runs there"));
  }
  if (on_cpu) options.decoder = Decoder::cpu;
  options.device = device;
  options.notify = warn;
}

void add_columns_flag(CommandLine& line, std::string& columns) {
  line.value("columns", "NAME,...",
             "the table's columns, such as frame,x1,y1,x2,y2,score,class;\n_ skips one",
             [&](const auto& names) { columns = names; });
}

Playback::Playback(const std::string& input, const io::OutputGuard& guard,
                   const VideoOptions& video) {
  guard.protect(fs::path(input));
  if (io::is_stream(input) || !io::is_sequence(input)) {
    footage_ = io::play(input, video);
    return;
  }
  const io::SequenceFiles files = io::find_sequence(input);
  guard.protect(files);
  guard.protect(fs::path(input) / "det/det.txt");  // MOTChallenge's
  images_ = io::frames_in(files, warn);
  guard.protect(images_);
  footage_ = io::play_images(images_, video, files.fps);
}

std::string input_name(const std::string& word, const Arguments& all) {
  std::string name = short_name(word);
  if (std::ranges::count(all, name, short_name) <= 1) return name;
  if (io::is_url(word)) return text(name, "-", std::ranges::find(all, word) - all.begin() + 1);
  const fs::path path = fs::is_directory(word) ? fs::canonical(word) : fs::absolute(word);
  return short_name(path.parent_path().string()) + "-" + name;
}

std::optional<Picture> await_picture(io::Footage& footage) {
  constexpr std::chrono::milliseconds kSlice(50);
  while (!interrupted()) {
    if (footage.ready(kSlice)) return footage.next();
  }
  return std::nullopt;
}

}  // namespace kcf::apps
