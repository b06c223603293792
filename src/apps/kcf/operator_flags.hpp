#pragma once

#include <filesystem>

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

/// These outputs are images, and may replace those of an earlier run, which `OutputGuard` refuses.
inline void require_not_an_input(const std::filesystem::path& output, const Arguments& inputs) {
  std::error_code missing;
  for (const std::string& input : inputs) {
    require(!std::filesystem::equivalent(output, input, missing), "will not overwrite the input ",
            input, "; choose another output");
  }
}

}  // namespace kcf::apps
