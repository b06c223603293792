#include <algorithm>
#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <tuple>

#include "vision/detections.hpp"
#include "vision/placed.hpp"

namespace kcf::test {
namespace {

using Detections = std::vector<Detection>;

constexpr int kChannels = CascadeModel::kChannels;

/// Each channel's cell means, by OpenCV's own functions.
std::vector<cv::Mat> plain_cells(const cv::Mat& bgr) {
  cv::Mat grey, dx, dy, luv;
  cv::cvtColor(bgr, grey, cv::COLOR_BGR2GRAY);
  cv::Sobel(grey, dx, CV_64F, 1, 0);
  cv::Sobel(grey, dy, CV_64F, 0, 1);
  std::vector<cv::Mat> planes(kChannels);
  for (int i = 0; i < 7; ++i) planes[i] = cv::Mat::zeros(bgr.size(), CV_8UC1);
  for (int i = 0; i < bgr.size().area(); ++i) {
    const double x = dx.at<double>(i), y = dy.at<double>(i);
    const double degrees = std::fmod(std::atan2(y, x) * 180 / std::numbers::pi + 360, 360);
    planes[6].data[i] = std::lround(std::sqrt((x * x + y * y) / 128));
    planes[static_cast<int>(degrees / 60)].data[i] = planes[6].data[i];
  }
  cv::cvtColor(bgr, luv, cv::COLOR_BGR2Luv);
  cv::split(luv, &planes[7]);
  const cv::Size cells = bgr.size() / 4;
  for (cv::Mat& plane : planes) {
    cv::resize(plane(cv::Rect({}, cells * 4)), plane, cells, 0, 0, cv::INTER_AREA);
  }
  return planes;
}

int sum_over(const cv::Mat1i& sums, cv::Point from, cv::Point to) {
  return sums(to) - sums(from.y, to.x) - sums(to.y, from.x) + sums(from);
}

cv::Mat channels_on_cpu(const cv::Mat& image) {
  cv::Mat channels({kChannels, image.rows / 4 + 1, image.cols / 4 + 1}, CV_32SC1);
  integral_channels(image, channels);
  return channels;
}

Detections plain_suppression(Detections boxes, float max_overlap) {
  const auto order = [](const Detection& d) {
    return std::tuple(-d.score, d.box.y, d.box.x, d.box.width, d.box.height);
  };
  std::ranges::sort(boxes, {}, order);
  Detections kept;
  for (const Detection& next : boxes) {
    const auto hides = [&](const Detection& better) {
      const float smaller = std::min(better.box.area(), next.box.area());
      return (better.box & next.box).area() > max_overlap * smaller;
    };
    if (max_overlap == 1 || std::ranges::none_of(kept, hides)) kept.push_back(next);
  }
  return kept;
}

/// A window's score, or 0 if it is rejected.
float plain_score(const CascadeModel::Octave& octave, double r, const std::vector<cv::Mat1i>& sums,
                  cv::Point window) {
  const auto reaches = [&](const CascadeModel::Node& node) {
    const cv::Point from = node.cells.tl() * r, to = node.cells.br() * r;
    const int area = cv::Rect(from, to).area();
    const double g = r >= 1 ? 1 : 0.89 * std::pow(r, 1.099 / std::log(2));
    const double k = node.channel >= 7 ? 1 : g / (r * r);
    const double threshold = node.threshold * (area == 0 ? 1 : area * k) / node.cells.area();
    return sum_over(sums[node.channel], window + from, window + to) >= threshold ? 1 : 0;
  };
  float score = 0;
  for (const CascadeModel::Tree& tree : octave.trees) {
    const int first = reaches(tree.nodes[0]);
    score += tree.leaves[2 * first + reaches(tree.nodes[1 + first])];
    if (score <= tree.rejection) return 0;
  }
  return score;
}

Detections plain_detections(const CascadeModel& model, const CascadeOptions& options,
                            const cv::Mat& image) {
  const cv::Mat channels = channels_on_cpu(image);
  std::vector<cv::Mat1i> sums(kChannels);
  for (int i = 0; i < kChannels; ++i) sums[i] = View(channels).mat(i);
  Detections found;
  for (int i = 0; i < options.scales; ++i) {
    const double range = double{options.max_scale} / options.min_scale;
    const double scale = options.min_scale * std::pow(range, i / (options.scales - 1.0));
    const auto& octave = model.octaves[std::log2(scale) < 0.5 ? 0 : 1];
    const cv::Size2f size = cv::Size2d(model.window) * scale;
    for (int y = 0; 4 * y + size.height <= (image.rows & ~3); ++y) {
      for (int x = 0; 4 * x + size.width <= (image.cols & ~3); ++x) {
        const float score = plain_score(octave, scale / std::exp2(octave.scale), sums, {x, y});
        if (score > 0) found.push_back({{cv::Point2f(4 * x, 4 * y), size}, score});
      }
    }
  }
  return plain_suppression(found, options.max_overlap);
}

Detections first_rows(const cv::Mat& rows, int count) {
  return {rows.ptr<Detection>(), rows.ptr<Detection>() + count};
}

Detections random_boxes(int count, int extent) {
  cv::RNG random(count);
  Detections boxes(count);
  // Quarters and few scores, so that areas are exact and there are many ties.
  const auto quarters = [&](int top) { return random(4 * top) / 4.F; };
  for (Detection& d : boxes) {
    d = {{quarters(extent), quarters(extent), quarters(40), quarters(40)}, quarters(20) - 10};
  }
  return boxes;
}

using Channels = RouteTest;

TEST_P(Channels, FollowOpenCvsFunctionsAndRepeatOnEveryRoute) {
  for (const cv::Mat& image :
       {texture({131, 67}, 1), noise({44, 36}, CV_8UC3, 256, 2), noise({4, 7}, CV_8UC3, 30, 3)}) {
    const Placed placed = blank(image.size() / 4 + cv::Size(1, 1), CV_32SC1, kChannels);
    integral_channels(place(image), placed);
    const cv::Mat channels = placed.read();
    const std::vector<cv::Mat> expected = plain_cells(image);
    for (int i = 0; i < kChannels; ++i) {
      const cv::Mat1i sums = View(channels).mat(i);
      cv::Mat1b cells(expected[i].size());
      cells.forEach([&](uchar& cell, const int* at) {
        cell = sum_over(sums, {at[1], at[0]}, {at[1] + 1, at[0] + 1});
      });
      EXPECT_EQ(cv::countNonZero(sums.row(0)) + cv::countNonZero(sums.col(0)), 0);
      // OpenCV interpolates its L, u and v from a table.
      EXPECT_LE(cv::norm(cells, expected[i], cv::NORM_INF), i < 7 ? 0 : 1) << "channel " << i;
    }
    TearDown();
    EXPECT_EQ(cv::norm(channels, channels_on_cpu(image), cv::NORM_INF), 0);
    SetUp();
  }
}

TEST_P(Channels, TakeGreyAndBgraAsTheSameBgr) {
  cv::Mat grey, bgr, bgra;
  cv::cvtColor(texture({41, 30}, 1), grey, cv::COLOR_BGR2GRAY);
  cv::cvtColor(grey, bgr, cv::COLOR_GRAY2BGR);
  cv::cvtColor(texture({41, 30}, 2), bgra, cv::COLOR_BGR2BGRA);
  for (const auto& [image, same] : {std::pair(grey, bgr), {bgra, texture({41, 30}, 2)}}) {
    const Placed channels = blank({11, 8}, CV_32SC1, kChannels);
    integral_channels(place(image), channels);
    EXPECT_EQ(cv::norm(channels.read(), channels_on_cpu(same), cv::NORM_INF), 0);
  }
}

KCF_TEST_ON(every_route(), Channels);

using Suppression = RouteTest;

TEST_P(Suppression, GivesTheGreedyResult) {
  for (const float max_overlap : {0.F, 0.65F}) {
    Suppressor suppressor(max_overlap, backend());
    for (const auto& [count, extent] : {std::pair(0, 1), {1, 9}, {77, 60}, {1100, 9}}) {
      const Detections boxes = random_boxes(count, extent);
      EXPECT_EQ(suppressor.suppress(boxes), plain_suppression(boxes, max_overlap)) << count;
    }
  }
}

TEST_P(Suppression, KeepsThousands) {
  const Detections boxes = random_boxes(3500, 900);
  for (const float max_overlap : {0.65F, 1.F}) {
    const Detections expected = plain_suppression(boxes, max_overlap);
    EXPECT_GT(expected.size(), 2000);
    EXPECT_EQ(Suppressor(max_overlap, backend()).suppress(boxes), expected);
  }
}

TEST_P(Suppression, ABoxThatWentHidesNoOther) {
  const Detections chain{{{6, 0, 10, 10}, 1}, {{3, 0, 10, 10}, 2}, {{0, 0, 10, 10}, 3}};
  EXPECT_EQ(Suppressor(0.65F, backend()).suppress(chain), (Detections{chain[2], chain[0]}));
}

TEST_P(Suppression, PutsNaNScoresLastAndKeepsOneOfEqualBoxes) {
  const Detection box{{0, 0, 9, 9}, -1};
  const Detections kept = Suppressor(0.65F, backend()).suppress({{{50, 0, 9, 9}, NAN}, box, box});
  ASSERT_EQ(kept.size(), 2);
  EXPECT_EQ(kept[0], box);
  EXPECT_EQ(kept[1].box.x, 50);
}

TEST_P(Suppression, ReadsTheGivenCountAndReportsTheTrueOne) {
  Detections boxes = random_boxes(300, 200);
  const Placed candidates = place(cv::Mat(300, 5, CV_32FC1, boxes.data()));
  const Placed rows = blank({5, 10}, CV_32FC1), count = blank({1, 1}, CV_32SC1);
  Suppressor suppressor(0.5F, backend());
  for (const int given : {900, 200}) {
    suppressor.suppress_into({candidates, place(cv::Mat1i(1, 1, given))}, {rows, count});
    const Detections expected =
        plain_suppression({boxes.begin(), boxes.begin() + std::min(given, 300)}, 0.5F);
    EXPECT_EQ(count.read().at<int>(0), expected.size());
    EXPECT_EQ(first_rows(rows.read(), 10), Detections(expected.begin(), expected.begin() + 10));
  }
}

KCF_TEST_ON(main_routes(), Suppression);

class Cascade : public RouteTest {
 protected:
  static CascadeOptions options(float max_overlap) {
    return {0.45F, 2.6F, 7, max_overlap, backend()};
  }

  const CascadeModel model_ = random_model(131);
  const cv::Mat image_ = texture({131, 87}, 5);
};

TEST_P(Cascade, ScoresEveryWindowAsThePlainMethodDoes) {
  for (const int trees : {3, 64, 131}) {
    const CascadeModel model = random_model(trees);
    SoftCascade cascade(model, options(1));
    for (const cv::Mat& image : {image_, texture({37, 49}, 6)}) {
      const Detections expected = plain_detections(model, options(1), image);
      EXPECT_GT(expected.size(), 10);
      EXPECT_EQ(cascade.detect(place(image)), expected) << trees << " trees, " << image.size();
    }
  }
}

TEST_P(Cascade, SuppressesAndFillsAListWithTheBest) {
  const Detections expected = plain_detections(model_, options(0.65F), image_);
  ASSERT_GT(expected.size(), 5);
  const Placed rows = blank({5, 5}, CV_32FC1), count = blank({1, 1}, CV_32SC1);
  SoftCascade cascade(model_, options(0.65F));
  cascade.detect_into(place(image_), {rows, count});
  EXPECT_EQ(count.read().at<int>(0), expected.size());
  EXPECT_EQ(first_rows(rows.read(), 5), Detections(expected.begin(), expected.begin() + 5));
}

TEST_P(Cascade, TakesPrecomputedChannels) {
  SoftCascade cascade(model_, options(1));
  EXPECT_EQ(cascade.detect(place(channels_on_cpu(image_))), cascade.detect(place(image_)));
}

TEST_P(Cascade, TriesEachWindowCentredInARegionOnce) {
  const std::vector<cv::Rect> regions{
      {-9, 10, 60, 41}, {30, 31, 47, 30}, {35, 0, 5, 80}, {101, 40, INT_MAX, 9}, {500, 0, 9, 9}};
  SoftCascade cascade(model_, options(1));
  Detections expected = cascade.detect(place(image_));
  const std::size_t everywhere = expected.size();
  std::erase_if(expected, [&](const Detection& d) {
    const cv::Point2d centre = (d.box.tl() + d.box.br()) / 2;
    return std::ranges::none_of(regions,
                                [&](cv::Rect2d region) { return region.contains(centre); });
  });
  EXPECT_THAT(expected.size(), testing::AllOf(testing::Gt(10), testing::Lt(everywhere)));
  EXPECT_EQ(cascade.detect(place(image_), regions), expected);
  EXPECT_THAT(cascade.detect(place(image_), {regions.back()}), testing::IsEmpty());
}

TEST_P(Cascade, FindsNothingWhereNoWindowFits) {
  SoftCascade cascade(model_, options(1));
  for (const cv::Size size : {cv::Size(1, 1), {3, 90}, {90, 3}, {90, 9}}) {
    EXPECT_THAT(cascade.detect(place(texture(size, 1))), testing::IsEmpty()) << size;
  }
}

TEST_P(Cascade, ReturnsAllOfVeryManyDetections) {
  CascadeModel model = random_model(70);
  for (CascadeModel::Tree& tree : model.octaves[0].trees) tree.leaves.fill(1);
  const Detections found =
      SoftCascade(model, {1, 1, 1, 1, backend()}).detect(place(texture({520, 320}, 1)));
  EXPECT_EQ(found.size(), (130 - 4 + 1) * (80 - 6 + 1));
  EXPECT_THAT(found, testing::Each(testing::Field(&Detection::score, 70)));
}

KCF_TEST_ON(every_route(), Cascade);

TEST(CascadeArguments, ErrorsNameTheCause) {
  const CascadeModel model = random_model(2);
  const auto with = [&](CascadeOptions options) { return [=] { SoftCascade(model, options); }; };
  EXPECT_THAT(with({.min_scale = 0}), throws_naming("min_scale"));
  EXPECT_THAT(with({.max_scale = 0.1F}), throws_naming("max_scale"));
  EXPECT_THAT(with({.scales = 257}), throws_naming("scales", "257"));
  EXPECT_THAT(with({.max_overlap = NAN}), throws_naming("max_overlap"));
  EXPECT_THAT(with({.threads = -1}), throws_naming("threads"));
  EXPECT_THAT([] { SoftCascade{CascadeModel()}; }, throws_naming("window"));

  SoftCascade cascade(model);
  const cv::Mat image = texture({40, 40}, 1);
  const cv::Mat1i count(1, 1);
  EXPECT_THAT([&] { cascade.detect(cv::Mat1f(40, 40)); }, throws_naming("CV_8UC3", "CV_32FC1"));
  EXPECT_THAT([&] { cascade.detect(cv::Mat1i(40, 40)); }, throws_naming("10 planes"));
  EXPECT_THAT([&] { cascade.detect(cv::Mat1b(1, 16385)); }, throws_naming("16384"));
  EXPECT_THAT([&] { cascade.detect(image, {{0, 0, -1, 5}}); }, throws_naming("region", "-1x5"));
  EXPECT_THAT([&] { cascade.detect(View::on_device(image.data, image.size(), CV_8UC3)); },
              throws_naming("device memory", "cuda"));
  EXPECT_THAT([&] { cascade.detect_into(image, {cv::Mat1f(9, 4), count}); }, throws_naming("5x9"));
  EXPECT_THAT([&] { cascade.detect_into(image, {cv::Mat1f(9, 5), {}}); }, throws_naming("count"));
  EXPECT_THAT(
      [&] {
        integral_channels(image, cv::Mat({10, 10, 10}, CV_32SC1));
      },
      throws_naming("11x11"));
}

}  // namespace
}  // namespace kcf::test
