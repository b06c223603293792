// Tables with frames, as labels or keyframes and as detections.

#include "../io/detections.hpp"
#include "datasets/tables/labels.hpp"
#include "files/limits.hpp"
#include "fuzz.hpp"

namespace kcf::fuzz {
namespace {

void check_targets(const std::vector<io::Target>& targets) {
  TargetId last = -2;
  for (const io::Target& target : targets) {
    check(target.id > last, "ids are distinct and in order");
    last = target.id;
    check(target.labels.front() && target.labels.back(), "a target starts and ends with a box");
    check(target.end() <= io::kMaxFrames, "frames are within the limit");
    check(is_finite(target.start_box()) && !target.start_box().empty(), "a start box is usable");
  }
}

std::size_t count_usable(const io::Detections& detections) {
  std::size_t count = 0;
  for (const auto& [frame, boxes] : detections) {
    check(frame < io::kMaxFrames, "frames are within the limit");
    for (const mot::Detection& one : boxes) check(is_finite(one.box), "a detection is finite");
    count += boxes.size();
  }
  return count;
}

}  // namespace

void test(std::string_view input) {
  static const io::FrameList images{"", {"1.jpg", "2.jpg", "a/3.jpg", "b/3.jpg"}};
  unless_refused([&] { io::is_mot(input, "labels"); });
  unless_refused([&] { count_usable(io::parse_detections(input, "detections", 0, images)); });
  unless_refused([&] { check_targets(io::parse_mot(input, "labels")); });
  unless_refused([&] {
    const std::size_t all = count_usable(io::parse_detections(input, "detections", -DBL_MAX));
    check(count_usable(io::parse_detections(input, "detections", 0.5)) <= all,
          "a higher threshold adds no detection");
  });
}

}  // namespace kcf::fuzz
