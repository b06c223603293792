// examples/track_raw.c against the C++ tracker, on a real sequence. KCF_TRACK_RAW in the
// environment is the command of another build of it, and KCF_TRACK_RAW_PIXELS how far its boxes may
// be off.

#include <cstdio>

#include "datasets/sequence.hpp"
#include "io/scratch.hpp"
#include "media/images/image.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

using CProgram = io::WithScratchFolder;

TEST_F(CProgram, TracksARealSequenceAsCppDoes) {
  constexpr const char* kSequence = "sequences/otb-Man";
  KCF_NEEDS_DATA(kSequence);
  const io::Sequence sequence = io::read_sequence(io::find_sequence(data_path(kSequence)));
  const cv::Rect2f box = sequence.targets.at(0).start_box();
  const std::filesystem::path output = at("boxes.txt");
  const cv::Size size = io::read_image(sequence.frames[0]).size();
  const std::string command =
      text(setting("KCF_TRACK_RAW", "'" KCF_TRACK_RAW "'"), " ", size.width, "x", size.height, " ",
           box.x, ",", box.y, ",", box.width, ",", box.height, " > ", output);

  Tracker tracker;
  std::vector<cv::Rect2f> expected;
  std::FILE* pipe = popen(command.c_str(), "w");
  ASSERT_NE(pipe, nullptr);
  for (std::size_t i = 0; i < sequence.frames.size(); ++i) {
    const cv::Mat frame = io::read_image(sequence.frames[i]);
    ASSERT_EQ(frame.type(), CV_8UC3);
    if (expected.empty()) tracker.init(frame, box);
    expected.push_back(expected.empty() ? box : tracker.update(frame).box);
    for (int y = 0; y < frame.rows; ++y) std::fwrite(frame.ptr(y), 3, frame.cols, pipe);
  }
  ASSERT_EQ(pclose(pipe), 0) << command;

  const std::vector<Label> found = io::read_labels(output);
  ASSERT_EQ(found.size(), expected.size());
  const float pixels = std::stof(setting("KCF_TRACK_RAW_PIXELS", "0"));
  for (std::size_t i = 0; i < found.size(); ++i) {
    ASSERT_TRUE(near(found[i].value_or(cv::Rect2d()), expected[i], pixels)) << "frame " << i;
  }
}

}  // namespace
}  // namespace kcf::test
