#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "io/numbers.hpp"

namespace kcf::io {

/// What a row holds where no heading says otherwise.
enum class Layout {
  region,  ///< x,y,w,h, a polygon or a mask
  mot,     ///< MOTChallenge's frame,id,x,y,w,h,score,...
};

/// Where a table's rows keep what.
struct Columns {
  static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

  /// x,y,w,h; left,top,right,bottom; the centre and the size; or the x,y of each corner.
  enum class Form { sizes, corners, centre, polygon };

  explicit Columns(Layout layout = Layout::region);

  Fields split(std::string_view row) const;

  Form form = Form::sizes;
  std::vector<std::size_t> box;  ///< In the order of `form`. Empty if the whole row is a region.
  std::size_t frame = kNone;     ///< Its number, or its image's name.
  std::size_t image = kNone;     ///< The name of its image or video.
  std::size_t id = kNone;
  std::size_t score = kNone;
  std::size_t category = kNone;
  std::size_t status = kNone;
  std::size_t source = kNone;

  /// The heading's first name for numbers that mean nothing here, if there is one.
  std::string_view unknown;

  /// The heading's separator and its number of cells; 0 if it does not match cell by cell.
  char separator = 0;
  std::size_t count = 0;

  /// Whether each row starts with a nameless index, as pandas and R write. It is not a column.
  bool indexed = false;
};

/// Whether `line` is the heading 0,1,2,3,... that pandas gives to columns without names.
bool numbers_its_columns(std::string_view line);

/// The columns that `heading` names above the first `row`, or nothing if it is a mere title.
/// @throws DataError if it names columns of a box, but not those of one whole box.
std::optional<Columns> columns_named_by(std::string_view heading, std::string_view row,
                                        Layout layout);

}  // namespace kcf::io
