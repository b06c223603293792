#include "media/ffmpeg/log.hpp"

extern "C" {
#include <libavutil/log.h>
}

#include <mutex>
#include <utility>

namespace kcf::io::ffmpeg {
namespace {

thread_local const Quiet* innermost = nullptr;

}  // namespace

Quiet::Quiet(std::function<void(void*)> on_error)
    : on_error_(std::move(on_error)), outer_(std::exchange(innermost, this)) {
  static std::once_flag installed;
  std::call_once(installed, av_log_set_callback, log);
}

Quiet::~Quiet() { innermost = outer_; }

void Quiet::log(void* context, int level, const char* format, va_list arguments) {
  if (innermost == nullptr) return av_log_default_callback(context, level, format, arguments);
  if (level <= AV_LOG_ERROR && innermost->on_error_) innermost->on_error_(context);
}

}  // namespace kcf::io::ffmpeg
