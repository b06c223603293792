#include "datasets/keyframes/mot_rows.hpp"

#include "core/text.hpp"
#include "datasets/tables/cells.hpp"
#include "datasets/tables/labels.hpp"

namespace kcf::filling {

Objects parse_mot_rows(std::string_view content, std::string_view name, std::string_view columns,
                       const io::FrameSize& frame_size) {
  Objects objects;
  for (const io::Target& target : io::parse_mot(content, name, columns, frame_size)) {
    Object& object = objects.emplace_back(Object{target.id, {}});
    for (std::size_t i = 0; i < target.labels.size(); ++i) {
      if (const Label& box = target.labels[i]) append(object, target.first + i, *box, true);
    }
  }
  return objects;
}

std::string mot_rows(const Objects& objects) {
  std::string lines;
  for (const auto& [frame, id, box, confidence] : rows_of(objects)) {
    const auto number = confidence == 1 ? exact : approximate;
    lines += text(frame, ",", id, ",", number(box.x), ",", number(box.y), ",", number(box.width),
                  ",", number(box.height), ",", approximate(confidence), ",-1,-1,-1\n");
  }
  return lines;
}

std::string exact(double value) { return rounded(value, 9); }

std::string approximate(double value) { return rounded(value, 2); }

}  // namespace kcf::filling
