#pragma once

#include <string_view>

// Other programs' labels, which would be misread as a table, or refused for an odd reason. These
// throw `DataError` naming the format.

namespace kcf::io {

/// For the start of a file or of a line: JSON and XML.
void refuse_markup(std::string_view start);

/// For a first row without a heading: KITTI's and YOLO's.
void refuse_foreign_row(std::string_view line);

}  // namespace kcf::io
