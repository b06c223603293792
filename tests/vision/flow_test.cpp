#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "kcf/brox_flow.hpp"
#include "vision/placed.hpp"

namespace kcf::test {
namespace {

double mean_distance(const cv::Mat2f& a, const cv::Mat2f& b) {
  double total = 0;
  for (int y = 0; y < a.rows; ++y) {
    for (int x = 0; x < a.cols; ++x) total += cv::norm(a(y, x) - b(y, x));
  }
  return total / a.size().area();
}

/// Two images and the true flow between them.
struct Scene {
  template <typename Motion>
  Scene(cv::Size size, const Motion& motion) : truth(size) {
    constexpr int kMargin = 24;
    const cv::Mat world = texture(size + cv::Size(2 * kMargin, 2 * kMargin), 3);
    second = world(cv::Rect({kMargin, kMargin}, size));
    cv::Mat2f source(size);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        truth(y, x) = motion(x, y);
        source(y, x) = truth(y, x) + cv::Vec2f(x + kMargin, y + kMargin);
      }
    }
    cv::remap(world, first, source, cv::noArray(), cv::INTER_CUBIC);
  }

  cv::Mat first, second;
  cv::Mat2f truth;
};

Scene turning(cv::Size size) {
  return {size, [](int x, int y) { return cv::Vec2f(5.5F - 0.05F * y, 0.05F * x - 4.25F); }};
}

cv::Mat1d filtered(const cv::Mat1d& image, const cv::Mat1d& along_x, const cv::Mat1d& along_y) {
  cv::Mat1d result;
  cv::sepFilter2D(image, result, CV_64F, along_x, along_y, {-1, -1}, 0, cv::BORDER_REPLICATE);
  return result;
}

/// One level of the method, from no motion, as the paper has it and in doubles.
cv::Mat2f plain_flow(const cv::Mat1d& first, const cv::Mat1d& second, const BroxOptions& options) {
  const cv::Mat1d one{1.0}, blur{0.2, 0.6, 0.2}, slope{1 / 12., -8 / 12., 0.0, 8 / 12., -1 / 12.};
  const auto d_x = [&](const cv::Mat1d& image) { return filtered(image, slope, one); };
  const auto d_y = [&](const cv::Mat1d& image) { return filtered(image, one, slope); };
  const cv::Mat1d mean = filtered((first + second) / 2, blur, blur);
  const cv::Mat1d z = filtered(second - first, blur, blur);
  const cv::Mat1d x = d_x(mean), y = d_y(mean), xx = d_x(x), xy = d_y(x), yy = d_y(y);
  const cv::Mat1d xz = d_x(z), yz = d_y(z);
  const auto tensor = [&](cv::Point p) {
    const cv::Matx31d a(x(p), y(p), z(p)), b(xx(p), xy(p), xz(p)), c(xy(p), yy(p), yz(p));
    return a * a.t() + options.gamma * (b * b.t() + c * c.t());
  };

  const cv::Rect image({}, first.size());
  std::vector<cv::Point> pixels(image.area());
  for (int i = 0; i < image.area(); ++i) pixels[i] = {i % image.width, i / image.width};
  std::stable_partition(pixels.begin(), pixels.end(),
                        [](cv::Point p) { return (p.x + p.y) % 2 == 0; });

  cv::Mat2d w(image.size(), {0, 0});
  cv::Mat1d data(image.size()), smooth(image.size());
  for (int inner = 0; inner < options.inner_iterations; ++inner) {
    for (const cv::Point p : pixels) {
      const cv::Vec3d motion(w(p)[0], w(p)[1], 1);
      data(p) = 1 / std::sqrt(motion.dot(tensor(p) * motion) + 1e-6);
      double change = 1e-6;
      for (const cv::Point q : {p + cv::Point(1, 0), p + cv::Point(0, 1)}) {
        if (image.contains(q)) change += (w(q) - w(p)).dot(w(q) - w(p));
      }
      smooth(p) = options.alpha / std::sqrt(change);
    }
    for (int sweep = 0; sweep < options.solver_iterations; ++sweep) {
      for (const cv::Point p : pixels) {
        const cv::Matx33d j = data(p) * tensor(p);
        for (const int i : {0, 1}) {
          double pull = -j(i, 2) - j(0, 1) * w(p)[1 - i], weight = j(i, i);
          for (const cv::Point step : {cv::Point(1, 0), {0, 1}, {-1, 0}, {0, -1}}) {
            if (!image.contains(p + step)) continue;
            const double edge = smooth(step.x + step.y > 0 ? p : p + step);
            pull += edge * w(p + step)[i];
            weight += edge;
          }
          w(p)[i] += 1.9 * (pull / weight - w(p)[i]);
        }
      }
    }
  }
  return w;
}

class Flow : public RouteTest {
 protected:
  static cv::Mat2f flow_of(const cv::Mat& first, const cv::Mat& second, BroxOptions options = {}) {
    options.backend = backend();
    const Placed flow = blank(first.size(), CV_32FC2);
    BroxFlow(options).compute_into(place(first), place(second), flow);
    return flow.read();
  }
};

cv::Mat1f intensity(const cv::Mat& bgr) {
  cv::Mat grey;
  cv::cvtColor(bgr, grey, cv::COLOR_BGR2GRAY);
  grey.convertTo(grey, CV_32F, 1 / 255.0);
  return grey;
}

TEST_P(Flow, SolvesOneLevelAsThePlainMethodDoes) {
  const Scene scene({93, 51}, [](int x, int) { return cv::Vec2f(x < 40 ? 0.5F : -0.25F, 0.3F); });
  const cv::Mat1f first = intensity(scene.first), second = intensity(scene.second);
  const BroxOptions options{.inner_iterations = 3, .outer_iterations = 1, .solver_iterations = 12};
  const cv::Mat2f expected = plain_flow(first, second, options);
  EXPECT_GT(cv::norm(expected, cv::NORM_INF), 0.1);
  EXPECT_LT(mean_distance(flow_of(first, second, options), expected), 1e-5);
}

TEST_P(Flow, RecoversATurnOfSeveralPixels) {
  const Scene scene = turning({131, 97});
  EXPECT_LT(mean_distance(flow_of(scene.first, scene.second), scene.truth), 0.1);
}

TEST_P(Flow, KeepsTheEdgeOfAMovingPart) {
  const Scene scene({101, 67}, [](int, int y) { return cv::Vec2f(y < 33 ? 3 : -2, 0); });
  const cv::Mat2f flow = flow_of(scene.first, scene.second);
  for (const int y : {29, 36}) EXPECT_LT(mean_distance(flow.row(y), scene.truth.row(y)), 0.15) << y;
}

TEST_P(Flow, GradientConstancyResistsAChangeOfLighting) {
  const Scene scene = turning({101, 67});
  const cv::Mat brighter = scene.second + cv::Scalar::all(12);
  const auto error = [&](const BroxOptions& options) {
    return mean_distance(flow_of(scene.first, brighter, options), scene.truth);
  };
  EXPECT_LT(error({.alpha = 0.197F, .gamma = 50}), error({.gamma = 0}) / 3);
}

TEST_P(Flow, EveryFormatGivesTheSameFlow) {
  const Scene scene = turning({45, 33});
  cv::Mat bgra, grey;
  cv::cvtColor(scene.first, bgra, cv::COLOR_BGR2BGRA);
  cv::cvtColor(scene.second, grey, cv::COLOR_BGR2GRAY);
  const cv::Mat2f expected = flow_of(scene.first, scene.second);
  EXPECT_EQ(mean_distance(flow_of(bgra, grey), expected), 0);
  EXPECT_LT(mean_distance(flow_of(intensity(scene.first), grey), expected), 1e-3);
}

TEST_P(Flow, ACallDoesNotDependOnThoseBeforeIt) {
  const Scene small = turning({45, 33}), large = turning({71, 59});
  BroxFlow flow({.backend = backend()});
  flow.compute(place(large.first), place(large.second));
  const cv::Mat2f later = flow.compute(place(small.first), place(small.second));
  EXPECT_EQ(mean_distance(later, flow_of(small.first, small.second)), 0);
}

TEST_P(Flow, StaysFiniteOnTinyFlatAndBrokenImages) {
  for (const cv::Size size : {cv::Size(1, 1), {1, 19}, {19, 1}, {2, 2}, {16, 15}}) {
    EXPECT_TRUE(cv::checkRange(flow_of(texture(size, 1), texture(size, 2)))) << size;
    EXPECT_LT(cv::norm(flow_of(cv::Mat1b(size, 0), cv::Mat1b(size, 200))), 1e-4) << size;
  }
  cv::Mat1f broken = intensity(texture({20, 20}, 1));
  broken(3, 3) = NAN;
  broken(9, 9) = INFINITY;
  EXPECT_TRUE(cv::checkRange(flow_of(broken, texture({20, 20}, 1))));
}

KCF_TEST_ON(every_route(), Flow);

TEST(FlowArguments, ErrorsNameTheCause) {
  const auto with = [](BroxOptions options) { return [=] { BroxFlow{options}; }; };
  EXPECT_THAT(with({.alpha = 0}), throws_naming("alpha"));
  EXPECT_THAT(with({.gamma = NAN}), throws_naming("gamma"));
  EXPECT_THAT(with({.scale_factor = 1}), throws_naming("scale_factor"));
  EXPECT_THAT(with({.inner_iterations = 0}), throws_naming("inner_iterations"));
  EXPECT_THAT(with({.outer_iterations = -1}), throws_naming("outer_iterations"));
  EXPECT_THAT(with({.solver_iterations = 1001}), throws_naming("solver_iterations"));

  BroxFlow flow;
  const cv::Mat1b image(4, 6);
  EXPECT_THAT([&] { flow.compute(cv::Mat(), image); }, throws_naming("first", "empty"));
  EXPECT_THAT([&] { flow.compute(image, cv::Mat1b(6, 4)); }, throws_naming("6x4", "4x6"));
  EXPECT_THAT([&] { flow.compute(image, cv::Mat1d(4, 6)); }, throws_naming("second", "CV_64FC1"));
  EXPECT_THAT([&] { flow.compute_into(image, image, cv::Mat1f(4, 6)); }, throws_naming("CV_32FC2"));
}

}  // namespace
}  // namespace kcf::test
