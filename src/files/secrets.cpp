#include "files/secrets.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace kcf::io {
namespace {

constexpr std::string_view kSeparator = "://";
constexpr std::string_view kHidden = "***";
constexpr std::size_t kNowhere = std::string_view::npos;

/// Of what follows a URL's scheme.
struct Parts {
  bool has_user = false;
  std::string_view location{};  ///< Empty if it cannot be told.
  std::string_view mark{};      ///< That starts what is hidden after it, if anything is.
};

// People type passwords with /, ? and @ in them as they are, and parameters may have an @ too.
Parts parts_of(std::string_view rest) {
  const std::size_t at = rest.rfind('@');
  const std::size_t parameter = rest.find_first_of("?#;&=");
  if (at != kNowhere && parameter < at) return {};
  Parts parts{at != kNowhere};
  std::size_t end = std::min(parameter, rest.size());
  if (end < rest.size() && rest[end] != '?' && rest[end] != '#') end = rest.rfind('/', end);
  if (end == kNowhere || end < at + 1) return {};
  parts.location = rest.substr(at + 1, end - (at + 1));
  parts.mark = rest.substr(end, 1);
  // What stands for the port is a password if the @ after it was left out or cut off.
  const std::string_view host = parts.location.substr(0, parts.location.find('/'));
  const std::size_t colon = host.find(':', host.rfind(']') + 1);
  if (colon != kNowhere && host.find_first_not_of("0123456789", colon + 1) != kNowhere) return {};
  return parts;
}

}  // namespace

std::string without_password(std::string_view url) {
  const std::size_t scheme = url.find(kSeparator);
  if (scheme == kNowhere) return std::string(url);
  const std::size_t start = scheme + kSeparator.size();
  if (start == url.size()) return std::string(url);
  const auto [has_user, location, mark] = parts_of(url.substr(start));
  if (location.empty()) return text(url.substr(0, start), kHidden);
  return text(url.substr(0, start), has_user ? "***@" : "", location, mark,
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

std::string url_location(std::string_view url) {
  const std::string_view location =
      parts_of(url.substr(url.find(kSeparator) + kSeparator.size())).location;
  return std::string(location.empty() ? "stream" : location);
}

}  // namespace kcf::io
