#include "datasets/tables/result_format.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "datasets/tables/cells.hpp"
#include "media/draw.hpp"

namespace kcf::io {
namespace {

constexpr std::array kFormatNames{"int", "otb", "vot", "mot", "jsonl", "csv"};
constexpr std::array kWhenLostNames{"guess", "empty"};
constexpr int kDecimals = 3;
constexpr const char* kEmptyBox = "0,0,0,0";
constexpr const char* kCsvColumns = "frame,time,id,x,y,w,h,angle,confidence,status";

std::string joined(std::initializer_list<double> values, int decimals) {
  std::string row;
  for (const double value : values)
    row.append(row.empty() ? "" : ",").append(rounded(value, decimals));
  return row;
}

// A stream for each row would cost more than tracking does on a GPU.
void append_cells(std::string& lines, std::initializer_list<std::string_view> cells) {
  for (const std::string_view cell : cells) lines.append(cell).push_back(',');
}

void end_row(std::string& lines) { lines.back() = '\n'; }

void append_csv(std::string& lines, const ResultStyle& style, std::size_t index, double time,
                const Result& result) {
  append_cells(lines, {std::to_string(index + 1), time_text(time), std::to_string(result.id + 1),
                       style.region(result), rounded(result.angle, kDecimals),
                       confidence_text(result), status_text(result)});
}

// The numbers are read from their text, so that they have the digits of the other formats.
std::string json_line(const ResultStyle& style, std::size_t index, const Result& result) {
  using Json = nlohmann::ordered_json;
  const Json line{{"frame", index},
                  {"id", result.id},
                  {"box", Json::parse(text("[", style.region(result), "]"))},
                  {"angle", Json::parse(rounded(result.angle, kDecimals))},
                  {"confidence", Json::parse(confidence_text(result))},
                  {"status", status_text(result)}};
  return line.dump() + "\n";
}

}  // namespace

Format parse_format(std::string_view name) {
  return parse_name<Format>(name, kFormatNames, "format");
}

WhenLost parse_when_lost(std::string_view name) {
  return parse_name<WhenLost>(name, kWhenLostNames, "report");
}

std::string ResultStyle::region(const Result& result) const {
  if (hides(result)) return kEmptyBox;
  const cv::Rect2d box = result.box;
  if (format == Format::integers) {
    return joined({box.x, box.y, std::max(box.width, 1.0), std::max(box.height, 1.0)}, 0);
  }
  if (format != Format::vot) return joined({box.x, box.y, box.width, box.height}, kDecimals);
  const auto [a, b, c, d] = corners(result);
  return joined({a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y}, kDecimals);
}

std::string ResultStyle::heading() const {
  return format == Format::csv ? text(kCsvColumns, "\n") : "";
}

std::string ResultStyle::lines(std::size_t index, const std::vector<Result>& results,
                               double time) const {
  if (!holds_several_targets()) return (results.empty() ? kEmptyBox : region(results[0])) + "\n";
  std::string all;
  for (const Result& result : results) {
    if (format == Format::jsonl) {
      all += json_line(*this, index, result);
    } else if (format == Format::csv) {
      append_csv(all, *this, index, time, result);
      end_row(all);
    } else if (!hides(result)) {
      append_cells(all, {std::to_string(index + 1), std::to_string(result.id + 1), region(result),
                         confidence_text(result), "-1,-1,-1"});
      end_row(all);
    }
  }
  return all;
}

std::string track_mot_lines(std::size_t index, const std::vector<mot::Track>& tracks) {
  std::vector<Result> results;
  for (const Mark& mark : marks_of(tracks, {})) results.push_back(mark.result);
  return ResultStyle{Format::mot}.lines(index, results);
}

std::string track_csv_heading(bool has_names) {
  return text(kCsvColumns, ",source,class,score", has_names ? ",class_name\n" : "\n");
}

std::string track_csv_lines(std::size_t index, std::span<const mot::Track> tracks, double time,
                            const ClassNames* names) {
  std::string all;
  for (const mot::Track& track : tracks) {
    append_csv(all, {Format::csv}, index, time,
               {track.id, track.box, track.angle, track.confidence});
    append_cells(all, {std::to_string(track.source), std::to_string(track.class_id),
                       rounded(track.score, 4)});
    if (names != nullptr) append_cells(all, {class_cell(track.class_id, *names)});
    end_row(all);
  }
  return all;
}

std::string class_cell(int class_id, const ClassNames& names) {
  const auto found = names.find(class_id);
  if (found == names.end()) return "";
  const bool is_formula = found->second.find_first_of("=+-@\t\r") == 0;
  return quoted_cell((is_formula ? "'" : "") + found->second);
}

std::string time_text(double seconds) { return rounded(seconds, 6); }

std::string confidence_text(const Result& result) { return rounded(result.confidence, 4); }

const char* status_text(const Result& result) { return to_string(result.status); }

}  // namespace kcf::io
