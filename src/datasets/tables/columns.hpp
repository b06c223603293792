#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

// What the names of a table's columns mean, in files and in Python's data frames.

namespace kcf::io {

/// Where a table's rows keep what.
struct Columns {
  static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

  /// x,y,w,h; left,top,right,bottom; the centre and the size; or the x,y of each corner.
  enum class Form { sizes, corners, centre, polygon };

  Form form = Form::sizes;
  std::vector<std::size_t> box;  ///< In the order of `form`. Empty if no whole box is named.
  std::size_t frame = kNone;     ///< Its number, or its image's name.
  std::size_t image = kNone;     ///< The name of its image or video.
  std::size_t time = kNone;      ///< Which may count frames, where nothing else does.
  std::size_t id = kNone;
  std::size_t score = kNone;
  std::size_t category = kNone;
  std::size_t class_name = kNone;  ///< Beside a category that is a number.
  std::size_t status = kNone;
  std::size_t source = kNone;

  /// Whether the name of the frame's column says that it counts from 0.
  bool from_zero = false;

  /// Those whose names mean nothing here.
  std::vector<std::size_t> unknown;
};

Columns columns_named(std::span<const std::string> heading);

/// How many of `words` name a part of a box. A whole form, such as xyxy, counts as four.
int box_words_among(std::span<const std::string> words);

}  // namespace kcf::io
