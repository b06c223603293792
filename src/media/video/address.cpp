#include "media/video/address.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "core/text.hpp"
#include "files/lines.hpp"

namespace kcf::io {
namespace {

constexpr std::string_view kSeparator = "://";
constexpr std::string_view kHidden = "***";
constexpr std::size_t kNowhere = std::string_view::npos;

bool is_letter_or_digit(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

bool is_secret(std::string_view key) {
  constexpr std::array kParts{"pass", "pw", "secret", "token", "key", "auth", "sig", "cred"};
  const std::string lower = lower_case(key);
  return lower == "p" || std::ranges::any_of(kParts, [&](const char* part) {
           return lower.find(part) != kNowhere;
         });
}

// Some cameras take their parameters in the path.
std::string without_secret_values(std::string url) {
  for (std::size_t equals = 0; (equals = url.find('=', equals + 1)) != kNowhere;) {
    const std::size_t key = url.find_last_of("/?&;=", equals - 1) + 1;
    if (!is_secret(std::string_view(url).substr(key, equals - key))) continue;
    url.replace(equals + 1, url.find('&', equals) - equals - 1, kHidden);
  }
  return url;
}

}  // namespace

bool is_url(std::string_view word) {
  const std::size_t end = word.find(kSeparator);
  return end != kNowhere && end > 0 && std::ranges::all_of(word.substr(0, end), is_letter_or_digit);
}

void check_scheme(std::string_view url) {
  constexpr std::array kSchemes{"rtsp", "rtsps", "http", "https", "srt",
                                "rtmp", "rtmps", "rtp",  "udp",   "tcp"};
  parse_name<int>(url.substr(0, url.find(kSeparator)), kSchemes, "kind of URL");
}

std::optional<std::string> camera_device(const std::string& word) {
  if (word.starts_with("/dev/video") || word.starts_with("/dev/v4l/")) return word;
  std::error_code ignored;
  if (word.empty() || word.find_first_not_of("0123456789") != kNowhere ||
      std::filesystem::exists(word, ignored)) {
    return std::nullopt;
  }
  return "/dev/video" + word.substr(std::min(word.find_first_not_of('0'), word.size() - 1));
}

// People type passwords with / and @ in them as they are, so the last @ ends one.
std::string without_password(std::string_view url) {
  std::string shown(url);
  if (const std::size_t scheme = url.find(kSeparator); scheme != kNowhere) {
    const std::size_t colon = url.find(':', scheme + kSeparator.size());
    const std::size_t at = url.rfind('@');
    if (at != kNowhere && colon < at) {
      // That @ may be a parameter's, whose name goes with the password.
      const std::string rest = without_secret_values(shown);
      if (rest.find('@') == kNowhere) return shown.substr(0, colon + 1).append(kHidden);
      shown = rest;
      shown.replace(colon + 1, shown.rfind('@') - colon - 1, kHidden);
    }
  }
  return without_secret_values(shown);
}

std::string without_passwords(std::string_view message) {
  std::string shown;
  for (std::size_t start = 0; (start = message.find(kSeparator)) != kNowhere;) {
    const std::string_view rest =
        message.substr(start, message.find_first_of(" \n", start) - start);
    const std::string_view url = rest.substr(0, rest.find_last_not_of(":;,'") + 1);
    shown.append(message.substr(0, start)).append(without_password(url));
    message.remove_prefix(start + url.size());
  }
  return shown.append(message);
}

std::string url_location(std::string_view url) {
  std::string location = without_password(url).substr(url.find(kSeparator) + kSeparator.size());
  location.erase(0, location.rfind('@') + 1);
  return location.substr(0, location.find_first_of("?#"));
}

}  // namespace kcf::io
