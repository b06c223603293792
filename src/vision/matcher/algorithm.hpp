#pragma once

#include "vision/matcher/nearest.hpp"

namespace kcf::matching {

/// The matcher for any processor. `Machine` provides
/// - `Array<T>`: its memory, with `T* room_for(n)`;
/// - `run(Pack, slots)`, `run(Search)` and `run(Finish)`;
/// - `parts(Search)`: how many parts a search should have.
template <typename Machine>
class Algorithm {
 public:
  explicit Algorithm(Norm norm) : norm_(norm) {}

  void match(const Machine& machine, const View& query, const TrainingSets& train,
             const MatchTable& table, const MatchFilter& filter) {
    const int depth = depth_for(query, norm_);
    const Packed queries = pack(machine, query, depth, query_);
    const Packed trained = pack(machine, train, depth, train_);

    // The ratio test needs the second nearest, even when that lies outside the radius.
    const bool ratio_test = filter.ratio < 1;
    const int k = std::min(table.indices.size().width, trained.slots());
    const Cost radius = cost_within(filter.radius, norm_);
    Search forward{.rows = queries,
                   .columns = trained,
                   .reversed = false,
                   .keep = std::max(k, ratio_test ? 2 : 1),
                   .keep_within = ratio_test ? kInfinite : radius,
                   .counting = std::isfinite(filter.radius),
                   .count_within = radius};
    Search backward{.rows = trained,
                    .columns = queries,
                    .reversed = true,
                    .keep = 1,
                    .keep_within = kInfinite,
                    .counting = false,
                    .count_within = kInfinite};
    search(machine, forward, query_);
    if (filter.cross_check && trained.slots() > 0) search(machine, backward, train_);

    machine.run(Finish{forward, backward, norm_, filter, plane_of<int>(table.indices),
                       plane_of<float>(table.distances), plane_of<int>(table.images),
                       plane_of<int>(table.counts)});
  }

 private:
  /// The memory of the queries or of the training sets.
  struct Side {
    typename Machine::template Array<std::uint32_t> words;
    typename Machine::template Array<Panel> panels;
    typename Machine::template Array<Key> keys;
    typename Machine::template Array<int> counts;
  };

  Packed pack(const Machine& machine, const TrainingSets& input, int depth, Side& side) const {
    int panels = 0;
    for (const auto& set : input.sets) panels += panels_for(set.descriptors);
    const Packed packed{side.words.room_for(static_cast<std::size_t>(panels) * kPanel * depth),
                        side.panels.room_for(panels), panels, depth};
    int first_panel = 0;
    for (int image = 0; first_panel < panels; ++image) {
      const auto& [descriptors, mask] = input.sets[image];
      if (descriptors.empty()) continue;
      machine.run(Pack{plane_of<const std::uint8_t>(descriptors), descriptors.type() == CV_32FC1,
                       norm_, plane_of<const std::uint8_t>(mask), image, first_panel, packed},
                  panels_for(descriptors) * kPanel);
      first_panel += panels_for(descriptors);
    }
    return packed;
  }

  static void search(const Machine& machine, Search& plan, Side& side) {
    plan.parts = machine.parts(plan);
    plan.keys = side.keys.room_for(plan.heaps() * plan.keep);
    plan.counts = side.counts.room_for(plan.heaps());
    machine.run(plan);
  }

  Norm norm_;
  Side query_, train_;
};

}  // namespace kcf::matching
