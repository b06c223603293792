// Labelled samples for fit_weights.py: of the belief's terms in each frame of plain tracking, or of
// the terms of each close look of long-term tracking. A line has the sequence's number, the kind of
// footage, the frame, the box's overlap with the label or -1 without one, and the terms in the
// order of their structs.
//
//   write_samples belief|match PRESET NETWORK SEQUENCES... > samples.csv

#include <bit>
#include <cstdio>
#include <exception>

#include "core/text.hpp"
#include "track/long_term/match.hpp"
#include "tracking/follow.hpp"
#include "tracking/harder.hpp"

namespace kcf::benchmark {
namespace {

struct LookTerms {
  MatchTerms match;
  FindTerms find;
};

class Writer {
 public:
  explicit Writer(const Options& options) : options_(options), engine_(make_engine(options)) {}

  void write(const Clip& whole) {
    // Cuts lead to the sequence before, and in the first one to its own picture upside down.
    if (other_.frames.empty()) {
      other_ = whole.part(0, 1);
      other_.frames[0] = cv::Mat();
      cv::flip(whole.frames[0], other_.frames[0], -1);
    }
    for_each_kind(whole, other_, [&](const char* kind, const Clip& clip) { write(kind, clip); });
    other_ = whole;
    ++sequence_;
  }

 private:
  void write(const char* kind, const Clip& clip) {
    const auto line = [&]<typename Terms>(int index, const Pose& pose, const Terms& terms) {
      const Label& truth = clip.labels[index];
      std::printf("%d,%s,%d,%.3f", sequence_, kind, index,
                  truth ? overlap(cv::Rect2d(box_of(pose)), *truth) : -1);
      for (const float term :
           std::bit_cast<std::array<float, sizeof(Terms) / sizeof(float)>>(terms)) {
        std::printf(",%.4g", term);
      }
      std::printf("\n");
    };
    // Once a tracker has trusted something else, it searches for that, which tells nothing.
    bool misled = false;
    follow(*engine_, options_, clip,
           {[&](int index, const Target& target, const BeliefTerms& terms) {
              if (is_trusted(target))
                misled = overlap(cv::Rect2d(target.result().box), clip.box(index)) < 0.2;
              if (!options_.long_term && !target.job.seen.blank)
                line(index, target.job.state.pose, terms);
            },
            [&](int index, const Errand& errand) {
              if (misled) return;
              for (const Look& look : errand.looks) {
                if (is_own(look, *errand.target)) continue;
                line(index, look.pose(),
                     LookTerms{match_terms(look, *errand.target->long_term),
                               find_terms(look, errand)});
              }
            }});
  }

  Options options_;
  std::unique_ptr<Engine> engine_;
  Clip other_;
  int sequence_ = 0;
};

void write_samples(const std::vector<std::string>& words) {
  require(words.size() >= 4 && (words[0] == "belief" || words[0] == "match"),
          "usage: write_samples belief|match PRESET NETWORK SEQUENCES...");
  Options options(parse_preset(words[1]));
  options.long_term = words[0] == "match";
  options.network = words[2];
  options.threads = 1;
  Writer writer(options);
  for (const std::string& root : std::span(words).subspan(3)) {
    for_each_clip(root, [&](const Clip& clip) { writer.write(clip); });
  }
}

}  // namespace
}  // namespace kcf::benchmark

int main(int argc, char** argv) try {
  kcf::benchmark::write_samples({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "write_samples: %s\n", error.what());
  return 1;
}
