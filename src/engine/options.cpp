#include "kcf/options.hpp"

#include <algorithm>

#include "core/option_table.hpp"
#include "core/text.hpp"
#include "engine/recipe.hpp"

namespace kcf {
namespace {

constexpr std::array kPresetNames{"classic", "standard", "accurate", "hybrid"};

constexpr float kEvenOdds = 0.5F;

int to_cells(int pixels) { return (pixels + kCell / 2) / kCell; }

}  // namespace

const char* to_string(Preset preset) { return name_of(preset, kPresetNames); }

Preset parse_preset(std::string_view name) {
  return parse_name<Preset>(name, kPresetNames, "preset");
}

Options::Options(Preset preset) : preset_(preset) {
  const Recipe recipe = preset_recipe(preset);
  kernel = recipe.filter.kernel;
  patch_size = {recipe.grid.width * kCell, recipe.grid.height * kCell};
  learning_rate = recipe.filter.learning_rate;
  rotation = recipe.pyramid.angles > 1 || recipe.scale_filter.axes > 2;
  lost_threshold = kEvenOdds;
}

void Options::validate() const {
  require(preset_ >= Preset::classic && preset_ <= Preset::hybrid, "unknown preset ",
          static_cast<int>(preset_));
  mot::Options all;
  all.filter = *this;
  for (const Option& option : option_table()) option.check(option.get(all));
  require(preset_recipe(preset_).filter.kind != FilterKind::bacf || kernel == Kernel::linear,
          "kernel must be linear for the preset ", to_string(preset_));
  require(preset_ != Preset::hybrid || !network.empty(),
          "the preset hybrid needs network: a folder with NanoTrack's backbone.onnx and head.onnx");
  require(long_term || !follow_camera, "follow_camera needs long_term");
  require(!make_fft || backend == Backend::cpu || backend == Backend::automatic,
          "make_fft needs the backend cpu or automatic, got ", to_string(backend));
}

Recipe make_recipe(const Options& options) {
  options.validate();
  Recipe recipe = preset_recipe(options.preset());
  recipe.filter.kernel = options.kernel;
  recipe.grid = {to_cells(options.patch_size.width), to_cells(options.patch_size.height)};
  recipe.filter.learning_rate = options.learning_rate;
  if (recipe.scale_filter.axes > 0) recipe.scale_filter.axes = options.rotation ? 3 : 2;
  if (!options.rotation) recipe.pyramid.angles = 1;
  recipe.lost_threshold = std::min(recipe.lost_threshold, options.lost_threshold);
  if (recipe.has_network()) recipe.network.interval = options.network_interval;
  return recipe;
}

}  // namespace kcf
