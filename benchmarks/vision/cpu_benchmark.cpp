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

void add_integral() {
  const cv::Mat image = full_hd();
  const cv::Mat sums(image.size() + cv::Size(1, 1), CV_32SC1);
  add("integral/kcf", [=] { return [=] { kcf::integral(image, sums); }; });
  add("integral/opencv", [=] { return [=] { cv::integral(image, sums); }; });
  const cv::Mat1f floats = image;
  const cv::Mat1f float_sums(sums.size());
  add("integral_floats/kcf", [=] { return [=] { kcf::integral(floats, float_sums); }; });
  add("integral_floats/opencv", [=] { return [=] { cv::integral(floats, float_sums, CV_32F); }; });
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

void add_matcher(const std::string& name, Norm norm, int opencv_norm, cv::Range queries) {
  const cv::Mat query = descriptors(norm).rowRange(queries);
  const cv::Mat train = descriptors(norm);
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
  add_integral();
  add_cascade();
  add_flow();
  for (const auto& [suffix, queries] :
       {std::pair("", cv::Range::all()), {"_one_query", {0, 1}}, {"_17_queries", {0, 17}}}) {
    add_matcher(kcf::text("hamming", suffix), kcf::Norm::hamming, cv::NORM_HAMMING, queries);
    add_matcher(kcf::text("l2", suffix), kcf::Norm::l2, cv::NORM_L2, queries);
    add_matcher(kcf::text("l1", suffix), kcf::Norm::l1, cv::NORM_L1, queries);
  }
  benchmark::RunSpecifiedBenchmarks();
}
