// A loaded tracker goes on as the saved one would have.

#include <zlib.h>

#include "engine/model.hpp"
#include "saving/story.hpp"
#include "track/saving/fields.hpp"
#include "tracking/fixtures.hpp"

#ifdef KCF_WITH_NETWORK
#define KCF_NEEDS_NETWORK(relative) KCF_NEEDS_DATA(relative)
#else
#define KCF_NEEDS_NETWORK(relative) GTEST_SKIP() << "this build cannot run " << (relative)
#endif

namespace kcf::test {
namespace {

constexpr const char* kNetwork = "models/nanotrack-v2";
constexpr int kFrames = 28;

class Resume : public EveryTracker {
 protected:
  void SetUp() override {
    KCF_NEEDS_BACKEND(backend());
    if (preset() == Preset::hybrid) KCF_NEEDS_NETWORK(kNetwork);
  }

  static Options with(bool long_term) {
    Options settings = options();
    settings.network = data_path(kNetwork);
    settings.long_term = settings.follow_camera = long_term;
    settings.threads = 1;
    // The presets with the most work for a frame do less of it here.
    if (preset() == Preset::classic) settings.patch_size = {64, 48};
    return settings;
  }

  /// One tracker is left alone. The other is replaced by its saved copy every few frames.
  template <typename AnyTracker>
  static void expect_the_same_results(const Options& settings) {
    auto plain = make_tracker<AnyTracker>(settings);
    auto copy = make_tracker<AnyTracker>(settings);
    for (int frame = 0; frame < kFrames; ++frame) {
      if (frame % 4 == 1 || frame % 8 == 0) copy = loaded<AnyTracker>(saved(copy));
      ASSERT_EQ(play(copy, frame, frame + 1), play(plain, frame, frame + 1)) << "frame " << frame;
    }
  }

  template <typename AnyTracker>
  static void expect_to_go_on(Backend first, Backend second) {
    Options settings = with(true);
    settings.backend = first;
    auto tracker = make_tracker<AnyTracker>(settings);
    play(tracker, 0, 4);
    auto moved = loaded<AnyTracker>(saved(tracker), {second});
    for (int frame = 4; frame < 8; ++frame) {
      const auto expected = step(tracker, frame).at(0);
      const auto found = step(moved, frame).at(0);
      EXPECT_EQ(found.id, expected.id);
      // Rounding decides between two of classic's scales.
      EXPECT_TRUE(near(found.box, expected.box, preset() == Preset::classic ? 3 : 0.5F));
      EXPECT_NEAR(found.confidence, expected.confidence, 0.05);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Resume,
                         testing::Combine(testing::Values(Preset::classic, Preset::standard,
                                                          Preset::accurate, Preset::hybrid),
                                          testing::Values(Backend::cpu, Backend::cufft,
                                                          Backend::cuda)),
                         EveryTracker::name);

TEST_P(Resume, ATrackerRepeatsEveryBit) { expect_the_same_results<Tracker>(with(false)); }

TEST_P(Resume, AMultiTrackerWithLongTermRepeatsEveryBit) {
  expect_the_same_results<MultiTracker>(with(true));
}

TEST_P(Resume, AMotTrackerRepeatsEveryBit) {
  expect_the_same_results<mot::Tracker>(with(preset() == Preset::standard));
}

TEST_P(Resume, EachOfManyTargetsKeepsItsOwnModel) {
  MultiTracker many(with(false));
  std::vector<cv::Rect2f> boxes(50);  // which are several batches
  for (int i = 0; i < std::ssize(boxes); ++i) boxes[i] = cv::Rect(20 + 6 * i, 20 + 3 * i, 40, 40);
  many.add_many(shot(0), boxes);
  auto copy = loaded<MultiTracker>(saved(many));
  const std::vector<Result>& expected = many.update(shot(1));
  const std::vector<Result>& found = copy.update(shot(1));
  ASSERT_EQ(found.size(), boxes.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].box, expected[i].box) << i;
    EXPECT_EQ(found[i].confidence, expected[i].confidence) << i;
  }
}

TEST_P(Resume, GoesOnWithAnotherBackend) {
  const Backend other = is_gpu(backend()) ? Backend::cpu : Backend::opencv;
  expect_to_go_on<MultiTracker>(backend(), other);
  expect_to_go_on<mot::Tracker>(backend(), other);
  expect_to_go_on<Tracker>(other, backend());
}

TEST(SavedModel, HasEveryArray) {
  for (const Preset preset :
       {Preset::classic, Preset::standard, Preset::accurate, Preset::hybrid}) {
    const Recipe recipe = preset_recipe(preset);
    std::vector<float> model(model_floats(recipe));
    const float* end = model.data();
    for (const ModelArray& array : arrays_of(recipe, model.data())) {
      // A gap is padding, or the energies of axes that the recipe does not use.
      const bool after_energy = array.name == std::string_view("scale_samples");
      EXPECT_GE(array.values.data(), end) << array.name;
      EXPECT_LE(array.values.data() - end, after_energy ? 48 : 15) << array.name;
      end = array.values.data() + array.values.size();
    }
    EXPECT_THAT(model.data() + model.size() - end, testing::AllOf(testing::Ge(0), testing::Lt(16)));
  }
}

TEST(SavedOptions, ComeBackUnlessTheyAreReplaced) {
  mot::Options given;
  given.filter = Options(Preset::classic);
  given.filter.backend = Backend::opencv;
  given.filter.threads = 3;
  given.filter.kernel = Kernel::linear;
  given.filter.learning_rate = 0.25F;
  given.filter.rotation = false;
  given.filter.lost_threshold = 0.5F;
  given.filter.mapped_memory = false;
  given.filter.network = "models";
  given.start_score = -INFINITY;
  given.min_detections = 4;
  given.max_lost_frames = 9;
  given.smooth = given.camera_motion = false;
  given.match_across_classes = true;
  const std::string bytes = saved(mot::Tracker(given));
  const auto members = [](const mot::Options& all) {
    const Options& o = all.filter;
    return std::tuple(o.preset(), o.backend, o.threads, o.device, o.kernel, o.learning_rate,
                      o.rotation, o.lost_threshold, o.mapped_memory, all.start_score,
                      all.min_detections, all.max_lost_frames, all.smooth, all.camera_motion,
                      all.match_across_classes);
  };
  const mot::Options same = loaded<mot::Tracker>(bytes).options();
  EXPECT_EQ(members(same), members(given));
  EXPECT_EQ(same.filter.network, std::filesystem::current_path() / "models");

  given.filter.backend = Backend::cpu;
  given.filter.device = 2;
  given.filter.threads = 1;
  const mot::Options moved = loaded<mot::Tracker>(bytes, {Backend::cpu, 2, 1, "/other"}).options();
  EXPECT_EQ(members(moved), members(given));
  EXPECT_EQ(moved.filter.network, "/other");
}

TEST(SavedOptions, TakeATransformAgain) {
  Options options;
  options.make_fft = [] { return make_fft(Backend::opencv); };
  Tracker tracker(options);
  play(tracker, 0, 2);
  auto copy = loaded<Tracker>(saved(tracker), {.make_fft = options.make_fft});
  EXPECT_EQ(play(copy, 2, 5), play(tracker, 2, 5));
}

TEST(SavedOptions, NeedTheSameVersionOfTheNetwork) {
  KCF_NEEDS_NETWORK(kNetwork);
  KCF_NEEDS_NETWORK("models/nanotrack-v3");
  Options options(Preset::hybrid);
  options.network = data_path(kNetwork);
  const std::string bytes = saved(Tracker(options));
  EXPECT_THAT([&] { loaded<Tracker>(bytes, {.network = data_path("models/nanotrack-v3")}); },
              throws_naming("network_version 2", "3"));
}

/// Each version of the format has a stored file: three trackers, one after the other, saved before
/// these frames. It is never written again.
constexpr int kTrackerAt = 3;
constexpr int kManyAt = 14;
constexpr int kMotAt = 14;

std::string stored_path(int version) {
  return text(KCF_STORED_FOLDER, "/version", version, ".kcf.gz");
}

/// For a new version, run this once with --gtest_also_run_disabled_tests.
TEST(StoredFile, DISABLED_IsWritten) {
  ASSERT_FALSE(std::filesystem::exists(stored_path(Archive::kVersion)));
  Options small(Preset::accurate);
  small.patch_size = {48, 48};
  small.long_term = small.follow_camera = true;
  Options smallest(Preset::classic);
  smallest.patch_size = {32, 32};
  Tracker tracker;
  MultiTracker many(small);
  auto mot = make_tracker<mot::Tracker>(smallest);
  play(tracker, 0, kTrackerAt);
  play(many, 0, kManyAt);
  play(mot, 0, kMotAt);
  const std::string bytes = saved(tracker) + saved(many) + saved(mot);
  gzFile file = gzopen(stored_path(Archive::kVersion).c_str(), "wb9");
  EXPECT_EQ(gzwrite(file, bytes.data(), bytes.size()), std::ssize(bytes));
  EXPECT_EQ(gzclose(file), Z_OK);
}

TEST(StoredFile, OfEachVersionGoesOnTracking) {
  for (int version = 1; version <= Archive::kVersion; ++version) {
    std::string bytes(4 << 20, '\0');
    gzFile file = gzopen(stored_path(version).c_str(), "rb");
    ASSERT_NE(file, nullptr) << stored_path(version);
    bytes.resize(gzread(file, bytes.data(), bytes.size()));
    gzclose(file);
    std::istringstream in(bytes);

    auto tracker = Tracker::load(in);
    play(tracker, kTrackerAt, 7);
    const Result followed = step(tracker, 7).at(0);
    EXPECT_TRUE(near(followed.box, objects_in(7)[0], 2));
    EXPECT_GT(followed.confidence, 0.8F);

    // Both were saved while the first object was hidden.
    auto many = MultiTracker::load(in);
    EXPECT_EQ(step(many, kManyAt).at(0).status, Status::lost);
    play(many, kManyAt + 1, kFrames);
    const Result found = step(many, kFrames).at(0);
    EXPECT_EQ(found.id, 1);
    EXPECT_GT(overlap(found.box, objects_in(kFrames)[0]), 0.6F);

    auto mot = mot::Tracker::load(in);
    EXPECT_EQ(mot.size(), 2);
    const mot::Track visible = step(mot, kMotAt).at(0);
    EXPECT_EQ(std::tuple(visible.id, visible.source, visible.class_id, visible.age),
              std::tuple(1, 2, 1, kMotAt));
    EXPECT_GT(overlap(visible.box, objects_in(kMotAt)[1]), 0.6F);
    EXPECT_EQ(in.peek(), EOF);
  }
}

}  // namespace
}  // namespace kcf::test
