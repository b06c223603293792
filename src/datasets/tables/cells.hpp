#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/numbers.hpp"

// The cells of a row, as programs, people and spreadsheets write them. libcsv splits and unquotes.

namespace kcf::io {

using Fields = std::vector<std::string>;

/// The cells between `separator`s, without the blanks around them. A blank stands for any run of
/// blanks. Nothing if a quote is still open at the end.
std::optional<Fields> split_record(std::string_view record, char separator);

/// The same, but an open quote throws `DataError`.
Fields split_at(std::string_view record, char separator);

/// `cell` in quotes, if it needs them.
std::string quoted_cell(std::string_view cell);

/// Drops what surrounds a row: brackets, trailing separators, and the quotes of a spreadsheet that
/// held the whole row in one cell.
std::string_view bare_row(std::string_view line);

/// Splits a row at whatever separates its numbers: semicolons, commas, tabs or spaces. Between any
/// but commas, and in quotes, a comma is a decimal mark.
/// @throws DataError if the row has two readings.
Fields split_row(std::string_view line);

/// As `to_number`, but its thousands may be set off where that has one reading, as in 1,200.5.
std::optional<double> to_grouped_number(std::string_view field);

/// @throws DataError naming the first field that is not a number.
std::vector<double> to_numbers(const Fields& fields);

}  // namespace kcf::io
