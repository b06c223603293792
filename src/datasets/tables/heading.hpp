#pragma once

#include <optional>
#include <string_view>

#include "datasets/tables/cells.hpp"
#include "datasets/tables/columns.hpp"

namespace kcf::io {

/// What a row holds where no heading says otherwise.
enum class Layout {
  region,  ///< x,y,w,h, a polygon or a mask
  mot,     ///< MOTChallenge's frame,id,x,y,w,h,score,...
};

/// How to read a table's rows.
struct Heading : Columns {
  explicit Heading(Layout layout);
  Heading(Fields cells, char between);

  /// A row's cells, without its index.
  Fields split(std::string_view row) const;

  Fields names;        ///< None, unless the file or the user gave them.
  char separator = 0;  ///< 0 where each row shows its own.

  /// Whether each row starts with an index that has no name, as pandas and R write.
  bool indexed = false;
};

/// The end of a message about columns that cannot be told.
constexpr const char* kNameTheColumns =
    "; name the columns with --columns, as in --columns frame,id,x,y,w,h";

/// The heading that the user gives.
/// @throws InvalidArgument for an unknown name, or without a whole box.
Heading heading_from(std::string_view columns);

/// Whether `line` is the heading 0,1,2,3,... that pandas gives to columns without names.
bool numbers_its_columns(std::string_view line);

/// `line` as the heading above the first `row`, or nothing if it names no whole box.
std::optional<Heading> heading_in(std::string_view line, std::string_view row, Layout layout);

/// @throws DataError if `title`, which is no heading, may be meant to name the columns of `row`.
void check_mere_title(std::string_view title, std::string_view row);

}  // namespace kcf::io
