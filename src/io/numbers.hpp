#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Rows of numbers as programs, people and spreadsheets write them. No locale is consulted.

namespace kcf::io {

using Fields = std::vector<std::string_view>;

/// Splits at any of `separators` outside double quotes, and trims blanks and quotes from each
/// field. A run of blanks is one separator.
Fields split_at(std::string_view line, std::string_view separators);

/// Drops what surrounds a row: brackets, trailing separators, and the quotes of a spreadsheet that
/// held the whole row in one cell.
std::string_view bare_row(std::string_view line);

std::string_view without_first_cell(std::string_view row);

/// Splits a row of numbers at whatever separates them: commas, semicolons, tabs or spaces.
/// Between semicolons, tabs or quotes, a comma is a decimal mark.
/// @throws DataError if the row has two readings.
Fields split_row(std::string_view line);

/// The number in `field`, with a point or a comma as its decimal mark. It may be NaN.
std::optional<double> to_number(std::string_view field);

/// The same, but its thousands may be set off where that has one reading, as in 1,200.5.
std::optional<double> to_grouped_number(std::string_view field);

/// @throws DataError naming the first field that is not a number.
std::vector<double> to_numbers(const Fields& fields);

/// `value` with exactly `decimals` decimals.
std::string fixed(double value, int decimals);

/// `value` rounded to `decimals` decimals, without trailing zeros.
std::string rounded(double value, int decimals);

}  // namespace kcf::io
