#include "core/cores.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <map>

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
