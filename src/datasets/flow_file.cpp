#include "datasets/flow_file.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>

#include "files/file.hpp"

namespace kcf::io {
namespace {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

constexpr float kTag = 202021.25F;
constexpr float kUnknownAbove = 1e9F;

struct Header {
  float tag;
  std::int32_t width;
  std::int32_t height;
};

constexpr std::size_t file_size(std::size_t width, std::size_t height) {
  return sizeof(Header) + width * height * sizeof(cv::Vec2f);
}

// The wheel runs from red through yellow, green, cyan, blue and magenta in 55 steps, more of them
// where the eye tells hues apart.
cv::Vec3f hue_at(float turn) {
  constexpr std::array kSteps{15, 6, 4, 11, 13, 6};
  static const std::array<cv::Vec3f, 6> corners{
      {{0, 0, 1}, {0, 1, 1}, {0, 1, 0}, {1, 1, 0}, {1, 0, 0}, {1, 0, 1}}};
  float step = 55 * turn;
  int arc = 0;
  for (; arc < 5 && step > kSteps[arc]; ++arc) step -= kSteps[arc];
  return corners[arc] + (corners[(arc + 1) % 6] - corners[arc]) * (step / kSteps[arc]);
}

}  // namespace

bool is_known(const cv::Vec2f& motion) {
  return std::abs(motion[0]) <= kUnknownAbove && std::abs(motion[1]) <= kUnknownAbove;
}

void write_flow(const std::filesystem::path& path, const cv::Mat2f& flow) {
  const Header header{kTag, flow.cols, flow.rows};
  std::string bytes(file_size(flow.cols, flow.rows), '\0');
  std::memcpy(bytes.data(), &header, sizeof header);
  flow.copyTo(cv::Mat(flow.size(), CV_32FC2, bytes.data() + sizeof header));
  write_file(path, bytes);
}

cv::Mat3b flow_colours(const cv::Mat2f& flow) {
  // The floor keeps the rounding noise of a still scene white.
  double longest = 0.1;
  for (const cv::Vec2f& motion : flow) {
    if (is_known(motion)) longest = std::max(longest, cv::norm(motion));
  }
  cv::Mat3b picture(flow.size());
  std::transform(flow.begin(), flow.end(), picture.begin(), [&](const cv::Vec2f& motion) {
    if (!is_known(motion)) return cv::Vec3b();
    const float turn = std::atan2(motion[1], motion[0]) / (2 * std::numbers::pi_v<float>);
    const cv::Vec3f white = cv::Vec3f::all(1);
    const cv::Vec3f hue = hue_at(turn < 0 ? turn + 1 : turn);
    return cv::Vec3b(255 * (white + (hue - white) * (cv::norm(motion) / longest)));
  });
  return picture;
}

}  // namespace kcf::io
