#include "datasets/tables/foreign.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/tables/cells.hpp"
#include "files/data_error.hpp"
#include "files/lines.hpp"

namespace kcf::io {
namespace {

constexpr const char* kConvert = "; convert it to rows such as frame,id,x,y,w,h,score, in pixels";

bool is_number(const std::string& cell) { return to_number(cell).has_value(); }

/// A class's name, and 14 or 15 numbers. For tracking, the frame and the id come first.
bool is_kitti(const Fields& cells, std::size_t name) {
  return (cells.size() == name + 15 || cells.size() == name + 16) && !is_number(cells[name]) &&
         std::ranges::count_if(cells, is_number) + 1 == std::ssize(cells);
}

/// A class's number, and a box or a polygon in shares of the frame. A score and an id may follow.
bool is_yolo(const Fields& cells) {
  if (cells.size() < 5 || !std::ranges::all_of(cells, is_number)) return false;
  const std::vector<double> row = to_numbers(cells);
  const auto is_fraction = [](double value) { return value > 0 && value < 1; };
  const auto box = row.begin() + 1;
  return row[0] >= 0 && row[0] == std::floor(row[0]) && is_fraction(row[1]) &&
         std::all_of(box, box + 4, [](double value) { return value >= 0 && value <= 1; });
}

}  // namespace

void refuse_markup(std::string_view start) {
  if (trim(start, " \t\r\n[").starts_with('{')) {
    fail("this is JSON, such as COCO's, which kcf does not read", kConvert);
  }
  start = trim(start, " \t\r\n");
  if (start.starts_with("<?xml") || start.starts_with("<annotation")) {
    fail("this is XML, such as Pascal VOC's or CVAT's, where a table is needed", kConvert);
  }
}

void refuse_foreign_row(std::string_view line) {
  std::string spaced(line);
  std::ranges::replace_if(
      spaced, [](char c) { return c == ',' || c == ';'; }, ' ');
  const Fields cells = split_record(spaced, ' ').value_or(Fields());
  if (is_kitti(cells, 2)) {
    fail("this is KITTI's format for tracking; read it with ",
         "--columns frame0,id,class,_,_,_,x1,y1,x2,y2");
  }
  if (is_kitti(cells, 0)) fail("this is KITTI's format for one image's objects", kConvert);
  if (is_yolo(cells)) {
    fail("this is YOLO's text format for one image, with boxes in 0..1 and no frame", kConvert);
  }
}

}  // namespace kcf::io
