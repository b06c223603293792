#pragma once

#include <algorithm>
#include <set>

#include "datasets/sequence.hpp"
#include "media/images/image.hpp"

namespace kcf::benchmark {

/// A sequence in memory, with its first target's labels.
struct Clip {
  std::string name;
  std::vector<cv::Mat> frames;
  std::vector<Label> labels;

  Clip reversed() const {
    return {name, {frames.rbegin(), frames.rend()}, {labels.rbegin(), labels.rend()}};
  }

  Clip part(int first, int count) const {
    return {name,
            {frames.begin() + first, frames.begin() + first + count},
            {labels.begin() + first, labels.begin() + first + count}};
  }

  /// Every `step`th frame.
  Clip thinned(int step) const {
    Clip clip{name, {}, {}};
    for (int i = 0; i < size(); i += step) {
      clip.frames.push_back(frames[i]);
      clip.labels.push_back(labels[i]);
    }
    return clip;
  }

  int size() const { return static_cast<int>(frames.size()); }

  /// A box without area where the target is absent.
  cv::Rect2d box(int frame) const { return labels[frame].value_or(cv::Rect2d()); }
};

/// Calls `use(clip)` for each sequence in `root`, in the order of their names.
template <typename Use>
void for_each_clip(const std::filesystem::path& root, const Use& use) {
  for (const auto& folder :
       std::set<std::filesystem::path>(std::filesystem::directory_iterator(root), {})) {
    const io::Sequence sequence = io::read_sequence(io::find_sequence(folder));
    Clip clip{sequence.name, {}, sequence.targets.at(0).labels};
    for (std::size_t i = 0; i < clip.labels.size(); ++i) {
      clip.frames.push_back(io::read_image(sequence.frames[i]));
    }
    use(clip);
  }
}

}  // namespace kcf::benchmark
