#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/tables/labels.hpp"
#include "media/images/folder.hpp"

namespace kcf::io {

/// Where a sequence's parts are. Finding them reads no label.
struct SequenceFiles : ImageFolder {
  std::string name;

  /// A file per target, or one of MOTChallenge's.
  std::vector<std::filesystem::path> labels;

  /// A plain label file beside per-object `labels`, where nothing says which of them hold.
  std::filesystem::path rival_labels;

  /// Whether the user gives the boxes, so that `labels` are not read.
  bool boxes_given = false;

  /// Whether `labels` is only the first of UAV123's files, each for a part of the images.
  bool in_parts = false;

  /// The labels' columns, where the user names them.
  std::string columns;

  /// TC128's range of frames.
  std::filesystem::path range;

  /// The 1-based position of the first label's image, where the user gives it.
  std::optional<std::size_t> first_frame;
};

/// Frames, and the targets to follow through them.
struct Sequence {
  std::string name;
  FrameList frames;
  std::vector<Target> targets;

  /// Whether the targets are labelled throughout, rather than having just a start box.
  bool labelled = false;
};

/// Recognises a folder of OTB, VOT, GOT-10k, LaSOT, UAV123, TC128 or MOTChallenge, one with
/// `images.txt`, one of plain images, or a TIFF stack.
SequenceFiles find_sequence(const std::filesystem::path& folder);

/// The sequence of a label file and a list or folder of images.
SequenceFiles pair_sequence(const std::filesystem::path& labels,
                            const std::filesystem::path& images);

/// The targets in `SequenceFiles::labels`.
std::vector<Target> read_targets(const SequenceFiles& files, const CountFits& fits = {});

/// Lists the frames, reads the labels, and keeps the frames that the labels cover. `notify` hears
/// of stray and missing images.
/// @throws DataError if there is no image, a label is unreadable or the counts do not fit.
Sequence read_sequence(const SequenceFiles& files, const Notify& notify = {});

/// Which of a sequence's images, from 0, is the first of `covered`, as `read_sequence` gave them.
std::size_t first_image(const SequenceFiles& files, const FrameList& covered);

/// Whether data sets keep labels or other inputs at such a path, which must be absolute.
bool is_dataset_file(const std::filesystem::path& path);

/// Whether `folder` has UAV123's layout: labels in `anno`, and images in `data_seq`.
bool is_uav_root(const std::filesystem::path& folder);

}  // namespace kcf::io
