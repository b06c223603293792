#include "core/cores.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <fstream>
#include <map>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "core/parallel.hpp"

namespace kcf::test {
namespace {

namespace fs = std::filesystem;

std::optional<int> quota_with(const std::map<std::string, std::string>& files) {
  const fs::path root = fs::temp_directory_path() / ("kcf-cores-" + std::to_string(getpid()));
  for (const auto& [name, content] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << content << '\n';
  }
  const std::optional<int> quota = cpu_quota(root);
  fs::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsTheTightestOfAGroupAndItsParents) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "150000 100000"}}),
            2);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/pod/box"},
                        {"sys/fs/cgroup/pod/cpu.max", "300000 100000"},
                        {"sys/fs/cgroup/pod/box/cpu.max", "max 100000"},
                        {"sys/fs/cgroup/other/cpu.max", "1000 100000"}}),
            3);
}

TEST(CpuQuota, IsReadFromVersionOneToo) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "5:memory:/docker/a\n4:cpu,cpuacct:/docker/a"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            1);
}

TEST(CpuQuota, MayBeAbsent) {
  EXPECT_EQ(quota_with({}), std::nullopt);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/\n4:cpu:/"},
                        {"sys/fs/cgroup/cpu.max", "max 100000"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            std::nullopt);
}

TEST(Tasks, OfSeveralThreadsEachRunOnceOnASeatOfTheirOwn) {
  constexpr int kTeam = 5;
  const auto call_often = [] {
    for (int round = 0; round < 300; ++round) {
      std::vector<int> runs(1 + round % 23);
      std::array<std::atomic<int>, kTeam> seated{};
      share_tasks(static_cast<int>(runs.size()), kTeam, [&](int i, int thread) {
        EXPECT_EQ(++seated.at(thread), 1);
        if (i % 7 == 0) std::this_thread::yield();
        ++runs[i];
        --seated.at(thread);
      });
      ASSERT_EQ(runs, std::vector(runs.size(), 1));
    }
  };
  const std::jthread other(call_often);
  call_often();
}

/// Two tasks that can only end if they run at once. The helper's calls `then`.
template <typename Then>
void meet(const Then& then) {
  std::atomic<int> arrived = 0;
  share_tasks(2, 2, [&](int /*i*/, int thread) {
    for (++arrived; arrived < 2;) std::this_thread::yield();
    if (thread == 1) then();
  });
}

TEST(Tasks, PassOnAHelperThreadsException) {
  EXPECT_THROW(meet([] { throw std::range_error("late"); }), std::range_error);
}

// A thread that spins or polls is runnable, or is switched in again and again.
TEST(Tasks, LeaveTheirThreadsAsleep) {
  using namespace std::chrono_literals;
  pid_t helper = 0;
  meet([&] { helper = gettid(); });
  const auto status = [&] {
    std::ifstream file("/proc/self/task/" + std::to_string(helper) + "/status");
    std::string kept;
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with("State") || line.find("ctxt") != std::string::npos) kept += line;
    }
    return kept;
  };
  std::string before;
  for (int look = 0; look < 100 && std::exchange(before, status()) != status(); ++look) {
    std::this_thread::sleep_for(100ms);
  }
  EXPECT_NE(before.find("sleeping"), std::string::npos) << before;
  std::this_thread::sleep_for(100ms);
  EXPECT_EQ(status(), before);
}

TEST(Tasks, RunInAChildOfForkAndThenInItsParent) {
  if (thread_count(2) < 2) GTEST_SKIP() << "one core needs no team";
  const auto sum = [] {
    std::atomic<int> total = 0;
    run_tasks(10, 2, [&](int i) { total += i; });
    return total.load();
  };
  ASSERT_EQ(sum(), 45);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // ends a child that waits for its parent's team
    _exit(sum());
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_TRUE(testing::ExitedWithCode(45)(status)) << status;
  EXPECT_EQ(sum(), 45);
}

}  // namespace
}  // namespace kcf::test
