#include <fstream>
#include <map>
#include <opencv2/features2d.hpp>

#include <fstream>

#include "datasets/flow_file.hpp"
#include "datasets/tables/cells.hpp"
#include "kcf/brox_flow.hpp"
#include "kcf/matcher.hpp"
#include "media/images/image.hpp"
#include "vision/detections.hpp"
#include "vision/placed.hpp"

namespace kcf::test {
namespace {

cv::Mat2f true_flow(const std::filesystem::path& path, cv::Size size) {
  constexpr int kHeaderBytes = 12;
  cv::Mat2f flow(size);
  std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file.seekg(kHeaderBytes).read(flow.ptr<char>(), flow.total() * flow.elemSize()));
  return flow;
}

using FullSize = RouteTest;

std::map<std::string, std::vector<cv::Rect2f>> expected_pedestrians() {
  std::map<std::string, std::vector<cv::Rect2f>> boxes;
  std::ifstream file(data_path("pedestrians/expected.csv"));
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    const io::Fields fields = io::split_at(line, ',');
    const std::vector<double> v = io::to_numbers({fields.begin() + 1, fields.end()});
    boxes[std::string(fields[0])].emplace_back(v[0], v[1], v[2], v[3]);
  }
  return boxes;
}

TEST_P(FullSize, TheCascadeFindsThePedestrians) {
  KCF_NEEDS_DATA("pedestrians/expected.csv");
  const auto model = CascadeModel::load(data_path("pedestrians/inria_caltech-17.01.2013.xml"));
  SoftCascade cascade(model, {.backend = backend()}), one_thread(model, {.threads = 1});
  std::size_t expected = 0, matched = 0, returned = 0;
  for (const auto& [name, boxes] : expected_pedestrians()) {
    const cv::Mat image = io::read_image(data_path("pedestrians") / name);
    const std::vector<Detection> found = cascade.detect(place(image));
    EXPECT_EQ(found, one_thread.detect(image)) << name;
    for (const cv::Rect2f& box : boxes) {
      matched += std::ranges::any_of(
          found, [&](const Detection& d) { return 1 - cv::jaccardDistance(d.box, box) >= 0.7; });
    }
    expected += boxes.size();
    returned += found.size();
  }
  std::cout << matched << " of " << expected << " found, with " << returned << " boxes\n";
  EXPECT_GT(expected, 0);
  EXPECT_GE(matched, 0.85 * expected);
  EXPECT_LE(returned, 1.25 * expected);
}

double endpoint_error(const cv::Mat2f& flow, const cv::Mat2f& truth) {
  double total = 0;
  int known = 0;
  for (int i = 0; i < truth.size().area(); ++i) {
    if (!io::is_known(truth(i))) continue;
    total += cv::norm(flow(i) - truth(i));
    ++known;
  }
  return total / known;
}

TEST_P(FullSize, TheFlowIsAccurateOnMiddlebury) {
  KCF_NEEDS_DATA("flow");
  BroxFlow flow({.backend = backend()});
  double mean = 0;
  for (const char* name : {"RubberWhale", "Urban2", "Venus"}) {
    const std::filesystem::path folder = data_path("flow") / name;
    const cv::Mat first = io::read_image(folder / "frame10.png");
    const cv::Mat second = io::read_image(folder / "frame11.png");
    const cv::Mat2f found = flow.compute(place(first), place(second));
    const double error = endpoint_error(found, true_flow(folder / "flow10.flo", found.size()));
    std::cout << name << ": " << error << " px\n";
    mean += error / 3;
    if (backend() == Backend::cpu) continue;
    const double difference = endpoint_error(found, BroxFlow().compute(first, second));
    std::cout << name << ": " << difference << " px from the CPU's flow\n";
    EXPECT_LE(difference, 0.01) << name;
  }
  EXPECT_LE(mean, 0.29);
}

using MatchLists = std::vector<std::vector<cv::DMatch>>;

// Where two indices differ, the distances must show a tie.
void expect_same(const MatchLists& found, const MatchLists& expected, const cv::Mat& query,
                 const cv::Mat& train, int norm) {
  ASSERT_EQ(found.size(), expected.size());
  for (int q = 0; q < query.rows; ++q) {
    ASSERT_EQ(found[q].size(), expected[q].size()) << q;
    for (std::size_t i = 0; i < found[q].size(); ++i) {
      const float distance = expected[q][i].distance;
      ASSERT_NEAR(found[q][i].distance, distance, 1e-5 * distance);
      ASSERT_NEAR(cv::norm(query.row(q), train.row(found[q][i].trainIdx), norm), distance,
                  1e-5 * distance);
    }
  }
}

void expect_opencvs_matches(Matcher matcher, int norm, const cv::Mat& query, const cv::Mat& train) {
  MatchLists expected;
  cv::BFMatcher(norm).knnMatch(query, train, expected, 2);
  expect_same(matcher.knn(query, train, 2), expected, query, train, norm);
  const float radius = expected[0][0].distance * 0.8F + 0.123F;
  expected.clear();
  cv::BFMatcher(norm).radiusMatch(query, train, expected, radius);
  expect_same(matcher.radius(query, train, radius), expected, query, train, norm);
  expected.clear();
  cv::BFMatcher(norm, true).knnMatch(query, train, expected, 1);
  expect_same(matcher.knn(query, train, 1, {.cross_check = true}), expected, query, train, norm);
}

TEST_P(FullSize, TheMatcherEqualsOpenCvsOnOrbAndSift) {
  KCF_NEEDS_DATA("matching/boat");
  const auto describe = [](cv::Feature2D& method, const char* name) {
    std::vector<cv::KeyPoint> points;
    cv::Mat descriptors;
    method.detectAndCompute(io::read_image(data_path("matching/boat") / name), cv::noArray(),
                            points, descriptors);
    EXPECT_GT(descriptors.rows, 900);
    return descriptors;
  };
  const auto orb = cv::ORB::create(1500);
  const auto sift = cv::SIFT::create(1000);
  expect_opencvs_matches(Matcher(Norm::hamming, backend()), cv::NORM_HAMMING,
                         describe(*orb, "img1.pgm"), describe(*orb, "img2.pgm"));
  const cv::Mat query = describe(*sift, "img1.pgm"), train = describe(*sift, "img3.pgm");
  expect_opencvs_matches(Matcher(Norm::l2, backend()), cv::NORM_L2, query, train);
  expect_opencvs_matches(Matcher(Norm::l1, backend()), cv::NORM_L1, query, train);
}

TEST_P(FullSize, TheMatcherEqualsOpenCvsOnTenThousandDescriptors) {
  for (const bool binary : {true, false}) {
    const auto make = [&](int seed) {
      return binary ? noise({32, 10'000}, CV_8UC1, 256, seed)
                    : noise({128, 10'000}, CV_32FC1, 1, seed);
    };
    const int norm = binary ? cv::NORM_HAMMING : cv::NORM_L2;
    const cv::Mat query = make(1), train = make(2);
    MatchLists expected;
    cv::BFMatcher(norm).knnMatch(query, train, expected, 2);
    Matcher matcher(binary ? Norm::hamming : Norm::l2, backend());
    expect_same(matcher.knn(query, train, 2), expected, query, train, norm);
  }
}

KCF_TEST_ON(main_routes(), FullSize);

}  // namespace
}  // namespace kcf::test
