#include "media/ffmpeg/log.hpp"

extern "C" {
#include <libavutil/log.h>
}

#include <array>
#include <cstdio>
#include <mutex>
#include <utility>

namespace kcf::io::ffmpeg {
namespace {

thread_local const Quiet* innermost = nullptr;

}  // namespace

Quiet::Quiet(std::function<void(const LogLine&)> listen)
    : listen_(std::move(listen)), outer_(std::exchange(innermost, this)) {
  static std::once_flag installed;
  std::call_once(installed, av_log_set_callback, log);
}

Quiet::~Quiet() { innermost = outer_; }

void Quiet::log(void* context, int level, const char* format, va_list arguments) {
  if (innermost == nullptr) return av_log_default_callback(context, level, format, arguments);
  if (!innermost->listen_) return;
  if (level > AV_LOG_DEBUG) return innermost->listen_({context, false, format});
  std::array<char, 256> words{};
  std::vsnprintf(words.data(), words.size(), format, arguments);
  innermost->listen_({context, level <= AV_LOG_ERROR, words.data()});
}

}  // namespace kcf::io::ffmpeg
