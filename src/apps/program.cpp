#include "apps/program.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <new>
#include <span>

#include "core/text.hpp"
#include "files/file.hpp"
#include "files/guard.hpp"
#include "files/limits.hpp"
#include "files/secrets.hpp"
#include "kcf/error.hpp"

namespace kcf::apps {
namespace {

enum ExitCode { kDone = 0, kBadData = 1, kMisuse = 2, kUnavailable = 3, kSignalBase = 128 };

std::atomic<int> pending_signal = 0;

/// The arguments that hold a URL. Only they tell where one with a space in it ends.
std::vector<std::string_view> urls;

rlimit open_files() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  return files;
}

int report(const char* message, ExitCode code) {
  warn(message);
  return interrupted() ? kSignalBase + pending_signal : code;
}

}  // namespace

int run_program(int argc, char** argv, void (*body)(const Arguments&)) {
  // A closed pipe and a file at its size limit are then errors of the write, which get a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const rlim_t most_files = open_files().rlim_max;
  const rlimit raised{most_files, most_files};
  ::setrlimit(RLIMIT_NOFILE, &raised);
  try {
    io::guard_this_process();
    for (const std::string_view word : std::span(argv, argc)) {
      const std::size_t start = word.find("://");
      if (start != std::string_view::npos) urls.push_back(word.substr(start));
    }
    std::ranges::sort(urls, std::greater());  // One may start with another.
    body({argv + 1, argv + argc});
    return interrupted() ? kSignalBase + pending_signal : kDone;
  } catch (const Finished&) {
    return kDone;
  } catch (const InvalidArgument& error) {
    return report(error.what(), kMisuse);
  } catch (const Unavailable& error) {
    return report(error.what(), kUnavailable);
  } catch (const std::bad_alloc&) {
    return report("out of memory", kBadData);
  } catch (const std::exception& error) {
    return report(error.what(), kBadData);
  }
}

void check_input_count(std::size_t inputs, std::size_t files_each) {
  constexpr std::size_t kOtherFiles = 16;
  require(inputs <= io::kMaxInputs, "there are ", inputs, " inputs, and the limit is ",
          io::kMaxInputs);
  const std::size_t needed = inputs * files_each + kOtherFiles;
  require(needed <= open_files().rlim_cur, inputs, " inputs need ", needed,
          " open files, and the limit is ", open_files().rlim_cur, "; raise it with ulimit -n");
}

void print(std::string_view message) { io::write_all(STDOUT_FILENO, message, "standard output"); }

// Winding up may be stuck in a system call, as on a pipe that nobody reads. So from the signal on,
// an alarm each second makes the call that is waiting then fail.
void defer_interrupts() {
  struct sigaction tick {};  // without SA_RESTART
  tick.sa_handler = [](int) {
    io::stop_waiting_for_input();
    ::alarm(1);
  };
  ::sigaction(SIGALRM, &tick, nullptr);
  const auto note = [](int received) {
    if (pending_signal.exchange(received) == 0) ::alarm(1);
  };
  std::signal(SIGINT, note);
  std::signal(SIGTERM, note);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, note);  // unless under nohup
}

bool interrupted() { return pending_signal != 0; }

void warn(std::string_view message) {
  std::string line(message);
  for (const std::string_view url : urls) {
    const std::string shown = io::without_password(url);
    for (std::size_t at = 0; (at = line.find(url, at)) != std::string::npos; at += shown.size()) {
      line.replace(at, url.size(), shown);
    }
  }
  std::fprintf(stderr, "%s: %s\n", program_invocation_short_name,
               io::without_passwords(line).c_str());
}

}  // namespace kcf::apps
