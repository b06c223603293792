#include "cuda/vision/call.hpp"
#include "vision/engines.hpp"
#include "vision/matcher/algorithm.hpp"

// The search has the shape of a matrix product. A block works out the costs of 128 rows by 64
// columns, 8x8 in each thread's registers, and passes them through shared memory to the thread that
// selects for each row. Differences are taken directly, so near descriptors lose no precision.

namespace kcf {
namespace gpu {
namespace {

using namespace matching;

constexpr int kTileRows = 128;
constexpr int kTileColumns = 64;
constexpr int kThreads = kTileRows;
constexpr int kOwn = 8;
constexpr int kResidentBlocks = 3;

/// Up to this many nearest, a row's heap lies in shared memory while it is in use.
constexpr int kSharedKeep = 4;

constexpr int kPlainThreads = 128;

struct Shared {
  uint4 rows[kChunk][kTileRows / 4 + 4];
  uint4 columns[kChunk][kTileColumns / 4 + 4];
  uint4 costs[kTileColumns][kTileRows / 4];
  Key heaps[kSharedKeep][kTileRows];
};

template <Norm kNorm>
__device__ Cost add_difference(Cost sum, std::uint32_t a, std::uint32_t b) {
  if constexpr (kNorm == Norm::hamming) {
    return sum + __popc(a ^ b);
  } else {
    const float difference = __uint_as_float(a) - __uint_as_float(b);
    const float before = __uint_as_float(sum);
    return __float_as_uint(kNorm == Norm::l2 ? fmaf(difference, difference, before)
                                             : before + fabsf(difference));
  }
}

// A chunk of a panel is 32 vectors, one for each lane. Past the end, the last panel is repeated.
__device__ const uint4* lane_source(const Packed& packed, int panel) {
  return reinterpret_cast<const uint4*>(packed.panel_words(min(panel, packed.panel_count - 1))) +
         threadIdx.x % kWarp;
}

// Fills `shared.costs`. A thread has two runs of four rows and two of four columns, half a tile
// apart, which keeps reads and writes free of bank conflicts.
template <Norm kNorm>
__device__ void tile_costs(const Search& search, int tile, Shared& shared) {
  const int warp = threadIdx.x / kWarp;
  const int row_panel = blockIdx.x * (kTileRows / kPanel) + warp;
  const uint4* upper = lane_source(search.rows, row_panel);
  const uint4* lower = lane_source(search.rows, row_panel + 4);
  const uint4* columns = lane_source(search.columns, tile * (kTileColumns / kPanel) + warp);
  const int load_word = threadIdx.x % kWarp / 4;
  const int load_run = 4 * warp + threadIdx.x % 4;
  const int row_run = threadIdx.x % 16;
  const int column_run = threadIdx.x / 16;

  Cost sums[kOwn][kOwn] = {};
  uint4 next[] = {*upper, *lower, *columns};
  for (int left = search.rows.depth / kChunk; left > 0; --left) {
    __syncthreads();
    shared.rows[load_word][load_run] = next[0];
    shared.rows[load_word][load_run + 16] = next[1];
    shared.columns[load_word][load_run] = next[2];
    __syncthreads();
    if (left > 1) {
      next[0] = *(upper += kWarp);
      next[1] = *(lower += kWarp);
      next[2] = *(columns += kWarp);
    }
#pragma unroll
    for (int word = 0; word < kChunk; ++word) {
      const uint4 a = shared.rows[word][row_run], b = shared.rows[word][row_run + 16];
      const uint4 c = shared.columns[word][column_run], d = shared.columns[word][column_run + 8];
      const std::uint32_t row[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
      const std::uint32_t column[] = {c.x, c.y, c.z, c.w, d.x, d.y, d.z, d.w};
#pragma unroll
      for (int i = 0; i < kOwn * kOwn; ++i) {
        Cost& sum = sums[i / kOwn][i % kOwn];
        sum = add_difference<kNorm>(sum, row[i % kOwn], column[i / kOwn]);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < kOwn; ++i) {
    uint4* costs = shared.costs[4 * column_run + i / 4 * (kTileColumns / 2) + i % 4];
    costs[row_run] = {sums[i][0], sums[i][1], sums[i][2], sums[i][3]};
    costs[row_run + 16] = {sums[i][4], sums[i][5], sums[i][6], sums[i][7]};
  }
  __syncthreads();
}

// Marks the few costs that pass the gate first, so that the lanes then work on theirs together.
__device__ void select_from_tile(const Search& search, int tile, const Shared& shared,
                                 Selection& selection) {
  const auto cost = [&](int column) {
    return reinterpret_cast<const Cost*>(shared.costs[column])[threadIdx.x];
  };
  for (int first = 0; first < kTileColumns; first += 32) {
    unsigned marked = 0;
#pragma unroll
    for (int i = 0; i < 32; ++i) marked |= cost(first + i) <= selection.gate ? 1U << i : 0;
    for (; marked != 0; marked &= marked - 1) {
      const int column = first + __ffs(marked) - 1;
      selection.consider(search, tile * kTileColumns + column, cost(column));
    }
  }
}

// The grid is tiles of rows by parts. A part takes every `parts`th tile of columns.
template <Norm kNorm>
__global__ void __launch_bounds__(kThreads, kResidentBlocks) search_tiles(Search search) {
  __shared__ Shared shared;
  const int part = blockIdx.y;
  const int row = blockIdx.x * kTileRows + threadIdx.x;
  const bool has_row = search.rows.is_used(row);
  const Heap result = search.heap(part, row);
  const bool is_short = search.keep <= kSharedKeep;
  Selection selection{
      is_short ? Heap{&shared.heaps[0][threadIdx.x], kTileRows, search.keep} : result, row, 0, 0};
  if (has_row) selection.start(search);

  for (int tile = part; tile * kTileColumns < search.columns.slots(); tile += search.parts) {
    tile_costs<kNorm>(search, tile, shared);
    if (has_row) select_from_tile(search, tile, shared, selection);
  }

  if (!has_row) return;
  for (int i = 0; is_short && i < search.keep; ++i) result[i] = selection.heap[i];
  search.count(part, row) = selection.count;
}

__global__ void __launch_bounds__(kPlainThreads) pack_words(Pack pack, std::size_t words) {
  const std::size_t i = std::size_t{blockIdx.x} * kPlainThreads + threadIdx.x;
  if (i >= words) return;
  const std::size_t line = i / kPanel;
  pack(line / pack.to.depth * kPanel + i % kPanel, line % pack.to.depth);
}

__global__ void __launch_bounds__(kPlainThreads) finish_queries(Finish finish) {
  const int query = blockIdx.x * kPlainThreads + threadIdx.x;
  if (query < finish.indices.height) finish(query);
}

struct CudaMachine {
  template <typename T>
  struct Array : Buffer<T> {
    T* room_for(std::size_t count) {
      this->reserve(count);
      return this->data();
    }
  };

  // As many as fill the GPU once, while a part still has many more columns than it keeps.
  int parts(const Search& search) const {
    const int filling =
        multiprocessors * kResidentBlocks / groups_of(kTileRows, search.rows.slots());
    const int worthwhile = search.columns.slots() / std::max(search.keep, kTileColumns / 2) / 4;
    return std::max(1, std::min(filling, worthwhile));
  }

  void run(const Pack& pack, int slots) const {
    const std::size_t words = static_cast<std::size_t>(slots) * pack.to.depth;
    pack_words<<<(words + kPlainThreads - 1) / kPlainThreads, kPlainThreads, 0, stream>>>(pack,
                                                                                          words);
  }

  void run(const Search& search) const {
    const auto kernel = norm == Norm::l1   ? search_tiles<Norm::l1>
                        : norm == Norm::l2 ? search_tiles<Norm::l2>
                                           : search_tiles<Norm::hamming>;
    const dim3 grid(groups_of(kTileRows, search.rows.slots()), search.parts);
    kernel<<<grid, kThreads, 0, stream>>>(search);
  }

  void run(const Finish& finish) const {
    finish_queries<<<groups_of(kPlainThreads, finish.indices.height), kPlainThreads, 0, stream>>>(
        finish);
  }

  Norm norm;
  int multiprocessors;
  Stream stream;
};

class CudaMatcher final : public MatcherEngine {
 public:
  explicit CudaMatcher(Norm norm) : norm_(norm), algorithm_(norm) {}

  void match(const View& query, const TrainingSets& train, const MatchTable& table,
             const MatchFilter& filter, Stream stream) override {
    Call call(station_, stream);
    train_.sets.clear();
    for (const auto& [descriptors, mask] : train.sets) {
      train_.sets.push_back({call.input(descriptors), call.input(mask)});
    }
    const View queries = call.input(query);
    const MatchTable output{call.output(table.indices), call.output(table.distances),
                            call.output(table.images), call.output(table.counts)};
    algorithm_.match({norm_, station_.multiprocessors, stream}, queries, train_, output, filter);
    call.finish("matching descriptors");
  }

 private:
  Norm norm_;
  Station station_;
  TrainingSets train_;
  Algorithm<CudaMachine> algorithm_;
};

}  // namespace
}  // namespace gpu

MatcherEngine* kcf_cuda_make_matcher(Norm norm) { return new gpu::CudaMatcher(norm); }

}  // namespace kcf
