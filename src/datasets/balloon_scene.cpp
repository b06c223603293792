#include "datasets/balloon_scene.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace kcf::io {
namespace {

using Colour = cv::Vec3f;  // BGR in 0..255
using Stripes = std::array<Colour, 4>;

constexpr float kPi = std::numbers::pi_v<float>;
constexpr float kBalloonAspect = 1.36F;
constexpr int kWidth = BalloonScene::kWidth;
constexpr int kHeight = BalloonScene::kHeight;

Colour mix(const Colour& a, const Colour& b, float share) {
  return a + (b - a) * std::clamp(share, 0.0F, 1.0F);
}

// Fractal noise about 0: each octave has twice the detail of the last, and `decay` of its weight.
cv::Mat1f noise(cv::Size size, cv::Size cells, int octaves, double decay, cv::RNG& random) {
  cv::Mat1f sum(size, 0.0F);
  cv::Mat1f smooth;
  for (int octave = 0; octave < octaves; ++octave) {
    cv::Mat1f grid(std::min(cells.height << octave, size.height), cells.width << octave);
    random.fill(grid, cv::RNG::UNIFORM, -1, 1);
    cv::resize(grid, smooth, size, 0, 0, cv::INTER_CUBIC);
    cv::scaleAdd(smooth, std::pow(decay, octave), sum, sum);
  }
  return sum;
}

void paint_sky(cv::Mat3b& canvas, cv::RNG& random) {
  const cv::Mat1f clouds = noise(canvas.size(), {4, 9}, 6, 0.55, random);
  const cv::Point2f sun(0.775F * kWidth, 0.585F * kHeight);
  for (int y = 0; y < kHeight; ++y) {
    const float down = y / (0.62F * kHeight);
    const Colour clear =
        mix(mix({104, 52, 24}, {168, 124, 112}, down * 1.6F), {140, 186, 255}, (down - 0.5F) * 2);
    const Colour cloud = mix({170, 128, 150}, {190, 215, 255}, down);
    for (int x = 0; x < kWidth; ++x) {
      const float distance = std::hypot(x - sun.x, y - sun.y);
      Colour colour = mix(clear, cloud, std::max(clouds(y, x) - 0.1F, 0.0F) * 0.55F);
      colour = mix(colour, {190, 232, 255}, 0.95F * std::exp(-distance / 130));
      canvas(y, x) = mix(colour, {235, 250, 255}, (27 - distance) / 3);
    }
  }
}

// Ridges from far to near: each is lower, darker and rougher, and rises out of mist.
void paint_hills(cv::Mat3b& canvas, cv::RNG& random) {
  constexpr int kRidges = 5;
  const cv::Mat1f grain = noise(canvas.size(), {40, 30}, 4, 0.75, random);
  for (int ridge = 0; ridge < kRidges; ++ridge) {
    const float near = ridge / (kRidges - 1.0F);
    const cv::Mat1f outline = noise({kWidth, 1}, {8 - ridge, 1}, 8, 0.47, random);
    const Colour rock = mix({168, 132, 160}, {46, 28, 16}, std::pow(near, 0.75F));
    const Colour mist = mix({176, 176, 226}, {96, 66, 50}, near);
    for (int x = 0; x < kWidth; ++x) {
      const float top = kHeight * (0.62F + 0.30F * near + 0.04F * outline(0, x));
      for (int y = std::max(static_cast<int>(top), 0); y < kHeight; ++y) {
        const Colour colour = mix(rock, mist, (y - top) / 170) * (1 + 0.07F * near * grain(y, x));
        canvas(y, x) = mix(canvas(y, x), colour, y + 1 - top);
      }
    }
  }
}

// A sphere on a cone, in gores and bands, lit from the right. Its colours are premultiplied by
// alpha, so that it can be resampled.
cv::Mat4f make_balloon(const Stripes& stripes) {
  constexpr int kRadius = 150;
  constexpr float kShoulder = 1.55F;  // where the sphere meets the cone, in radii from the top
  constexpr float kMouth = 2.3F;
  cv::Mat4f sprite(cvRound(2 * kRadius * kBalloonAspect), 2 * kRadius, cv::Vec4f::all(0));
  const auto sphere = [](float down) { return std::sqrt(down * (2 - down)); };
  for (int y = 0; y < kMouth * kRadius; ++y) {
    const float down = (y + 0.5F) / kRadius;
    const float radius =
        down < kShoulder ? sphere(down) : sphere(kShoulder) - 0.84F * (down - kShoulder);
    for (int x = 0; x < sprite.cols; ++x) {
      const float across = ((x + 0.5F) / kRadius - 1) / radius;
      if (std::abs(across) >= 1) continue;
      const float facing = std::sqrt(1 - across * across);
      const float gore = (std::asin(across) / kPi + 0.5F) * 9;
      const float bulge = std::abs(std::sin(gore * kPi));
      const float band = down - 0.12F * facing * radius - 0.03F * bulge;
      const bool belt = (band > 0.95F && band < 1.25F) || band > 2.08F;
      const float light =
          (0.74F + 0.22F * across + 0.22F * facing - 0.08F * down) * (0.84F + 0.2F * bulge);
      const Colour colour = stripes[static_cast<int>(gore) % 2 + (belt ? 2 : 0)] * light;
      sprite(y, x) = {colour[0], colour[1], colour[2], 1};
    }
  }
  const int mouth = cvRound(kMouth * kRadius);
  const cv::Rect basket(kRadius - 19, sprite.rows - 32, 38, 32);
  for (const int side : {-1, 1}) {
    cv::line(sprite, {kRadius + side * 29, mouth}, {kRadius + side * 16, basket.y}, {30, 35, 50, 1},
             3);
  }
  cv::ellipse(sprite, {kRadius, mouth + 8}, {6, 13}, 0, 0, 360, {130, 225, 255, 1}, cv::FILLED);
  cv::rectangle(sprite, basket, {44, 78, 122, 1}, cv::FILLED);
  return sprite;
}

void paint_sprite(const cv::Mat4f& sprite, const cv::Rect2f& box, cv::Mat3b canvas) {
  const cv::Rect area =
      cv::Rect(cv::Point(box.tl()) - cv::Point(2, 2), cv::Point(box.br()) + cv::Point(2, 2)) &
      cv::Rect({}, canvas.size());
  if (area.empty()) return;
  cv::Mat4f shrunk;
  cv::resize(sprite, shrunk, cv::Size(box.size()), 0, 0, cv::INTER_AREA);
  const float sx = box.width / shrunk.cols;
  const float sy = box.height / shrunk.rows;
  const cv::Matx23f place(sx, 0, box.x - area.x + (sx - 1) / 2, 0, sy,
                          box.y - area.y + (sy - 1) / 2);
  cv::Mat4f placed;
  cv::warpAffine(shrunk, placed, place, area.size());
  for (int y = 0; y < area.height; ++y) {
    for (int x = 0; x < area.width; ++x) {
      const cv::Vec4f& over = placed(y, x);
      cv::Vec3b& pixel = canvas(area.y + y, area.x + x);
      pixel = Colour(pixel) * (1 - over[3]) + Colour(over[0], over[1], over[2]);
    }
  }
}

cv::Rect2f balloon_at(float x, float y, float width) {
  return {x - width / 2, y - width * kBalloonAspect / 2, width, width * kBalloonAspect};
}

}  // namespace

BalloonScene::BalloonScene()
    : balloon_(make_balloon({{{52, 58, 240}, {215, 240, 255}, {60, 190, 255}, {120, 70, 30}}})) {
  cv::RNG random(11);
  cv::Mat3b canvas(kHeight, kWidth);
  paint_sky(canvas, random);
  paint_hills(canvas, random);
  const cv::Mat4f teal =
      make_balloon({{{170, 160, 50}, {225, 235, 240}, {110, 70, 50}, {110, 70, 50}}});
  const cv::Mat4f gold =
      make_balloon({{{80, 190, 250}, {70, 110, 225}, {130, 70, 110}, {200, 220, 240}}});
  paint_sprite(teal, balloon_at(170, 170, 62), canvas);
  paint_sprite(gold, balloon_at(395, 105, 34), canvas);
  paint_sprite(gold, balloon_at(560, 440, 40), canvas);
  paint_sprite(teal, balloon_at(1190, 420, 28), canvas);
  background_ = canvas;
}

cv::Rect2f BalloonScene::box(int index) {
  const float time = index / (kFrames - 1.0F);
  return balloon_at(110 + 720 * time + 280 * time * time,
                    560 - 370 * time - 85 * std::sin(1.9F * kPi * time) * (0.5F + time),
                    50 * std::pow(3.0F, time));
}

void BalloonScene::render(int index, cv::Mat& frame) const {
  background_.copyTo(frame);
  paint_target(index, frame);
}

void BalloonScene::paint_target(int index, cv::Mat& frame) const {
  paint_sprite(balloon_, box(index), frame);
}

}  // namespace kcf::io
