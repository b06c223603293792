#pragma once

#include <functional>
#include <vector>

#include "apps/command_line.hpp"
#include "kcf/options.hpp"

namespace kcf::apps {

/// `preset` must stay in place until `line` has parsed.
void add_preset_flag(CommandLine& line, Preset& preset);

/// The flags that change a preset's `Options`. They hold wherever `--preset` stands among them.
class TrackerFlags {
 public:
  /// This object must stay in place until `line` has parsed.
  void add_to(CommandLine& line);

  /// @throws InvalidArgument if the flags give wrong options.
  Options options(Preset preset) const;

  /// The flags that give `options`: the preset, and whatever differs from it.
  static std::vector<std::string> of(const Options& options);

 private:
  template <typename Member, typename Value>
  void set(Member Options::*member, const Value& value) {
    changes_.emplace_back([=](Options& options) { options.*member = value; });
  }

  std::vector<std::function<void(Options&)>> changes_;
};

}  // namespace kcf::apps
