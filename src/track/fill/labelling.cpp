#include "track/fill/labelling.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace kcf::filling {

Objects objects_of(std::vector<LabelledBox> rows) {
  std::ranges::sort(rows, {}, [](const LabelledBox& row) { return std::pair(row.id, row.frame); });
  Objects objects;
  for (const auto& [frame, id, box, confidence] : rows) {
    require(frame >= 1 && id >= 0, "frames count from 1 and ids from 0 or 1, got frame ", frame,
            " and id ", id);
    require(std::isfinite(box.x + box.y + box.area()) && !box.empty(), "the box of id ", id,
            " in frame ", frame, " must be finite, and have a positive width and height");
    if (objects.empty() || objects.back().id != id - 1) objects.push_back({id - 1, {}});
    Object& object = objects.back();
    require(object.keyframes.empty() || std::cmp_less(object.keyframes.back().frame + 1, frame),
            "id ", id, " is twice in frame ", frame);
    append(object, frame - 1, box, true);
  }
  return objects;
}

std::vector<LabelledBox> rows_of(const Objects& objects) {
  std::vector<LabelledBox> rows;
  for (const Object& object : objects) {
    for (const Keyframe& keyframe : object.keyframes) {
      auto frame = static_cast<std::int64_t>(keyframe.frame) + 1;
      rows.push_back({frame, object.id + 1, keyframe.box});
      for (const auto& [box, confidence] : keyframe.filled) {
        rows.push_back({++frame, object.id + 1, box, std::clamp(confidence, 0.01, 0.99)});
      }
    }
  }
  std::ranges::sort(rows, {}, [](const LabelledBox& row) { return std::pair(row.frame, row.id); });
  return rows;
}

}  // namespace kcf::filling
