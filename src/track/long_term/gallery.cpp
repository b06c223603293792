#include "track/long_term/gallery.hpp"

#include <bit>

#include "track/long_term/sampler.hpp"

namespace kcf {

void Gallery::take_template(const Job& target, bool confident, std::vector<SampleJob>& jobs) {
  const int recent = kConfidentSlots + static_cast<int>((version_++ - 1) % kRecentSlots);
  SampleJob& job = jobs.emplace_back(SampleJob{
      {target.frame, upright_at(target.state.pose), kTemplate}, slot(recent).ptr<Pixel>()});
  if (!confident) return;
  // Each slot is replaced half as often as the one before, so their ages spread out.
  job.copy = slot(std::min(1 + std::countr_zero(++confident_), kConfidentSlots - 1)).ptr<Pixel>();
}

void Gallery::take_context(const Job& target, std::vector<SampleJob>& jobs) {
  context_.pose = target.state.pose;
  jobs.push_back({{target.frame, upright_at(context_.pose), kSurroundings},
                  context_.surroundings.ptr<Pixel>()});
  jobs.push_back({{target.frame, covering(target.state.frame_size, kOverview), kOverview},
                  context_.overview.ptr<Pixel>()});
}

void Gallery::spread_first_template() {
  for (int index = 0; index < kSlots - 1; ++index) slot(kSlots - 1).copyTo(slot(index));
}

cv::Mat Gallery::slot(int index) const {
  constexpr int kRows = kTemplate.height * kCell;
  return templates_.rowRange(index * kRows, (index + 1) * kRows);
}

}  // namespace kcf
