#pragma once

#include <cmath>
#include <cstdint>

#include "sampling/geometry.hpp"

// Reading a box out of a network's outputs, on the host or a GPU.

namespace kcf::detect {

/// What a network's outputs mean. Each picture has `rows` of them, each with a box and its scores.
struct Head {
  enum class Boxes {
    centres,  ///< cx, cy, w, h.
    corners,  ///< x1, y1, x2, y2.
    cells     ///< The centre's offset and the size's logarithm, in strides of the row's grid.
  };
  enum class Scores {
    classes,          ///< A probability for each class.
    with_objectness,  ///< The same, after a factor for them all.
    best,             ///< A score and its class.
    sigmoid,          ///< A logit for each class.
    softmax           ///< The same, and one more for no object.
  };

  /// Some columns of a tensor. The steps are in elements.
  struct Columns {
    const void* data;
    std::int64_t first;
    std::int64_t picture_step;
    std::int64_t row_step;
    std::int64_t column_step;
  };

  Boxes boxes;
  Scores scores;
  Columns box_columns;
  Columns score_columns;
  int rows;
  int classes;
  int width;  ///< Of the input.
  int height;
  Vec2 unit{1, 1};  ///< What a box's 1 is in the input's pixels.
  bool needs_suppression = true;
};

/// A box in the input's pixels.
struct Candidate {
  int picture;
  int row;
  Vec2 low;
  Vec2 high;
  float score;
  int class_id;
};

/// YOLO's grids have this stride, and then twice the last one's.
constexpr int kFinestStride = 8;

KCF_HOST_DEVICE int cells_along(int side, int stride) { return (side + stride - 1) / stride; }

template <typename Element>
struct HeadRow {
  KCF_HOST_DEVICE HeadRow(const Head::Columns& columns, int picture, int row)
      : first(static_cast<const Element*>(columns.data) + columns.first +
              picture * columns.picture_step + row * columns.row_step),
        step(columns.column_step) {}

  KCF_HOST_DEVICE float operator[](int column) const { return float(first[column * step]); }

  const Element* first;
  std::int64_t step;
};

template <typename Element>
KCF_HOST_DEVICE void read_score(const Head& head, Candidate& found) {
  const HeadRow<Element> values(head.score_columns, found.picture, found.row);
  if (head.scores == Head::Scores::best) {
    found.score = values[0];
    found.class_id = static_cast<int>(clamped(values[1], 0, 1e6F));
    return;
  }
  const int first = head.scores == Head::Scores::with_objectness ? 1 : 0;
  float best = values[first];
  for (int i = 1; i < head.classes; ++i) {
    const float value = values[first + i];
    if (value > best) {
      best = value;
      found.class_id = i;
    }
  }
  found.score = first == 1 ? best * values[0] : best;
  if (head.scores == Head::Scores::sigmoid) found.score = 1 / (1 + expf(-best));
  if (head.scores != Head::Scores::softmax) return;
  float sum = 0;
  for (int i = 0; i <= head.classes; ++i) sum += expf(values[i] - best);
  found.score = 1 / sum;
}

template <typename Element>
KCF_HOST_DEVICE void read_box(const Head& head, Candidate& found) {
  const HeadRow<Element> values(head.box_columns, found.picture, found.row);
  Vec2 first = Vec2{values[0], values[1]} * head.unit;
  Vec2 second = Vec2{values[2], values[3]} * head.unit;
  if (head.boxes == Head::Boxes::cells) {
    int stride = kFinestStride;
    int cell = found.row;
    while (cell >= cells_along(head.width, stride) * cells_along(head.height, stride)) {
      cell -= cells_along(head.width, stride) * cells_along(head.height, stride);
      stride *= 2;
    }
    const int line = cell / cells_along(head.width, stride);
    first = (first + Vec2{1.0F * (cell % cells_along(head.width, stride)), 1.0F * line}) * stride;
    second = Vec2{expf(second.x), expf(second.y)} * stride;
  }
  const bool are_corners = head.boxes == Head::Boxes::corners;
  found.low = are_corners ? first : first - second * 0.5F;
  found.high = are_corners ? second : first + second * 0.5F;
}

/// Whether a row scores `min_score` or more. If so, `found` is its box.
template <typename Element>
KCF_HOST_DEVICE bool read_candidate(const Head& head, int picture, int row, float min_score,
                                    Candidate& found) {
  found = {picture, row, {}, {}, 0, 0};
  read_score<Element>(head, found);
  if (!(found.score >= min_score)) return false;
  read_box<Element>(head, found);
  return true;
}

}  // namespace kcf::detect
