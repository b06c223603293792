#include "datasets/tables/numbered_rows.hpp"

#include <cmath>

#include "files/data_error.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"
#include "files/secrets.hpp"
#include "media/images/frame_list.hpp"

namespace kcf::io {

bool is_placeholder(const cv::Rect2d& box) {
  return box == cv::Rect2d() || box == cv::Rect2d(-1, -1, -1, -1);
}

bool is_whole(double value, std::size_t least) {
  return value >= least && value <= kMaxFrames && value == std::floor(value);
}

std::size_t whole_number(std::string_view cell, std::size_t least, const char* what) {
  const double value = to_number(cell).value_or(NAN);
  if (!is_whole(value, least)) {
    fail(what, " must be a whole number in ", least, "..", kMaxFrames, ", got ", excerpt(cell));
  }
  return static_cast<std::size_t>(value);
}

std::optional<double> score_of(const Row& row) {
  const std::string_view cell = row[&Columns::score];
  return cell.empty() ? std::nullopt : std::optional(to_numbers({std::string(cell)})[0]);
}

NumberedRows::NumberedRows(std::string_view columns, std::size_t Columns::*wanted, Visit visit,
                           FrameSize frame_size)
    : wanted_(wanted),
      visit_(std::move(visit)),
      frame_size_(std::move(frame_size)),
      reader_(Layout::mot, columns, [this](const Row& row) { take(row); }) {}

void NumberedRows::take(const Row& row) {
  if (!row.has(&Columns::frame)) fail("the heading names no frame", kNameTheColumns);
  if (!source_ && !row.has(wanted_) && !row.unknown_column().empty()) {
    fail("there is no column of ", wanted_ == &Columns::id ? "ids" : "scores", ", unless ",
         excerpt(row.unknown_column()), " holds them", kNameTheColumns);
  }
  const std::string_view image = row[&Columns::image];
  const std::string_view own =
      is_shown_url(image) || is_video_name(image) ? image : row[&Columns::source];
  if (source_ && *source_ != own) fail("the rows are of several sources; give each its own file");
  source_ = own;
  if (row.heading().frame == row.heading().time) note_time(row[&Columns::time]);
  const Label box = row.box();
  if (row.heading().names.empty() && box && !is_placeholder(*box)) {
    const double id = to_number(row[&Columns::id]).value_or(NAN);
    corners_[0].add({id, box->x, box->y, box->width});
    corners_[1].add({box->x, box->y, box->width, box->height});
  }
  visit_(row, row[&Columns::status] == "lost" ? cv::Rect2d() : box);
}

void NumberedRows::note_time(std::string_view cell) {
  const double time = to_number(cell).value_or(NAN);
  if (!is_whole(time, 0)) {
    fail("the time ", excerpt(cell), " is no frame's number; add a column named frame");
  }
  times_count_ = times_count_ || (last_time_ ? std::abs(time - *last_time_) == 1 : time == 1);
  last_time_ = time;
}

void NumberedRows::feed(std::string_view line) {
  has_text_ = has_text_ || !trim(line).empty();
  reader_.feed(line);
}

void NumberedRows::finish() {
  reader_.finish();
  if (has_text_ && !source_ && !reader_.has_heading())
    fail("it has no row of numbers; expected frame,id,x,y,w,h");
  if (last_time_.value_or(0) > 0 && !times_count_) {
    fail("its times do not count 1, 2, 3, so they may be no frames", kNameTheColumns);
  }
  const bool lacks_ids = !corners_[0].starts_alike() && corners_[0].holds(frame_size_);
  if (lacks_ids || corners_[1].holds(frame_size_)) {
    fail("its boxes look like corners, but without a heading its rows are frame,id,x,y,w,h",
         kNameTheColumns, " or --columns frame,", lacks_ids ? "" : "id,", "x1,y1,x2,y2");
  }
}

void NumberedRows::read(std::string_view content, std::string_view name) {
  feed_lines(
      content, name, [&](std::string_view line) { feed(line); }, [&] { finish(); });
}

}  // namespace kcf::io
