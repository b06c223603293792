#include "engine/engine.hpp"

#include "core/cuda_module.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "engine/cpu/stages.hpp"
#include "kcf/error.hpp"
#include "network/model.hpp"

namespace kcf {

std::unique_ptr<Engine> make_engine(const Options& options) {
  return make_engine(options, make_recipe(options));
}

std::unique_ptr<Engine> make_engine(const Options& options, Recipe recipe) {
  std::shared_ptr<const network::Model> weights;
  if (recipe.has_network()) {
    weights = network::load_model(options.network);
    recipe.network.version = weights->version;
  }
  const bool automatic = options.backend == Backend::automatic;
  if (!options.make_fft && (automatic || runs_on_gpu(options.backend))) {
    try {
      return std::unique_ptr<Engine>(
          KCF_CUDA(kcf_cuda_new_engine)(options, recipe, weights.get(), sample_on_cpu));
    } catch (const Error&) {
      // The GPU may be missing, too old for this build, full or another program's alone.
      if (!automatic) throw;
    }
  }
  return make_cpu_engine(options, recipe, weights);
}

std::string describe_backend(const Options& options) { return make_engine(options)->describe(); }

}  // namespace kcf
