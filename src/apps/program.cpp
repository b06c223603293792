#include "apps/program.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <new>

#include "files/file.hpp"
#include "kcf/error.hpp"
#include "media/video/address.hpp"

namespace kcf::apps {
namespace {

enum ExitCode { kDone = 0, kBadData = 1, kMisuse = 2, kUnavailable = 3, kSignalBase = 128 };

std::atomic<int> pending_signal = 0;

int report(const char* message, ExitCode code) {
  warn(message);
  return interrupted() ? kSignalBase + pending_signal : code;
}

}  // namespace

int run_program(int argc, char** argv, void (*body)(const Arguments&)) {
  // A closed pipe and a file at its size limit are then errors of the write, which get a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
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

void print(std::string_view message) { io::write_all(STDOUT_FILENO, message, "standard output"); }

// Winding up may be stuck in a system call, as on a pipe that nobody reads. So from the signal on,
// an alarm each second makes the call that is waiting then fail.
void defer_interrupts() {
  struct sigaction tick {};  // without SA_RESTART
  tick.sa_handler = [](int) { ::alarm(1); };
  ::sigaction(SIGALRM, &tick, nullptr);
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int received) {
      if (pending_signal.exchange(received) == 0) ::alarm(1);
    });
  }
}

bool interrupted() { return pending_signal != 0; }

void warn(std::string_view message) {
  std::fprintf(stderr, "%s: %s\n", program_invocation_short_name,
               io::without_passwords(message).c_str());
}

}  // namespace kcf::apps
