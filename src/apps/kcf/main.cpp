#include <array>
#include <string>

#include "apps/command_line.hpp"
#include "apps/kcf/subcommands.hpp"
#include "core/text.hpp"
#include "files/lines.hpp"

namespace kcf::apps {
namespace {

struct Subcommand {
  const char* name;
  const char* summary;
  void (*run)(const Arguments&);
};

constexpr std::array kSubcommands{
    Subcommand{"info", "list the back ends, and say why any cannot run", run_info},
    Subcommand{"eval", "score trackers on a data set", run_eval},
    Subcommand{"fill", "label every frame, given boxes on a few", run_fill},
    Subcommand{"mot", "track everything that a detector sees", run_mot},
    Subcommand{"detect", "find objects in images or video, with an ONNX model or a cascade",
               run_detect},
    Subcommand{"flow", "compute the optical flow between two images", run_flow},
    Subcommand{"match", "draw the features that two images share", run_match},
};

std::string introduction() {
  std::string help =
      "Examples:\n"
      "  kcf info\n"
      "  kcf eval OTB100 --preset standard,accurate --html report.html\n"
      "  kcf eval --help\n"
      "\n"
      "Usage: kcf COMMAND [ARGUMENTS]. To track one sequence or video, use kcf_vot.\n"
      "\n"
      "Commands:\n";
  for (const Subcommand& command : kSubcommands) {
    std::string name = command.name;
    name.resize(8, ' ');
    help += text("  ", name, command.summary, "\n");
  }
  return help;
}

void dispatch(const Arguments& arguments) {
  for (const Subcommand& command : kSubcommands) {
    if (!arguments.empty() && arguments[0] == command.name) {
      return command.run({arguments.begin() + 1, arguments.end()});
    }
  }
  require(!arguments.empty(), "a command is needed\n\n", introduction());
  CommandLine("kcf", introduction()).parse({arguments[0]});
  throw InvalidArgument(text("unknown command ", io::excerpt(arguments[0]), "; see kcf --help"));
}

}  // namespace
}  // namespace kcf::apps

int main(int argc, char** argv) { return kcf::apps::run_program(argc, argv, kcf::apps::dispatch); }
