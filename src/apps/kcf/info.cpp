#include <string>

#include "apps/command_line.hpp"
#include "apps/kcf/subcommands.hpp"
#include "core/text.hpp"
#include "io/media.hpp"
#include "kcf/backend.hpp"

namespace kcf::apps {

void run_info(const Arguments& arguments) {
  const CommandLine line("kcf info", "Examples:\n  kcf info\n");
  require(line.parse(arguments).empty(), "info takes no arguments");
  for (const Backend backend : available_backends()) print(text(to_string(backend), "\n"));
}

}  // namespace kcf::apps
