#include "pipeline/fill.hpp"

#include "core/pixels.hpp"
#include "media/images/image.hpp"
#include "track/fill/filler.hpp"

namespace kcf {

filling::Filled filling::fill_gaps(io::Footage& footage, Objects& objects,
                                   const FillOptions& options, bool to_the_end) {
  Filler filler(objects, options.tracker, options.memory);
  const std::size_t first = filler.next_keyframe().value_or(0);
  cv::Size size;
  while (to_the_end || filler.wants_frames()) {
    const std::optional<Picture> picture = footage.next();
    if (!picture) break;
    require(!footage.is_live(), "the video is live, and fill needs a file");
    if (options.watch) options.watch(*picture);
    if (size.empty()) {
      size = picture->size();
      footage.hurry_to(first);
    }
    const auto index = static_cast<std::size_t>(picture->index);
    if (index <= first) filler.pass_over(std::min(index + 1, first));
    if (index < first) continue;
    cv::Mat frame = picture->frame().owner()->image();
    io::match_first_frame(frame, size, frame.type(), text("frame ", picture->index + 1));
    filler.take(frame);
  }
  if (!filler.next_keyframe()) filler.finish();
  return {size, filler.frames(), filler.next_keyframe(), filler.memory_needed()};
}

std::vector<LabelledBox> fill(const std::string& video, const std::vector<LabelledBox>& keyframes,
                              const FillOptions& options) {
  filling::Objects objects = filling::objects_of(keyframes);
  VideoOptions reading;
  reading.decoder = Decoder::cpu;
  const filling::Filled filled = fill_gaps(*io::play(video, reading), objects, options, false);
  require(!filled.missed, "there is a keyframe in frame ", filled.missed.value_or(0) + 1,
          ", but the video has only ", filled.frames, " frames");
  return rows_of(objects);
}

}  // namespace kcf
