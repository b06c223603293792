#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "suite/street.hpp"
#include "tracking/swarm.hpp"

namespace kcf::benchmark {

/// The seconds of something, beside those of its peer or its floor.
struct Row {
  double seconds;
  std::string baseline;
  double baseline_seconds;
  std::string note{};
};

/// What all rows share. A CPU has one thread, and a GPU as many as it likes.
class Suite {
 public:
  /// It runs the rows whose names contain one of `filters`, or all if there are none.
  Suite(std::filesystem::path data, Backend backend, std::vector<std::string> filters);

  bool on_gpu() const { return on_gpu_; }
  Options options(Preset preset = Preset::standard) const;

  /// Where frames lie, unless a row says otherwise.
  Memory memory() const { return on_gpu_ ? Memory::device : Memory::host; }

  /// These are made on first use.
  const Street& street();
  const Footage& swarm();

  /// From the call to its return. On a CPU it is the processor's time, which other programs do not
  /// add to.
  template <typename Call>
  double time(const Call& call) const {
    return on_gpu_ ? seconds(call) : processor_seconds(call);
  }

  /// Prints what `measure()` returns, or its error, if that row is wanted.
  void row(const std::string& name, const std::function<Row()>& measure);

  bool has_failed() const { return has_failed_; }

 private:
  std::filesystem::path data_;
  Backend backend_;
  std::vector<std::string> filters_;
  bool has_failed_ = false;
  bool on_gpu_ = false;
  std::unique_ptr<Street> street_;
  std::unique_ptr<SwarmFootage> swarm_;
};

void measure_real(Suite& suite);
void measure_crowds(Suite& suite);
void measure_targets(Suite& suite);
void measure_saving(Suite& suite);
void measure_c(Suite& suite);

}  // namespace kcf::benchmark
