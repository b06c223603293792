// The saved fields of long-term tracking.

#include "track/long_term/long_term.hpp"

#include "track/saving/fields.hpp"

namespace kcf {
namespace {

constexpr int kMostWindowCells = 4 * kWindowCells;
constexpr std::size_t kMostListed = 4096;

/// The elements of a continuous matrix whose shape the reader knows.
void transfer_elements(const Archive& archive, const char* name, cv::Mat& matrix) {
  archive.bytes(name, {matrix.ptr<std::byte>(), matrix.total() * matrix.elemSize()});
}

/// Its rectangles must lie in the window of its level.
void transfer_tree(const Archive& archive, ScaledTree& tree, const Level& level) {
  constexpr std::array kNodeNames{"root", "low", "high"};
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    const Archive fields = archive.group(kNodeNames[i]);
    ScaledNode& node = tree.nodes[i];
    fields.field("left", node.left, 0, level.cells_across);
    fields.field("top", node.top, 0, level.cells_down);
    fields.field("right", node.right, node.left, level.cells_across);
    fields.field("bottom", node.bottom, node.top, level.cells_down);
    fields.field("channel", node.channel, 0, kChannels - 1);
    fields.field("threshold", node.threshold);
  }
  archive.list("leaves", tree.leaves.size(), tree.leaves.size(),
               [&](const Archive& leaf, std::size_t i) {
                 leaf.field("score", tree.leaves[i], -kFarthest, kFarthest);
               });
  archive.field("rejection", tree.rejection);
}

void transfer_cascade(const Archive& archive, ScaledCascade& cascade) {
  const auto each_level = [&](const Archive& fields, std::size_t index) {
    Level& level = archive.loading() ? cascade.levels.emplace_back() : cascade.levels[index];
    fields.field("width", level.width, kCell, kMostWindowCells * kCell);
    fields.field("height", level.height, kCell, kMostWindowCells * kCell);
    fields.field("cells_across", level.cells_across, 1, kMostWindowCells);
    fields.field("cells_down", level.cells_down, 1, kMostWindowCells);
    if (archive.loading()) level.first_tree = static_cast<int>(cascade.trees.size());
    fields.list("trees", level.trees, kMostListed, [&](const Archive& tree, std::size_t i) {
      if (archive.loading()) {
        cascade.trees.emplace_back();
        ++level.trees;
      }
      transfer_tree(tree, cascade.trees[level.first_tree + i], level);
    });
    fields.check(level.trees > 0, "trees", "is empty");
  };
  constexpr std::size_t kMostLevels = 16;
  archive.list("levels", cascade.levels.size(), kMostLevels, each_level);
  if (archive.loading()) cascade.most = Proposals::kMost;
}

/// The descriptors of the templates are left out. They are worked out again from the gallery.
void transfer_detector(const Archive& archive, DetectorModel& model) {
  transfer_cascade(archive, model.cascade);
  int distractors = model.distractors.rows;
  archive.field("distractor_count", distractors, 0, kMostListed);
  if (distractors > 0) {
    if (archive.loading()) model.distractors.create(distractors, descriptor_size());
    transfer_elements(archive, "distractors", model.distractors);
  }
  archive.field("near_duplicates", model.near_duplicates, kMostListed);
  archive.field("trained", model.trained);
}

}  // namespace

void Gallery::transfer(const Archive& archive) {
  transfer_elements(archive, "templates", templates_);
  transfer_elements(archive, "surroundings", context_.surroundings);
  transfer_elements(archive, "overview", context_.overview);
  archive.field("context_pose", context_.pose);
  archive.field("confident", confident_);
  archive.field("version", version_);
}

void Sweep::transfer(const Archive& archive) {
  archive.list("tiles", tiles_.size(), kMostListed, [&](const Archive& fields, std::size_t i) {
    Region& tile = archive.loading() ? tiles_.emplace_back() : tiles_[i];
    fields.field("box", tile.box);
    fields.field("grid_width", tile.grid.width, kWindowCells, kMaxPatchSide / kCell);
    fields.field("grid_height", tile.grid.height, kWindowCells, kMaxPatchSide / kCell);
  });
  archive.field("passes", passes_);
}

void ClutterLevel::transfer(const Archive& archive) {
  archive.counter("searches", searches_);
  archive.field("newest", newest_);
  archive.field("waiting", waiting_);
  archive.field("level", level_);
}

void transfer(const Archive& archive, TentativeTrack& track) {
  archive.field("pose", track.pose);
  archive.counter("frames", track.frames);
  archive.field("evidence", track.evidence);
}

void transfer(const Archive& archive, LongTermState& memory) {
  archive.field("gallery", memory.gallery);
  transfer_detector(archive.group("detector"), memory.detector);
  archive.field("before", memory.before);
  archive.field("last_good", memory.last_good);
  archive.field("mean", memory.mean);
  archive.field("mean_odds", memory.mean_odds);
  archive.field("last_peak", memory.last_peak);
  archive.field("sweep", memory.sweep);
  archive.field("tentative", memory.tentative);
  archive.counter("missing", memory.missing);
  archive.field("vanished", memory.vanished);
  archive.counter("hits", memory.hits);
  archive.counter("agreement", memory.agreement);
  archive.field("on_probation", memory.on_probation);
  archive.field("clutter", memory.clutter);
  constexpr Frames kOldest = std::numeric_limits<Frames>::max() / 4;
  archive.field("age", memory.age, 0, kOldest);
  archive.counter("template_at", memory.template_at);
  archive.counter("context_at", memory.context_at);
  archive.field("missed_at", memory.missed_at, std::numeric_limits<Frames>::min() / 2, kOldest);
  archive.counter("searched_at", memory.searched_at);
  archive.counter("swept_at", memory.swept_at);
}

void LongTerm::transfer(const Archive& archive) { archive.counter("now", now_); }

}  // namespace kcf
