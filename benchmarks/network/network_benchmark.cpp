// network_benchmark FOLDER [JOBS...]
//
// Times searches in a 1080p frame, with the cutting of the crops. Without JOBS, it times one on the
// CPU by the process's clock. With them, it times lists of those lengths on the GPU by the clock on
// the wall, from the call until four bytes have been read back. The frame stays on the device.

#include <chrono>
#include <cstdio>
#include <ctime>

#include "kcf/error.hpp"
#include "network/runner.hpp"
#include "support/scene.hpp"

namespace kcf {
namespace {

double seconds(bool on_gpu) {
  if (!on_gpu) return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void time_searches(const char* folder, bool on_gpu, int count) {
  test::NetworkRunner runner(folder, on_gpu);
  const ImageView image = runner.place(test::texture({1920, 1080}, 0));
  cv::RNG random(1);
  std::vector<network::Job> jobs(count);
  for (network::Job& job : jobs) {
    job = runner.job(image, {random.uniform(0.F, 1920.F), random.uniform(0.F, 1080.F)},
                     {random.uniform(30.F, 100.F), random.uniform(30.F, 100.F)});
  }
  runner.network().reserve(count);
  runner.embed(jobs);

  const network::Jobs list{runner.place(jobs), count};
  network::Output* outputs = runner.place(std::vector<network::Output>(count));
  const int* word = runner.place(std::vector{0});
  std::vector<double> times(101);
  for (double& time : times) {
    const double start = seconds(on_gpu);
    runner.network().search(list, outputs, nullptr);
    runner.read(word, 1);
    time = seconds(on_gpu) - start;
  }
  std::sort(times.begin(), times.end());
  const double median = times[times.size() / 2];
  std::printf("%s, %d jobs: median %.3f ms, least %.3f ms, %.0f passes/s\n", on_gpu ? "GPU" : "CPU",
              count, 1e3 * median, 1e3 * times[0], count / median);
}

}  // namespace
}  // namespace kcf

int main(int argc, char** argv) try {
  if (argc < 2) throw kcf::InvalidArgument("usage: network_benchmark FOLDER [JOBS...]");
  if (argc == 2) kcf::time_searches(argv[1], false, 1);
  for (int i = 2; i < argc; ++i) kcf::time_searches(argv[1], true, std::max(std::stoi(argv[i]), 1));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
