// What must hold for any options, frames, boxes and order of calls. The cases are drawn from fixed
// seeds; `--gtest_random_seed=N` draws others.

#include "tracking/script.hpp"

namespace kcf::test {
namespace {

class Property : public EveryTracker {
 protected:
  /// Each preset and back end has cases of its own.
  Property()
      : random_(0x9E3779B97F4A7C15ULL *
                (100 * GTEST_FLAG_GET(random_seed) + 1 + 10 * static_cast<int>(preset()) +
                 static_cast<int>(backend()))) {}

  static int cases() { return is_gpu(backend()) ? 12 : 4; }

  /// Anything that the interface accepts, however senseless.
  Script wild_script() {
    Script script{any_options()};
    for (int i = random_.uniform(1, 4); i > 0; --i) script.videos.push_back(any_video());
    std::vector<Call> alive;
    int added = 0;
    for (int frames = 0; frames < 8;) {
      const int choice = alive.empty() ? 0 : random_.uniform(0, 12);
      if (choice < 3) {
        const int source = random_.uniform(0, static_cast<int>(script.videos.size()));
        alive.push_back({Call::add, added++, source, any_box(script.videos[source].size)});
        script.calls.push_back(alive.back());
        continue;
      }
      constexpr std::array kKinds{Call::correct, Call::remove, Call::remove,
                                  Call::inspect, Call::misuse, Call::submit,
                                  Call::update,  Call::update, Call::update};
      const auto target = alive.begin() + random_(alive.size());
      const Call call{kKinds[choice - 3], target->target, target->source,
                      any_box(script.videos[target->source].size)};
      script.calls.push_back(call);
      if (call.kind == Call::remove) alive.erase(target);
      frames += call.kind == Call::update || call.kind == Call::submit;
    }
    return script;
  }

  /// Boxes on texture that stay in view for 30 frames, so that rounding decides nothing. All but
  /// the first are removed on the way, which takes a GPU through each way to launch and upload.
  Script calm_script(int targets) {
    Script script{options()};
    script.videos.emplace_back(cv::Size{random_.uniform(400, 500), random_.uniform(360, 400)},
                               any_format(), random_);
    for (int i = 0; i < targets; ++i) {
      const cv::Rect2f box{random_.uniform(110.F, 220.F), random_.uniform(110.F, 180.F),
                           random_.uniform(32.F, 70.F), random_.uniform(32.F, 70.F)};
      script.calls.push_back({Call::add, i, 0, box});
    }
    for (int frame = 1; frame <= 30; ++frame) {
      script.calls.push_back({Call::update});
      if (frame >= 5 && targets > 1) script.calls.push_back({Call::remove, --targets});
    }
    return script;
  }

 private:
  bool one_in(int n) { return random_(n) == 0; }

  /// As likely to be small as large.
  float any_length(float least, float most) {
    return least * std::pow(most / least, random_.uniform(0.F, 1.F));
  }

  PixelFormat any_format() { return static_cast<PixelFormat>(random_(kPixelFormatNames.size())); }

  Options any_options() {
    Options drawn = options();
    if (!one_in(3)) drawn.patch_size = {random_.uniform(16, 100), random_.uniform(16, 100)};
    if (one_in(3)) drawn.kernel = Kernel::linear;
    if (one_in(3)) drawn.learning_rate = one_in(2) ? 1 : any_length(1e-4F, 1);
    if (one_in(2)) drawn.lost_threshold = std::clamp(random_.uniform(-0.5F, 1.2F), 0.F, 1.F);
    drawn.rotation = one_in(2);
    return drawn;
  }

  Video any_video() {
    const float least = one_in(3) ? 1 : 60;
    const cv::Size size = cv::Size2f{any_length(least, 300), any_length(least, 300)};
    Video video(size, any_format(), random_);
    video.on_device = is_gpu(backend()) && one_in(2);
    for (int frame = 0; frame < Video::kFrames; ++frame) {
      if (!one_in(8)) continue;
      cv::Mat& cut = video.cuts[frame] = cv::Mat(size, CV_8UC3, cv::Scalar::all(255 * random_(2)));
      if (one_in(2)) random_.fill(cut, cv::RNG::UNIFORM, 0, 256);
    }
    return video;
  }

  cv::Rect2f any_box(cv::Size2f frame) {
    const bool extreme = one_in(3);
    const auto side = [&] { return extreme ? any_length(0.02F, 5000) : any_length(8, 80); };
    const cv::Size2f size{side(), side()};
    const auto start = [&](float length, float room) {
      return random_.uniform(0.01F - length, room - 0.01F);
    };
    return {start(size.width, frame.width), start(size.height, frame.height), size.width,
            size.height};
  }

  cv::RNG random_;
};

KCF_INSTANTIATE_BACKENDS(Property);

/// Whether each target in `some` has the very same results in `all`.
testing::AssertionResult repeats(const Histories& some, const Histories& all) {
  if (some.empty()) return testing::AssertionFailure() << "no target has results";
  for (const auto& [target, results] : some) {
    for (std::size_t i = 0; i < results.size(); ++i) {
      testing::AssertionResult equal = same(results[i], all.at(target).at(i));
      if (!equal) return equal << " for target " << target << " in its update " << i;
    }
  }
  return testing::AssertionSuccess();
}

TEST_P(Property, ResultsAreFiniteAndRepeatOnAnyThreadsAndStrides) {
  for (int i = 0; i < cases(); ++i) {
    SCOPED_TRACE(testing::Message() << "case " << i);
    Script script = wild_script();
    script.options.long_term = i % 2 == 1;
    script.options.follow_camera = i % 4 == 3;
    const Histories first = play(script);
    EXPECT_TRUE(repeats(
        first,
        play(script,
             {.threads = i % 3 * 2, .layout = 1 + i, .idle_calls = i % 4 < 2, .reloads = i == 3})));
  }
}

TEST_P(Property, ATargetDoesNotDependOnTheOthers) {
  if (is_gpu(backend())) {
    for (int i = 0; i < cases(); ++i) {
      const Script script = calm_script(2 + 2 * i);
      const std::vector<Result> alone = play(script, {.only_target = 0}).at(0);
      const std::vector<Result> among = play(script).at(0);
      for (int frame = 0; frame < 30; ++frame) {
        ASSERT_TRUE(near(among.at(frame).box, alone.at(frame).box, 0.05F))
            << "case " << i << ", frame " << frame;
      }
    }
    return;
  }
  for (int i = 0; i < cases() / 2; ++i) {
    SCOPED_TRACE(testing::Message() << "case " << i);
    const Script script = wild_script();
    const Histories all = play(script, {.threads = 0});
    ASSERT_FALSE(all.empty());
    for (const auto& [target, results] : all) {
      EXPECT_TRUE(repeats({{target, results}}, play(script, {.only_target = target})));
    }
  }
}

TEST_P(Property, APanIsFollowedInAnyFormatAndStride) {
  const Script script = calm_script(1);
  const cv::Rect2f truth = script.calls[0].box + cv::Point2f(script.videos[0].step * 30);
  EXPECT_GT(overlap(play(script).at(0).back().box, truth), 0.8F)
      << to_string(script.videos[0].format);
}

}  // namespace
}  // namespace kcf::test
