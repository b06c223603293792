#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "kcf/matcher.hpp"
#include "vision/plane.hpp"

// Descriptors are first packed, so that the search sees one layout whatever their type, length,
// pitch and number of sets. They become 32-bit words: floats, or for Hamming four bytes each. A
// panel holds 16 descriptors of one set, word by word. A slot is a place in the panels.

namespace kcf::matching {

constexpr int kPanel = 16;

/// Descriptors are padded with zeros to a multiple of this many words.
constexpr int kChunk = 8;

/// Where a panel's descriptors came from.
struct Panel {
  int image;
  int first_row;
  int rows;
  const std::uint8_t* mask;
  std::ptrdiff_t mask_stride;
  const std::uint8_t* first;  ///< The first of them, as it was given.
  std::ptrdiff_t stride;
};

struct Packed {
  std::uint32_t* words;
  Panel* panels;
  int panel_count;
  int depth;  ///< Words in a descriptor.

  KCF_HOST_DEVICE int slots() const { return panel_count * kPanel; }

  KCF_HOST_DEVICE std::uint32_t* panel_words(int panel) const {
    return words + static_cast<std::size_t>(panel) * depth * kPanel;
  }

  KCF_HOST_DEVICE bool is_used(int slot) const {
    return slot < slots() && slot % kPanel < panels[slot / kPanel].rows;
  }
};

inline int panels_for(const View& descriptors) {
  return descriptors.empty() ? 0 : (descriptors.size().height + kPanel - 1) / kPanel;
}

inline int depth_for(const View& descriptors, Norm norm) {
  const int length = descriptors.size().width;
  const int words = norm == Norm::hamming ? (length + 3) / 4 : length;
  return (words + kChunk - 1) / kChunk * kChunk;
}

KCF_HOST_DEVICE std::uint32_t bits_of(float value) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

KCF_HOST_DEVICE float float_of(std::uint32_t bits) {
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// Packs one set into the panels from `first_panel` on.
struct Pack {
  Plane<const std::uint8_t> bytes;
  bool is_float;
  Norm norm;
  Plane<const std::uint8_t> mask;
  int image;
  int first_panel;
  Packed to;

  /// Writes one word of one of the set's slots.
  KCF_HOST_DEVICE void operator()(int row, int word) const {
    const int panel = first_panel + row / kPanel;
    to.panel_words(panel)[std::size_t{kPanel} * word + row % kPanel] = read(row, word);
    if (word == 0 && row % kPanel == 0) describe_panel(row);
  }

  /// The one that starts with `row`.
  KCF_HOST_DEVICE void describe_panel(int row) const {
    to.panels[first_panel + row / kPanel] = {
        image,          row,         std::min(+kPanel, bytes.height - row), mask.data, mask.stride,
        &bytes(0, row), bytes.stride};
  }

  KCF_HOST_DEVICE std::uint32_t read(int row, int word) const {
    if (row >= bytes.height || word >= bytes.width) return 0;
    const std::uint8_t* descriptor = &bytes(0, row);
    if (is_float) return bits_of(reinterpret_cast<const float*>(descriptor)[word]);
    if (norm != Norm::hamming) return bits_of(descriptor[word]);
    std::uint32_t bits = 0;
    for (int i = 4 * word; i < std::min(4 * word + 4, bytes.width); ++i) {
      bits = bits << 8 | descriptor[i];
    }
    return bits;
  }
};

}  // namespace kcf::matching
