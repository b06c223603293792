// The baselines of process.py and gpu_decoding.py, without their own start-up.
//
//   decode_only FOLDER     decodes a sequence on one thread, and prints the seconds
//   decode_only VIDEO...   decodes the videos at once on the GPU, and prints the frames a second

#include <chrono>
#include <cstdio>
#include <future>
#include <span>

#include "datasets/sequence.hpp"
#include "files/data_error.hpp"
#include "media/footage.hpp"
#include "media/images/image.hpp"

namespace kcf::io {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double seconds_for_images(const char* folder) {
  const FrameList frames = read_sequence(find_sequence(folder)).frames;
  const Clock::time_point start = Clock::now();
  for (std::size_t i = 0; i < frames.size(); ++i) read_image(frames[i]);
  return seconds_since(start);
}

double rate_of_videos(std::span<char*> paths) {
  VideoOptions settings;
  settings.decoder = Decoder::cuda;
  std::vector<std::unique_ptr<Footage>> videos;
  for (const char* path : paths) videos.push_back(play_video(path, settings));
  for (const auto& video : videos) video->next();

  const Clock::time_point start = Clock::now();
  std::vector<std::future<int>> counts;
  counts.reserve(videos.size());
  for (const auto& video : videos) {
    counts.push_back(std::async(std::launch::async, [&video] {
      int count = 0;
      while (video->next()) ++count;
      return count;
    }));
  }
  int frames = 0;
  for (std::future<int>& count : counts) frames += count.get();
  return frames / seconds_since(start);
}

}  // namespace
}  // namespace kcf::io

int main(int argc, char** argv) {
  using namespace kcf::io;
  if (argc < 2) return 2;
  std::printf("%f\n", is_sequence(argv[1]) ? seconds_for_images(argv[1])
                                           : rate_of_videos({argv + 1, argv + argc}));
}
