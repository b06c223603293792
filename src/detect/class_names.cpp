#include "detect/class_names.hpp"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "files/data_error.hpp"
#include "files/lines.hpp"

namespace kcf {
namespace {

std::optional<int> to_id(std::string_view word) {
  int id = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), id);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(id)
                                                                  : std::nullopt;
}

ClassNames names_in_json(const std::string& content, const std::filesystem::path& path) {
  ClassNames names;
  try {
    const nlohmann::json all = nlohmann::json::parse(content);
    for (const auto& [key, name] : (all.contains("id2label") ? all["id2label"] : all).items()) {
      if (!to_id(key)) io::fail(path.string(), " has no id2label, and is no list of names");
      names[*to_id(key)] = name.get<std::string>();
    }
  } catch (const nlohmann::json::exception& error) {
    io::fail("cannot read the names in ", path.string(), ": ", error.what());
  }
  return names;
}

// A blank line is a class without a name, so that those after it keep their numbers.
ClassNames names_in_lines(std::string_view content) {
  ClassNames names;
  const char end = content.find('\n') == std::string_view::npos ? '\r' : '\n';
  for (int id = 0; !content.empty(); ++id) {
    const std::string_view line = content.substr(0, content.find(end));
    content.remove_prefix(std::min(line.size() + 1, content.size()));
    const std::string_view name = io::trim(line, " \t\r\",;");
    if (!name.empty()) names[id] = io::utf8_or_windows(name);
  }
  return names;
}

}  // namespace

ClassNames detect::names_in_metadata(std::string_view written) {
  ClassNames names;
  int id = 0;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const char quote = written[i];
    if (quote != '\'' && quote != '"') continue;
    const std::string_view before = io::trim(written.substr(0, i), " :");
    id = to_id(before.substr(before.find_last_of("{[, ") + 1)).value_or(id);
    std::string name;
    for (++i; i < written.size() && written[i] != quote; ++i) {
      if (written[i] == '\\' && i + 1 < written.size()) ++i;
      name += written[i];
    }
    const bool is_key = i + 1 < written.size() && written[i + 1] == ':';  // as JSON has them
    if (is_key) {
      id = to_id(name).value_or(id);
    } else if (id < std::numeric_limits<int>::max()) {
      names[id++] = name;
    }
  }
  return names;
}

ClassNames read_class_names(const std::filesystem::path& path) {
  const std::string extension = io::lower_case(path.extension().string());
  if (extension == ".yaml" || extension == ".yml") {
    io::fail(path.string(), " is YAML; expected a file with a name on each line");
  }
  const std::string content = io::read_text(path);
  ClassNames names = extension == ".json" ? names_in_json(content, path) : names_in_lines(content);
  if (names.empty()) io::fail(path.string(), " has no names; expected one on each line");
  // Its last line tells a table, whose first may be a heading.
  const std::string& last = names.rbegin()->second;
  const std::size_t end = last.find_first_of(",;:\t");
  if (extension != ".json" && end != std::string::npos &&
      to_id(io::trim(last.substr(0, end), " \""))) {
    io::fail(path.string(), " has numbers beside its names; expected only a name on each line");
  }
  return names;
}

std::vector<int> class_ids(const std::vector<std::string>& classes, const ClassNames& names) {
  std::vector<int> ids;
  for (const std::string& given : classes) {
    const std::string wanted = io::lower_case(io::trim(given));
    const std::size_t before = ids.size();
    std::string choices;
    for (const auto& [id, name] : names) {
      if (io::lower_case(name) == wanted) ids.push_back(id);
      choices += (choices.empty() ? "" : ", ") + name;
    }
    if (ids.size() > before) continue;
    const std::optional<int> id = to_id(wanted);
    require(id || !names.empty(), "the classes have no names, so ", io::excerpt(given),
            " is unknown; give its number, or a file of names with --names, or with "
            "kcf.Detector(model, names=...) in Python");
    require(id && (names.empty() || names.contains(*id)), "unknown class ", io::excerpt(given),
            "; the choices are ", choices);
    ids.push_back(*id);
  }
  return ids;
}

}  // namespace kcf
