#pragma once

#include <memory>

#include "kcf/export.hpp"
#include "kcf/fft.hpp"

// The built-in transforms, from which `make_fft` chooses.

namespace kcf {

std::unique_ptr<Fft> make_opencv_fft();

/// Defined only in a build with FFTW.
std::unique_ptr<Fft> make_fftw_fft();

/// Whether the Highway transform takes planes of this size.
bool simd_fft_covers(int width, int height);

/// The Highway transform, for the best instruction set. It takes only the sizes that it covers.
std::unique_ptr<Fft> make_simd_fft();

/// The CUDA module's cuFFT transform, which the caller owns.
extern "C" KCF_API Fft* kcf_cuda_new_fft(Stream stream);

}  // namespace kcf
