#include "apps/fill/mot_rows.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/labels.hpp"
#include "io/numbers.hpp"

namespace kcf::apps::fill {
namespace {

struct Row {
  std::size_t frame;
  std::int64_t id;
  Estimate estimate;
  bool is_keyframe;
};

std::string line_of(const Row& row) {
  const auto number = row.is_keyframe ? exact : approximate;
  const cv::Rect2d& box = row.estimate.box;
  // Readers take 0 to mean that the row is to be ignored. Only a keyframe has 1.
  const double confidence = row.is_keyframe ? 1 : std::clamp(row.estimate.confidence, 0.01, 0.99);
  return text(row.frame + 1, ",", row.id + 1, ",", number(box.x), ",", number(box.y), ",",
              number(box.width), ",", number(box.height), ",", approximate(confidence),
              ",-1,-1,-1\n");
}

}  // namespace

Objects parse_mot_rows(std::string_view content, std::string_view name) {
  Objects objects;
  for (const io::Target& target : io::parse_mot(content, name)) {
    Object& object = objects.emplace_back(Object{target.id, {}});
    for (std::size_t i = 0; i < target.labels.size(); ++i) {
      if (const io::Label& box = target.labels[i]) append(object, target.first + i, *box, true);
    }
  }
  return objects;
}

std::string mot_rows(const Objects& objects) {
  std::vector<Row> rows;
  for (const Object& object : objects) {
    for (const Keyframe& keyframe : object.keyframes) {
      std::size_t frame = keyframe.frame;
      rows.push_back({frame, object.id, {keyframe.box}, true});
      for (const Estimate& one : keyframe.filled) rows.push_back({++frame, object.id, one, false});
    }
  }
  std::ranges::sort(rows, {}, [](const Row& row) { return std::pair(row.frame, row.id); });
  std::string lines;
  for (const Row& row : rows) lines += line_of(row);
  return lines;
}

std::string exact(double value) { return io::rounded(value, 9); }

std::string approximate(double value) { return io::rounded(value, 2); }

}  // namespace kcf::apps::fill
