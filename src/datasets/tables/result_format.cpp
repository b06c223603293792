#include "datasets/tables/result_format.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/numbers.hpp"
#include "core/text.hpp"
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

std::string csv_fields(const ResultStyle& style, std::size_t index, double time,
                       const Result& result) {
  return text(index + 1, ",", time_text(time), ",", result.id + 1, ",", style.region(result), ",",
              rounded(result.angle, kDecimals), ",", confidence_text(result), ",",
              status_text(result));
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
      all += csv_fields(*this, index, time, result) + "\n";
    } else if (!hides(result)) {
      all += text(index + 1, ",", result.id + 1, ",", region(result), ",", confidence_text(result),
                  ",-1,-1,-1\n");
    }
  }
  return all;
}

std::string track_csv_heading() { return text(kCsvColumns, ",source,class,score\n"); }

std::string track_csv_lines(std::size_t index, std::span<const mot::Track> tracks, double time) {
  std::string all;
  for (const mot::Track& track : tracks) {
    all += text(csv_fields({Format::csv}, index, time,
                           {track.id, track.box, track.angle, track.confidence}),
                ",", track.source, ",", track.class_id, ",", rounded(track.score, 4), "\n");
  }
  return all;
}

std::string time_text(double seconds) { return rounded(seconds, 6); }

std::string confidence_text(const Result& result) { return rounded(result.confidence, 4); }

const char* status_text(const Result& result) { return to_string(result.status); }

}  // namespace kcf::io
