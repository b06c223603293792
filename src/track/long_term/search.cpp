#include "track/long_term/search.hpp"

#include <algorithm>

namespace kcf {
namespace {

/// The sizes that are scanned for, against the trusted one. A survey has only the first.
constexpr std::array kSizes{1.0F, 1.4F, 1 / 1.4F};

/// A scan covers a square of so many cells around the target's place. It then goes on through the
/// frame from where the last one stopped. The lost targets share their cells.
constexpr int kNearCells = 48;
constexpr int kSearchCells = 48'000;
constexpr int kSurveyCells = 6'000;

/// Besides the spots, a search probes within this many windows of the target's place.
constexpr int kNearProbes = 3;
constexpr float kNearReach = 0.6F;

/// The spots that a survey probes.
constexpr std::size_t kSurveySpots = 3;

/// The lead is probed in these sizes, against its own, up to a factor from the trusted one.
constexpr std::array kLeadSizes{1.0F, 1.15F, 1 / 1.15F};
constexpr float kMostResize = 2;

/// The probes of a search whose finds get a close look, besides the lead and the filter's own box.
constexpr std::size_t kCloseLooks = 2;

// Bounds for the memory of one errand.
constexpr std::size_t kMostProbes = Spots::kMost + kNearProbes + kLeadSizes.size();
constexpr std::size_t kMostTiles = 128;
constexpr std::size_t kMostExtraCells = kNearCells * kNearCells + kSurveyCells + Tile::kMostCells;

/// Number `index` of a series of points in -1..1 of which any run is spread evenly (Roberts 2018).
Vec2 spread_point(std::int64_t index) {
  const auto along = [&](double step) {
    return static_cast<float>(2 * std::fmod(0.5 + step * static_cast<double>(index), 1) - 1);
  };
  return {along(0.7548776662466927), along(0.5698402909980532)};
}

/// A job that runs a target's trusted model at `pose`, and teaches it nothing.
Job trusted_job(const Target& target, const Pose& pose) {
  const LongTermState& memory = *target.long_term;
  return {.state = placed(memory.trusted, pose),
          .model = memory.model.get(),
          .frame = target.job.frame,
          .rate = 0,
          .doubted = true};
}

/// What ranks the finds of one model.
float merit_of(const Job& probe) { return probe.seen.peak + probe.seen.score; }

bool touches_own(const Errand& errand, const Pose& pose) {
  return overlap_of(pose, errand.target->job.state.pose) > 0;
}

void plan_probes(Errand& errand) {
  const LongTermState& memory = *errand.target->long_term;
  const Pose& home = memory.trusted.pose;
  const auto probe_at = [&](Vec2 centre, Vec2 size) {
    errand.probes.push_back(trusted_job(*errand.target, {centre, size, home.angle}));
  };
  errand.probes.clear();
  if (errand.is_survey()) {
    for (const auto& [pose, concordance] : errand.spots.best) {
      if (errand.probes.size() < kSurveySpots && !touches_own(errand, pose))
        probe_at(pose.centre, pose.size);
    }
    return;
  }
  for (const auto& [pose, concordance] : errand.spots.best) probe_at(pose.centre, pose.size);
  // A sketch without a pattern has no spots.
  for (auto i = std::ssize(errand.probes); i < Frames{Spots::kMost}; ++i) {
    const Vec2 point = spread_point(memory.searches * Frames{Spots::kMost} + i);
    probe_at((point + Vec2{1, 1}) * memory.trusted.frame_size * 0.5F, home.size);
  }
  const Vec2 reach = home.size * memory.trusted.context * kNearReach;
  for (int i = 0; i < kNearProbes; ++i)
    probe_at(home.centre + spread_point(memory.searches * kNearProbes + i) * reach, home.size);
  if (!memory.lead) return;
  const Pose& lead = memory.lead->pose;
  const Vec2 growth = lead.size / home.size;
  const float change = std::sqrt(growth.x * growth.y);
  for (const float size : kLeadSizes)
    probe_at(lead.centre,
             lead.size * (clamped(size * change, 1 / kMostResize, kMostResize) / change));
}

void plan_looks(Errand& errand) {
  const Target& target = *errand.target;
  const auto look_at = [&](const Pose& pose) {
    const auto has_it = [&](const Look& look) { return overlap_of(look.pose(), pose) > 0.6F; };
    if (std::ranges::none_of(errand.looks, has_it))
      errand.looks.push_back({trusted_job(target, pose)});
  };
  errand.looks.clear();
  if (!errand.is_survey()) {
    if (target.long_term->lead) {
      const std::span sizes = std::span(errand.probes).last(kLeadSizes.size());
      look_at(std::ranges::max_element(sizes, {}, merit_of)->seen.pose);
    }
    look_at(target.job.state.pose);
  }
  const std::size_t most = errand.is_survey() ? 1 : errand.looks.size() + kCloseLooks;
  while (errand.looks.size() < most && !errand.probes.empty()) {
    const auto best = std::ranges::max_element(errand.probes, {}, merit_of);
    if (!errand.is_survey() || !touches_own(errand, best->seen.pose)) look_at(best->seen.pose);
    errand.probes.erase(best);
  }
}

}  // namespace

Search::Search(Engine& engine, int threads)
    : engine_(engine),
      scanner_(engine, errands_.size() * kMostTiles,
               kSearchCells + errands_.size() * kMostExtraCells, threads) {
  for (Errand& errand : errands_) {
    errand.spots.best.reserve(Spots::kMost + 1);
    errand.probes.reserve(kMostProbes);
    errand.looks.reserve(kCloseLooks + 2);
  }
  scans_.reserve(errands_.size() * kMostTiles);
  listed_.reserve(errands_.size() * kMostProbes);
  engine.reserve(errands_.size() * kMostProbes, 0);
}

std::span<const Errand> Search::run(TargetList targets) {
  if (targets.empty()) return {};
  const std::span errands = std::span(errands_).first(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) errands[i].target = targets[i];
  const auto lost = std::ssize(errands) - std::ranges::count_if(errands, &Errand::is_survey);
  scans_.clear();
  for (Errand& errand : errands)
    plan_scan(errand, errand.is_survey() ? kSurveyCells : kSearchCells / static_cast<int>(lost));
  scanner_.scan(scans_);
  probe(errands);
  look_closely(errands);
  return errands;
}

void Search::plan_scan(Errand& errand, int most_cells) {
  LongTermState& memory = *errand.target->long_term;
  const Pose& home = memory.trusted.pose;
  const std::span sizes = std::span(kSizes).first(errand.is_survey() ? 1 : kSizes.size());
  const auto tiling_for = [&](float size) {
    return Tiling(memory.trusted.frame_size, home.size * size);
  };
  const auto add = [&](Tile tile) {
    // A box between the cells of one scan lies on those of a later one.
    const Vec2 cells = spread_point(memory.tiles) * 0.5F;
    tile.middle.centre = tile.middle.centre + cells * tile.middle.size * (1.0F / Sketch::kSide);
    scans_.push_back({errand.target->job.frame, tile, &memory.sketch, &errand.spots});
    return tile.cells();
  };
  errand.spots.best.clear();
  if (tiling_for(1).size() > 1) add({home, kNearCells, kNearCells});
  int all = 0;
  for (const float size : sizes) all += tiling_for(size).size();
  for (int done = 0, cells = 0; done < all && cells < most_cells; ++done, ++memory.tiles) {
    auto index = static_cast<int>(memory.tiles % all);
    auto size = sizes.begin();
    for (; index >= tiling_for(*size).size(); ++size) index -= tiling_for(*size).size();
    cells += add(tiling_for(*size)[index]);
  }
}

void Search::probe(std::span<Errand> errands) {
  listed_.clear();
  for (Errand& errand : errands) {
    plan_probes(errand);
    for (Job& job : errand.probes) listed_.push_back(&job);
  }
  engine_.probe(listed_);
  engine_.wait();
}

void Search::look_closely(std::span<Errand> errands) {
  listed_.clear();
  for (Errand& errand : errands) {
    plan_looks(errand);
    for (Look& look : errand.looks) listed_.push_back(&look.job);
  }
  engine_.track(listed_);
  engine_.wait();
  auto sketch = scanner_.sketch(listed_).begin();
  for (Errand& errand : errands) {
    for (Look& look : errand.looks) look.sketch = *sketch++;
    if (!errand.is_survey()) continue;
    std::erase_if(errand.looks, [&](const Look& look) { return touches_own(errand, look.pose()); });
  }
}

}  // namespace kcf
