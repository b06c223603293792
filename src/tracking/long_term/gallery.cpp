#include "tracking/long_term/gallery.hpp"

#include <bit>

#include "tracking/long_term/sampler.hpp"

namespace kcf {

void Gallery::take_template(const Job& target, std::vector<SampleJob>& jobs) {
  jobs.push_back(
      {{target.frame, upright_at(target.state.pose), kTemplate}, next_recent_slot().ptr<Pixel>()});
}

void Gallery::take_context(const Job& target, std::vector<SampleJob>& jobs) {
  context_.pose = target.state.pose;
  jobs.push_back({{target.frame, upright_at(context_.pose), kSurroundings},
                  context_.surroundings.ptr<Pixel>()});
  jobs.push_back({{target.frame, covering(target.state.frame_size, kOverview), kOverview},
                  context_.overview.ptr<Pixel>()});
}

void Gallery::add_template(bool confident) {
  const cv::Mat newest = next_recent_slot();
  if (version_++ == 0) {
    for (int index = 0; index < kSlots; ++index) newest.copyTo(slot(index));
  } else if (confident) {
    // Each slot is replaced half as often as the one before, so their ages spread out.
    newest.copyTo(slot(std::min(1 + std::countr_zero(++confident_), kConfidentSlots - 1)));
  }
}

cv::Mat Gallery::slot(int index) const {
  constexpr int kRows = kTemplate.height * kCell;
  return templates_.rowRange(index * kRows, (index + 1) * kRows);
}

cv::Mat Gallery::next_recent_slot() const {
  return slot(kConfidentSlots + static_cast<int>((version_ - 1) % kRecentSlots));
}

}  // namespace kcf
