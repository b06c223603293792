#pragma once

#include <atomic>
#include <string>
#include <thread>

#include "files/file.hpp"
#include "media/ffmpeg/handles.hpp"

namespace kcf::io::ffmpeg {

/// RTSP over TLS. Before version 8, FFmpeg's client cannot be made to check a certificate. So this
/// holds a connection that is checked, and the client speaks to it on the loopback interface.
class TlsRelay {
 public:
  /// `waiting` ends the wait for the server.
  explicit TlsRelay(AVIOInterruptCB waiting) : waiting_(waiting) {}
  TlsRelay(const TlsRelay&) = delete;
  TlsRelay& operator=(const TlsRelay&) = delete;
  ~TlsRelay();

  /// Connects with TLS's `options`, and turns `url` into the one to open. Returns FFmpeg's code.
  int connect(std::string& url, AVDictionary** options);

 private:
  static int should_stop(void* relay);
  void run() noexcept;
  bool to_server(int client);
  int to_client(int client);

  AVIOInterruptCB waiting_;
  IoPointer server_;
  Descriptor listener_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace kcf::io::ffmpeg
