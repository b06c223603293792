// The saved fields of a target.

#include "engine/model.hpp"
#include "track/long_term/long_term.hpp"
#include "track/saving/fields.hpp"
#include "track/saving/model_batches.hpp"

namespace kcf {
namespace {

/// Leaves a count room to be multiplied.
constexpr Frames kLongestCount = Frames{1} << 48;

void transfer_within(const Archive& archive, Vec2& vector, float low, float high) {
  archive.field("x", vector.x, low, high);
  archive.field("y", vector.y, low, high);
}

void transfer_pose(const Archive& archive, Pose& pose, float shortest) {
  archive.field("centre", pose.centre);
  transfer_within(archive.group("size"), pose.size, shortest, kFarthest);
  archive.field("angle", pose.angle, -kFarthest, kFarthest);
}

void transfer_network(const Archive& archive, NetworkState& network) {
  archive.field("countdown", network.countdown, 0, std::numeric_limits<int>::max());
  archive.counter("frames_since_pass", network.frames_since_pass);
  if (archive.version() > 1) archive.field("change", network.change);
  archive.field("odds", network.odds);
  archive.field("overlap", network.overlap);
  archive.field("offset", network.offset);
}

void transfer_prediction(const Archive& archive, MotionPrediction& prediction) {
  archive.field("step", prediction.step);
  archive.field("offset", prediction.offset);
  archive.counter("frames_behind", prediction.frames_behind);
  archive.field("steady", prediction.steady);
  archive.field("in_doubt", prediction.in_doubt);
}

void transfer_model(const Archive& archive, Engine& engine, Engine::OwnedModel& model) {
  if (!archive.shared().has_value()) archive.shared().emplace<ModelBatches>(engine);
  auto& batches = std::any_cast<ModelBatches&>(archive.shared());
  float* values = batches.room();
  if (archive.loading()) {
    engine.reserve(0, 1);
    model = engine.make_model();
  }
  const std::size_t index = batches.add(model.get());
  for (const ModelArray& array : arrays_of(engine.recipe(), values)) {
    if (array.values.empty()) continue;
    if (archive.loading()) {
      archive.bytes(array.name, std::as_writable_bytes(array.values));
    } else {
      archive.later(array.name, array.values.size_bytes(),
                    [&batches, index, at = array.values.data() - values] {
                      return reinterpret_cast<const std::byte*>(batches.read(index) + at);
                    });
    }
  }
  if (archive.loading()) batches.write_last();
}

void transfer_long_term(const Archive& archive, Engine& engine, LongTermState& memory) {
  transfer_model(archive.group("model"), engine, memory.model);
  archive.field("trusted", memory.trusted);
  archive.field("usual_contrast", memory.usual_contrast);
  archive.bytes("sketch", std::as_writable_bytes(std::span(memory.sketch.values)));
  if (archive.has("look_alike", memory.look_alike.has_value())) {
    const Archive fields = archive.group("look_alike");
    LookAlike& other = memory.look_alike ? *memory.look_alike : memory.look_alike.emplace();
    fields.field("pose", other.pose);
    fields.field("odds", other.odds);
  }
  archive.bytes("surveyed", std::as_writable_bytes(std::span(memory.surveyed.pages)));
  archive.bytes("leads", std::as_writable_bytes(std::span(memory.leads.pages)));
  archive.field("tiles", memory.tiles, 0, kLongestCount);
  archive.counter("missing", memory.missing);
  archive.field("searches", memory.searches, 0, kLongestCount);
  archive.field("clutter", memory.clutter);
  if (archive.has("lead", memory.lead.has_value())) {
    const Archive fields = archive.group("lead");
    Lead& lead = memory.lead ? *memory.lead : memory.lead.emplace();
    fields.field("pose", lead.pose);
    fields.field("odds", lead.odds);
    fields.field("evidence", lead.evidence);
  }
  archive.counter("since_lost", memory.since_lost);
  archive.counter("since_copy", memory.since_copy);
  archive.counter("since_survey", memory.since_survey);
  archive.counter("since_search", memory.since_search);
}

/// Version 1 had no belief, and searched by templates. Its filter's model is the trusted one now.
void upgrade_target(const Archive& archive, Engine& engine, Target& target, bool long_term) {
  bool rejected = false;
  archive.group("state").field("rejected", rejected);
  const TargetState& state = target.job.state;
  target.job.belief = Belief::of_one_frame(state.confidence, rejected || is_lost(state));
  if (!long_term) return;
  engine.reserve(0, 1);
  begin_long_term(engine, target);
  const Archive fields = archive.group("long_term");
  fields.field("last_good", target.long_term->trusted.pose);
  fields.counter("missing", target.long_term->missing);
}

}  // namespace

void transfer(const Archive& archive, Vec2& vector) {
  transfer_within(archive, vector, -kFarthest, kFarthest);
}

void transfer_size(const Archive& archive, const char* name, Vec2& size) {
  transfer_within(archive.group(name), size, kShortest, kFarthest);
}

void transfer_frame_size(const Archive& archive, Vec2& size, float least) {
  transfer_within(archive.group("frame_size"), size, least, Frame::kMaxSide);
}

void transfer(const Archive& archive, Pose& pose) { transfer_pose(archive, pose, kShortest); }

void transfer(const Archive& archive, Observation& seen) {
  // It is all zeros before the first search.
  transfer_pose(archive.group("pose"), seen.pose, 0);
  archive.field("peak", seen.peak);
  archive.field("first_similarity", seen.first_similarity);
  archive.field("confident_similarity", seen.confident_similarity);
  archive.field("colour_overlap", seen.colour_overlap);
  archive.field("colour_contrast", seen.colour_contrast);
}

void transfer(const Archive& archive, TargetState& state) {
  archive.field("pose", state.pose);
  transfer_frame_size(archive, state.frame_size);
  archive.field("last_seen", state.last_seen);
  transfer_size(archive, "given_size", state.given_size);
  transfer_within(archive.group("context"), state.context, 1, 64);
  archive.field("velocity", state.velocity);
  archive.field("mean_peak", state.mean_peak);
  archive.field("confidence", state.confidence, 0, 1);
  archive.counter("frames_lost", state.frames_lost);
  archive.field("given_inside", state.given_inside);
  archive.field("settled", state.settled);
  transfer_network(archive.group("network"), state.network);
  transfer_prediction(archive.group("prediction"), state.prediction);
  if (archive.version() == 1) return;
  constexpr float kMostCells = kMaxPatchSide;
  transfer_within(archive.group("learnt_offset"), state.learnt_offset, -kMostCells, kMostCells);
  archive.field("allowed_glances", state.allowed_glances, 0, GlanceSettings().most);
  archive.field("glances", state.glances, 0, GlanceSettings().most);
}

void transfer_layout(const Archive& archive, const Recipe& recipe) {
  const Archive layout = archive.group("layout");
  layout.constant("grid_width", recipe.grid.width);
  layout.constant("grid_height", recipe.grid.height);
  layout.constant("cell_side", kCell);
  layout.constant("fhog_channels", recipe.features.first_colour_channel());
  layout.constant("colour_channels", FeatureSettings::kColourChannels);
  layout.constant("filter_floats_per_bin", recipe.filter.floats_per_bin(recipe.channels()));
  layout.constant("colour_bins", kColourBins);
  layout.constant("hog_cells", kHogCells);
  layout.constant("hog_directions", kHogDirections);
  layout.constant("scale_axes", recipe.scale_filter.axes);
  layout.constant("scale_samples", kScaleSamples);
  if (recipe.has_network()) {
    layout.constant("network_version", recipe.network.version == network::Version::v2 ? 2 : 3);
  }
}

std::vector<ModelArray> arrays_of(const Recipe& recipe, float* model) {
  const Model at(recipe, Carver(model));
  const std::size_t bins = recipe.grid.bins();
  const std::size_t cells = recipe.grid.cells();
  const std::size_t axes = recipe.scale_filter.axes;
  const std::size_t networks = recipe.has_network() ? 1 : 0;
  const int template_floats = network::constants_of(recipe.network.version).template_floats();
  return {{"mean_patch", {at.mean_patch, 2 * bins * recipe.channels()}},
          {"filter", {at.filter, bins * recipe.filter.floats_per_bin(recipe.channels())}},
          {"label", {at.label, bins}},
          {"target_colours", {at.target_colours, kColourBins}},
          {"background_colours", {at.background_colours, kColourBins}},
          {"confident_colours", {at.confident_colours, kColourBins}},
          {"colour_likelihood", {at.colour_likelihood, kColourBins}},
          {"settled_grey", {at.settled_grey, cells}},
          {"given_grey", {at.given_grey, cells}},
          {"first_edges", {at.first_edges, kHogFeatures}},
          {"confident_edges", {at.confident_edges, kHogFeatures}},
          {"scale_energy", {at.scale_energy, axes * kScaleSamples}},
          {"scale_samples", {at.scale_samples, axes * kScaleValues}},
          {"network_template", {at.network_template, networks * template_floats}},
          {"network_size_factors", {at.network_size_factors, networks * 2}}};
}

void transfer_filter(const Archive& archive, Engine& engine, Target& target, bool long_term) {
  archive.field("state", target.job.state);
  archive.field("seen", target.job.seen);
  transfer_model(archive.group("model"), engine, target.model);
  target.job.model = target.model.get();
  if (archive.version() == 1) return upgrade_target(archive, engine, target, long_term);
  archive.field("belief", target.job.belief);
  if (!long_term) return;
  if (archive.loading()) target.long_term = std::make_unique<LongTermState>();
  transfer_long_term(archive.group("long_term"), engine, *target.long_term);
}

}  // namespace kcf
