// Accuracy and speed on real sequences, on one thread, beside OpenCV's trackers in the same run.
// Decoding is left out. The trackers take turns on each sequence, so that a change in the machine's
// load touches them all.
//
//   peers_benchmark SEQUENCES [FRAMES]     FRAMES limits each sequence, for a quick look at speed

#include <climits>
#include <exception>
#include <functional>
#include <opencv2/tracking.hpp>

#include "datasets/score.hpp"
#include "kcf/tracker.hpp"
#include "tracking/clip.hpp"
#include "tracking/report.hpp"

namespace kcf::benchmark {
namespace {

using Update = std::function<cv::Rect2d(const cv::Mat&)>;

struct Contender {
  std::string name;
  std::function<Update(const cv::Mat&, const cv::Rect2d&)> start;
  std::vector<Score> scores{};
  double time = 0;
};

Contender ours(Preset preset, bool rotation) {
  Options options(preset);
  const std::string note = rotation == options.rotation ? ""
                           : rotation                   ? " with rotation"
                                                        : " without rotation";
  options.threads = 1;
  options.rotation = rotation;
  return {"kcf " + std::string(to_string(preset)) + note,
          [options](const cv::Mat& frame, const cv::Rect2d& box) -> Update {
            auto tracker = std::make_shared<Tracker>(options);
            tracker->init(frame, box);
            return [tracker](const cv::Mat& next) { return tracker->update(next).box; };
          }};
}

/// One that reports a failure keeps its last box.
template <typename Peer>
Contender opencv(const char* name) {
  return {name, [](const cv::Mat& frame, const cv::Rect2d& start) -> Update {
            const cv::Ptr<Peer> tracker = Peer::create();
            tracker->init(frame, start);
            return [tracker, box = cv::Rect(start)](const cv::Mat& next) mutable {
              if (cv::Rect found; tracker->update(next, found)) box = found;
              return box;
            };
          }};
}

void run(Contender& contender, const Clip& clip) {
  const Update update = contender.start(clip.frames.front(), clip.box(0));
  std::vector<Label> boxes(clip.frames.size(), clip.box(0));
  cv::Mat frame;
  for (std::size_t i = 1; i < boxes.size(); ++i) {
    // As after a decoder, the frame has just been written.
    clip.frames[i].copyTo(frame);
    contender.time += seconds([&] { boxes[i] = update(frame); });
  }
  contender.scores.push_back(kcf::score(clip.labels, boxes));
}

void compare(const std::filesystem::path& root, int limit) {
  cv::setNumThreads(1);
  std::vector<Contender> contenders{opencv<cv::TrackerCSRT>("OpenCV CSRT"),
                                    opencv<cv::TrackerKCF>("OpenCV KCF"),
                                    ours(Preset::classic, true),
                                    ours(Preset::standard, false),
                                    ours(Preset::standard, true),
                                    ours(Preset::accurate, false),
                                    ours(Preset::accurate, true)};
  std::size_t updates = 0;
  for_each_clip(root, [&](const Clip& whole) {
    Clip clip = whole.part(0, std::min(whole.size(), limit));
    for (cv::Mat& frame : clip.frames) frame = io::converted(frame, CV_8UC3);
    for (Contender& contender : contenders) run(contender, clip);
    updates += clip.frames.size() - 1;
  });
  std::printf("%s; one thread, mean of %zu updates in %zu sequences\n",
              describe_backend(Options()).c_str(), updates, contenders.front().scores.size());
  for (const Contender& contender : contenders) {
    const Score score = kcf::mean(contender.scores);
    report(contender.name,
           cv::format("AUC %.3f, precision %.3f, %.3f ms", score.auc(), score.precision(),
                      1e3 * contender.time / static_cast<double>(updates)),
           cv::format("%.1fx CSRT", contenders.front().time / contender.time));
  }
}

}  // namespace
}  // namespace kcf::benchmark

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: peers_benchmark SEQUENCES [FRAMES]");
  kcf::benchmark::compare(argv[1], argc > 2 ? std::max(std::stoi(argv[2]), 2) : INT_MAX);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "peers_benchmark: %s\n", error.what());
  return 1;
}
