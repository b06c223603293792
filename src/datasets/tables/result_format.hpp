#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kcf/mot.hpp"
#include "kcf/result.hpp"
#include "kcf/video.hpp"

namespace kcf::io {

/// docs/files.md shows each.
enum class Format { integers, otb, vot, mot, jsonl, csv };

/// What stands for a lost target: the tracker's best guess, or an empty box.
enum class WhenLost { guess, empty };

/// These throw `InvalidArgument` listing the names, for any other.
Format parse_format(std::string_view name);
WhenLost parse_when_lost(std::string_view name);

/// How results are put into text.
struct ResultStyle {
  Format format = Format::integers;
  WhenLost when_lost = WhenLost::guess;

  bool holds_several_targets() const {
    return format == Format::mot || format == Format::jsonl || format == Format::csv;
  }
  bool hides(const Result& result) const {
    return when_lost == WhenLost::empty && result.status == Status::lost;
  }

  /// The nearest style that the VOT toolkit reads: fractions, of a rectangle or of a polygon.
  ResultStyle for_toolkit() const {
    return {format == Format::vot ? format : Format::otb, when_lost};
  }

  /// The box as numbers between commas: x,y,w,h, or for `vot` the corners of the turned box.
  std::string region(const Result& result) const;

  /// What a file starts with. Only `csv` has a heading.
  std::string heading() const;

  /// The whole lines for frame `index`, from 0. The formats for one target always have one.
  std::string lines(std::size_t index, const std::vector<Result>& results, double time = 0) const;
};

/// MOTChallenge's lines for the tracks of frame `index`, from 0.
std::string track_mot_lines(std::size_t index, const std::vector<mot::Track>& tracks);

/// The same for `kcf mot`'s CSV, which has the further columns source, class and score, and with
/// names class_name.
std::string track_csv_heading(bool has_names = false);
std::string track_csv_lines(std::size_t index, std::span<const mot::Track> tracks, double time,
                            const ClassNames* names = nullptr);

/// A class's name as a cell that a spreadsheet takes for text. It is empty if there is none.
std::string class_cell(int class_id, const ClassNames& names);

std::string time_text(double seconds);
std::string confidence_text(const Result& result);
const char* status_text(const Result& result);

}  // namespace kcf::io
