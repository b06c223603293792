#include "datasets/trax.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "datasets/tables/cells.hpp"
#include "files/data_error.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"

namespace kcf::io {
namespace {

constexpr std::string_view kPrefix = "@@TRAX:";
constexpr const char* kPeer = "the TraX client";

// Removes the token at the start of `rest`, and returns it without quotes and escapes.
std::string take_token(std::string_view& rest) {
  const bool quoted = rest.starts_with('"');
  std::string token;
  std::size_t i = quoted ? 1 : 0;
  for (; i < rest.size() && rest[i] != (quoted ? '"' : ' '); ++i) {
    const bool escaped = rest[i] == '\\';
    if (escaped && ++i == rest.size()) fail("a TraX message ends in a backslash");
    token += escaped && rest[i] == 'n' ? '\n' : rest[i];
  }
  if (quoted && i++ == rest.size()) fail("a TraX message lacks a closing quote");
  if (i < rest.size() && rest[i] != ' ') fail("a TraX message lacks a space after a closing quote");
  rest.remove_prefix(std::min(rest.find_first_not_of(' ', i), rest.size()));
  return token;
}

bool is_key(std::string_view word) {
  constexpr std::size_t kLongestKey = 64;
  return !word.empty() && word.size() <= kLongestKey &&
         std::all_of(word.begin(), word.end(),
                     [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '_'; });
}

void append_token(std::string_view token, std::string& line) {
  line += " \"";
  for (const char c : to_ascii(token)) {
    if (c == '"' || c == '\\' || c == '\n') line += '\\';
    line += c == '\n' ? 'n' : c;
  }
  line += '"';
}

std::optional<int> number_in_environment(const char* variable) {
  const char* word = std::getenv(variable);
  if (word == nullptr || *word == '\0') return std::nullopt;
  const double value = to_number(word).value_or(-1);
  require(value >= 0 && value <= 65535 && value == static_cast<int>(value), variable,
          " must be a whole number in 0..65535, got ", to_ascii(excerpt(word)));
  return static_cast<int>(value);
}

// The client may start to listen only after it has started us.
Descriptor connect_to_loopback(int port) {
  constexpr int kAttempts = 100;
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  for (int attempt = 1;; ++attempt) {
    Descriptor peer(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (::connect(peer.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) {
      const int on = 1;
      ::setsockopt(peer.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      return peer;
    }
    const int error = errno;
    if (attempt == kAttempts) fail_on_file("connect to", text("TRAX_SOCKET=", port), error);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace

std::optional<TraxMessage> parse_trax(std::string_view line) {
  if (!line.starts_with(kPrefix)) return std::nullopt;
  line.remove_prefix(kPrefix.size());
  if (line.ends_with('\r')) line.remove_suffix(1);
  TraxMessage message;
  message.name = lower_case(take_token(line));
  while (!line.empty()) {
    std::string token = take_token(line);
    const std::size_t equals = token.find('=');
    if (equals != std::string::npos && is_key(std::string_view(token).substr(0, equals))) {
      message.properties[token.substr(0, equals)] = token.substr(equals + 1);
    } else {
      message.arguments.push_back(std::move(token));
    }
  }
  return message;
}

std::string format_trax(const TraxMessage& message) {
  std::string line = std::string(kPrefix) + message.name;
  for (const std::string& argument : message.arguments) append_token(argument, line);
  for (const auto& [key, value] : message.properties) append_token(text(key, "=", value), line);
  return line + "\n";
}

std::string to_ascii(std::string_view words) {
  std::string ascii(words);
  std::replace_if(
      ascii.begin(), ascii.end(), [](unsigned char c) { return c > 126 || (c < 32 && c != '\n'); },
      '?');
  return ascii;
}

std::string trax_image_path(std::string_view argument) {
  for (const std::string_view scheme : {"file://", "file:"}) {
    if (argument.starts_with(scheme)) return std::string(argument.substr(scheme.size()));
  }
  if (argument.starts_with("image:") || argument.starts_with("data:") ||
      argument.find("://") != std::string_view::npos) {
    fail("images must come as paths, got ", excerpt(argument));
  }
  return std::string(argument);
}

TraxChannel::TraxChannel() {
  if (const std::optional<int> port = number_in_environment("TRAX_SOCKET")) {
    socket_ = connect_to_loopback(*port);
    in_ = out_ = socket_.get();
  } else {
    in_ = number_in_environment("TRAX_IN").value_or(STDIN_FILENO);
    out_ = number_in_environment("TRAX_OUT").value_or(STDOUT_FILENO);
  }
}

std::optional<TraxMessage> TraxChannel::receive() {
  for (std::string line; read_line(line);) {
    if (std::optional<TraxMessage> message = parse_trax(line)) return message;
  }
  return std::nullopt;
}

bool TraxChannel::is_terminal() const { return ::isatty(in_) != 0; }

void TraxChannel::send(const TraxMessage& message) const {
  write_all(out_, format_trax(message), kPeer);
}

bool TraxChannel::read_line(std::string& line) {
  std::size_t end = unread_.find('\n');
  while (end == std::string::npos && unread_.size() <= kMaxLineBytes) {
    std::array<char, 4096> bytes;
    const std::size_t count = read_some(in_, bytes.data(), bytes.size(), kPeer);
    if (count == 0 && unread_.empty()) return false;
    const std::size_t searched = unread_.size();
    unread_ += count > 0 ? std::string_view(bytes.data(), count) : "\n";
    end = unread_.find('\n', searched);
  }
  if (end > kMaxLineBytes) {
    fail("a TraX message is longer than the limit of ", kMaxLineBytes / kMebibyte, " MiB");
  }
  line.assign(unread_, 0, end);
  unread_.erase(0, end + 1);
  return true;
}

}  // namespace kcf::io
