#include "pipeline/eval/report_parts.hpp"

#include <algorithm>
#include <array>
#include <opencv2/core.hpp>

#include "core/text.hpp"

namespace kcf {
namespace {

constexpr const char* kStyle = R"(
:root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--ink:#1b2230;--faint:#5d6778;--line:#e1e4ea}
@media(prefers-color-scheme:dark){
  :root{--page:#12151b;--card:#1b2029;--ink:#e7eaf0;--faint:#9aa4b5;--line:#303744}}
body{margin:0 auto;padding:24px 16px;max-width:1040px;background:var(--page);color:var(--ink);
  font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}
h1{margin:0;font-size:26px} h2{margin:32px 0 0;font-size:20px} h3{margin:0;font-size:16px}
p,figcaption{color:var(--faint)} p{margin:4px 0} a{color:inherit}
section{margin-top:14px;padding:16px;background:var(--card);border:1px solid var(--line);
  border-radius:10px;overflow-x:auto}
table{width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums;white-space:nowrap}
th,td{padding:5px 10px;text-align:right} tr+tr{border-top:1px solid var(--line)}
th{color:var(--faint);font-weight:600} th:first-child,td:first-child{text-align:left}
.pair{display:grid;grid-template-columns:repeat(auto-fit,minmax(300px,1fr));column-gap:14px}
.legend{display:flex;flex-wrap:wrap;gap:0 20px;margin:2px 0 8px}
i{display:inline-block;width:11px;height:11px;margin-right:7px;border-radius:3px}
svg{display:block;width:100%} svg text{fill:var(--faint);font-size:12px} .wide{min-width:640px}
.grid{stroke:var(--line)} .curve{fill:none;stroke-width:2;stroke-linejoin:round;stroke-linecap:round}
.failures{display:flex;flex-wrap:wrap;gap:10px} figure{margin:8px 0 0;width:240px;font-size:13px}
img{display:block;border-radius:6px}
)";

std::size_t characters(const std::string& utf8) {
  return std::count_if(utf8.begin(), utf8.end(), [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

std::string aligned(const Table& table) {
  std::vector<std::size_t> widths(table[0].size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], characters(row[i]));
  }
  std::string lines;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - characters(row[i]), ' ');
      lines += i == 0 ? row[i] + padding : text("  ", padding, row[i]);
    }
    lines.erase(lines.find_last_not_of(' ') + 1) += '\n';
  }
  return lines;
}

std::string escaped(std::string_view words) {
  std::string markup;
  for (const char c : words) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    markup += special ? text("&#", static_cast<int>(c), ";") : std::string(1, c);
  }
  return markup;
}

std::string page_start(std::string_view dataset, const std::string& summary,
                       const std::vector<std::string>& problems) {
  const std::string title = "Tracking on " + escaped(dataset);
  std::string markup = text(
      "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>"
      "<meta name='viewport' content='width=device-width,initial-scale=1'><title>",
      title, "</title><style>", kStyle, "</style></head><body>\n<h1>", title, "</h1><p>", summary,
      "</p>\n");
  for (const std::string& problem : problems) {
    markup += text("<p><b>Left out:</b> ", escaped(problem), "</p>\n");
  }
  return markup;
}

std::string table_markup(const Table& table) {
  std::string markup = "<section><table>\n";
  for (const auto& row : table) {
    const char* tag = &row == table.data() ? "th" : "td";
    markup += "<tr>";
    for (const std::string& cell : row) markup += text("<", tag, ">", cell, "</", tag, ">");
    markup += "</tr>\n";
  }
  return markup + "</table></section>\n";
}

// Okabe and Ito's colours, which colour-blind readers can tell apart.
int colour_code(std::size_t contender) {
  constexpr std::array kCodes{0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9, 0xD55E00, 0x999999};
  return kCodes[contender % kCodes.size()];
}

std::string css_colour(std::size_t contender) {
  return cv::format("#%06x", colour_code(contender));
}

std::string coloured_name(std::size_t contender, std::string_view name) {
  return text("<i style='background:", css_colour(contender), "'></i>", escaped(name));
}

}  // namespace kcf
