#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "vision/matcher/packed.hpp"

// Choosing among distances, which the CPU and the GPU do alike.

namespace kcf::matching {

/// An integer that rises with the distance: Hamming's count, or the bits of the float sum. For L2
/// that is the square. NaN lies above `kInfinite`.
using Cost = std::uint32_t;
constexpr Cost kInfinite = 0x7F800000;

KCF_HOST_DEVICE float distance_of(Cost cost, Norm norm) {
  if (norm == Norm::hamming) return static_cast<float>(cost);
  return norm == Norm::l2 ? std::sqrt(float_of(cost)) : float_of(cost);
}

/// The highest cost whose distance is within `radius`, by bisection.
inline Cost cost_within(float radius, Norm norm) {
  Cost cost = 0;
  for (Cost bit = 1U << 30; bit != 0; bit >>= 1) {
    if ((cost | bit) <= kInfinite && distance_of(cost | bit, norm) <= radius) cost |= bit;
  }
  return cost;
}

/// A cost above a slot, so that the smaller key is the nearer match, and wins a tie by its index.
using Key = std::uint64_t;
constexpr Key kNone = ~Key{0};

KCF_HOST_DEVICE Cost cost_of(Key key) { return static_cast<Cost>(key >> 32); }
KCF_HOST_DEVICE int slot_of(Key key) { return static_cast<int>(key & 0xFFFFFFFFU); }

/// The `size` smallest keys so far, with the largest of them on top. Keys lie `stride` apart, which
/// lets neighbouring GPU threads use neighbouring addresses.
struct Heap {
  Key* keys;
  std::size_t stride;
  int size;

  KCF_HOST_DEVICE Key& operator[](int i) const { return keys[i * stride]; }

  KCF_HOST_DEVICE void clear() const {
    for (int i = 0; i < size; ++i) (*this)[i] = kNone;
  }

  KCF_HOST_DEVICE void offer(Key key) const {
    if (key < (*this)[0]) replace_top(key, size);
  }

  /// Leaves the keys rising, and no longer a heap.
  KCF_HOST_DEVICE void sort() const {
    for (int end = size - 1; end > 0; --end) {
      const Key top = (*this)[0];
      replace_top((*this)[end], end);
      (*this)[end] = top;
    }
  }

  KCF_HOST_DEVICE void replace_top(Key key, int end) const {
    int hole = 0;
    for (int child = 1; child < end; child = 2 * hole + 1) {
      if (child + 1 < end && (*this)[child + 1] > (*this)[child]) ++child;
      if ((*this)[child] <= key) break;
      (*this)[hole] = (*this)[child];
      hole = child;
    }
    (*this)[hole] = key;
  }
};

/// For each slot of `rows`, the `keep` nearest of `columns`. The columns may be split into parts
/// that are searched at the same time, each with its own heaps and counts.
struct Search {
  Packed rows, columns;
  bool reversed;  ///< Whether the rows are the training descriptors.
  int keep;
  Cost keep_within;
  bool counting;
  Cost count_within;
  int parts = 1;
  Key* keys = nullptr;
  int* counts = nullptr;

  std::size_t heaps() const { return static_cast<std::size_t>(parts) * rows.slots(); }

  KCF_HOST_DEVICE Heap heap(int part, int row) const {
    const std::size_t slots = rows.slots();
    return {keys + part * slots * keep + row, slots, keep};
  }

  KCF_HOST_DEVICE int& count(int part, int row) const {
    return counts[static_cast<std::size_t>(part) * rows.slots() + row];
  }

  KCF_HOST_DEVICE bool may_match(int row, int column) const {
    if (!columns.is_used(column)) return false;
    const int query = reversed ? column : row;
    const int slot = reversed ? row : column;
    const Panel& panel = (reversed ? rows.panels : columns.panels)[slot / kPanel];
    return panel.mask == nullptr ||
           panel.mask[query * panel.mask_stride + panel.first_row + slot % kPanel] != 0;
  }
};

/// One row's progress through the columns. Only costs up to `gate` need to be shown to it, and
/// after the first columns few are.
struct Selection {
  Heap heap;
  int row;
  int count;
  Cost gate;

  KCF_HOST_DEVICE void start(const Search& search) {
    heap.clear();
    count = 0;
    gate = search.keep_within;
  }

  KCF_HOST_DEVICE void consider(const Search& search, int column, Cost cost) {
    if (cost > gate || !search.may_match(row, column)) return;
    heap.offer(Key{cost} << 32 | static_cast<std::uint32_t>(column));
    gate = std::min(cost_of(heap[0]), search.keep_within);
    if (search.counting) {
      count += cost <= search.count_within ? 1 : 0;
      gate = std::max(gate, search.count_within);
    }
  }
};

/// Merges a query's parts, applies the filter and writes its row of the table.
struct Finish {
  Search forward, backward;
  Norm norm;
  MatchFilter filter;
  Plane<int> indices;
  Plane<float> distances;
  Plane<int> images, counts;

  KCF_HOST_DEVICE void operator()(int query) const {
    const Heap nearest = forward.heap(0, query);
    int within = forward.count(0, query);
    for (int part = 1; part < forward.parts; ++part) {
      for (int i = 0; i < forward.keep; ++i) nearest.offer(forward.heap(part, query)[i]);
      within += forward.count(part, query);
    }
    nearest.sort();

    const bool accepted =
        nearest[0] != kNone && is_distinct(nearest) && is_mutual(query, nearest[0]);
    int written = 0;
    for (int i = 0; i < indices.width; ++i) {
      const bool found =
          accepted && i < nearest.size && cost_of(nearest[i]) <= forward.count_within;
      write(query, i, found ? nearest[i] : kNone);
      written += found ? 1 : 0;
    }
    if (counts.data != nullptr) counts(0, query) = accepted && forward.counting ? within : written;
  }

  KCF_HOST_DEVICE bool is_distinct(const Heap& nearest) const {
    if (filter.ratio == 1 || nearest[1] == kNone) return true;
    return distance_of(cost_of(nearest[0]), norm) <
           filter.ratio * distance_of(cost_of(nearest[1]), norm);
  }

  KCF_HOST_DEVICE bool is_mutual(int query, Key match) const {
    if (!filter.cross_check) return true;
    Key back = kNone;
    for (int part = 0; part < backward.parts; ++part) {
      back = std::min(back, backward.heap(part, slot_of(match))[0]);
    }
    return slot_of(back) == query;
  }

  KCF_HOST_DEVICE void write(int query, int place, Key key) const {
    int index = -1;
    int image = -1;
    float distance = std::numeric_limits<float>::infinity();
    if (key != kNone) {
      const Panel& panel = forward.columns.panels[slot_of(key) / kPanel];
      index = panel.first_row + slot_of(key) % kPanel;
      image = panel.image;
      distance = distance_of(cost_of(key), norm);
    }
    indices(place, query) = index;
    distances(place, query) = distance;
    if (images.data != nullptr) images(place, query) = image;
  }
};

}  // namespace kcf::matching
