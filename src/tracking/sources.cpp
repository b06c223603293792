#include "tracking/sources.hpp"

#include "core/archive.hpp"
#include "core/pixel_format.hpp"
#include "core/text.hpp"

namespace kcf {
namespace {

std::string describe(cv::Size size, PixelFormat format) {
  constexpr std::array kChannels{"1 channel",  "1 channel",  "3 channels", "3 channels",
                                 "4 channels", "4 channels", "2 planes",   "3 planes",
                                 "2 channels", "2 planes",   "3 planes"};
  return text(size.width, "x", size.height, " ", to_string(format), " (",
              name_of(format, kChannels), ")");
}

}  // namespace

void check_source(int source) {
  require(source >= 0 && source < kMaxSources, "source must be in 0..", kMaxSources - 1, ", got ",
          source);
}

void Sources::check(const Frame& frame, int source) const {
  check_source(source);
  if (!has_targets(source)) return;
  const Source& known = sources_[source];
  if (frame.size() == known.size && frame.format() == known.format) return;
  throw InvalidArgument(text("the frame", sources_.size() > 1 ? text(" of source ", source) : "",
                             " is ", describe(frame.size(), frame.format()),
                             ", but the earlier ones were ", describe(known.size, known.format)));
}

void Sources::reserve(int source) {
  if (source >= std::ssize(sources_)) sources_.resize(source + 1);
}

void Sources::join(const Frame& frame, int source) noexcept {
  sources_[source] = {frame.size(), frame.format(), sources_[source].targets + 1};
}

void Sources::transfer(const Archive& archive, int source) {
  reserve(source);
  Source& known = sources_[source];
  archive.field("width", known.size.width, 1, Frame::kMaxSide);
  archive.field("height", known.size.height, 1, Frame::kMaxSide);
  archive.choice("format", known.format, kPixelFormatNames);
  if (archive.loading()) ++known.targets;
}

}  // namespace kcf
