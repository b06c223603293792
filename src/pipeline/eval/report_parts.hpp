#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the reports on one target and on many share.

namespace kcf {

/// Rows of cells. The first row names the columns, and the first column the rows.
using Table = std::vector<std::vector<std::string>>;

/// As lines of text, with names to the left and figures to the right.
std::string aligned(const Table& table);

std::string escaped(std::string_view words);

/// A page up to its first section. `summary` is markup, and `problems` say what was left out.
std::string page_start(std::string_view dataset, const std::string& summary,
                       const std::vector<std::string>& problems);
constexpr const char* kPageEnd = "</body></html>\n";

/// The cells are markup.
std::string table_markup(const Table& table);

/// A contender's colour as 0xRRGGBB, in CSS, and as a mark before its name.
int colour_code(std::size_t contender);
std::string css_colour(std::size_t contender);
std::string coloured_name(std::size_t contender, std::string_view name);

}  // namespace kcf
