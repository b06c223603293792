#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace kcf::io {

/// @throws DataError naming `name` unless the bytes are in that encoding.
std::string to_utf8(std::string bytes, const std::string& encoding, std::string_view name);

bool is_utf8(std::string_view bytes);

/// `word` in UTF-8. If it is not that, it is taken for Windows-1252, as spreadsheets write.
std::string utf8_or_windows(std::string_view word);

/// A text file's bytes as UTF-8. A byte-order mark tells UTF-16 and UTF-32, and is dropped.
/// @throws DataError naming `name` if they are not text.
std::string decode_text(std::string bytes, std::string_view name);

/// Reads and decodes a text file.
std::string read_text(const std::filesystem::path& path);

/// Calls `visit` with each line that is not blank, trimmed. Lines end in LF, CRLF or CR. A
/// `DataError` from `visit` is thrown on with "`name`:line: " before its message.
/// @throws DataError before the first call if there are too many lines, or one is too long.
void for_each_line(std::string_view content, std::string_view name,
                   const std::function<void(std::string_view line)>& visit);

/// The same with each line that is not empty, as it is.
void for_each_untrimmed_line(std::string_view content, std::string_view name,
                             const std::function<void(std::string_view line)>& visit);

/// The `key=value` lines of a VOT `sequence` file or a MOTChallenge `seqinfo.ini`, with the keys
/// in lower case. Other lines are ignored.
std::map<std::string, std::string> parse_properties(std::string_view content,
                                                    std::string_view name);

std::string_view trim(std::string_view word, std::string_view characters = " \t");

std::string lower_case(std::string_view word);

/// Whether `word` is empty, or is how people and programs write a missing value. NaN is a number.
bool is_missing(std::string_view word);

/// The start of `word` in quotes, fit to show in a message.
std::string excerpt(std::string_view word);

}  // namespace kcf::io
