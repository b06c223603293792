#include "files/guard.hpp"

#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "core/text.hpp"

namespace kcf::io {
namespace {

namespace fs = std::filesystem;

/// Each has its path, since a file that is replaced leaves its inode to another.
class Files {
 public:
  void add(const fs::path& path) {
    if (const std::optional<FileId> id = id_of(path)) paths_[*id] = path.string();
  }

  /// The path by which the file at `path` was added; empty if it was not.
  std::string find(const fs::path& path) const {
    const std::optional<FileId> id = paths_.empty() ? std::nullopt : id_of(path);
    const auto found = id ? paths_.find(*id) : paths_.end();
    return found != paths_.end() && id_of(found->second) == id ? found->second : "";
  }

  bool empty() const { return paths_.empty(); }

 private:
  std::map<FileId, std::string> paths_;
};

struct Ledger {
  std::atomic<bool> is_one_run = false;
  std::mutex mutex;
  std::vector<OpenInputs*> open;
  Files outputs;
  Files early_inputs;  ///< Read before any output was announced. Later ones are checked at once.
  bool announced = false;
};

/// It is never destroyed, as a thread may be reading when the program exits.
Ledger& ledger() {
  static auto* const one = new Ledger;
  return *one;
}

}  // namespace

std::optional<FileId> id_of(const fs::path& path) {
  struct stat file {};
  if (::stat(path.c_str(), &file) != 0 || (!S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode))) {
    return std::nullopt;
  }
  return FileId(file.st_dev, file.st_ino);
}

std::vector<fs::path> matches_of(std::string_view name) {
  std::string pattern;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const std::size_t end = name[i] == '%' ? name.find_first_not_of("0123456789", i + 1) : i;
    const bool number = end > i && end < name.size() && name[end] == 'd';
    if (std::string_view("*?[\\").find(name[i]) != std::string_view::npos) pattern += '\\';
    pattern += number ? '*' : name[i];
    if (number) i = end;
  }
  glob_t found{};
  ::glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return paths;
}

void refuse_overwriting(const fs::path& input) {
  throw InvalidArgument(
      text("will not overwrite the input ", input.string(), "; choose another output"));
}

OpenInputs::OpenInputs(std::function<void(const Visit&)> list) : list_(std::move(list)) {
  Ledger& all = ledger();
  const std::scoped_lock lock(all.mutex);
  if (!all.outputs.empty()) {
    list_([&](const fs::path& input) {
      if (!all.outputs.find(input).empty()) refuse_overwriting(input);
    });
  }
  all.open.push_back(this);
}

OpenInputs::~OpenInputs() {
  const std::scoped_lock lock(ledger().mutex);
  std::erase(ledger().open, this);
}

void check_output(const fs::path& path) {
  const std::optional<FileId> id = id_of(path);
  if (!id) return;
  Ledger& all = ledger();
  const std::scoped_lock lock(all.mutex);
  if (const std::string input = all.early_inputs.find(path); !input.empty()) {
    refuse_overwriting(input);
  }
  for (OpenInputs* inputs : all.open) {
    if (!inputs->files_) {
      std::set<FileId> files;
      inputs->list_([&](const fs::path& input) {
        if (const std::optional<FileId> own = id_of(input)) files.insert(*own);
      });
      inputs->files_ = std::move(files);
    }
    if (inputs->files_->contains(*id)) refuse_overwriting(path);
  }
}

void guard_this_process() { ledger().is_one_run = true; }

void announce_outputs(const std::vector<fs::path>& paths) {
  Ledger& all = ledger();
  if (!all.is_one_run) return;
  std::ranges::for_each(paths, check_output);
  const std::scoped_lock lock(all.mutex);
  for (const fs::path& path : paths) all.outputs.add(path);
  all.announced = true;
}

void note_input(const fs::path& path) {
  Ledger& all = ledger();
  if (!all.is_one_run) return;
  const std::scoped_lock lock(all.mutex);
  if (!all.outputs.find(path).empty()) refuse_overwriting(path);
  if (!all.announced) all.early_inputs.add(path);
}

}  // namespace kcf::io
