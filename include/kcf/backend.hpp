#pragma once

#include <string_view>
#include <vector>

#include "kcf/export.hpp"

namespace kcf {

/// Where the work runs. A back end that cannot run throws `Unavailable`; none stands in for
/// another.
enum class Backend {
  cpu,       ///< The CPU, with the fastest host transform in this build.
  opencv,    ///< The CPU, with OpenCV's transform.
  fftw,      ///< The CPU, with FFTW's transform.
  cufft,     ///< The GPU, with cuFFT between the kernels.
  cuda,      ///< The GPU, by the fastest route for the options and the card.
  automatic  ///< `cuda` where a GPU works, else `cpu`.
};

/// The back ends that can run here, without `automatic`. Loads CUDA to find out.
KCF_API std::vector<Backend> available_backends();

/// The enumerator's name.
KCF_API const char* to_string(Backend backend);

/// The back end of that name.
/// @throws InvalidArgument listing the names, for any other.
KCF_API Backend parse_backend(std::string_view name);

/// The library's version, as `major.minor.patch`.
KCF_API const char* version();

}  // namespace kcf
