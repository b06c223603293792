#include "apps/program.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <new>

#include "core/cores.hpp"
#include "io/address.hpp"
#include "io/file.hpp"
#include "io/media.hpp"
#include "kcf/error.hpp"

namespace kcf::apps {
namespace {

enum ExitCode { kDone = 0, kBadData = 1, kMisuse = 2, kUnavailable = 3, kSignalBase = 128 };

const char* program_name = "";
std::atomic<int> pending_signal = 0;

int report(const char* message, ExitCode code) {
  warn(message);
  return code;
}

}  // namespace

int run_program(const char* name, int argc, char** argv, void (*body)(const Arguments&)) {
  program_name = name;
  // A closed pipe and a file at its size limit are then errors of the write, which get a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  io::configure_media();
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

void warn(std::string_view message) {
  std::fprintf(stderr, "%s: %s\n", program_name, io::without_passwords(message).c_str());
}

void defer_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int received) { pending_signal = received; });
  }
}

bool interrupted() { return pending_signal != 0; }

int decoder_count() { return std::min(usable_cores(), 8); }

}  // namespace kcf::apps
