#pragma once

#include <cstdarg>
#include <functional>

namespace kcf::io::ffmpeg {

/// Keeps this thread's calls of FFmpeg out of its log, whose lines quote addresses. FFmpeg has one
/// log for a process, so what other code in it logs goes on to FFmpeg's own printer.
class Quiet {
 public:
  /// Some demuxers tell of damage only there. `on_error` gets the context of each error.
  explicit Quiet(std::function<void(void*)> on_error = {});
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();

  /// A codec also logs from threads of its own. Its `log_level_offset` puts that below any level.
  static constexpr int kCodecOffset = 128;

 private:
  static void log(void* context, int level, const char* format, va_list arguments);

  std::function<void(void*)> on_error_;
  const Quiet* outer_;
};

}  // namespace kcf::io::ffmpeg
