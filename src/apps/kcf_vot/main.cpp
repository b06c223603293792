#include "apps/kcf_vot/modes.hpp"

namespace kcf::apps {
namespace {

void choose_mode(const Arguments& arguments) {
  const Settings settings = parse_settings(arguments);
  if (!settings.demo_picture.empty()) return run_demo(settings);
  if (settings.trax_version) return serve_trax(settings);
  if (settings.inputs.empty() && has_folder_queries()) return answer_folder_queries(settings);
  track(settings);
}

}  // namespace
}  // namespace kcf::apps

int main(int argc, char** argv) {
  return kcf::apps::run_program(argc, argv, kcf::apps::choose_mode);
}
