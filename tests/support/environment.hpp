#pragma once

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "kcf/backend.hpp"
#include "kcf/error.hpp"
#include "kcf/fft.hpp"

namespace kcf::test {

inline bool is_gpu(Backend backend) {
  return backend == Backend::cuda || backend == Backend::cufft;
}

/// Each test is a process, and listing the back ends loads cuBLAS and cuFFT, which takes longer
/// than most tests. So it is left to those that ask for a GPU on a machine with a driver.
inline bool is_available(Backend backend) {
  if (is_gpu(backend)) {
    static const bool works = dlopen("libcuda.so.1", RTLD_LAZY) != nullptr &&
                              std::ranges::count(available_backends(), Backend::cuda) > 0;
    return works;
  }
  if (backend != Backend::fftw) return backend != Backend::automatic;
  try {
    return make_fft(backend) != nullptr;
  } catch (const Unavailable&) {
    return false;
  }
}

inline bool gpu_required() {
  const char* value = std::getenv("KCF_REQUIRE_GPU");
  return value != nullptr && std::string_view(value) == "1";
}

/// `relative` within the folder that KCF_DATA names, or an empty path if it is not there.
inline std::filesystem::path data_path(const std::filesystem::path& relative) {
  const char* root = std::getenv("KCF_DATA");
  const auto path = std::filesystem::path(root != nullptr ? root : "../shared/data") / relative;
  return std::filesystem::exists(path) ? path : std::filesystem::path();
}

/// Matches a callable that throws `E` with all of `words` in its message.
template <typename E = InvalidArgument, typename... Words>
auto throws_naming(const Words&... words) {
  return testing::ThrowsMessage<E>(testing::AllOf(testing::HasSubstr(words)...));
}

}  // namespace kcf::test

/// Skips the test if `backend` cannot run. Under KCF_REQUIRE_GPU=1 a missing GPU fails it instead.
#define KCF_NEEDS_BACKEND(backend)                                                      \
  do {                                                                                  \
    if (::kcf::test::is_available(backend)) break;                                      \
    if (::kcf::test::is_gpu(backend) && ::kcf::test::gpu_required()) {                  \
      FAIL() << "KCF_REQUIRE_GPU=1, but no GPU works";                                  \
    }                                                                                   \
    GTEST_SKIP() << "the back end " << ::kcf::to_string(backend) << " cannot run here"; \
  } while (false)

/// Skips the test if the real data lack `relative`.
#define KCF_NEEDS_DATA(relative)                               \
  do {                                                         \
    if (::kcf::test::data_path(relative).empty()) {            \
      GTEST_SKIP() << "KCF_DATA does not hold " << (relative); \
    }                                                          \
  } while (false)
