#include "media/ffmpeg/tls_relay.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace kcf::io::ffmpeg {
namespace {

constexpr int kUsualPort = 322;

/// FFmpeg hides the server's socket, so that is looked at between waits for the client's.
constexpr int kWaitMilliseconds = 5;

using Bytes = std::array<std::uint8_t, 1 << 14>;

bool is_ready(int socket, short event, int milliseconds = kWaitMilliseconds) {
  pollfd one{socket, event, 0};
  return ::poll(&one, 1, milliseconds) > 0;
}

}  // namespace

TlsRelay::~TlsRelay() {
  stopping_ = true;
  if (thread_.joinable()) thread_.join();
}

int TlsRelay::should_stop(void* relay) {
  const auto& self = *static_cast<const TlsRelay*>(relay);
  return self.stopping_ ? 1 : self.server_ ? 0 : self.waiting_.callback(self.waiting_.opaque);
}

int TlsRelay::connect(std::string& url, AVDictionary** options) {
  std::array<char, 1024> user{};
  std::array<char, 1024> host{};
  std::array<char, 4096> path{};
  int port = -1;
  av_url_split(nullptr, 0, user.data(), user.size(), host.data(), host.size(), &port, path.data(),
               path.size(), url.c_str());
  const bool is_ipv6 = std::strchr(host.data(), ':') != nullptr;
  const std::string remote = text("tls://", is_ipv6 ? "[" : "", host.data(), is_ipv6 ? "]:" : ":",
                                  port < 0 ? kUsualPort : port);
  const AVIOInterruptCB stop{should_stop, this};
  AVIOContext* server = nullptr;
  const int code = avio_open2(&server, remote.c_str(), AVIO_FLAG_READ_WRITE | AVIO_FLAG_NONBLOCK,
                              &stop, options);
  if (code < 0) return code;
  server_.reset(server);

  sockaddr_in local{};
  local.sin_family = AF_INET;
  local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* address = reinterpret_cast<sockaddr*>(&local);
  socklen_t size = sizeof local;
  listener_ = Descriptor(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (::bind(listener_.get(), address, size) != 0 || ::listen(listener_.get(), 1) != 0 ||
      ::getsockname(listener_.get(), address, &size) != 0) {
    return AVERROR(errno);
  }
  url = text("rtsp://", user.data(), user[0] != '\0' ? "@" : "",
             "127.0.0.1:", ntohs(local.sin_port), path.data());
  thread_ = std::thread([this] { run(); });
  return 0;
}

void TlsRelay::run() noexcept {
  const Quiet quiet;
  while (!stopping_ && !is_ready(listener_.get(), POLLIN)) {
  }
  const Descriptor client(
      ::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  for (int passed = 0; client.get() >= 0 && passed >= 0; passed = to_client(client.get())) {
    const bool speaks = is_ready(client.get(), POLLIN, passed > 0 ? 0 : kWaitMilliseconds);
    if (stopping_ || (speaks && !to_server(client.get()))) return;
  }
}

/// False once either side has left.
bool TlsRelay::to_server(int client) {
  Bytes bytes;
  const auto count = static_cast<int>(::recv(client, bytes.data(), bytes.size(), 0));
  for (int sent = 0; sent < count;) {
    const int code = server_->write_packet(server_->opaque, &bytes[sent], count - sent);
    if (code < 0 && code != AVERROR(EAGAIN)) return false;
    if (code < 0) ::poll(nullptr, 0, kWaitMilliseconds);
    sent += std::max(code, 0);
  }
  return count > 0;
}

/// The number of bytes, or less than 0 once either side has left.
int TlsRelay::to_client(int client) {
  Bytes bytes;
  const int count = server_->read_packet(server_->opaque, bytes.data(), bytes.size());
  for (int sent = 0; sent < count && !stopping_;) {
    if (!is_ready(client, POLLOUT)) continue;
    const auto part = static_cast<int>(::send(client, &bytes[sent], count - sent, MSG_NOSIGNAL));
    if (part < 0) return part;
    sent += part;
  }
  return count == AVERROR(EAGAIN) ? 0 : count;
}

}  // namespace kcf::io::ffmpeg
