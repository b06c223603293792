#include "apps/kcf/cascade_flags.hpp"

#include "core/text.hpp"
#include "files/data_error.hpp"

namespace kcf::apps {

void add_cascade_flags(CommandLine& line, CascadeOptions& options) {
  line.value("min-scale", "S", text("the smallest window, times the model's; ", options.min_scale),
             [&](const auto& s) { options.min_scale = parse_number(s, 1.0 / 256, 256); });
  line.value("max-scale", "S", text("the largest window, times the model's; ", options.max_scale),
             [&](const auto& s) { options.max_scale = parse_number(s, 1.0 / 256, 256); });
  line.value("scales", "N", text("how many sizes to try; ", options.scales),
             [&](const auto& n) { options.scales = parse_integer(n, 1, 256); });
  line.value("max-overlap", "F",
             text("a box goes if a better one overlaps it by more; ", options.max_overlap),
             [&](const auto& f) { options.max_overlap = parse_number(f, 0, 1); });
}

CascadeModel load_model(const std::string& path) {
  try {
    return CascadeModel::load(path);
  } catch (const InvalidArgument& error) {
    io::fail(error.what());  // bad data, not misuse
  }
}

}  // namespace kcf::apps
