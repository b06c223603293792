#include <climits>

#include "core/text.hpp"
#include "cuda/core/streams.hpp"
#include "cuda/vision/kernels.hpp"
#include "vision/cascade/scaled_cascade.hpp"
#include "vision/engines.hpp"

// Nearly all windows fall to the first trees, and a few pass hundreds more. So a thread takes each
// window through the first, and a warp takes each survivor through the rest, 32 trees at a time.
// Leaves are added in the trees' order, which gives the CPU's scores exactly.

namespace kcf {
namespace gpu {
namespace {

constexpr int kFirstTrees = 64;
constexpr int kTreesInFlight = 4;
constexpr int kBlockRows = 4;
constexpr int kSurvivorWarps = 4;
constexpr int kSurvivorBlocksPerMultiprocessor = 16;

struct Survivor {
  int level;
  int offset;
  float score;
};

struct Counts {
  int survivors;
  int candidates;
};

struct Scan {
  const Level* levels;
  const ScaledTree* trees;
  Plane<const int> channels;
  Survivor* survivors;
  Plane<float> candidates;
  Counts* counts;
};

__device__ bool reaches(ScaledNode node, const Plane<const int>& channels, int window) {
  const Corners corners(node, channels);
  // Unsigned, because channels from the caller may hold anything.
  const auto at = [&](int corner) -> unsigned { return __ldg(channels.data + window + corner); };
  const int sum = at(corners.bottom_right) - at(corners.bottom_left) - at(corners.top_right) +
                  at(corners.top_left);
  return sum >= node.threshold;
}

__device__ float leaf_of(const ScaledTree& tree, const Plane<const int>& channels, int window) {
  const int first = reaches(tree.nodes[0], channels, window) ? 1 : 0;
  const int second = reaches(tree.nodes[1 + first], channels, window) ? 1 : 0;
  return tree.leaves[2 * first + second];
}

// A thread for each window, and a layer of the grid for each level.
__global__ void __launch_bounds__(kWarp* kBlockRows) run_first_trees(Scan scan, Bounds region) {
  const Level level = scan.levels[blockIdx.z];
  const Bounds windows = windows_in(region, level, scan.channels);
  const int x = windows.left + blockIdx.x * kWarp + threadIdx.x;
  const int y = windows.top + blockIdx.y * kBlockRows + threadIdx.y;
  if (x >= windows.right || y >= windows.bottom) return;

  const int window = y * static_cast<int>(scan.channels.stride) + x;
  const ScaledTree* trees = scan.trees + level.first_tree;
  const int count = min(level.trees, kFirstTrees);
  float score = 0;
  for (int start = 0; start < count; start += kTreesInFlight) {
    float leaves[kTreesInFlight];
#pragma unroll
    for (int i = 0; i < kTreesInFlight; ++i) {
      leaves[i] = leaf_of(trees[min(start + i, count - 1)], scan.channels, window);
    }
#pragma unroll
    for (int i = 0; i < kTreesInFlight; ++i) {
      if (start + i == count) break;
      score += leaves[i];
      if (score <= trees[start + i].rejection) return;
    }
  }
  scan.survivors[atomicAdd(&scan.counts->survivors, 1)] = {static_cast<int>(blockIdx.z), window,
                                                           score};
}

// The score after the remaining trees, or 0 if one rejects the window. Each lane takes a tree.
__device__ float final_score(const Scan& scan, const Level& level, const Survivor& survivor) {
  const int lane = threadIdx.x;
  float score = survivor.score;
  for (int start = kFirstTrees; start < level.trees; start += kWarp) {
    const bool has_tree = start + lane < level.trees;
    const ScaledTree& tree = scan.trees[level.first_tree + min(start + lane, level.trees - 1)];
    const float leaf = has_tree ? leaf_of(tree, scan.channels, survivor.offset) : 0;
    float after_own = 0;
#pragma unroll
    for (int i = 0; i < kWarp; ++i) {
      score += __shfl_sync(kWholeWarp, leaf, i);
      if (i == lane) after_own = score;
    }
    if (__any_sync(kWholeWarp, has_tree && after_own <= tree.rejection)) return 0;
  }
  return score;
}

__global__ void __launch_bounds__(kWarp* kSurvivorWarps) run_remaining_trees(Scan scan) {
  const int count = scan.counts->survivors;
  const int warps = gridDim.x * kSurvivorWarps;
  for (int i = blockIdx.x * kSurvivorWarps + threadIdx.y; i < count; i += warps) {
    const Survivor survivor = scan.survivors[i];
    const Level level = scan.levels[survivor.level];
    const float score = final_score(scan, level, survivor);
    if (score > 0 && threadIdx.x == 0) {
      write_box(scan.candidates, atomicAdd(&scan.counts->candidates, 1),
                window_box(level, scan.channels, survivor.offset, score));
    }
  }
}

template <typename T>
void upload(const std::vector<T>& values, Buffer<T>& buffer, Stream stream) {
  if (values.empty()) return;
  buffer.reserve(values.size());
  check(cudaMemcpyAsync(buffer.data(), values.data(), values.size() * sizeof(T),
                        cudaMemcpyHostToDevice, stream),
        "loading a cascade");
}

class CudaCascade final : public CascadeEngine {
 public:
  CudaCascade(const ScaledCascade& cascade, float max_overlap)
      : counts_(1, Memory::device), suppression_(max_overlap) {
    const OwnStream stream;
    load(cascade, stream);
    check(cudaStreamSynchronize(stream), "loading a cascade");
  }

  void load(const ScaledCascade& cascade, Stream stream) override {
    const DeviceScope scope(station_.context);
    upload(cascade.levels, levels_, stream);
    upload(cascade.trees, trees_, stream);
    host_levels_ = cascade.levels;
    most_ = cascade.most;
  }

  void detect(const View& image, const std::vector<cv::Rect>& regions, const DetectionList& found,
              Stream stream) override {
    Call call(station_, stream);
    const auto channels = plane_of<const int>(channels_of(call.input(image), stream));
    const View candidates = make_room(channels);
    const Scan scan{
        levels_.data(), trees_.data(), channels, survivors_.data(), plane_of<float>(candidates),
        counts_.data()};

    check(cudaMemsetAsync(counts_.data(), 0, sizeof(Counts), stream), "starting a cascade");
    for (const cv::Rect& region : regions) {
      if (candidates.empty()) break;
      const dim3 grid(groups_of(kWarp * kCellSide, region.width),
                      groups_of(kBlockRows * kCellSide, region.height), host_levels_.size());
      run_first_trees<<<grid, dim3(kWarp, kBlockRows), 0, stream>>>(scan, bounds_of(region));
    }
    run_remaining_trees<<<station_.multiprocessors * kSurvivorBlocksPerMultiprocessor,
                          dim3(kWarp, kSurvivorWarps), 0, stream>>>(scan);
    const View count = View::on_device(&counts_.data()->candidates, {1, 1}, CV_32SC1);
    suppression_.run(station_, {candidates, count}, call.output(found), stream, most_);
    call.finish("running a cascade");
  }

 private:
  View channels_of(const View& image, Stream stream) {
    if (image.type() == CV_32SC1) return image;
    const cv::Size size = channels_size(image);
    sums_.reserve(static_cast<std::size_t>(size.area()) * kChannels);
    const View channels = View::on_device(sums_.data(), size, CV_32SC1, 0, kChannels);
    make_channels(image, channels, stream);
    return channels;
  }

  // Every window may pass, and the host does not wait to learn how many did. Returns the rows for
  // the candidates.
  View make_room(const Plane<const int>& channels) {
    const Bounds everywhere{0, 0, channels.width * kCellSide, channels.height * kCellSide};
    std::size_t windows = 0;
    for (const Level& level : host_levels_) {
      const Bounds bounds = windows_in(everywhere, level, channels);
      windows += static_cast<std::size_t>(bounds.width()) * bounds.height();
    }
    require(windows <= INT_MAX / 2, "the image and scales give ", windows,
            " windows; the GPU takes at most ", INT_MAX / 2);
    survivors_.reserve(windows);
    candidates_.reserve(windows);
    return View::on_device(candidates_.data(), {ScoredBox::kColumns, static_cast<int>(windows)},
                           CV_32FC1);
  }

  Station station_;
  std::vector<Level> host_levels_;
  int most_ = 0;
  Buffer<Level> levels_;
  Buffer<ScaledTree> trees_;
  Buffer<Counts> counts_;
  Buffer<int> sums_;
  Buffer<Survivor> survivors_;
  Buffer<ScoredBox> candidates_;
  Suppression suppression_;
};

}  // namespace
}  // namespace gpu

CascadeEngine* kcf_cuda_make_cascade(const ScaledCascade& cascade, float max_overlap) {
  return new gpu::CudaCascade(cascade, max_overlap);
}

}  // namespace kcf
