#pragma once

#include <cstdarg>
#include <functional>
#include <string_view>

namespace kcf::io::ffmpeg {

struct LogLine {
  void* context;
  bool is_error;
  std::string_view words;  ///< Those of the trace level lack their values.
};

/// Keeps this thread's calls of FFmpeg out of its log, whose lines quote addresses. FFmpeg has one
/// log for a process, so what other code in it logs goes on to FFmpeg's own printer.
class Quiet {
 public:
  /// FFmpeg tells of some things only there. `listen` gets each line, and must not throw.
  explicit Quiet(std::function<void(const LogLine&)> listen = {});
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();

  /// A codec also logs from threads of its own. Its `log_level_offset` puts that below any level.
  static constexpr int kCodecOffset = 128;

 private:
  static void log(void* context, int level, const char* format, va_list arguments);

  std::function<void(const LogLine&)> listen_;
  const Quiet* outer_;
};

}  // namespace kcf::io::ffmpeg
