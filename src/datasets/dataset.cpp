#include "datasets/dataset.hpp"

#include <utility>

#include "files/data_error.hpp"
#include "files/file.hpp"

namespace kcf::io {
namespace {

namespace fs = std::filesystem;

// LaSOT's sequences lie two folders down, and one more allows for a folder of data sets.
constexpr int kMaxDepth = 3;

// In UAV123, anno/<set>/bird1_2.txt labels a part of data_seq/<set>/bird1. The set UAV20L has no
// images of its own.
void add_uav_set(const fs::path& root, const std::string& set, const std::string& prefix,
                 std::vector<SequenceFiles>& found) {
  fs::path folder = root / "data_seq" / set;
  if (set == "UAV20L" && !is_folder(folder)) folder.replace_filename("UAV123");
  if (!is_folder(folder)) return;
  for (const std::string& file : list_folder(root / "anno" / set)) {
    if (!file.ends_with(".txt") || file == "output.txt") continue;  // kcf_vot writes that here
    const std::string name = fs::path(file).stem().string();
    fs::path images = folder / name;
    if (!is_folder(images)) images.replace_filename(name.substr(0, name.rfind('_')));
    found.push_back(pair_sequence(root / "anno" / set / file, images));
    found.back().name = prefix + name;
  }
}

void add_uav_sets(const fs::path& root, std::vector<SequenceFiles>& found) {
  for (const std::string& set : list_folder(root / "anno")) {
    if (!is_folder(root / "anno" / set)) continue;
    const bool shares_names = set == "UAV20L" && is_folder(root / "anno/UAV123");
    add_uav_set(root, set, shares_names ? set + "-" : "", found);
  }
}

void add_sequences(const fs::path& folder, int depth, std::vector<SequenceFiles>& found) {
  if (is_uav_root(folder)) return add_uav_sets(folder, found);
  const fs::path set = full_path(folder);
  const fs::path root = set.parent_path().parent_path();
  if (set.parent_path().filename() == "anno" && is_uav_root(root)) {
    return add_uav_set(root, set.filename().string(), "", found);
  }
  SequenceFiles files = find_sequence(folder);
  if (!files.labels.empty()) return found.push_back(std::move(files));
  if (depth == kMaxDepth) return;
  for (const std::string& name : list_folder(folder)) {
    if (!is_image_name(name) && is_folder(folder / name)) {
      add_sequences(folder / name, depth + 1, found);
    }
  }
}

}  // namespace

std::vector<SequenceFiles> find_dataset(const fs::path& root) {
  std::vector<SequenceFiles> found;
  add_sequences(root, 0, found);
  if (found.empty()) fail("no sequence with labels, such as groundtruth.txt, in ", root.string());
  return found;
}

}  // namespace kcf::io
