#include "media/video/playlist.hpp"

#include <algorithm>
#include <fstream>
#include <pugixml.hpp>
#include <set>
#include <utility>

#include "core/numbers.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"

namespace kcf::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kOpeningBytes = 2048;

enum class Syntax { none, hls, concat, dash };

Syntax syntax_of(std::string_view content) {
  if (content.starts_with("#EXTM3U")) return Syntax::hls;
  if (content.starts_with("ffconcat")) return Syntax::concat;
  return content.substr(0, kOpeningBytes).find("<MPD") != std::string_view::npos ? Syntax::dash
                                                                                 : Syntax::none;
}

std::string hls_part(std::string_view line) {
  if (!line.starts_with('#')) return std::string(line);
  const std::size_t key = line.find("URI=");
  if (key == std::string_view::npos) return {};
  line.remove_prefix(key + 4);
  const bool quoted = line.starts_with('"');
  line.remove_prefix(quoted ? 1 : 0);
  return std::string(line.substr(0, line.find(quoted ? '"' : ',')));
}

/// FFmpeg quotes as a shell does, but only with single quotes.
std::string concat_part(std::string_view line) {
  if (!line.starts_with("file ") && !line.starts_with("file\t")) return {};
  line = trim(line.substr(4));
  std::string name;
  bool quoted = false;
  for (std::size_t i = 0; i < line.size() && (quoted || (line[i] != ' ' && line[i] != '\t')); ++i) {
    if (line[i] == '\'') {
      quoted = !quoted;
    } else {
      name += line[!quoted && line[i] == '\\' && i + 1 < line.size() ? ++i : i];
    }
  }
  return name;
}

std::string with_any_numbers(std::string_view name) {
  std::string pattern;
  for (std::size_t open = 0; (open = name.find('$')) != std::string_view::npos;) {
    pattern.append(name.substr(0, open)).append("%d");
    name.remove_prefix(std::min(name.find('$', open + 1), name.size() - 1) + 1);
  }
  return pattern.append(name);
}

void add_dash_parts(pugi::xml_node node, std::string base, int depth,
                    std::vector<std::string>& parts) {
  constexpr int kMostDepth = 8;
  constexpr std::size_t kLongestPath = 4096;
  if (const std::string_view own = trim(node.child_value("BaseURL"), " \t\r\n"); !own.empty()) {
    base = own.starts_with('/') ? std::string(own) : base.append(own);
    parts.push_back(base);
    base.erase(base.rfind('/') + 1);
  }
  if (base.size() > kLongestPath || depth == kMostDepth) return;
  for (const char* attribute : {"media", "initialization", "sourceURL"}) {
    const std::string name = with_any_numbers(node.attribute(attribute).value());
    if (!name.empty()) parts.push_back(name.starts_with('/') ? name : base + name);
  }
  for (const pugi::xml_node child : node.children()) add_dash_parts(child, base, depth + 1, parts);
}

/// Empty if it is no playlist. A pipe is left unread.
std::string read_playlist(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size > kMaxTextBytes) return {};
  std::ifstream file(path, std::ios::binary);
  std::string content(std::min<std::size_t>(size, kOpeningBytes), '\0');
  file.read(content.data(), std::ssize(content));
  if (syntax_of(content) == Syntax::none) return {};
  content.resize(size);
  file.seekg(0).read(content.data(), std::ssize(content));
  return content;
}

}  // namespace

std::vector<std::string> parse_playlist(std::string_view content) {
  std::vector<std::string> parts;
  const Syntax syntax = syntax_of(content);
  if (syntax == Syntax::dash) {
    pugi::xml_document document;
    document.load_buffer(content.data(), content.size());
    add_dash_parts(document, "", 0, parts);
  } else if (syntax != Syntax::none) {
    for_each_line(content, "the playlist", [&](std::string_view line) {
      parts.push_back(syntax == Syntax::hls ? hls_part(line) : concat_part(line));
    });
  }
  for (std::string& part : parts) {
    if (part.starts_with("file:")) part.erase(0, 5);
  }
  std::erase(parts, "");
  return parts;
}

std::optional<double> seconds_of_last_segment(std::string_view content, std::string_view url) {
  constexpr std::string_view kTag = "#EXTINF:";
  std::string_view seconds;
  std::string_view before;
  std::string_view name;
  int segments = 0;
  for_each_line(content, "the playlist", [&](std::string_view line) {
    if (line.starts_with(kTag)) {
      before = std::exchange(seconds, trim(line.substr(0, line.find(',')).substr(kTag.size())));
    }
    if (line.starts_with('#')) return;
    name = line;
    ++segments;
  });
  const std::size_t point = seconds.find('.');
  if (point == std::string_view::npos) return {};
  // Programs that do not measure write the length that they aimed at, as in 10.000.
  const bool is_whole = seconds.find_first_not_of('0', point + 1) == std::string_view::npos;
  const bool is_exact =
      seconds.size() - (point + 1) >= (is_whole ? 6U : 3U) && !(is_whole && seconds == before);
  if (segments < 2 || !is_exact || !url.ends_with(name.substr(name.rfind('/') + 1))) return {};
  return to_number(seconds);
}

void for_each_part(const fs::path& video, const OpenInputs::Visit& visit) {
  std::set<FileId> seen;
  for (std::vector<fs::path> ahead{video}; !ahead.empty();) {
    const fs::path file = std::move(ahead.back());
    ahead.pop_back();
    const std::optional<FileId> id = id_of(file);
    if (!id || !seen.insert(*id).second) continue;
    visit(file);
    const std::ptrdiff_t older = std::ssize(ahead);
    for (const std::string& part : parse_playlist(read_playlist(file))) {
      for (fs::path& match : matches_of((file.parent_path() / part).string())) {
        ahead.push_back(std::move(match));
      }
    }
    std::reverse(ahead.begin() + older, ahead.end());
  }
}

}  // namespace kcf::io
