// How the engine scales, on a rendered scene with training on. Needs no data.
//
//   swarm_benchmark [cpu] [gpu] [policies] [curve]     the parts to run; by default the first two

#include <cstdlib>
#include <exception>
#include <future>
#include <set>

#include "core/cores.hpp"
#include "track/box.hpp"
#include "track/target.hpp"
#include "tracking/swarm.hpp"

#ifdef KCF_WITH_CUDA
#include <cuda_runtime.h>
#endif

namespace kcf::benchmark {
namespace {

constexpr int kUpdates = 400;

Options options_for(Backend backend, Preset preset = Preset::standard, int threads = 0) {
  Options options(preset);
  options.backend = backend;
  options.threads = threads;
  return options;
}

Footage host_footage(const Swarm& swarm) {
  Footage footage(Swarm::kPlaces);
  for (int place = 0; place < Swarm::kPlaces; ++place)
    footage[place].emplace_back(swarm.image(place));
  return footage;
}

std::string rate(const Run& run, int targets) {
  return cv::format("%.0f updates/s, %.1f%% followed", targets / run.median(), 100 * run.followed);
}

std::string step_time(const Run& run) {
  return cv::format("%.2f ms a step, %.1f%% followed", 1e3 * run.median(), 100 * run.followed);
}

std::string latency(const Run& run) {
  return cv::format("%.1f us median, %.1f mean, %.1f at 99%%", 1e6 * run.median(), 1e6 * run.mean(),
                    1e6 * quantile(run.times, 0.99));
}

/// Prints what `measure(backend)` gives for the default route beside the cuFFT route.
template <typename Measure>
void compare_routes(const std::string& workload, const Measure& measure) {
  const std::string figure = measure(Backend::cuda);
  report(workload, figure, "cufft: " + measure(Backend::cufft));
}

void measure_cpu(const Swarm& swarm) {
  const Footage footage = host_footage(swarm);
  const auto cores = usable_cores();
  std::printf("%s; host frames\n", describe_backend(Options()).c_str());
  const auto alone = [&](int targets, int updates) {
    return follow(options_for(Backend::cpu, Preset::standard, 1), footage, targets, updates);
  };
  const Run one = alone(256, 40);
  const Run all = follow(options_for(Backend::cpu, Preset::standard, cores), footage, 256, 200);
  report(cv::format("256 targets, %d threads: %.0f%% of linear", cores,
                    100 * one.median() / all.median() / cores),
         rate(all, 256), "1 thread: " + rate(one, 256));

  // Cores that share their circuits or slow their clocks limit any program, however it is threaded.
  std::vector<std::future<Run>> separate(cores);
  for (auto& run : separate) run = std::async(std::launch::async, alone, 1, 2000);
  double total = 0;
  for (auto& run : separate) total += 1 / run.get().median();
  const double single = 1 / alone(1, 2000).median();
  report(cv::format("the machine's limit: %.0f%% of linear", 100 * total / single / cores),
         cv::format("%.0f updates/s, a tracker of one per thread", total),
         cv::format("1 thread: %.0f updates/s", single));
}

std::string device_memory_per_target([[maybe_unused]] Backend backend,
                                     [[maybe_unused]] const Footage& footage) {
  std::size_t before = 0;
  std::size_t after = 0;
  constexpr int kTargets = 4096;
#ifdef KCF_WITH_CUDA
  std::size_t total = 0;
  MultiTracker many(options_for(backend));
  cudaMemGetInfo(&before, &total);
  populate(many, footage, kTargets);
  many.update(footage[1]);
  cudaMemGetInfo(&after, &total);
#endif
  return cv::format("%zu KB", (before - after) / kTargets / 1024);
}

/// The first call of a new tracker, which also allocates the models.
std::string time_to_start(Backend backend, const Frame& frame, int targets) {
  std::vector<cv::Rect2f> boxes(targets);
  for (int i = 0; i < targets; ++i) boxes[i] = Swarm::box(i, 0);
  std::vector<double> times;
  for (int run = 0; run < 9; ++run) {
    MultiTracker many(options_for(backend));
    times.push_back(seconds([&] { many.add_many(frame, boxes); }));
  }
  return cv::format("%.2f ms median, %.2f ms at most", 1e3 * quantile(times, 0.5),
                    1e3 * quantile(times, 1));
}

std::string time_to_probe(Backend backend, const Footage& footage, int count) {
  const std::unique_ptr<Engine> engine = make_engine(options_for(backend));
  engine->reserve(count, count);
  std::vector<Target> targets(count);
  std::vector<Job*> jobs;
  const Vec2 size{Swarm::kWidth, Swarm::kHeight};
  for (Target& target : targets) {
    target.begin(*engine, checked_pose(Swarm::box(static_cast<int>(jobs.size()), 0), size), size);
    jobs.push_back(&target.job);
  }
  const auto time = [&](void (Engine::*operation)(JobList), int calls) {
    std::vector<double> times;
    times.reserve(calls);
    for (int call = 0; call < calls; ++call) {
      times.push_back(seconds([&] {
        engine->use_frames(footage[Swarm::place_of(call)], nullptr);
        (*engine.*operation)(jobs);
        engine->wait();
      }));
    }
    return 1e3 * quantile(times, 0.5);
  };
  time(&Engine::start, 1);
  const double probe = time(&Engine::probe, 50);
  return cv::format("%.2f ms; a step takes %.2f ms", probe, time(&Engine::track, 50));
}

void measure_gpu(const Swarm& swarm) {
  std::printf("%s; call to result, copies included\n",
              describe_backend(options_for(Backend::cuda)).c_str());
  const Footage host = host_footage(swarm);
  const SwarmFootage device(swarm, Memory::device);
  compare_routes("1 target of 64x64, pageable 1080p host frame", [&](Backend backend) {
    return latency(follow(options_for(backend), host, 1, 5 * kUpdates));
  });
  const SwarmFootage cameras(swarm, Memory::host, 16);
  compare_routes("16 pageable 1080p host streams x 20 targets", [&](Backend backend) {
    return step_time(follow(options_for(backend), cameras.footage, 16 * 20, kUpdates / 4));
  });
  compare_routes("16,384 targets, 40 updates", [&](Backend backend) {
    return rate(follow(options_for(backend), device.footage, 16384, 40), 16384);
  });
  compare_routes("starting 1,000 targets in one call", [&](Backend backend) {
    return time_to_start(backend, device.footage[0][0], 1000);
  });
  compare_routes("probing 1,000 boxes",
                 [&](Backend backend) { return time_to_probe(backend, device.footage, 1000); });
  compare_routes("making a tracker", [&](Backend backend) {
    return cv::format("%.1f ms", 1e3 * seconds([&] { MultiTracker{options_for(backend)}; }));
  });
  const SwarmFootage streams(swarm, Memory::device, 32, PixelFormat::nv12);
  compare_routes("32 NV12 1080p device streams x 150 targets", [&](Backend backend) {
    return step_time(follow(options_for(backend), streams.footage, 32 * 150, kUpdates / 4));
  });
  compare_routes("device memory per target, of 4,096", [&](Backend backend) {
    return device_memory_per_target(backend, device.footage);
  });
}

void measure_policies(const Swarm& swarm) {
  const SwarmFootage device(swarm, Memory::device);
  for (const char* kilobytes : {"64", "99", "163", "227"}) {
    setenv("KCF_SHARED_MEMORY_KB", kilobytes, 1);
    std::printf("%s\n", describe_backend(options_for(Backend::cuda)).c_str());
    for (const Preset preset : {Preset::standard, Preset::accurate}) {
      const Options options = options_for(Backend::cuda, preset);
      report(to_string(preset), rate(follow(options, device.footage, 1024, kUpdates), 1024),
             "1 target: " + latency(follow(options, device.footage, 1, kUpdates)));
    }
  }
  unsetenv("KCF_SHARED_MEMORY_KB");
}

/// CSV for benchmarks/tracking/plot.py.
void measure_curve(const Swarm& swarm) {
  std::puts("backend,targets,updates_per_second");
  for (const Backend backend : available_backends()) {
    const bool on_gpu = backend == Backend::cuda || backend == Backend::cufft;
    const auto device = on_gpu ? std::make_unique<SwarmFootage>(swarm, Memory::device) : nullptr;
    for (int targets = 1; targets <= (on_gpu ? 16384 : 1024); targets *= 4) {
      const Run run =
          follow(options_for(backend), on_gpu ? device->footage : host_footage(swarm), targets, 24);
      std::printf("%s,%d,%.0f\n", to_string(backend), targets, targets / run.median());
    }
  }
}

}  // namespace
}  // namespace kcf::benchmark

int main(int argc, char** argv) try {
  using namespace kcf::benchmark;
  std::set<std::string> parts(argv + 1, argv + argc);
  if (parts.empty()) parts = {"cpu", "gpu"};
  const Swarm swarm;
  if (parts.contains("cpu")) measure_cpu(swarm);
  if (parts.contains("curve")) measure_curve(swarm);
  if (parts.contains("policies")) measure_policies(swarm);
  if (!parts.contains("gpu")) return 0;
  if (kcf::available_backends().back() == kcf::Backend::cuda) {
    measure_gpu(swarm);
  } else {
    std::puts("GPU figures skipped: no GPU works here");
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "swarm_benchmark: %s\n", error.what());
  return 1;
}
