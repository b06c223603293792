#pragma once

#include <map>

#include "core/archive.hpp"
#include "kcf/mot.hpp"
#include "track/target.hpp"

// The fields that all trackers save. Their names belong to the format, and stay when members are
// renamed. Their ranges admit whatever a tracker can reach, and keep it within its memory.

namespace kcf {

/// Bounds on places and on sides, in pixels.
constexpr float kFarthest = 1e12F;
constexpr float kShortest = 1e-9F;

void transfer(const Archive& archive, Vec2& vector);

/// A vector whose parts are positive.
void transfer_size(const Archive& archive, const char* name, Vec2& size);

/// The size of a frame. With `least` at 0, there may have been none yet.
void transfer_frame_size(const Archive& archive, Vec2& size, float least = 1);

void transfer(const Archive& archive, Pose& pose);
void transfer(const Archive& archive, Observation& seen);
void transfer(const Archive& archive, TargetState& state);

/// The options of the filter, or with `of_tracks` all. Those that are loaded are for a tracker that
/// is to run `where`.
void transfer_options(const Archive& archive, mot::Options& options, bool of_tracks,
                      const LoadOptions& where = {});

/// The sizes that give the models' arrays their meaning.
void transfer_layout(const Archive& archive, const Recipe& recipe);

/// One of a model's arrays.
struct ModelArray {
  const char* name;
  std::span<float> values;
};

/// The arrays within a model's floats, without the padding between them.
std::vector<ModelArray> arrays_of(const Recipe& recipe, float* model);

/// A target's job, its model and, with `long_term`, its long-term state. Its id and its source are
/// the tracker's to save. When saving, the model must stay as it is until the archive is written.
void transfer_filter(const Archive& archive, Engine& engine, Target& target, bool long_term);

/// A list with an item for each of a map's sources. `each(item, source)` transfers its fields and,
/// when loading, first adds it to the map.
template <typename Value, typename Each>
void transfer_sources(const Archive& archive, const char* name, const std::map<int, Value>& values,
                      const Each& each) {
  auto next = values.begin();
  archive.list(name, values.size(), kMaxSources, [&](const Archive& item, std::size_t /*index*/) {
    int source = archive.loading() ? 0 : next++->first;
    item.field("source", source, 0, kMaxSources - 1);
    item.check(!values.contains(source), "source", "comes twice");
    each(item, source);
  });
}

}  // namespace kcf
