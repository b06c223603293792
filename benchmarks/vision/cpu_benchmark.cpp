// Times each operator on one thread, with each instruction set, beside its peer in OpenCV.

#include <benchmark/benchmark.h>
#include <hwy/targets.h>

#include <opencv2/features2d.hpp>
#include <opencv2/objdetect.hpp>
#include <opencv2/optflow.hpp>

#include "core/text.hpp"
#include "kcf/brox_flow.hpp"
#include "kcf/integral.hpp"
#include "workloads.hpp"

namespace kcf::workloads {
namespace {

/// `prepare()` returns what is timed. That runs once beforehand, to make its workspace.
template <typename Prepare>
void add(const std::string& name, const Prepare& prepare) {
  benchmark::RegisterBenchmark(name.c_str(), [prepare](benchmark::State& state) {
    auto run = prepare();
    run();
    while (state.KeepRunning()) run();
  })->Unit(benchmark::kMillisecond);
}

template <typename Prepare>
void add_instruction_sets(const std::string& name, const Prepare& prepare) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    add(text(name, "/kcf_", hwy::TargetName(target)), [=] {
      hwy::SetSupportedTargetsForTest(target);
      return prepare();
    });
  }
}

void add_integral(cv::Size size) {
  const std::string name = text("integral_", size.width, "x", size.height);
  const cv::Mat image = noise(size, CV_8UC1);
  const cv::Mat sums(size + cv::Size(1, 1), CV_32SC1);
  add(name + "/kcf", [=] { return [=] { kcf::integral(image, sums); }; });
  add(name + "/opencv", [=] { return [=] { cv::integral(image, sums); }; });
  const cv::Mat1f floats = image;
  const cv::Mat1f float_sums(sums.size());
  add(name + "_floats/kcf", [=] { return [=] { kcf::integral(floats, float_sums); }; });
  add(name + "_floats/opencv", [=] { return [=] { cv::integral(floats, float_sums, CV_32F); }; });
}

void add_cascade() {
  add_instruction_sets("cascade", [] {
    return [cascade = SoftCascade(pedestrian_model(), {.threads = 1}), image = street()]() mutable {
      cascade.detect(image);
    };
  });
  add("cascade/opencv_hog", [] {
    cv::HOGDescriptor hog;
    hog.setSVMDetector(cv::HOGDescriptor::getDefaultPeopleDetector());
    return [hog, image = street()] {
      std::vector<cv::Rect> found;
      hog.detectMultiScale(image, found);
    };
  });
}

void add_flow() {
  const auto with = [](auto compute) {
    return [compute = std::move(compute), first = urban(10), second = urban(11),
            flow = cv::Mat(480, 640, CV_32FC2)]() mutable { compute(first, second, flow); };
  };
  add_instruction_sets("flow", [=] {
    return with([brox = BroxFlow()](auto&... images) mutable { brox.compute_into(images...); });
  });
  add("flow/opencv_deepflow", [=] {
    return with(
        [deep = cv::optflow::createOptFlow_DeepFlow()](auto&... images) { deep->calc(images...); });
  });
}

void add_matcher(const char* kind, Norm norm, int opencv_norm, int queries, int known) {
  const std::string name = text(kind, "_", queries, "x", known);
  const cv::Mat query = descriptors(norm).rowRange(0, queries);
  const cv::Mat train = descriptors(norm).rowRange(0, known);
  add_instruction_sets(name, [=] {
    return
        [=, matcher = Matcher(norm, Backend::cpu, 1)]() mutable { matcher.knn(query, train, 2); };
  });
  add(name + "/opencv", [=] {
    return [=] {
      std::vector<std::vector<cv::DMatch>> matches;
      cv::BFMatcher(opencv_norm).knnMatch(query, train, matches, 2);
    };
  });
}

}  // namespace
}  // namespace kcf::workloads

int main(int argc, char** argv) {
  using namespace kcf::workloads;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  cv::setNumThreads(1);
  for (const cv::Size size : {cv::Size(32, 32), {320, 240}, {1920, 1080}}) add_integral(size);
  add_cascade();
  add_flow();
  for (const auto& [queries, known] :
       {std::pair(1, 10), {1, 100}, {1, 10'000}, {17, 10'000}, {100, 100}, {10'000, 10'000}}) {
    add_matcher("hamming", kcf::Norm::hamming, cv::NORM_HAMMING, queries, known);
    add_matcher("l2", kcf::Norm::l2, cv::NORM_L2, queries, known);
    add_matcher("l1", kcf::Norm::l1, cv::NORM_L1, queries, known);
  }
  benchmark::RunSpecifiedBenchmarks();
}
