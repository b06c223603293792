#include <limits>
#include <vector>

#include "core/parallel.hpp"
#include "vision/cascade/detection_list.hpp"
#include "vision/cascade/scaled_cascade.hpp"
#include "vision/engines.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/cascade/cpu_cascade.cpp"
#include <hwy/foreach_target.h>

#include "core/lanes-inl.hpp"

KCF_LANES_BEGIN
namespace {

/// Runs windows through one level's trees. A group is as many neighbours in a row as `D` has lanes,
/// so each corner is one plain load, and one tree visits many groups before the next does. The
/// first trees take a few rows at a time, which fit the nearest cache. Their survivors are
/// gathered, so that each remaining tree is set up for many.
template <typename D>
class Batch {
 public:
  static constexpr int kLanes = hn::MaxLanes(D());

  Batch(const Level& level, const ScaledTree* trees, const Plane<const int>& channels,
        std::vector<ScoredBox>& found)
      : level_(level), trees_(trees), channels_(channels), found_(found) {}

  /// The level must have at least `kLanes` windows in a row of the channels.
  void scan(const Bounds& windows) {
    const int last_start = channels_.width - level_.cells_across - kLanes;
    for (int y = windows.top; y < windows.bottom; ++y) {
      for (int x = windows.left; x < windows.right; x += kLanes) {
        // A group that would read past the end of the row starts further left.
        const int start = std::min(x, last_start);
        add_group(y * static_cast<int>(channels_.stride) + start, x - start, windows.right - start);
        if (groups_ - survivors_ < kFreshGroups) continue;
        run_first_trees();
        if (groups_ > kGroups - kFreshGroups) run_remaining_trees();
      }
    }
    run_first_trees();
    run_remaining_trees();
  }

 private:
  static constexpr int kFirstTrees = 64;
  static constexpr int kFreshGroups = 384;
  static constexpr int kGroups = 1024;
  static constexpr float kRejected = -std::numeric_limits<float>::infinity();

  void add_group(int offset, int first_lane, int end_lane) {
    const auto lane = hn::Iota(D(), 0);
    const auto wanted = hn::And(lane >= hn::Set(D(), first_lane), lane < hn::Set(D(), end_lane));
    hn::Store(hn::IfThenZeroElse(wanted, hn::Set(D(), kRejected)), D(), &scores_[groups_ * kLanes]);
    offsets_[groups_++] = offset;
  }

  void run_first_trees() {
    run(survivors_, 0, std::min(kFirstTrees, level_.trees));
    survivors_ = groups_;
  }

  void run_remaining_trees() {
    run(0, kFirstTrees, level_.trees);
    for (int i = 0; i < groups_ * kLanes; ++i) {
      if (scores_[i] <= 0) continue;
      found_.push_back(
          window_box(level_, channels_, offsets_[i / kLanes] + i % kLanes, scores_[i]));
    }
    groups_ = survivors_ = 0;
  }

  // Rejections thin out, and so do the passes that drop groups.
  void run(int first_group, int first_tree, int end_tree) {
    for (int i = first_tree, next_drop = i + 1; i < end_tree && groups_ > first_group; ++i) {
      apply(trees_[level_.first_tree + i], first_group);
      if (i < next_drop) continue;
      drop_rejected_groups(first_group);
      next_drop = i + 2 + i / 8;
    }
  }

  static KCF_INLINE auto is_below(const int* window, const Corners& corners, int threshold) {
    const hn::RebindToSigned<D> di;
    const auto sum =
        (hn::LoadU(di, window + corners.bottom_right) -
         hn::LoadU(di, window + corners.bottom_left)) -
        (hn::LoadU(di, window + corners.top_right) - hn::LoadU(di, window + corners.top_left));
    return hn::RebindMask(D(), sum < hn::Set(di, threshold));
  }

  void apply(const ScaledTree& shared, int first_group) {
    // Copies, which the stores below cannot be taken to change.
    const ScaledTree tree = shared;
    const int* channels = channels_.data;
    const int groups = groups_;

    const D d;
    const Corners root(tree.nodes[0], channels_);
    const Corners low(tree.nodes[1], channels_);
    const Corners high(tree.nodes[2], channels_);
    for (int group = first_group; group < groups; ++group) {
      const int* window = channels + offsets_[group];
      const auto low_leaf = hn::IfThenElse(is_below(window, low, tree.nodes[1].threshold),
                                           hn::Set(d, tree.leaves[0]), hn::Set(d, tree.leaves[1]));
      const auto high_leaf = hn::IfThenElse(is_below(window, high, tree.nodes[2].threshold),
                                            hn::Set(d, tree.leaves[2]), hn::Set(d, tree.leaves[3]));
      const auto score =
          hn::Load(d, &scores_[group * kLanes]) +
          hn::IfThenElse(is_below(window, root, tree.nodes[0].threshold), low_leaf, high_leaf);
      const auto passes = score > hn::Set(d, tree.rejection);
      hn::Store(hn::IfThenElse(passes, score, hn::Set(d, kRejected)), d, &scores_[group * kLanes]);
    }
  }

  void drop_rejected_groups(int first_group) {
    const D d;
    const int groups = groups_;
    int alive = first_group;
    for (int group = first_group; group < groups; ++group) {
      const auto scores = hn::Load(d, &scores_[group * kLanes]);
      hn::Store(scores, d, &scores_[alive * kLanes]);
      offsets_[alive] = offsets_[group];
      alive += hn::AllTrue(d, scores == hn::Set(d, kRejected)) ? 0 : 1;
    }
    groups_ = alive;
  }

  const Level& level_;
  const ScaledTree* trees_;
  const Plane<const int>& channels_;
  std::vector<ScoredBox>& found_;
  int groups_ = 0;
  int survivors_ = 0;  ///< The groups at the front, which have passed the first trees.
  std::array<int, kGroups> offsets_;
  alignas(64) std::array<float, kGroups * kLanes> scores_;
};

void scan_level(const Level& level, const ScaledTree* trees, const Plane<const int>& channels,
                const Bounds& windows, std::vector<ScoredBox>& found) {
  // Wider groups are slower: more of their lanes idle, and every load spans two cache lines.
  using Wide = Batch<hn::CappedTag<float, 8>>;
  // NOLINTNEXTLINE(bugprone-branch-clone): the portable code has one lane in both
  if (channels.width - level.cells_across >= Wide::kLanes) {
    Wide(level, trees, channels, found).scan(windows);
  } else {
    Batch<hn::CappedTag<float, 1>>(level, trees, channels, found).scan(windows);
  }
}

}  // namespace
KCF_LANES_END

#if HWY_ONCE
namespace kcf {
namespace {

HWY_EXPORT(scan_level);

class CpuCascade final : public CascadeEngine {
 public:
  CpuCascade(ScaledCascade cascade, const CascadeOptions& options)
      : cascade_(std::move(cascade)), options_(options), by_level_(cascade_.levels.size()) {}

  void load(const ScaledCascade& cascade, Stream) override {
    cascade_ = cascade;
    by_level_.resize(cascade_.levels.size());
  }

  void detect(const View& image, const std::vector<cv::Rect>& regions, const DetectionList& found,
              Stream) override {
    const auto channels = plane_of<const int>(channels_of(image));
    const auto scan = HWY_DYNAMIC_DISPATCH(scan_level);
    run_tasks(static_cast<int>(by_level_.size()), options_.threads, [&](int i) {
      const Level& level = cascade_.levels[i];
      by_level_[i].clear();
      for (const cv::Rect& region : regions) {
        const Bounds windows = windows_in(bounds_of(region), level, channels);
        scan(level, cascade_.trees.data(), channels, windows, by_level_[i]);
      }
    });
    candidates_.clear();
    for (const auto& boxes : by_level_) {
      candidates_.insert(candidates_.end(), boxes.begin(), boxes.end());
    }
    suppress_on_cpu(candidates_, options_.max_overlap, found, cascade_.most);
  }

 private:
  View channels_of(const View& image) {
    if (image.type() == CV_32SC1) return image;
    const cv::Size size = channels_size(image);
    sums_.resize(static_cast<std::size_t>(size.area()) * kChannels);
    const View channels = View::on_host(sums_.data(), size, CV_32SC1, 0, kChannels);
    integral_channels_on_cpu(image, channels);
    return channels;
  }

  ScaledCascade cascade_;
  CascadeOptions options_;
  std::vector<int> sums_;
  std::vector<std::vector<ScoredBox>> by_level_;
  std::vector<ScoredBox> candidates_;
};

}  // namespace

std::unique_ptr<CascadeEngine> make_cpu_cascade(ScaledCascade cascade,
                                                const CascadeOptions& options) {
  return std::make_unique<CpuCascade>(std::move(cascade), options);
}

}  // namespace kcf
#endif
