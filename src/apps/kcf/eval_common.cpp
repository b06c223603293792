#include "apps/kcf/eval_common.hpp"

#include "datasets/tables/cells.hpp"
#include "files/lines.hpp"

namespace kcf::apps {

namespace fs = std::filesystem;

Contender parse_results(const std::string& word) {
  const std::size_t equals = fs::is_directory(word) ? std::string::npos : word.find('=');
  const fs::path folder = word.substr(equals + 1);
  require(fs::is_directory(folder), folder.string(), " is not a folder");
  const bool named = equals != std::string::npos;
  return {named ? word.substr(0, equals) : fs::canonical(folder).filename().string(), {}, folder};
}

std::string name_of_run(const std::string& word) {
  std::string name = word.substr(0, word.find('='));
  require(name != word && name.find_first_of("-./") != 0 && !name.empty() &&
              name.find('/') == std::string::npos,
          "expected NAME=FLAGS, with no / in the name and no - or . at its start, got ",
          io::excerpt(word));
  return name;
}

void parse_run(const std::string& word, const CommandLine& line,
               const std::function<void()>& take) {
  try {
    const io::Fields flags = io::split_at(std::string_view(word).substr(word.find('=') + 1), ' ');
    for (const std::string& other : line.parse(flags)) {
      require(other.empty(), io::excerpt(other), " is not a flag");
    }
    take();
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(text("--run ", name_of_run(word), ": ", error.what()));
  }
}

void Reports::add_flags_to(CommandLine& line) {
  line.value("json", "FILE", "write the figures as JSON; - prints them in place of the table",
             [this](const auto& path) { json = path; });
  line.value("html", "FILE", "write a report with plots, as one page",
             [this](const auto& path) { html = path; });
}

}  // namespace kcf::apps
