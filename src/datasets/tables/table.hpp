#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <string_view>

#include "datasets/tables/heading.hpp"
#include "datasets/tables/region.hpp"

// Tables of boxes as programs, people and spreadsheets write them: labels, results, keyframes and
// detections.

namespace kcf::io {

/// A row of a table, valid during the call that receives it.
class Row {
 public:
  Row(std::string_view line, const Heading& heading);

  std::string_view line() const { return line_; }
  const Heading& heading() const { return heading_; }

  /// Whether the whole row is the box, in any form of a region.
  bool is_region() const { return heading_.box.empty() && !heading_.indexed; }

  /// Whether the table has such a column, as in `row.has(&Columns::id)`.
  bool has(std::size_t Columns::*column) const { return heading_.*column != Columns::kNone; }

  /// The name of the first column of numbers that means nothing here; empty if there is none.
  std::string_view unknown_column() const;

  /// The cell of that column; empty if there is none, or it holds a missing value.
  std::string_view operator[](std::size_t Columns::*column) const;

  /// The box as x,y,w,h, which may have no area. It is all zero if its cells are all missing, and
  /// nothing for VOT's special codes and for NaN.
  /// @throws DataError if the row has no box, or two readings.
  Label box() const;

 private:
  std::string_view line_;
  const Heading& heading_;
  Fields cells_;
};

/// Takes a table's lines as they come. It calls `visit` with each row, and `visit_empty` for each
/// of only empty cells. Titles above the first row, comments, and repeats of the heading are
/// skipped. The user's `columns` override a heading, which may be a comment, and that `layout`.
class RowReader {
 public:
  RowReader(
      Layout layout, std::string_view columns, std::function<void(const Row&)> visit,
      std::function<void()> visit_empty = [] {});

  /// These throw `DataError`, which names no file.
  void feed(std::string_view line);
  void finish();

  bool has_heading() const { return !heading_.names.empty(); }

 private:
  struct Title {
    std::string line;
    std::size_t rows_before;
  };

  /// In a spreadsheet's cell, 1,200 is a fraction or over a thousand. Only other cells can tell.
  struct MarkUse {
    std::string doubtful;
    bool decimal = false;
  };

  void take(std::string_view record);
  void find_heading(std::string_view row);
  void check_comment(std::string_view line) const;
  void note_decimal_marks(std::string_view line);

  Layout layout_;
  Heading heading_;
  std::function<void(const Row&)> visit_;
  std::function<void()> visit_empty_;
  std::vector<Title> titles_;
  std::size_t rows_above_ = 0;  ///< Titles and empty rows.
  bool in_rows_ = false;
  std::string heading_line_;
  std::string unfinished_;        ///< The lines of a row whose quote is still open.
  std::array<MarkUse, 2> marks_;  ///< Of the comma, and of the point.
};

/// Calls `feed` with each line of a table, and then `finish`.
/// @throws DataError with `name` and the line, also for one that a call throws.
void feed_lines(std::string_view content, std::string_view name,
                const std::function<void(std::string_view)>& feed,
                const std::function<void()>& finish);

/// Reads all of `content` so, and returns whether it has a heading.
/// @throws DataError with `name` and the line, also for one that a call throws.
bool for_each_row(
    std::string_view content, std::string_view name, Layout layout, std::string_view columns,
    const std::function<void(const Row&)>& visit, const std::function<void()>& visit_empty = [] {});

}  // namespace kcf::io
