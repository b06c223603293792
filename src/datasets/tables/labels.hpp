#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/tables/corners.hpp"
#include "datasets/tables/region.hpp"
#include "kcf/result.hpp"
#include "media/images/frame_list.hpp"

// `columns` are those that the user names, if any.

namespace kcf::io {

/// An object to follow, and what is known of it.
struct Target {
  /// Its id in the results.
  TargetId id = 0;

  /// What its files call it, where a sequence has several.
  std::string name;

  /// The file or flag that gave its start box, for messages.
  std::string origin;

  /// The frame in which it starts, from 0.
  std::size_t first = 0;

  /// A label per frame from `first` on. The first is the start box, and may be the only one.
  std::vector<Label> labels;

  /// Whether it is gone after its last label, rather than followed to the end.
  bool leaves = false;

  cv::Rect2d start_box() const { return labels.front().value_or(cv::Rect2d()); }

  /// One past the last labelled frame.
  std::size_t end() const { return first + labels.size(); }
};

/// Whether a file may hold so many labels, going by the frames that they are for.
using CountFits = std::function<bool(std::size_t count)>;

/// A label per row of a table. A box without area marks an absent target. If the number of rows
/// does not fit, empty rows or frames that a `frame` column skips are absent targets too, if that
/// fits.
/// @throws DataError with `name` and the line.
std::vector<Label> parse_labels(std::string_view content, std::string_view name,
                                const CountFits& fits = {}, std::string_view columns = {},
                                const FrameSize& frame_size = unknown_frame_size);

/// Reads and parses a file of results, which is not tested for corners.
std::vector<Label> read_labels(const std::filesystem::path& path, const CountFits& fits = {},
                               std::string_view columns = {});

/// The target that starts at the first box of `labels`.
/// @throws DataError naming `origin` if there is none, or it looks normalised.
Target target_from(std::vector<Label> labels, std::string origin);

/// Whether the rows of `content` are MOTChallenge's rather than one target's.
bool is_mot(std::string_view content, std::string_view name, std::string_view columns = {});

/// The targets in a table of labels or keyframes, by default of MOTChallenge's rows
/// (frame,id,x,y,w,h,flag,...), without those flagged 0. `Target::id` is one less than the file's.
std::vector<Target> parse_mot(std::string_view content, std::string_view name,
                              std::string_view columns = {},
                              const FrameSize& frame_size = unknown_frame_size);

/// The target in a `query_<id>.txt` of the VOT toolkit's folder protocol: its first frame, its
/// region, and properties that are ignored.
Target parse_query(std::string_view content, std::string_view name);

}  // namespace kcf::io
