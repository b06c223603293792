#include "datasets/tables/region.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/normalised.hpp"
#include "datasets/tables/cells.hpp"
#include "files/data_error.hpp"
#include "files/limits.hpp"
#include "kcf/frame.hpp"

namespace kcf::io {
namespace {

cv::Rect2d within_limit(const cv::Rect2d& box) {
  for (const double value : {box.x, box.y, box.width, box.height}) {
    if (std::abs(value) > kMaxCoordinate) {
      fail("a box has ", value, ", and the limit is ", kMaxCoordinate, " pixels either way");
    }
  }
  return box;
}

cv::Rect2d polygon_bounds(const std::vector<double>& corners) {
  cv::Point2d low(corners[0], corners[1]);
  cv::Point2d high = low;
  for (std::size_t i = 2; i < corners.size(); i += 2) {
    low = {std::min(low.x, corners[i]), std::min(low.y, corners[i + 1])};
    high = {std::max(high.x, corners[i]), std::max(high.y, corners[i + 1])};
  }
  return {low, high};
}

// A mask is a block x,y,w,h and the lengths of the runs that cover it row by row, background
// first. The bounds follow from the ends of the runs, so the mask is never drawn.
std::optional<cv::Rect2d> mask_bounds(const std::vector<double>& values) {
  const auto is_whole = [](double v) {
    return std::abs(v) <= kMaxCoordinate && v == std::floor(v);
  };
  if (values.size() < 4 || !std::all_of(values.begin(), values.end(), is_whole) ||
      *std::min_element(values.begin() + 2, values.end()) < 0) {
    fail("a mask must be x,y,w,h and run lengths, all whole numbers");
  }
  if (std::max(values[2], values[3]) > Frame::kMaxSide) {
    fail("a mask's sides must be at most ", Frame::kMaxSide, ", got ", values[2], "x", values[3]);
  }
  const auto width = static_cast<int>(values[2]);
  cv::Rect bounds;
  int start = 0;
  for (std::size_t i = 4; i < values.size(); ++i) {
    if (start + values[i] > width * values[3]) fail("the mask's runs are longer than its block");
    const int end = start + static_cast<int>(values[i]);
    if (i % 2 == 1 && end > start) {
      const int rows = (end - 1) / width - start / width + 1;
      bounds |= rows == 1 ? cv::Rect(start % width, start / width, end - start, 1)
                          : cv::Rect(0, start / width, width, rows);
    }
    start = end;
  }
  if (bounds.empty()) return std::nullopt;
  return within_limit(cv::Rect2d(bounds) + cv::Point2d(values[0], values[1]));
}

bool remove_prefix(std::string_view& word, std::string_view prefix) {
  if (!word.starts_with(prefix)) return false;
  word.remove_prefix(prefix.size());
  return true;
}

}  // namespace

std::optional<cv::Rect2d> region_bounds(const std::vector<double>& values) {
  const std::size_t count = values.size();
  const bool finite =
      std::all_of(values.begin(), values.end(), [](double v) { return std::isfinite(v); });
  const bool is_code =
      count == 1 && (!finite || values[0] == 0 || values[0] == 1 || values[0] == 2);
  if (is_code) return std::nullopt;
  if (count < 4 || count % 2 == 1) {
    fail("expected x,y,w,h or the corners of a polygon, got ", count,
         count == 1 ? " number" : " numbers");
  }
  if (!finite) return std::nullopt;
  if (count > 4) return within_limit(polygon_bounds(values));
  return within_limit({values[0], values[1], values[2], values[3]});
}

std::optional<cv::Rect2d> parse_region(std::string_view region) {
  if (remove_prefix(region, "mask:") || remove_prefix(region, "m")) {
    return mask_bounds(to_numbers(split_row(region)));
  }
  for (const std::string_view form : {"rect:", "poly:", "special:"}) remove_prefix(region, form);
  return region_bounds(to_numbers(split_row(region)));
}

void refuse_normalised(const cv::Rect2d& box, std::string_view origin) {
  if (!looks_normalised(box)) return;
  fail(origin, ": ", box.x, ",", box.y, ",", box.width, ",", box.height, " ", kLooksNormalised);
}

}  // namespace kcf::io
