#pragma once

#include "apps/command_line.hpp"
#include "core/text.hpp"
#include "kcf/backend.hpp"

// What the subcommands of the vision operators share.

namespace kcf::apps {

/// `backend` must stay in place until `line` has parsed.
inline void add_backend_flag(CommandLine& line, Backend& backend) {
  line.value("backend", "NAME", "cpu (the default), cuda or automatic",
             [&backend](const auto& name) { backend = parse_backend(name); });
}

}  // namespace kcf::apps
