// Tracks a rendered crowd whose detector runs on every fifth frame, and draws it for the README.
//
//   crowd_picture PICTURE

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <opencv2/imgproc.hpp>

#include "kcf/mot.hpp"
#include "media/draw.hpp"
#include "media/images/image.hpp"

namespace {

const cv::Size kSize(1100, 400);

struct Walker {
  cv::Point2d feet;
  cv::Point2d velocity;
  cv::Scalar shirt;
  cv::Scalar trousers;
  double phase;

  /// The further away, the smaller.
  cv::Rect2f box() const {
    const double height = 50 + 0.16 * feet.y;
    return cv::Rect2d(feet.x - 0.19 * height, feet.y - height, 0.38 * height, height);
  }

  void draw(cv::Mat& canvas) const {
    const double height = box().height;
    const auto at = [&](double x, double y) {
      return cv::Point(feet + cv::Point2d(x, -y) * height);
    };
    const auto limb = [&](cv::Point from, cv::Point to, double width, const cv::Scalar& colour) {
      cv::line(canvas, from, to, colour, cvRound(width * height), cv::LINE_AA);
    };
    const double swing = 0.11 * std::sin(phase);
    for (const int side : {-1, 1}) {
      limb(at(0.04 * side, 0.48), at((0.04 + swing) * side, 0.05), 0.09, trousers);
      limb(at(0.1 * side, 0.76), at((0.13 + swing / 4) * side, 0.48), 0.06, shirt * 0.8);
    }
    limb(at(0, 0.72), at(0, 0.53), 0.21, shirt);
    limb(at(0, 0.93), at(0, 0.93), 0.14, trousers * 0.5);
    limb(at(0, 0.9), at(0, 0.9), 0.12, {130, 160, 205});
  }
};

cv::Mat pavement(cv::RNG& random) {
  cv::Mat ground(kSize, CV_8UC3, cv::Scalar(150, 155, 160));
  for (int y = 0, depth = 12; y < kSize.height; y += depth++) {
    for (int x = -random.uniform(0, 3 * depth); x < kSize.width; x += 3 * depth) {
      const cv::Scalar stone = cv::Scalar(178, 185, 192) + cv::Scalar::all(random.uniform(-8, 8));
      cv::rectangle(ground, cv::Rect(x, y, 3 * depth - 1, depth - 1), stone, cv::FILLED);
    }
  }
  return ground;
}

cv::Mat tracked_crowd() {
  cv::RNG random(3);
  const cv::Mat ground = pavement(random);
  const auto colour = [&](int most) {
    return cv::Scalar{random.uniform(20.0, 1.0 * most), random.uniform(20.0, 1.0 * most),
                      random.uniform(20.0, 1.0 * most)};
  };
  std::vector<Walker> crowd;
  for (int i = 0; i < 18; ++i) {
    const int column = i % 6;
    const int row = i / 6;
    crowd.push_back({{130 + 165 * column + random.uniform(-50.0, 50.0),
                      120 + 115 * row + random.uniform(-25.0, 25.0)},
                     {(i % 2 == 0 ? 1 : -1) * random.uniform(0.8, 1.8), random.uniform(-0.4, 0.4)},
                     colour(230),
                     colour(90),
                     random.uniform(0.0, 6.0)});
  }

  kcf::mot::Tracker tracker;
  kcf::io::Trails trails;
  cv::Mat frame;
  std::vector<kcf::Result> results;
  for (int index = 0; index < 39; ++index) {
    ground.copyTo(frame);
    std::ranges::sort(crowd, {}, [](const Walker& one) { return one.feet.y; });
    std::vector<kcf::mot::Detection> detections;
    for (Walker& walker : crowd) {
      walker.feet += walker.velocity;
      walker.phase += 0.25;
      walker.draw(frame);
      detections.push_back({walker.box(), 0.9F});
    }
    kcf::mot::Input input(0, frame);
    if (index % 5 == 0) input.detections = detections;
    results.clear();
    for (const kcf::mot::Track& track : tracker.update({input})) {
      results.push_back({track.id, track.box, track.angle, track.confidence});
    }
    trails.extend(kcf::io::marks_of(results), kSize);
  }
  return kcf::io::annotated(frame, kcf::io::marks_of(results), trails);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: crowd_picture PICTURE");
  kcf::io::write_image(argv[1], tracked_crowd());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "crowd_picture: %s\n", error.what());
  return 1;
}
