#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kcf::apps {

/// The words of a command line after the program's or subcommand's name.
using Arguments = std::vector<std::string>;

/// Runs `body` as a program's `main`: prints what it throws, and returns the exit code that
/// `kExitCodesHelp` lists. `InvalidArgument` is misuse, and `DataError` is bad data.
int run_program(int argc, char** argv, void (*body)(const Arguments&));

constexpr std::string_view kExitCodesHelp =
    "Exit codes: 0 done, 1 bad data or a failed write, 2 misuse, 3 the back end, display or\n"
    "camera is unavailable, 130 interrupted.\n";

/// Thrown to end the program with success, once help was printed.
struct Finished {};

/// Call it before opening so many inputs at once, which each keep `files_each` files open.
/// @throws InvalidArgument past the limit on inputs, or the system's on open files.
void check_input_count(std::size_t inputs, std::size_t files_each);

/// Writes to standard output at once.
/// @throws DataError if the disk is full or the pipe is closed.
void print(std::string_view message);

/// Writes a line to standard error, after the program's name and without the passwords of URLs.
/// Any thread may call it.
void warn(std::string_view message);

/// From now on Ctrl-C, SIGTERM and a hang-up only make `interrupted` true, so that the work can
/// wind up. A read or write that is still waiting a second later fails.
void defer_interrupts();
bool interrupted();

}  // namespace kcf::apps
