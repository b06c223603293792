#pragma once

#include <vector>

#include "engine/canvas.hpp"
#include "track/long_term/sketch.hpp"

namespace kcf {

/// A box that resembles a sketch.
struct Spot {
  Pose pose;
  float concordance;
};

/// The best spots that lie apart, in that order.
struct Spots {
  static constexpr std::size_t kMost = 10;

  void offer(const Spot& spot);

  std::vector<Spot> best;
};

/// A part of a frame, in the cells of a sketch of the box `middle`. The counts are even.
struct Tile {
  static constexpr int kMostSide = 96;
  static constexpr int kMostCells = kMostSide * kMostSide;

  int cells() const { return columns * rows; }

  Pose middle;
  int columns;
  int rows;
};

/// The tiles that cover a frame, for boxes of one size.
class Tiling {
 public:
  Tiling(Vec2 frame, Vec2 box);

  int size() const { return across_ * down_; }
  Tile operator[](int index) const;

 private:
  Vec2 frame_;
  Tile tile_{};
  int across_;
  int down_;
};

struct ScanJob {
  int frame;
  Tile tile;
  const Sketch* wanted;
  Spots* spots;  ///< They are offered the tile's best boxes.
};

/// Compares sketches with every box of some tiles, for a small fraction of what the filter would
/// take. The engine samples the pixels, and the host does the rest. Each call waits for it once.
class Scanner {
 public:
  /// It allocates nothing for lists of up to so many entries, and of so many cells in all.
  Scanner(Engine& engine, std::size_t entries, std::size_t cells, int threads = 1);

  /// The sketch of each job's box, valid until the next call.
  std::span<const Sketch> sketch(JobList jobs);

  void scan(std::span<const ScanJob> jobs);

 private:
  struct Workspace {
    std::vector<float> cells = std::vector<float>(std::size_t{Tile::kMostCells} * Sketch::kPlanes);
    std::vector<float> rates = std::vector<float>(Tile::kMostCells);
    Spots spots;
  };

  void sample();

  Engine& engine_;
  Canvas canvas_;
  std::vector<SampleJob> samples_;
  std::vector<Sketch> sketches_;
  std::vector<Workspace> workspaces_;  ///< One for each thread.
  std::vector<std::array<Spot, Spots::kMost>>
      found_;  ///< In each tile. The rest have no concordance.
};

}  // namespace kcf
