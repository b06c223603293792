#pragma once

#include <filesystem>
#include <memory>

#include "apps/kcf_vot/settings.hpp"
#include "datasets/sequence.hpp"
#include "media/footage.hpp"

namespace kcf::apps {

/// The frames and targets that kcf_vot's arguments name, and where its results go.
class Input {
 public:
  /// @throws InvalidArgument if the arguments name nothing to track, or an output is an input.
  explicit Input(const Settings& settings);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  io::Footage& footage() { return *footage_; }
  const std::vector<io::Target>& targets() const { return sequence_.targets; }
  bool labelled() const { return sequence_.labelled; }
  const std::filesystem::path& output() const { return output_; }

 private:
  void open_sequence(const Settings& settings, io::SequenceFiles files);
  void open_stream(const Settings& settings, const std::string& name);
  void check_targets(const Settings& settings) const;

  std::filesystem::path output_;
  io::Sequence sequence_;
  std::unique_ptr<io::Footage> footage_;
};

}  // namespace kcf::apps
