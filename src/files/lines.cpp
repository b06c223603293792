#include "files/lines.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <optional>
#include <utility>

#include "files/data_error.hpp"
#include "files/file.hpp"
#include "files/limits.hpp"

namespace kcf::io {
namespace {

using namespace std::string_view_literals;

// Removes the first line and its end from `content`.
std::string_view take_line(std::string_view& content) {
  const auto is_end = [](char c) { return c == '\r' || c == '\n'; };
  const std::string_view line(content.begin(), std::ranges::find_if(content, is_end));
  content.remove_prefix(line.size());
  if (content.starts_with('\r')) content.remove_prefix(1);
  if (content.starts_with('\n')) content.remove_prefix(1);
  return line;
}

// A pass of its own, so that the refusal comes before a reader has stored millions of rows.
void limit_lines(std::string_view content, std::string_view name) {
  for (std::size_t number = 1; !content.empty(); ++number) {
    if (number > kMaxFrames) fail(name, " has more lines than the limit of ", kMaxFrames);
    if (take_line(content).size() > kMaxLineBytes) {
      fail(name, ":", number, ": the line is longer than the limit of ", kMaxLineBytes / kMebibyte,
           " MiB");
    }
  }
}

/// Nothing unless the bytes are in that encoding.
std::optional<std::string> recoded(std::string bytes, const std::string& encoding,
                                   std::string_view name) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail(name, " is in the unknown encoding ", excerpt(encoding));
  }
  std::string utf8(3 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = utf8.data();
  std::size_t unread = bytes.size();
  std::size_t room = utf8.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) return std::nullopt;
  utf8.resize(utf8.size() - room);
  return utf8;
}

}  // namespace

std::string to_utf8(std::string bytes, const std::string& encoding, std::string_view name) {
  std::optional<std::string> utf8 = recoded(std::move(bytes), encoding, name);
  if (!utf8) fail(name, " is not valid ", encoding);
  return std::move(*utf8);
}

bool is_utf8(std::string_view bytes) {
  const auto is_ascii = [](unsigned char c) { return c < 128; };
  return std::ranges::all_of(bytes, is_ascii) || recoded(std::string(bytes), "UTF-8", "");
}

std::string utf8_or_windows(std::string_view word) {
  std::string own(word);
  return is_utf8(own) ? own : recoded(own, "WINDOWS-1252", "").value_or(own);
}

std::string decode_text(std::string bytes, std::string_view name) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  const bool wide = bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv);
  if (wide || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    bytes = to_utf8(std::move(bytes), wide ? "UTF-32" : "UTF-16", name);
  }
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    fail(name, " is a spreadsheet or an archive; save it as CSV, or unpack it");
  }
  if (bytes.ends_with('\x1A')) bytes.pop_back();  // which Windows' copy puts after joined files
  if (bytes.find('\0') != std::string::npos) {
    fail(name, " is not text, or is UTF-16 without a byte-order mark; save it as UTF-8 text");
  }
  return bytes;
}

std::string read_text(const std::filesystem::path& path) {
  std::string bytes;
  read_file(path, kMaxTextBytes, bytes);
  return decode_text(std::move(bytes), path.string());
}

void for_each_untrimmed_line(std::string_view content, std::string_view name,
                             const std::function<void(std::string_view)>& visit) {
  limit_lines(content, name);
  for (std::size_t number = 1; !content.empty(); ++number) {
    const std::string_view line = take_line(content);
    try {
      if (!line.empty()) visit(line);
    } catch (const DataError& error) {
      fail(name, ":", number, ": ", error.what());
    }
  }
}

void for_each_line(std::string_view content, std::string_view name,
                   const std::function<void(std::string_view)>& visit) {
  for_each_untrimmed_line(content, name, [&](std::string_view line) {
    if (!trim(line).empty()) visit(trim(line));
  });
}

std::map<std::string, std::string> parse_properties(std::string_view content,
                                                    std::string_view name) {
  std::map<std::string, std::string> properties;
  for_each_line(content, name, [&](std::string_view line) {
    line = line.substr(0, std::min(line.find(" ;"), line.find(" #")));  // a comment
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) return;
    properties[lower_case(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1), " \t\"");
  });
  return properties;
}

std::string_view trim(std::string_view word, std::string_view characters) {
  word.remove_prefix(std::min(word.find_first_not_of(characters), word.size()));
  return word.substr(0, word.find_last_not_of(characters) + 1);
}

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

bool is_missing(std::string_view word) {
  constexpr std::array kWords{""sv,     "-"sv,    "na"sv,   "<na>"sv, "n/a"sv,    "#n/a"sv,
                              "n.a."sv, "none"sv, "null"sv, "nil"sv,  "missing"sv};
  if (word.size() > kWords.back().size()) return false;
  return std::ranges::count(kWords, lower_case(word)) > 0;
}

std::string excerpt(std::string_view word) {
  constexpr std::size_t kLongest = 60;
  const std::string whole = without_password(word);
  std::string shown = whole.substr(0, kLongest);
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return "'" + shown + (whole.size() > kLongest ? "...'" : "'");
}

}  // namespace kcf::io
