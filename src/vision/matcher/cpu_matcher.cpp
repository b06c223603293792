#include <array>
#include <bit>
#include <vector>

#include "core/parallel.hpp"
#include "vision/engines.hpp"
#include "vision/matcher/algorithm.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/matcher/cpu_matcher.cpp"
#include <hwy/foreach_target.h>

#include "core/lanes-inl.hpp"

KCF_LANES_BEGIN
namespace {

using namespace matching;

using Words = hn::CappedTag<std::uint32_t, kPanel>;
using WordVector = hn::Vec<Words>;

// The lanes are a panel's columns. Eight sums at a time hide the latency of adding.
constexpr int kLanes = hn::MaxLanes(Words());
constexpr int kVectors = kPanel / kLanes;
constexpr int kRows = std::max(1, 8 / kVectors);

#if HWY_TARGET == HWY_SCALAR
KCF_INLINE WordVector partial_bit_counts(WordVector v) { return hn::PopulationCount(v); }
KCF_INLINE WordVector whole_bit_counts(WordVector v) { return v; }
#else
// Counts for each byte, which is cheaper than for each word, and cannot overflow within a chunk.
KCF_INLINE WordVector partial_bit_counts(WordVector v) {
  const hn::Repartition<std::uint8_t, Words> bytes;
  return hn::BitCast(Words(), hn::PopulationCount(hn::BitCast(bytes, v)));
}

KCF_INLINE WordVector whole_bit_counts(WordVector v) {
  const auto even = hn::Set(Words(), 0x00FF00FFU);
  const auto pairs = (v & even) + (hn::ShiftRight<8>(v) & even);
  return (pairs & hn::Set(Words(), 0xFFFFU)) + hn::ShiftRight<16>(pairs);
}
#endif

template <Norm kNorm>
KCF_INLINE WordVector add_difference(WordVector sum, WordVector a, WordVector b) {
  if constexpr (kNorm == Norm::hamming) {
    return sum + partial_bit_counts(a ^ b);
  } else {
    const hn::RebindToFloat<Words> floats;
    const auto difference = hn::BitCast(floats, a) - hn::BitCast(floats, b);
    const auto before = hn::BitCast(floats, sum);
    return hn::BitCast(Words(), kNorm == Norm::l2 ? hn::MulAdd(difference, difference, before)
                                                  : before + hn::Abs(difference));
  }
}

using Tile = std::array<WordVector, kRows * kVectors>;

KCF_INLINE void clear(Tile& tile) {
  KCF_UNROLL
  for (auto& sum : tile) sum = hn::Zero(Words());
}

template <Norm kNorm>
KCF_INLINE void add_words(Tile& sums, const std::uint32_t* rows, const std::uint32_t* columns,
                          int count) {
  for (int word = 0; word < count; ++word, rows += kPanel, columns += kPanel) {
    KCF_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i) {
      sums[i] = add_difference<kNorm>(sums[i], hn::Set(Words(), rows[i / kVectors]),
                                      hn::LoadU(Words(), columns + i % kVectors * kLanes));
    }
  }
}

/// The costs from `kRows` descriptors to the 16 of a panel.
template <Norm kNorm>
KCF_INLINE Tile tile_costs(const std::uint32_t* rows, const std::uint32_t* columns, int depth) {
  Tile costs;
  clear(costs);
  if constexpr (kNorm == Norm::hamming) {
    for (int word = 0; word < depth; word += kChunk) {
      Tile counts;
      clear(counts);
      add_words<kNorm>(counts, rows, columns, kChunk);
      KCF_UNROLL
      for (int i = 0; i < kRows * kVectors; ++i) costs[i] += whole_bit_counts(counts[i]);
      rows += kChunk * kPanel;
      columns += kChunk * kPanel;
    }
  } else {
    add_words<kNorm>(costs, rows, columns, depth);
  }
  return costs;
}

HWY_NOINLINE void consider_lanes(const Search& search, Selection& selection, int first_column,
                                 WordVector costs) {
  std::array<Cost, kLanes> lanes;
  hn::StoreU(costs, Words(), lanes.data());
  for (int i = 0; i < kLanes; ++i) selection.consider(search, first_column + i, lanes[i]);
}

void start(const Search& search, int panel, std::array<Selection, kPanel>& selections) {
  for (int i = 0; i < search.rows.panels[panel].rows; ++i) {
    selections[i].row = panel * kPanel + i;
    selections[i].heap = search.heap(0, selections[i].row);
    selections[i].start(search);
  }
}

/// One panel of rows stays in the cache while all columns stream past it.
template <Norm kNorm>
void search_panel_by(const Search& search, int panel) {
  const int rows = search.rows.panels[panel].rows;
  std::array<Selection, kPanel> selections{};
  start(search, panel, selections);
  const hn::RebindToSigned<Words> di;
  for (int column = 0; column < search.columns.panel_count; ++column) {
    for (int first = 0; first < rows; first += kRows) {
      const Tile costs = tile_costs<kNorm>(search.rows.panel_words(panel) + first,
                                           search.columns.panel_words(column), search.rows.depth);
      KCF_UNROLL
      for (int i = 0; i < kRows * kVectors; ++i) {
        const int row = first + i / kVectors;
        const auto gate = hn::Set(di, static_cast<int>(selections[row].gate));
        if (HWY_LIKELY(hn::AllTrue(di, hn::BitCast(di, costs[i]) > gate)) || row >= rows) continue;
        consider_lanes(search, selections[row], column * kPanel + i % kVectors * kLanes, costs[i]);
      }
    }
  }
  for (int i = 0; i < rows; ++i) search.count(0, selections[i].row) = selections[i].count;
}

void search_panel(const Search& search, Norm norm, int panel) {
  if (norm == Norm::l1) return search_panel_by<Norm::l1>(search, panel);
  if (norm == Norm::l2) return search_panel_by<Norm::l2>(search, panel);
  search_panel_by<Norm::hamming>(search, panel);
}

template <Norm kNorm, typename Element>
KCF_INLINE Cost cost_between(const Element* a, const Element* b, int length) {
  if constexpr (kNorm == Norm::hamming) {
    Cost bits = 0;
    int i = 0;
    for (std::uint64_t words[2]; i + 8 <= length; i += 8) {
      std::memcpy(&words[0], a + i, 8);
      std::memcpy(&words[1], b + i, 8);
      bits += std::popcount(words[0] ^ words[1]);
    }
    for (; i < length; ++i) bits += std::popcount<unsigned>(a[i] ^ b[i]);
    return bits;
  } else {
    float sum = 0;
    int done = 0;
    if constexpr (std::is_same_v<Element, float>) {
      WordVector sums = hn::Zero(Words());
      const hn::RebindToFloat<Words> floats;
      for (; done + kLanes <= length; done += kLanes) {
        sums = add_difference<kNorm>(sums, hn::BitCast(Words(), hn::LoadU(floats, a + done)),
                                     hn::BitCast(Words(), hn::LoadU(floats, b + done)));
      }
      sum = hn::GetLane(hn::SumOfLanes(floats, hn::BitCast(floats, sums)));
      if (done == length) return bits_of(sum);
    }
#pragma omp simd reduction(+ : sum)
    for (int i = done; i < length; ++i) {
      const float difference = a[i] - b[i];
      sum += kNorm == Norm::l2 ? difference * difference : std::abs(difference);
    }
    return bits_of(sum);
  }
}

/// The same on descriptors that were not packed, which for few queries costs more than the search.
template <Norm kNorm, typename Element>
void search_in_place_by(const Search& search, int panel, int length) {
  const auto descriptor = [](const Panel& some, int i) {
    return reinterpret_cast<const Element*>(some.first + i * some.stride);
  };
  const Panel& rows = search.rows.panels[panel];
  std::array<Selection, kPanel> selections;
  start(search, panel, selections);
  for (int column = 0; column < search.columns.panel_count; ++column) {
    const Panel& columns = search.columns.panels[column];
    for (int i = 0; i < rows.rows; ++i) {
      for (int j = 0; j < columns.rows; ++j) {
        const Cost cost = cost_between<kNorm>(descriptor(rows, i), descriptor(columns, j), length);
        if (cost <= selections[i].gate) selections[i].consider(search, column * kPanel + j, cost);
      }
    }
  }
  for (int i = 0; i < rows.rows; ++i) search.count(0, selections[i].row) = selections[i].count;
}

void search_in_place(const Search& search, Norm norm, int panel, const View& query) {
  const int length = query.size().width;
  const bool is_l1 = norm == Norm::l1;
  auto* by = is_l1 ? search_in_place_by<Norm::l1, uchar> : search_in_place_by<Norm::l2, uchar>;
  if (norm == Norm::hamming) by = search_in_place_by<Norm::hamming, uchar>;
  if (query.type() == CV_32FC1) {
    by = is_l1 ? search_in_place_by<Norm::l1, float> : search_in_place_by<Norm::l2, float>;
  }
  by(search, panel, length);
}

}  // namespace
KCF_LANES_END

#if HWY_ONCE
namespace kcf {
namespace {

using namespace matching;

HWY_EXPORT(search_panel);
HWY_EXPORT(search_in_place);

struct CpuMachine {
  template <typename T>
  class Array {
   public:
    /// Aligned to a cache line, which is what one word of a panel fills.
    T* room_for(std::size_t count) {
      lines_.resize(std::max(lines_.size(), count * sizeof(T) / sizeof(Line) + 1));
      return reinterpret_cast<T*>(lines_.data());
    }

   private:
    struct alignas(64) Line {
      std::array<std::byte, 64> bytes;
    };
    std::vector<Line> lines_;
  };

  static int parts(const Search&) { return 1; }

  void run(const Pack& pack, int slots) const {
    if (few_queries != nullptr) {
      for (int row = 0; row < slots; row += kPanel) pack.describe_panel(row);
      return;
    }
    for (int row = 0; row < slots; ++row) {
      for (int word = 0; word < pack.to.depth; ++word) pack(row, word);
    }
  }

  void run(const Search& search) const {
    run_tasks(search.rows.panel_count, threads, [&](int panel) {
      if (few_queries == nullptr) return HWY_DYNAMIC_DISPATCH(search_panel)(search, norm, panel);
      HWY_DYNAMIC_DISPATCH(search_in_place)(search, norm, panel, *few_queries);
    });
  }

  static void run(const Finish& finish) {
    for (int query = 0; query < finish.indices.height; ++query) finish(query);
  }

  Norm norm;
  int threads;
  const View* few_queries = nullptr;  ///< If one panel holds them all.
};

class CpuMatcher final : public MatcherEngine {
 public:
  CpuMatcher(Norm norm, int threads) : machine_{norm, threads}, algorithm_(norm) {}

  void match(const View& query, const TrainingSets& train, const MatchTable& table,
             const MatchFilter& filter, Stream) override {
    machine_.few_queries = panels_for(query) == 1 ? &query : nullptr;
    algorithm_.match(machine_, query, train, table, filter);
  }

 private:
  CpuMachine machine_;
  Algorithm<CpuMachine> algorithm_;
};

}  // namespace

std::unique_ptr<MatcherEngine> make_cpu_matcher(Norm norm, int threads) {
  return std::make_unique<CpuMatcher>(norm, threads);
}

}  // namespace kcf
#endif
