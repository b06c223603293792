#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "io/columns.hpp"
#include "io/region.hpp"

// Tables of boxes as programs, people and spreadsheets write them: labels, results, keyframes and
// detections.

namespace kcf::io {

/// A row of a table, valid during the call that receives it.
class Row {
 public:
  /// `heading` is the line that named the `columns`, or empty.
  Row(std::string_view line, const Columns& columns, std::string_view heading);

  std::string_view line() const { return line_; }
  std::string_view heading() const { return heading_; }

  /// Whether the whole row is the box, in any form of a region.
  bool is_region() const;

  /// Whether the table has such a column, as in `row.has(&Columns::id)`.
  bool has(std::size_t Columns::*column) const { return columns_.*column != Columns::kNone; }

  std::string_view unknown_column() const { return columns_.unknown; }

  /// The cell of that column; empty if there is none, or it holds a missing value.
  std::string_view operator[](std::size_t Columns::*column) const;

  /// The box as x,y,w,h, which may have no area. It is all zero if its cells are all missing, and
  /// nothing for VOT's special codes and for NaN.
  /// @throws DataError if the row has no box, or two readings.
  Label box() const;

 private:
  std::string_view line_;
  const Columns& columns_;
  std::string_view heading_;
  Fields cells_;
};

/// Calls `visit` with each row of `content`, and `visit_empty` for each of only empty cells. Titles
/// above the first row, comments, and repeats of the heading are skipped. A heading, which may be a
/// comment, overrides `layout`. Returns whether there is one.
/// @throws DataError with `name` and the line, also for one that a call throws.
bool for_each_row(
    std::string_view content, std::string_view name, Layout layout,
    const std::function<void(const Row&)>& visit, const std::function<void()>& visit_empty = [] {});

}  // namespace kcf::io
