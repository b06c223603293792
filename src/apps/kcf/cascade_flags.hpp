#pragma once

#include <string>

#include "apps/command_line.hpp"
#include "kcf/soft_cascade.hpp"

// What the subcommands that run a cascade share.

namespace kcf::apps {

/// The flags for the scales and for suppression. `options` must stay in place until `line` has
/// parsed.
void add_cascade_flags(CommandLine& line, CascadeOptions& options);

/// @throws DataError if the file is not a model.
CascadeModel load_model(const std::string& path);

}  // namespace kcf::apps
