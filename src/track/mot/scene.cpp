#include "track/mot/scene.hpp"

namespace kcf::mot {
namespace {

Vec2 reaching(Vec2 extent, const Pose& box) {
  const Vec2 far = box.size + Vec2{std::abs(box.centre.x), std::abs(box.centre.y)};
  return {std::max(extent.x, far.x), std::max(extent.y, far.y)};
}

}  // namespace

void Scene::see(const Detections& detections, std::optional<Vec2> frame) {
  present_extent = extent = frame.value_or(extent);
  if (frame) return;
  for (const Measurement& one : detections) present_extent = reaching(present_extent, one.box);
}

void Scene::widen(const Detections& detections) {
  for (const Measurement& one : detections) {
    if (one.track != kUnmatched) extent = reaching(extent, one.box);
  }
}

void Scene::count_births(const Detections& detections) {
  std::array<float, 3> counts{};
  for (const Measurement& one : detections) {
    if (one.track == kUnmatched) ++counts[static_cast<int>(one.strength)];
  }
  for (std::size_t i = 0; i < counts.size(); ++i) births[i].add(counts[i]);
}

}  // namespace kcf::mot
