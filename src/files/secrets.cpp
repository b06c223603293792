#include "files/secrets.hpp"

#include <algorithm>
#include <cctype>

#include "core/text.hpp"

namespace kcf::io {
namespace {

constexpr std::string_view kSeparator = "://";
constexpr std::string_view kHidden = "***";
constexpr std::string_view kNumber = " (input ";
constexpr std::size_t kNowhere = std::string_view::npos;

/// Of what follows a URL's scheme.
struct Parts {
  bool has_user = false;
  std::string_view host{};  ///< With its port. Empty if it cannot be told.
  std::string_view mark{};  ///< That starts what is hidden after it, if anything is.
};

// People type passwords with /, ? and @ in them as they are, and paths may have an @ too.
Parts parts_of(std::string_view rest) {
  const std::size_t at = rest.rfind('@');
  const std::size_t end = std::min(rest.find_first_of("/?#"), rest.size());
  if (at != kNowhere && end < at) return {};
  const std::string_view host = rest.substr(at + 1, end - (at + 1));
  const auto is_of_a_host = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view(".-_:[]%").find(c) != kNowhere;
  };
  if (!std::ranges::all_of(host, is_of_a_host)) return {};
  // What stands for the port is a password if the @ after it was left out or cut off.
  const std::size_t colon = host.find(':', host.starts_with('[') ? host.find(']') : 0);
  if (colon != kNowhere && host.find_first_not_of("0123456789", colon + 1) != kNowhere) return {};
  return {at != kNowhere, host, rest.substr(end, 1)};
}

}  // namespace

std::string without_password(std::string_view url) {
  const std::size_t scheme = url.find(kSeparator);
  if (scheme == kNowhere) return std::string(url);
  const std::size_t start = scheme + kSeparator.size();
  if (start == url.size()) return std::string(url);
  const auto [has_user, host, mark] = parts_of(url.substr(start));
  if (host.empty()) return text(url.substr(0, start), kHidden);
  return text(url.substr(0, start), has_user ? "***@" : "", host, mark,
              mark.empty() ? "" : kHidden);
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

std::string shown_input(std::string_view url, std::size_t position) {
  return without_password(url) + (position > 0 ? text(kNumber, position + 1, ")") : "");
}

bool is_shown_url(std::string_view word) {
  return word.find(kSeparator) != kNowhere &&
         (word.ends_with(kHidden) || word.find(kNumber) != kNowhere);
}

std::string url_host(std::string_view url) {
  const std::string_view host = parts_of(url.substr(url.find(kSeparator) + kSeparator.size())).host;
  return std::string(host.empty() ? "stream" : host);
}

}  // namespace kcf::io
