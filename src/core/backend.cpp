#include "kcf/backend.hpp"

#include "core/cuda_module.hpp"
#include "core/text.hpp"

namespace kcf {
namespace {

constexpr std::array kNames{"cpu", "opencv", "fftw", "cufft", "cuda", "automatic"};

}  // namespace

std::vector<Backend> available_backends() {
  std::vector<Backend> backends{Backend::cpu, Backend::opencv};
#ifdef KCF_WITH_FFTW
  backends.push_back(Backend::fftw);
#endif
  if (runs_on_gpu(Backend::automatic)) {
    backends.insert(backends.end(), {Backend::cufft, Backend::cuda});
  }
  return backends;
}

const char* to_string(Backend backend) { return name_of(backend, kNames); }

Backend parse_backend(std::string_view name) {
  return parse_name<Backend>(name, kNames, "back end");
}

}  // namespace kcf
