#include "media/ffmpeg/part_numbers.hpp"

#include <algorithm>

#include "media/images/frame_list.hpp"

namespace kcf::io::ffmpeg {

void PartNumbers::note(std::string_view url) {
  constexpr std::size_t kMostSeries = 256;
  if (!url.starts_with("file:")) url = url.substr(0, url.find('?'));
  const std::optional<std::size_t> number = frame_number(url.substr(url.rfind('/') + 1));
  if (!number) return;
  if (series_.size() == kMostSeries) series_.clear();
  Series& series =
      series_.try_emplace(without_frame_number(url), Series{*number, *number <= 1 ? 1 : 0})
          .first->second;
  if (*number > series.last) ++(*number - series.last == 1 ? series.steps_of_one : series.skips);
  series.last = *number;
}

// Names that are times skip at nearly every step.
bool PartNumbers::has_skipped() const {
  return std::ranges::any_of(series_, [](const auto& entry) {
    return entry.second.skips > 0 && entry.second.skips <= entry.second.steps_of_one;
  });
}

}  // namespace kcf::io::ffmpeg
