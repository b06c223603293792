#pragma once

#include "apps/kcf_vot/settings.hpp"

// The four things that kcf_vot can do. Each has a file of its own.

namespace kcf::apps {

/// Tracks the folder, video or camera that the command line names.
void track(const Settings& settings);

/// Tracks the built-in scene, and draws the result.
void run_demo(const Settings& settings);

/// Answers a TraX client until it quits.
void serve_trax(const Settings& settings);

/// Whether the VOT toolkit has put the files of its folder protocol in the working folder.
bool has_folder_queries();
void answer_folder_queries(const Settings& settings);

}  // namespace kcf::apps
