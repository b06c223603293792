// The trackers through C++ and C, each row beside its peer or its floor. run.py adds the other
// interfaces.
//
//   library_benchmark BACKEND DATA [FILTER...]     all rows, or those whose names contain a FILTER

#include <algorithm>
#include <exception>

#include "suite/suite.hpp"

namespace kcf::benchmark {
namespace {

std::string duration(double seconds) {
  return seconds < 1e-2 ? cv::format("%.0f us", 1e6 * seconds)
                        : cv::format("%.1f ms", 1e3 * seconds);
}

}  // namespace

Suite::Suite(std::filesystem::path data, Backend backend, std::vector<std::string> filters)
    : data_(std::move(data)), backend_(backend), filters_(std::move(filters)) {
  on_gpu_ = describe_backend(options()).starts_with("CUDA");
}

Options Suite::options(Preset preset) const {
  Options options(preset);
  options.backend = backend_;
  options.threads = on_gpu_ ? 0 : 1;
  if (preset == Preset::hybrid) options.network = data_ / "models/nanotrack-v3";
  return options;
}

const Street& Suite::street() {
  if (!street_) street_ = std::make_unique<Street>(data_, on_gpu_);
  return *street_;
}

const Footage& Suite::swarm() {
  if (!swarm_) swarm_ = std::make_unique<SwarmFootage>(Swarm(), memory());
  return swarm_->footage;
}

void Suite::row(const std::string& name, const std::function<Row()>& measure) try {
  const auto is_in_name = [&](const std::string& part) {
    return name.find(part) != std::string::npos;
  };
  if (!filters_.empty() && std::ranges::none_of(filters_, is_in_name)) return;
  const Row row = measure();
  std::printf("%-46s %10s %7.2f x %s, %s%s%s\n", name.c_str(), duration(row.seconds).c_str(),
              row.seconds / row.baseline_seconds, row.baseline.c_str(),
              duration(row.baseline_seconds).c_str(), row.note.empty() ? "" : "; ",
              row.note.c_str());
  std::fflush(stdout);
} catch (const Error& error) {
  std::fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
  has_failed_ = true;
}

}  // namespace kcf::benchmark

int main(int argc, char** argv) try {
  using namespace kcf::benchmark;
  if (argc < 3) throw std::invalid_argument("usage: library_benchmark BACKEND DATA [FILTER...]");
  Suite suite(argv[2], kcf::parse_backend(argv[1]), {argv + 3, argv + argc});
  std::printf("%s\n", describe_backend(suite.options()).c_str());
  for (const auto measure :
       {measure_saving, measure_real, measure_crowds, measure_targets, measure_c})
    measure(suite);
  return suite.has_failed() ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "library_benchmark: %s\n", error.what());
  return 1;
}
