#include "track/long_term/scan.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace kcf {
namespace {

constexpr int kSide = Sketch::kSide;
constexpr int kPixels = Sketch::kPixels;

/// Boxes reach this many cells beyond the frame.
constexpr int kOverhang = 2;

/// Neighbouring tiles share the cells of a box and of those around it.
constexpr int kShared = kSide + 2;

/// A scan has few large tiles.
constexpr int kMostThreads = 16;

/// Lower boxes are not worth a probe.
constexpr float kLeastConcordance = 0.05F;

Patch patch_of(int frame, const Tile& tile) {
  const Vec2 step = tile.middle.size * (1.0F / (kSide * kPixels));
  return {frame,
          {tile.middle.centre, {step.x, 0}, {0, step.y}},
          {tile.columns * kPixels / kCell, tile.rows * kPixels / kCell}};
}

/// Offers the peaks of a tile's `rates`.
void find_spots(const Tile& tile, const Placement& place, const float* rates, Spots& spots) {
  const auto& [middle, columns, rows] = tile;
  const std::vector<Spot>& best = spots.best;
  const auto bar = [&] {
    return best.size() < Spots::kMost ? kLeastConcordance : best.back().concordance;
  };
  float least = bar();
  for (int y = 1; y < rows - kSide; ++y) {
    for (int x = 1; x < columns - kSide; ++x) {
      const float* rate = &rates[y * columns + x];
      if (*rate > least && *rate >= std::max({rate[-1], rate[1], rate[-columns], rate[columns]})) {
        const Vec2 cells = extent_of({2 * x + kSide - columns, 2 * y + kSide - rows}) * 0.5F;
        spots.offer({{place.to_image(cells * kPixels), middle.size, 0}, *rate});
        least = bar();
      }
    }
  }
}

}  // namespace

void Spots::offer(const Spot& spot) {
  const auto is_near = [&](const Spot& other) {
    return length_of((other.pose.centre - spot.pose.centre) / spot.pose.size) < 0.5F;
  };
  const auto is_worse = [&](const Spot& other) { return other.concordance < spot.concordance; };
  if (std::any_of(best.begin(), std::ranges::find_if(best, is_worse), is_near)) return;
  std::erase_if(best, is_near);
  best.insert(std::ranges::find_if(best, is_worse), spot);
  if (best.size() > kMost) best.pop_back();
}

Tiling::Tiling(Vec2 frame, Vec2 box) : frame_(frame) {
  const auto divide = [](float length, float& side, int& cells) {
    side = std::max(side, 2.0F);
    const float fresh = std::max(length * kSide / side + (2 * kOverhang + 2 - kShared), 1.0F);
    const float tiles = std::ceil(fresh / (Tile::kMostSide - kShared));
    cells = std::min(kShared + 2 * static_cast<int>(std::ceil(fresh / tiles / 2)), Tile::kMostSide);
    return static_cast<int>(tiles);
  };
  across_ = divide(frame.x, box.x, tile_.columns);
  down_ = divide(frame.y, box.y, tile_.rows);
  tile_.middle.size = box;
}

Tile Tiling::operator[](int index) const {
  const auto sides_off = [](int number, int count, int cells) {
    return static_cast<float>((2 * number + 1 - count) * (cells - kShared)) / (2 * kSide);
  };
  const Vec2 sides{sides_off(index % across_, across_, tile_.columns),
                   sides_off(index / across_, down_, tile_.rows)};
  Tile tile = tile_;
  tile.middle.centre = frame_ * 0.5F + sides * tile.middle.size;
  return tile;
}

Scanner::Scanner(Engine& engine, std::size_t entries, std::size_t cells, int threads)
    : engine_(engine), canvas_(engine), workspaces_(std::min(thread_count(threads), kMostThreads)) {
  samples_.reserve(entries);
  sketches_.reserve(entries);
  found_.reserve(entries);
  canvas_.reserve(cells * kPixels * kPixels);
  for (Workspace& own : workspaces_) own.spots.best.reserve(Spots::kMost + 1);
}

std::span<const Sketch> Scanner::sketch(JobList jobs) {
  samples_.clear();
  for (const Job* job : jobs)
    samples_.push_back({patch_of(job->frame, {job->state.pose, kSide, kSide}), nullptr});
  sample();
  sketches_.resize(jobs.size());
  for (std::size_t i = 0; i < jobs.size(); ++i)
    to_cells(samples_[i].pixels, kSide, kSide, sketches_[i].values.data());
  return sketches_;
}

void Scanner::scan(std::span<const ScanJob> jobs) {
  samples_.clear();
  for (const ScanJob& job : jobs) samples_.push_back({patch_of(job.frame, job.tile), nullptr});
  sample();
  found_.assign(jobs.size(), {});
  run_tasks(static_cast<int>(jobs.size()), static_cast<int>(workspaces_.size()),
            [&](int i, int thread) {
              const Tile& tile = jobs[i].tile;
              auto& [cells, rates, spots] = workspaces_[thread];
              to_cells(samples_[i].pixels, tile.columns, tile.rows, cells.data());
              rate_boxes(cells.data(), tile.columns, tile.rows, *jobs[i].wanted, rates.data());
              spots.best.clear();
              find_spots(tile, samples_[i].patch.place, rates.data(), spots);
              std::ranges::copy(spots.best, found_[i].begin());
            });
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    for (const Spot& spot : found_[i]) {
      if (spot.concordance > 0) jobs[i].spots->offer(spot);
    }
  }
}

/// Gives each of `samples_` its memory, and fills that.
void Scanner::sample() {
  if (samples_.empty()) return;
  canvas_.lay_out(samples_);
  engine_.sample(samples_);
  engine_.wait();
}

}  // namespace kcf
