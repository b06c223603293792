// Real footage, on every back end.

#include "datasets/score.hpp"
#include "datasets/sequence.hpp"
#include "media/images/image.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

std::vector<Label> track(const io::Sequence& sequence, const Options& options) {
  Tracker tracker(options);
  std::vector<Label> boxes{sequence.targets.at(0).start_box()};
  tracker.init(io::read_image(sequence.frames[0]), sequence.targets.at(0).start_box());
  for (std::size_t i = 1; i < sequence.frames.size(); ++i) {
    boxes.emplace_back(tracker.update(io::read_image(sequence.frames[i])).box);
  }
  return boxes;
}

using Sequences = EveryTracker;
INSTANTIATE_TEST_SUITE_P(, Sequences,
                         testing::Combine(testing::Values(Preset::standard, Preset::accurate),
                                          testing::Values(Backend::opencv, Backend::fftw,
                                                          Backend::cufft, Backend::cuda)),
                         EveryTracker::name);

TEST_P(Sequences, ScoreAsOnTheCpuAndRepeatExactly) {
  for (const char* name : {"sequences/otb-Man", "sequences/otb-Crossing", "sequences/otb-Car4"}) {
    KCF_NEEDS_DATA(name);
    const io::Sequence sequence = io::read_sequence(io::find_sequence(data_path(name)));
    const auto auc = [&](const auto& boxes) {
      return kcf::score(sequence.targets.at(0).labels, boxes).auc();
    };
    const std::vector<Label> boxes = track(sequence, options());
    EXPECT_GT(auc(boxes), 0.75) << name;
    // The rounding of another transform alone moves it by about 0.01.
    EXPECT_NEAR(auc(boxes), auc(track(sequence, Options(preset()))), 0.015) << name;
    EXPECT_TRUE(boxes == track(sequence, options())) << name;
  }
}

using Hidden = EveryTracker;
INSTANTIATE_TEST_SUITE_P(, Hidden,
                         testing::Combine(testing::Values(Preset::standard),
                                          testing::Values(Backend::cpu, Backend::cuda)),
                         EveryTracker::name);

TEST_P(Hidden, TargetsAreHeldAgainAtTheEnd) {
  constexpr std::size_t kEnding = 20;
  Options settings = options();
  settings.long_term = true;
  for (const char* name : {"sequences/otb-Jogging-1", "sequences/otb-Jogging-2",
                           "sequences/otb-Suv", "long-term/uav123-person12_2-excerpt"}) {
    KCF_NEEDS_DATA(name);
    const io::Sequence sequence = io::read_sequence(io::find_sequence(data_path(name)));
    const std::vector<Label> boxes = track(sequence, settings);
    double sum = 0;
    for (std::size_t i = boxes.size() - kEnding; i < boxes.size(); ++i) {
      sum += io::overlap(boxes[i], sequence.targets.at(0).labels[i]);
    }
    EXPECT_GT(sum / kEnding, 0.5) << name;
  }
}

}  // namespace
}  // namespace kcf::test
