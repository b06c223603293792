// decode_only FOLDER reads and decodes a sequence's frames on one thread into one buffer, and
// prints the seconds that this took, without its own start-up.

#include <chrono>
#include <cstdio>

#include "io/image.hpp"
#include "io/sequence.hpp"

int main(int argc, char** argv) {
  using namespace kcf::io;
  if (argc != 2) return 2;
  const FrameList frames = read_sequence(find_sequence(argv[1])).frames;
  ImageReader reader;
  cv::Mat image;
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t i = 0; i < frames.size(); ++i) reader.read(frames[i], image);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", taken.count());
}
