#include "apps/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

namespace kcf::apps {
namespace {

constexpr int kBarWidth = 24;
constexpr auto kInterval = std::chrono::milliseconds(100);
constexpr const char* kWipeLine = "\r\033[K";

}  // namespace

Progress::Progress(std::size_t total, bool wanted)
    : total_(total), shown_(wanted && isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (shown_) std::fputs(kWipeLine, stderr);
}

void Progress::advance() {
  if (!shown_) return;
  const std::lock_guard lock(mutex_);
  ++done_;
  const Clock::time_point now = Clock::now();
  if (now < next_drawing_) return;
  next_drawing_ = now + kInterval;

  const double fps = done_ / std::max(std::chrono::duration<double>(now - start_).count(), 1e-6);
  if (done_ > total_) {
    std::fprintf(stderr, "%s%zu frames  %.0f fps", kWipeLine, done_, fps);
    return;
  }
  const std::string bar(kBarWidth * done_ / total_, '#');
  const auto left = std::lround((total_ - done_) / fps);
  std::fprintf(stderr, "%s[%-*s] %zu/%zu  %.0f fps  %ld:%02ld left", kWipeLine, kBarWidth,
               bar.c_str(), done_, total_, fps, left / 60, left % 60);
}

}  // namespace kcf::apps
