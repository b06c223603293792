#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

namespace kcf::benchmark {

/// The seconds that `call` takes.
template <typename Call>
double seconds(const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The same in the time of all the process's threads on the processor.
template <typename Call>
double processor_seconds(const Call& call) {
  const std::clock_t start = std::clock();
  call();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// The value that `share` of the values lie below.
inline double quantile(std::vector<double> values, double share) {
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

/// Prints a figure beside its baseline.
inline void report(const std::string& workload, const std::string& figure,
                   const std::string& baseline) {
  std::printf("  %-44s %-44s %s\n", workload.c_str(), figure.c_str(), baseline.c_str());
  std::fflush(stdout);
}

}  // namespace kcf::benchmark
