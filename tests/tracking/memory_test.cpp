// What a tracker allocates and loads. These tests measure the whole process and the whole GPU, so
// they have a program to themselves.

#include <link.h>

#include <atomic>

#include "support/memory_use.hpp"
#include "tracking/fixtures.hpp"

namespace {

std::atomic<long> allocations;
std::atomic<long> failing_allocation = -1;

void* allocate(std::size_t bytes, std::size_t alignment) noexcept {
  void* memory = nullptr;
  if (allocations++ == failing_allocation) return nullptr;
  return posix_memalign(&memory, alignment, std::max<std::size_t>(bytes, 1)) == 0 ? memory
                                                                                  : nullptr;
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

// These replace the allocator of the whole program, the library's included.
#define KCF_REPLACE [[gnu::visibility("default"), gnu::noinline]]
KCF_REPLACE void* operator new(std::size_t bytes) {
  return or_throw(allocate(bytes, alignof(std::max_align_t)));
}
KCF_REPLACE void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return allocate(bytes, alignof(std::max_align_t));
}
KCF_REPLACE void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return or_throw(allocate(bytes, std::max(static_cast<std::size_t>(alignment), sizeof(void*))));
}
KCF_REPLACE void* operator new(std::size_t bytes, std::align_val_t alignment,
                               const std::nothrow_t&) noexcept {
  return allocate(bytes, std::max(static_cast<std::size_t>(alignment), sizeof(void*)));
}
KCF_REPLACE void operator delete(void* memory) noexcept { std::free(memory); }
KCF_REPLACE void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
KCF_REPLACE void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
KCF_REPLACE void operator delete(void* memory, std::size_t, std::align_val_t) noexcept {
  std::free(memory);
}

namespace kcf::test {
namespace {

using Churn = EveryTracker;
KCF_INSTANTIATE_BACKENDS(Churn);

TEST_P(Churn, LeavesMemoryFlat) {
  constexpr int kTargets = 100;
  const bool on_gpu = is_gpu(backend());
  Options settings = options();
  // A leak shows in the heap at once, so the CPU can do with a short run on a small patch.
  if (!on_gpu) settings.patch_size = {16, 16};
  settings.threads = 1;
  const int replacements = on_gpu ? 150 : 1;
  const cv::Mat frame = scene.frame();
  MultiTracker many(settings);
  const std::int64_t empty = on_gpu ? device_bytes() : heap_bytes();
  for (int i = 0; i < kTargets; ++i) many.add(frame, box_number(i));
  TargetId oldest = 0;
  const auto replace_one = [&] {
    many.remove(oldest++);
    many.add(frame, box_number(static_cast<int>(oldest)));
  };
  replace_one();
  many.update(frame);

  const std::int64_t heap = heap_bytes();
  const std::int64_t device = on_gpu ? device_bytes() : 0;
  ASSERT_GT(on_gpu ? device : heap, empty);
  for (int i = 0; i < replacements; ++i) {
    replace_one();
    for (int j = 0; j < 10; ++j) many.update(frame);
  }
  // The slack is for the allocator's caches, and for the driver's.
  EXPECT_LE(heap_bytes() - heap, on_gpu ? 1 << 20 : 2048);
  if (on_gpu) {
    EXPECT_LE(device_bytes(), device);
  }
}

using Host = EveryTracker;
KCF_INSTANTIATE_ON(Host, Backend::cpu);

TEST_P(Host, UpdatesWithoutAllocating) {
  const cv::Mat frame = scene.frame();
  MultiTracker many(options());
  const long at_first = allocations;
  for (int i = 0; i < 3; ++i) many.add(frame, box_number(i));
  const long before = allocations;
  ASSERT_GT(before, at_first);
  for (int i = 0; i < 3; ++i) many.update(frame);
  EXPECT_EQ(allocations, before);
}

TEST_P(Host, AFailedAllocationInAddLeavesTheOtherTargetsWorking) {
  const cv::Mat frame = scene.frame();
  MultiTracker many(options());
  many.add(frame, scene.box());
  int failures = 0;
  // What one attempt has reserved stays for the next, so the count starts anew for each target.
  for (int skipped = 0; many.size() < 4; ++skipped) {
    const std::size_t size = many.size();
    failing_allocation = allocations + skipped;
    try {
      many.add(frame, box_number(1));
      skipped = -1;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the checks follow
    } catch (const OutOfMemory&) {     // NOLINT(bugprone-empty-catch)
    }
    failing_allocation = -1;
    failures += skipped >= 0;
    ASSERT_EQ(many.size(), size + (skipped < 0));
  }
  EXPECT_GE(failures, 3);
  const std::vector<Result>& results = many.update(scene.shifted(3, 2));
  EXPECT_TRUE(same(results.front(), started().update(scene.shifted(3, 2))));
  EXPECT_TRUE(same(results.back(), results[1]));
  EXPECT_EQ(results.back().id, 3);
}

#ifdef KCF_WITH_CUDA

using FullGpu = EveryTracker;
KCF_INSTANTIATE_ON(FullGpu, Backend::cufft, Backend::cuda);

/// Takes all of the GPU's free memory.
class Hoard {
 public:
  Hoard() {
    for (std::size_t bytes = std::size_t{1} << 36; bytes >= (1U << 20); bytes /= 2) {
      for (void* block = nullptr; cudaMalloc(&block, bytes) == cudaSuccess;) {
        blocks_.emplace_back(block, cudaFree);
      }
    }
  }

 private:
  std::vector<std::shared_ptr<void>> blocks_;
};

TEST_P(FullGpu, RefusesNewTargetsWhileTheOthersGoOn) {
  const cv::Mat frame = scene.frame();
  MultiTracker many(options());
  // Room for models doubles, so the next one needs a large allocation.
  for (int i = 0; i < 64; ++i) many.add(frame, scene.box());
  many.update(frame);
  const auto expect_followed = [&](float x) {
    const std::vector<Result>& results = many.update(scene.shifted(x, 0));
    ASSERT_FALSE(results.empty());
    for (const Result& result : results) {
      EXPECT_GT(overlap(result.box, scene.box() + cv::Point2f(x, 0)), 0.8F);
    }
  };
  {
    const Hoard hoard;
    EXPECT_THROW(many.add(frame, scene.box()), OutOfMemory);
    EXPECT_EQ(many.size(), 64U);
    expect_followed(3);
  }
  many.add(scene.shifted(3, 0), scene.box() + cv::Point2f(3, 0));
  expect_followed(6);
}

/// How many shared objects the program has ever loaded.
unsigned long long libraries_loaded() {
  unsigned long long count = 0;
  const auto read = [](dl_phdr_info* library, std::size_t, void* to) {
    *static_cast<unsigned long long*>(to) = library->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(read, &count);
  return count;
}

/// The libraries loaded by tracking on the CPU, and then by asking for a GPU.
std::pair<int, int> libraries_loaded_by_cpu_and_gpu() {
  const Scene scene;
  const cv::Mat frame = scene.frame();
  const auto at_first = libraries_loaded();
  for (const Preset preset : {Preset::classic, Preset::standard, Preset::accurate}) {
    Tracker tracker{Options(preset)};
    tracker.init(frame, scene.box());
    tracker.update(frame);
  }
  const auto after_cpu = libraries_loaded();
  available_backends();
  return {after_cpu - at_first, libraries_loaded() - after_cpu};
}

TEST(CudaModule, IsLoadedOnlyWhenAGpuIsAskedFor) {
  // This style runs the statement in a new process, where no other test has loaded anything.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(
      {
        const auto loaded = libraries_loaded_by_cpu_and_gpu();
        std::fprintf(stderr, "CPU %d, GPU %d", loaded.first, loaded.second);
        std::_Exit(0);
      },
      testing::ExitedWithCode(0), "CPU 0, GPU [1-9]");
}

#endif

}  // namespace
}  // namespace kcf::test
