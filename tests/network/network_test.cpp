#include <sys/wait.h>

#include <fstream>
#include <iterator>
#include <thread>

#include "core/text.hpp"
#include "io/scratch.hpp"
#include "network/decode.hpp"
#include "network/runner.hpp"
#include "support/scene.hpp"

#define KCF_NEEDS_MODELS()               \
  KCF_NEEDS_DATA("models/nanotrack-v2"); \
  KCF_NEEDS_DATA("models/nanotrack-v3")

namespace kcf::network {
namespace {

namespace fs = std::filesystem;
using test::throws_naming;

fs::path models(const std::string& version) {
  return test::data_path("models/nanotrack-" + version);
}

std::string contents(const fs::path& path) {
  std::ifstream in(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

cv::Mat floats(const void* values, int count) {
  return cv::Mat(1, count, CV_32F, const_cast<void*>(values)).clone();
}
cv::Mat floats(const Output& output) { return floats(&output, sizeof(Output) / sizeof(float)); }

double relative_error(const cv::Mat& found, const cv::Mat& expected) {
  return cv::norm(found, expected, cv::NORM_L2 | cv::NORM_RELATIVE);
}

Candidate winner(const Constants& constants, const Job& job, const Output& output) {
  Candidate best{};
  for (int cell = 0; cell < constants.cells(); ++cell) {
    const Candidate next = decode(constants, job.centre, job.size, output, cell);
    if (windowed_score(constants, next) > windowed_score(constants, best)) best = next;
  }
  return best;
}

TEST(Decode, GivesTheBoxInImagePixels) {
  constexpr Constants kV3 = constants_of(Version::v3);
  const int cell = 7 * kV3.grid + 8;
  Output output{};
  output.scores[cell] = 0.5F;
  output.boxes[cell] = {30.75F, 31.75F, 32.75F, 31.75F};
  const Candidate same = decode(kV3, {300, 200}, {127, 127}, output, cell);
  EXPECT_FLOAT_EQ(same.centre.x, 300 + 2 * (16 + 1));
  EXPECT_FLOAT_EQ(same.centre.y, 200);
  EXPECT_FLOAT_EQ(same.size.x, 127);
  EXPECT_FLOAT_EQ(same.penalty, 1);
  EXPECT_NEAR(windowed_score(kV3, same), 0.545 * 0.5 + 0.455 * 0.9505, 1e-4);

  output.boxes[cell] = {63.5F, 63.5F, 63.5F, 63.5F};
  const Candidate doubled = decode(kV3, {300, 200}, {127, 127}, output, cell);
  EXPECT_FLOAT_EQ(doubled.penalty, std::exp(-0.138F));
  EXPECT_NEAR(smoothed_size(kV3, {127, 127}, doubled).x, 146.25, 0.01);
}

class Loading : public io::WithScratchFolder {
 protected:
  void expect_refusal(const char* words) {
    EXPECT_THAT([&] { load_model(at("")); }, throws_naming(words, "NanoTrack v2 or v3"));
  }
};

TEST_F(Loading, NamesWhatIsMissingOrIsNoModel) {
  EXPECT_THAT([&] { load_model(at("none")); }, throws_naming("not a folder", "head.onnx"));
  expect_refusal("backbone.onnx: No such file");
  for (const char* content : {"", "<!DOCTYPE html>"}) {
    put("backbone.onnx", content);
    expect_refusal("backbone.onnx is damaged, or is no ONNX file");
  }
}

TEST_F(Loading, RefusesDamagedAndDifferentModels) {
  KCF_NEEDS_MODELS();
  const std::string backbone = contents(models("v3") / "backbone.onnx");
  const std::string head = contents(models("v3") / "head.onnx");
  put("backbone.onnx", backbone);
  put("head.onnx", head);
  EXPECT_EQ(load_model(at(""))->version, Version::v3);

  put("head.onnx", head.substr(0, head.size() / 2));
  expect_refusal("head.onnx is damaged");
  put("head.onnx", backbone);
  expect_refusal("does not have the layers of NanoTrack's head");
  put("head.onnx", contents(models("v2") / "head.onnx"));
  expect_refusal("the backbone of NanoTrack v3 and the head of NanoTrack v2");
}

TEST_F(Loading, TakesThePublishedNames) {
  KCF_NEEDS_MODELS();
  put("nanotrack_backbone.onnx", contents(models("v3") / "backbone.onnx"));
  put("nanotrack_head.onnx", contents(models("v3") / "head.onnx"));
  EXPECT_EQ(load_model(at(""))->version, Version::v3);
  put("nanotrack_backbone_sim.onnx", contents(models("v2") / "backbone.onnx"));
  put("nanotrack_head_sim.onnx", contents(models("v2") / "head.onnx"));
  EXPECT_EQ(load_model(at(""))->version, Version::v2);
}

TEST_F(Loading, TakesOtherWeightsIfTheyAreNumbers) {
  KCF_NEEDS_MODELS();
  const std::vector<float> published = load_model(models("v3"))->classes.output.weights;
  std::string head = contents(models("v3") / "head.onnx");
  const std::size_t first = head.find(reinterpret_cast<const char*>(published.data()), 0, 16);
  ASSERT_NE(first, std::string::npos);
  put("backbone.onnx", contents(models("v3") / "backbone.onnx"));
  const auto load_with = [&](float weight) {
    put("head.onnx", head.replace(first, sizeof(weight), reinterpret_cast<const char*>(&weight),
                                  sizeof(weight)));
    return load_model(at(""));
  };
  EXPECT_EQ(load_with(0.125F)->classes.output.weights[0], 0.125F);
  EXPECT_THAT([&] { load_with(NAN); }, throws_naming("head.onnx is damaged", "no number"));
}

TEST(CpuNetwork, ServesSeveralThreadsAtOnce) {
  KCF_NEEDS_MODELS();
  test::NetworkRunner runner(models("v3"), false);
  const Job job = runner.job(runner.place(test::Scene().frame()), {160, 120}, {40, 40});
  runner.embed({job});
  const cv::Mat expected = floats(runner.search({job})[0]);
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 3; ++i) {
        Output output{};
        runner.network().search({&job, 1}, &output, nullptr);
        EXPECT_EQ(cv::norm(floats(output), expected), 0);
      }
    });
  }
}

class EveryNetwork : public io::WithScratchFolder,
                     public testing::WithParamInterface<std::tuple<std::string, bool>> {
 protected:
  void SetUp() override {
    KCF_NEEDS_MODELS();
    if (on_gpu()) KCF_NEEDS_BACKEND(Backend::cuda);
    runner_ = std::make_unique<test::NetworkRunner>(models(version()), on_gpu());
  }

  static std::string version() { return std::get<0>(GetParam()); }
  static bool on_gpu() { return std::get<1>(GetParam()); }

  void expect_as_onnx_runtime(int search_grid);

  const test::Scene scene_{{320, 240}, {100, 70, 64, 64}};
  std::unique_ptr<test::NetworkRunner> runner_;
};

// At this size a crop's pixels are the image's. The large search crop passes three of the borders.
void EveryNetwork::expect_as_onnx_runtime(int search_grid) {
  const Constants constants = runner_->constants(search_grid);
  const cv::Mat first = scene_.frame();
  const cv::Mat second = scene_.shifted(9, 14);
  Job job = runner_->job(runner_->place(first), {132.5F, 102.5F}, {63.5F, 63.5F});
  runner_->embed({job});
  const std::vector<float> features = runner_->features(job);
  const float* fill = &features[constants.fill_index()];
  for (int c = 0; c < 3; ++c) EXPECT_NEAR(fill[c], cv::mean(first)[c], 3);
  job.image = runner_->place(second);
  job.centre = {120.5F, 120.5F};
  job.search_grid = search_grid;
  const Output output = runner_->search({job})[0];

  cv::Mat search;
  cv::copyMakeBorder(second(cv::Rect(0, 0, 248, 240)).clone(), search, 7, 8, 7, 0,
                     cv::BORDER_CONSTANT, cv::Scalar(fill[0], fill[1], fill[2]));
  const int side = constants.search_side();
  search = search(cv::Rect((search.cols - side) / 2, (search.rows - side) / 2, side, side)).clone();
  const cv::Mat exemplar = first(cv::Rect(69, 39, kTemplateSide, kTemplateSide)).clone();
  put("template", {exemplar.ptr<char>(), exemplar.total() * 3});
  put("search", {search.ptr<char>(), search.total() * 3});
  const int status =
      std::system(text("python3 '" KCF_REFERENCE "' ", models(version()), ' ', at("")).c_str());
  if (WEXITSTATUS(status) == 77) GTEST_SKIP() << "python3 lacks onnx or onnxruntime";
  ASSERT_EQ(status, 0);

  const std::string answer = contents(at("answer"));
  ASSERT_EQ(answer.size(), (constants.fill_index() + 5 * constants.cells()) * sizeof(float));
  const char* next = answer.data();
  const auto expect_next = [&](const char* name, const void* found, int count) {
    const double error = relative_error(floats(found, count), floats(next, count));
    RecordProperty(name, text(error));
    EXPECT_LT(error, on_gpu() ? 2e-2 : 1e-4) << name;
    next += count * sizeof(float);
  };
  expect_next("features", features.data(), constants.fill_index());
  expect_next("scores", output.scores, constants.cells());
  expect_next("boxes", output.boxes, 4 * constants.cells());
}

TEST_P(EveryNetwork, AgreesWithOnnxRuntime) { expect_as_onnx_runtime(kSearchGrid); }
TEST_P(EveryNetwork, AgreesWithOnnxRuntimeOnTheSmallCrop) { expect_as_onnx_runtime(kNearGrid); }

TEST_P(EveryNetwork, FindsAMovedTargetInEveryFormat) {
  const auto converted = [](const cv::Mat& bgr, PixelFormat format) {
    using enum PixelFormat;
    if (format == nv12) return test::to_nv12(bgr);
    if (format == bgr8) return bgr;
    cv::Mat image;
    cv::cvtColor(bgr, image,
                 format == rgb8    ? cv::COLOR_BGR2RGB
                 : format == bgra8 ? cv::COLOR_BGR2BGRA
                 : format == rgba8 ? cv::COLOR_BGR2RGBA
                                   : cv::COLOR_BGR2GRAY);
    if (format == gray16) image.convertTo(image, CV_16U, 257);
    return image;
  };
  const auto picture = [](cv::Point centre) {
    cv::Mat image(240, 320, CV_8UC3, cv::Scalar(90, 60, 40));
    cv::ellipse(image, centre, {24, 16}, 0, 0, 360, cv::Scalar(80, 200, 250), cv::FILLED);
    return image;
  };
  for (int i = 0; i <= static_cast<int>(PixelFormat::nv12); ++i) {
    const auto format = static_cast<PixelFormat>(i);
    SCOPED_TRACE(to_string(format));
    Job job = runner_->job(runner_->place(converted(picture({60, 100}), format), format),
                           {60.5F, 100.5F}, {49, 33});
    runner_->embed({job});
    job.image = runner_->place(converted(picture({75, 90}), format), format);
    const Candidate best = winner(runner_->constants(), job, runner_->search({job})[0]);
    EXPECT_NEAR(best.centre.x, 75.5, 3);
    EXPECT_NEAR(best.centre.y, 90.5, 3);
    EXPECT_NEAR(best.size.x, 49, 6);
    EXPECT_GT(best.score, 0.9);
  }
}

TEST_P(EveryNetwork, GivesEachJobItsOwnResultInPartsAndUpToACount) {
  const ImageView image = runner_->place(scene_.frame());
  const ImageView dot = runner_->place(cv::Mat(1, 1, CV_8UC3, cv::Scalar::all(255)));
  std::vector<Job> jobs{
      runner_->job(image, {132, 102}, {64, 64}),    runner_->job(image, {0, 239}, {1, 1}),
      runner_->job(image, {-5e4F, 9e4F}, {30, 9}),  runner_->job(dot, {0.5F, 0.5F}, {4, 4}),
      runner_->job(image, {160, 120}, {9000, 700}), runner_->job(image, {9, 9}, {20, 20})};
  jobs[0].search_grid = jobs[2].search_grid = jobs[4].search_grid = kNearGrid;
  std::vector<cv::Mat> alone;
  for (const Job& job : jobs) {
    runner_->embed({job});
    alone.push_back(floats(runner_->search({job})[0]));
    EXPECT_TRUE(cv::checkRange(alone.back()));
  }
  alone.back() = 0;

  runner_->network().reserve(4);
  runner_->embed(jobs);
  const std::vector<Output> together = runner_->search(jobs, runner_->place(std::vector{5}));
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    EXPECT_EQ(cv::norm(floats(together[i]), alone[i]), 0) << "job " << i;
  }
  runner_->network().search({nullptr, 0}, nullptr, nullptr);
}

INSTANTIATE_TEST_SUITE_P(, EveryNetwork,
                         testing::Combine(testing::Values("v2", "v3"), testing::Bool()),
                         [](const auto& each) {
                           return std::get<0>(each.param) +
                                  (std::get<1>(each.param) ? "_gpu" : "_cpu");
                         });

}  // namespace
}  // namespace kcf::network
