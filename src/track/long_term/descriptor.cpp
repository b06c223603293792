#include "track/long_term/descriptor.hpp"

#include <numeric>
#include <span>

#include "vision/cascade/channels.hpp"

namespace kcf {
namespace {

constexpr int kWindowArea = kWindowCells * kWindowCells;

/// The edges by direction, the pattern of lightness, and L, u and v.
constexpr int kPlanes = kSectors + 4;

float mean_of(std::span<const float> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<float>(values.size());
}

/// Centres `values` and scales them to the length sqrt(weight / 2), so that two unrelated sets lie
/// sqrt(weight) apart. Values that spread less than `noise` stay shorter.
void normalise(std::span<float> values, float noise, float weight) {
  const float mean = mean_of(values);
  float energy = noise * noise * static_cast<float>(values.size());
  for (float& value : values) {
    value -= mean;
    energy += value * value;
  }
  const float gain = std::sqrt(0.5F * weight / energy);
  for (float& value : values) value *= gain;
}

void describe(const Plane<const int>& sums, int top, float* descriptor) {
  const auto read = [&](int channel, int index) {
    const Plane<const int> at = sums.plane(channel);
    const std::span<float> plane(descriptor + index * kWindowArea, kWindowArea);
    for (int y = top + 1, i = 0; y <= top + kWindowCells; ++y) {
      for (int x = 1; x <= kWindowCells; ++x) {
        plane[i++] = static_cast<float>(at(x + 1, y + 1) - at(x, y + 1) - at(x + 1, y) + at(x, y));
      }
    }
    return plane;
  };
  // The root keeps the strongest edges from deciding alone.
  for (int sector = 0; sector < kSectors; ++sector) {
    for (float& value : read(sector, sector)) value = std::sqrt(value);
  }
  normalise({descriptor, kSectors * kWindowArea}, 0.3F, 0.5F);
  normalise(read(kFirstColourChannel, kSectors), 4, 0.25F);
  // Colours count as they are, and more towards the middle, where there is no background.
  for (int colour = 0; colour < 3; ++colour) {
    const std::span<float> plane = read(kFirstColourChannel + colour, kSectors + 1 + colour);
    for (int i = 0; i < kWindowArea; ++i) {
      const auto hump = [](int cell) { return std::min({cell + 1, kWindowCells - cell, 3}); };
      plane[i] *= static_cast<float>(hump(i % kWindowCells) * hump(i / kWindowCells)) /
                  (colour == 0 ? 4000.0F : 1000.0F);
    }
  }
}

}  // namespace

View Channels::of(const cv::Mat& image) {
  const cv::Size size = channels_size(image);
  sums_.resize(std::max<std::size_t>(sums_.size(), size.area() * kChannels));
  const View channels = View::on_host(sums_.data(), size, CV_32SC1, 0, kChannels);
  integral_channels_on_cpu(image, channels);
  return channels;
}

int descriptor_size() { return kPlanes * kWindowArea; }

void describe_templates(const cv::Mat& templates, Channels& channels, cv::Mat1f& descriptors) {
  const auto sums = plane_of<const int>(channels.of(templates));
  descriptors.create(templates.rows / (kTemplate.height * kCell), descriptor_size());
  for (int i = 0; i < descriptors.rows; ++i) describe(sums, i * kTemplate.height, descriptors[i]);
}

}  // namespace kcf
