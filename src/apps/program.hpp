#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/warning.hpp"

namespace kcf::apps {

/// The words of a command line after the program's or subcommand's name.
using Arguments = std::vector<std::string>;

/// Runs `body` as a program's `main`: prints what it throws, and returns the exit code that
/// `kExitCodesHelp` lists. `InvalidArgument` is misuse, and `io::DataError` is bad data.
int run_program(int argc, char** argv, void (*body)(const Arguments&));

constexpr std::string_view kExitCodesHelp =
    "Exit codes: 0 done, 1 bad data or a failed write, 2 misuse, 3 the back end, display or\n"
    "camera is unavailable, 130 interrupted.\n";

/// Thrown to end the program with success, once help was printed.
struct Finished {};

/// Writes to standard output at once.
/// @throws io::DataError if the disk is full or the pipe is closed.
void print(std::string_view message);

using io::warn;

/// From now on Ctrl-C and SIGTERM only make `interrupted` true, so that the work can wind up.
/// A read or write that is still waiting a second later fails.
void defer_interrupts();
bool interrupted();

/// Enough threads to decode ahead of the tracker, and few enough to keep their buffers small.
int decoder_count();

}  // namespace kcf::apps
