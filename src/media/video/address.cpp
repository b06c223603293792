#include "media/video/address.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "core/text.hpp"

namespace kcf::io {
namespace {

constexpr std::string_view kSeparator = "://";
constexpr std::size_t kNowhere = std::string_view::npos;

bool is_letter_or_digit(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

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

}  // namespace kcf::io
