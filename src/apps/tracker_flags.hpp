#pragma once

#include <functional>
#include <vector>

#include "apps/command_line.hpp"
#include "kcf/mot.hpp"

namespace kcf::apps {

/// `preset` must stay in place until `line` has parsed.
void add_preset_flag(CommandLine& line, Preset& preset);

/// A flag for each row of the table of options. They hold wherever `--preset` stands among them.
class TrackerFlags {
 public:
  /// Those of the filter, and those of `mot::Tracker` alone. This object must stay in place until
  /// `line` has parsed.
  void add_to(CommandLine& line);
  void add_track_flags_to(CommandLine& line) { add_rows(line, false); }

  /// @throws InvalidArgument if the flags give wrong options.
  mot::Options options(Preset preset) const;

  /// The flags that give `options`: the preset, and whatever differs from it.
  static std::vector<std::string> of(const mot::Options& options);

 private:
  void add_rows(CommandLine& line, bool of_filter);

  std::vector<std::function<void(mot::Options&)>> changes_;
};

}  // namespace kcf::apps
