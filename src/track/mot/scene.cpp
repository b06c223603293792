#include "track/mot/scene.hpp"

namespace kcf::mot {

void Scene::see(const Detections& detections, std::optional<Vec2> frame) {
  extent = frame.value_or(extent);
  if (frame) return;
  for (const Measurement& one : detections) {
    const Vec2 far = one.box.size + Vec2{std::abs(one.box.centre.x), std::abs(one.box.centre.y)};
    extent = {std::max(extent.x, far.x), std::max(extent.y, far.y)};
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
