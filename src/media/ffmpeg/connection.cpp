#include "media/ffmpeg/connection.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "files/guard.hpp"

namespace kcf::io::ffmpeg {
namespace {

using namespace std::chrono_literals;
using Kind = VideoInput::Kind;

constexpr auto kOpenPatience = 10s;

constexpr const char* kUntrusted =
    "its certificate is not for this host, or from no known authority; --ca-file names another";
constexpr const char* kUncheckable =
    "it leads to TLS by way of DASH, ffconcat or RTSP, where FFmpeg checks no certificate";
constexpr const char* kAnyHost =
    "this FFmpeg is built with OpenSSL, and would take any host's certificate for this one's; use "
    "one with GnuTLS, or name the server's own certificate with --ca-file";

bool contains(std::string_view words, std::string_view part) {
  return words.find(part) != std::string_view::npos;
}

bool is_from_tls(const LogLine& line) {
  const AVClass* kind = line.context != nullptr ? *static_cast<AVClass**>(line.context) : nullptr;
  return kind != nullptr && kind->item_name != nullptr &&
         kind->item_name(line.context) == std::string_view("tls");
}

/// With OpenSSL, FFmpeg compares a certificate with the host from version 8 on, and only with a
/// name.
bool checks_host_of(const char* url) {
  constexpr unsigned kVersion8 = AV_VERSION_INT(62, 3, 100);
  if (!contains(avformat_configuration(), "--enable-openssl")) return true;
  std::array<char, 1024> host{};
  av_url_split(nullptr, 0, nullptr, 0, host.data(), host.size(), nullptr, nullptr, 0, url);
  const bool is_number = contains(host.data(), ":") || ::inet_aton(host.data(), nullptr) != 0;
  return avformat_version() >= kVersion8 && !is_number;
}

/// The file of the system's authorities, or null to leave them to the TLS library. The wheel's is
/// Debian's build, which knows only Debian's place.
const char* system_authorities() {
  if (::access("/etc/ssl/certs/ca-certificates.crt", F_OK) == 0) return nullptr;
  for (const char* file : {"/etc/pki/tls/certs/ca-bundle.crt",                   // RHEL
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora
                           "/etc/ssl/ca-bundle.pem"}) {                          // SUSE
    if (::access(file, R_OK) == 0) return file;
  }
  return nullptr;
}

std::string shown_part(std::string_view url) {
  return text("its part ", without_password(url.substr(url.starts_with("file:") ? 5 : 0)));
}

}  // namespace

Connection::Connection(const VideoInput& input) : input_(input) {
  allow(kOpenPatience);
  check(listening([&] { return open(); }));
}

void Connection::allow(Clock::duration silence) {
  if (input_.kind != Kind::file) deadline_ = Clock::now() + silence;
}

int Connection::probe() {
  return listening([&] { return avformat_find_stream_info(context_.get(), nullptr); });
}

int Connection::read(AVPacket& packet) {
  return listening([&] {
    for (; should_stop(this) == 0; std::this_thread::sleep_for(1ms)) {
      const int code = av_read_frame(context_.get(), &packet);
      if (code == AVERROR_EOF && signs_.in_chunks && !is_in_segments()) avio_r8(context_->pb);
      if (code != AVERROR(EAGAIN)) return code;
    }
    return AVERROR_EXIT;
  });
}

// Some demuxers take a failed read for the end of the input.
template <typename Call>
int Connection::listening(const Call& call) {
  const Quiet quiet([this](const LogLine& line) { hear(line); });
  const int code = call();
  if (refusal_) std::rethrow_exception(refusal_);
  if (distrust_ != nullptr) fail(distrust_);
  if (code < 0 && Clock::now() > deadline_) fail("it does not answer");
  const bool is_plain_end = context_ && code == AVERROR_EOF;
  if (code < 0 && !is_plain_end && !signs_.lost_part.empty()) fail(signs_.lost_part);
  return code;
}

// Demuxers skip damage, or end at a cut, and tell only the log. So does HTTP of its chunks.
void Connection::hear(const LogLine& line) {
  constexpr std::size_t kMostBreaks = 100'000;
  const std::string_view words = line.words;
  const std::int64_t position = context_ && context_->pb != nullptr ? avio_tell(context_->pb) : 0;
  const bool is_own = context_ && line.context == context_.get();
  const bool skips = words.starts_with("syncing from");  // as NUT's says it
  if (is_own && (line.is_error || skips) && !signs_.first_error) signs_.first_error = position;
  if (line.is_error) {
    if (is_from_tls(line) && contains(words, "certificate")) distrust_ = kUntrusted;
    if (contains(words, "'tls' on blacklist")) distrust_ = bars_tls_ ? kAnyHost : kUncheckable;
    signs_.has_cut_part |=
        !is_own && (contains(words, "partial file") || contains(words, "File ended prematurely"));
  }
  // A recorder may count from 0 in each segment.
  const bool has_jumped = words.starts_with("Continuity check failed");
  if (has_jumped && words.ends_with(" got 0\n")) {
    signs_.has_restarted |= contains(words, " pid 0 ") || contains(words, " pid 17 ");
  } else if ((has_jumped || words.starts_with("Failed to open fragment")) &&
             signs_.breaks.size() < kMostBreaks) {
    signs_.breaks.insert(position);
  }
  signs_.lost_playlist |= words.starts_with("Failed to reload playlist");
  signs_.in_chunks |= words.starts_with("Chunked encoding data size");
  signs_.had_last_chunk |= words.starts_with("Last chunk received");
}

int Connection::open() {
  std::string address = input_.address;
  const AVInputFormat* format = nullptr;
  Dictionary options;
  // Through `open_part`, each part of HLS is seen, and has its certificate checked.
  options.set("http_persistent", "0");
  options.set("http_multiple", "0");
  if (input_.kind == Kind::file) {
    address = file_address(address);
    options.set("flv_full_metadata", "1");  // which has the file's size
    options.set("live_start_index", "0");   // of a playlist whose recording was cut off
  } else if (input_.kind == Kind::camera) {
    format = av_find_input_format("v4l2");
    if (format == nullptr) fail("this FFmpeg has no V4L2");
    options.set("fflags", "nonblock");
  } else {
    options.set("rtsp_flags", "prefer_tcp");
    options.set("allowed_media_types", "video");
    options.set("fpsprobesize", "0");  // which would hold the first frames back
    options.set("max_reload", "1000");
  }
  if (address.starts_with("rtsps:")) {
    Dictionary trust;
    ask_for_trust(address.c_str(), trust.get());
    if (const int code = relay_.connect(address, trust.get()); code < 0) return code;
    options.set("rtsp_transport", "tcp");
  }
  if (input_.is_pipe) {
    pipe_ = Descriptor(::open(input_.address.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (pipe_.get() < 0) return AVERROR(errno);
    pipe_io_ = new_io(this, false);
    pipe_io_->read_packet = read_pipe;
    options.set("protocol_whitelist", "file,crypto,data");  // as for any file
  }
  AVFormatContext* context = allocated(avformat_alloc_context());
  context->opaque = this;
  context->interrupt_callback = {should_stop, this};
  context->pb = pipe_io_.get();
  context->io_open = open_part;
  context->io_close2 = close_part;
  // For all that goes around `open_part`. A local file can lead to no server.
  if (input_.kind == Kind::url) context->protocol_blacklist = av_strdup("tls");
  const int code = avformat_open_input(&context, address.c_str(), format, options.get());
  context_.reset(context);
  return code;
}

void Connection::ask_for_trust(const char* url, AVDictionary** options) const {
  bars_tls_ = input_.ca_file.empty() && !checks_host_of(url);
  if (bars_tls_) check(av_dict_set(options, "protocol_blacklist", "tls", 0));
  check(av_dict_set(options, "tls_verify", "1", 0));
  const char* authorities = input_.ca_file.empty() ? system_authorities() : input_.ca_file.c_str();
  if (authorities != nullptr) check(av_dict_set(options, "ca_file", authorities, 0));
}

int Connection::open_trusted(const AVFormatContext& context, AVIOContext** io, const char* url,
                             int flags, AVDictionary** options) const {
  Dictionary own;
  if (options == nullptr) options = own.get();
  ask_for_trust(url, options);
  check(av_dict_set(options, "protocol_whitelist", context.protocol_whitelist, 0));
  const int code = avio_open2(io, url, flags, &context.interrupt_callback, options);
  // FFmpeg 5 would never free this copy. The protocol goes by its own.
  if (code >= 0) av_freep(static_cast<void*>(&(*io)->protocol_blacklist));
  return code;
}

IoPointer Connection::open_again(const std::string& url) const {
  AVIOContext* io = nullptr;
  open_trusted(*context_, &io, url.c_str(), AVIO_FLAG_READ, nullptr);
  return IoPointer(io);
}

int Connection::should_stop(void* connection) {
  const auto& self = *static_cast<const Connection*>(connection);
  const bool cancelled = self.input_.cancelled && self.input_.cancelled();
  return cancelled || Clock::now() > self.deadline_ ? 1 : 0;
}

// A live playlist may start with any of its parts.
bool Connection::needs_every_part(const AVFormatContext& context) const {
  return !input_.ignore_damage && context.iformat != nullptr &&
         context.iformat->name == std::string_view("hls") &&
         (input_.kind == Kind::file || context.duration > 0 || context_ != nullptr);
}

void Connection::note_part(std::string_view url) {
  constexpr std::size_t kKeptParts = 64;  // more than FFmpeg reads ahead
  if (contains(url, ".m3u8")) {
    signs_.playlist = url;
    ++signs_.playlists;
  } else {
    if (signs_.latest_parts.size() == kKeptParts) signs_.latest_parts.pop_front();
    signs_.latest_parts.emplace_back(url);
    ++signs_.parts;
  }
  part_ = url;
}

// FFmpeg goes on after a part that is lost. Here the later ones fail too, which ends the input
// after the last frame whose number is known.
int Connection::open_part(AVFormatContext* context, AVIOContext** io, const char* url, int flags,
                          AVDictionary** options) {
  auto& self = *static_cast<Connection*>(context->opaque);
  if (!self.signs_.lost_part.empty()) return AVERROR(EIO);
  try {
    if (std::string_view(url).starts_with("file:")) note_input(url + 5);
    const int code = self.open_trusted(*context, io, url, flags, options);
    self.note_part(url);
    const bool may_lack = contains(url, ".m3u8") || contains(url, ".vtt");  // other renditions
    if (code < 0 && self.needs_every_part(*context) && !may_lack) {
      self.signs_.lost_part = text(shown_part(url), " is lost: ", error_text(code));
    }
    return code;
  } catch (...) {
    self.refusal_ = std::current_exception();
    return AVERROR_EXIT;
  }
}

int Connection::close_part(AVFormatContext* context, AVIOContext* io) {
  auto& self = *static_cast<Connection*>(context->opaque);
  // A server may send a part without its length, which FFmpeg takes for one that is cut.
  const bool is_cut = io != nullptr && io->eof_reached != 0 &&
                      (avio_tell(io) == 0 || (io->error < 0 && avio_tell(io) < avio_size(io)));
  if (is_cut && self.needs_every_part(*context) && self.signs_.lost_part.empty()) {
    self.signs_.lost_part = text(shown_part(self.part_), " is empty or cut short");
  }
  constexpr int kTransportPacket = 188;
  if (io != nullptr && io->eof_reached != 0 && contains(self.part_, ".ts")) {
    self.signs_.ends_in_a_packet = avio_tell(io) % kTransportPacket != 0;
  }
  return avio_close(io);
}

// FFmpeg's own reading of a pipe cannot be cancelled.
int Connection::read_pipe(void* connection, std::uint8_t* bytes, int size) {
  constexpr int kWaitMilliseconds = 50;
  pollfd pipe{static_cast<Connection*>(connection)->pipe_.get(), POLLIN, 0};
  while (should_stop(connection) == 0) {
    if (::poll(&pipe, 1, kWaitMilliseconds) <= 0) continue;
    const auto count = static_cast<int>(::read(pipe.fd, bytes, size));
    if (count >= 0) return count > 0 ? count : AVERROR_EOF;
    if (errno != EAGAIN && errno != EINTR) return AVERROR(errno);
  }
  return AVERROR_EXIT;
}

}  // namespace kcf::io::ffmpeg
