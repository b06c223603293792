#include "vision/cascade/model_file.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <fstream>
#include <opencv2/core.hpp>

#include "core/text.hpp"
#include "vision/cascade/scaled_cascade.hpp"

namespace kcf {
namespace {

constexpr std::uintmax_t kMaxBytes = 64 << 20;
constexpr int kMaxDepth = 32;

// Keeps only the elements and their text. cv::FileStorage recurses without a limit, so the depth is
// checked here, and nothing that is passed on, such as a comment or an attribute, could hide a tag.
std::string bare_elements(std::string_view xml) {
  std::string bare = "<?xml version=\"1.0\"?>\n";
  int depth = 0;
  for (std::size_t open = xml.find('<'); open != std::string_view::npos; open = xml.find('<')) {
    if (depth > 0) bare += xml.substr(0, open);
    xml.remove_prefix(open);
    const std::string_view end = xml.starts_with("<!--") ? "-->" : ">";
    const std::size_t close = xml.find(end);
    require(close != std::string_view::npos, "the XML ends within a tag");
    const std::string_view tag = xml.substr(0, close);
    xml.remove_prefix(close + end.size());
    if (tag.starts_with("<!") || tag.starts_with("<?")) continue;

    depth += tag.starts_with("</") ? -1 : 1;
    require(depth >= 0, "the XML closes an element that is not open");
    require(depth <= kMaxDepth, "the XML is nested more than ", kMaxDepth, " deep");
    (bare += tag.substr(0, tag.find_first_of(" \t\r\n"))) += '>';
  }
  require(depth == 0, "the XML ends within an element");
  require(bare.back() == '>', "it is not XML");
  std::replace(bare.begin(), bare.end(), '\r', '\n');
  return bare + '\n';
}

cv::FileNode field(const cv::FileNode& parent, const char* name) {
  require(parent.isMap() && !parent[name].empty(), "<", name, "> is missing");
  return parent[name];
}

cv::FileNode list(const cv::FileNode& parent, const char* name) {
  const cv::FileNode node = field(parent, name);
  require(node.isSeq(), "<", name, "> must be a list");
  return node;
}

void require_word(const cv::FileNode& parent, const char* name, const char* word) {
  require(field(parent, name).string() == word, "<", name, "> must be ", word);
}

template <std::size_t N>
std::array<double, N> numbers(const cv::FileNode& parent, const char* name) {
  const cv::FileNode node = field(parent, name);
  require(node.size() == N, "<", name, "> must hold ", N, " numbers, not ", node.size());
  std::array<double, N> values{};
  std::size_t i = 0;
  for (const cv::FileNode& item : node) {
    require(item.isInt() || item.isReal(), "<", name, "> must hold numbers");
    values[i++] = item.real();
  }
  return values;
}

int whole(double value, const char* name) {
  require(value == std::trunc(value) && std::abs(value) <= INT_MAX, "<", name,
          "> must hold whole numbers, got ", value);
  return static_cast<int>(value);
}

int integer(const cv::FileNode& parent, const char* name) {
  return whole(numbers<1>(parent, name)[0], name);
}

CascadeModel::Node read_feature(const cv::FileNode& node, bool corners) {
  const auto [x, y, c, d] = numbers<4>(node, "rect");
  const cv::Rect cells(whole(x, "rect"), whole(y, "rect"), whole(corners ? c - x : c, "rect"),
                       whole(corners ? d - y : d, "rect"));
  return {integer(node, "channel"), cells, 0};
}

CascadeModel::Tree read_tree(const cv::FileNode& node,
                             const std::vector<CascadeModel::Node>& features) {
  CascadeModel::Tree tree;
  // Three groups of left, right, feature and threshold. The shape of a tree is fixed.
  const auto groups = numbers<12>(node, "internalNodes");
  for (int i = 0; i < 3; ++i) {
    const int feature = whole(groups[4 * i + 2], "internalNodes");
    require(feature >= 0 && static_cast<std::size_t>(feature) < features.size(),
            "a tree names feature ", feature, ", but its octave has ", features.size());
    tree.nodes[i] = features[feature];
    tree.nodes[i].threshold = static_cast<float>(groups[4 * i + 3]);
  }
  std::ranges::copy(numbers<4>(node, "leafValues"), tree.leaves.begin());
  tree.rejection = static_cast<float>(numbers<1>(node, "treeThreshold")[0]);
  return tree;
}

CascadeModel::Octave read_octave(const cv::FileNode& node, bool corners) {
  std::vector<CascadeModel::Node> features;
  for (const cv::FileNode& feature : list(node, "features")) {
    features.push_back(read_feature(feature, corners));
  }
  CascadeModel::Octave octave{integer(node, "scale"), {}};
  for (const cv::FileNode& tree : list(node, "trees")) {
    octave.trees.push_back(read_tree(tree, features));
  }
  return octave;
}

CascadeModel read_model(const cv::FileNode& root) {
  require_word(root, "stageType", "BOOST");
  require_word(root, "featureType", "ICF");
  require(integer(root, "shrinkage") == kCellSide, "<shrinkage> must be ", kCellSide);
  const bool corners = root["featureFormat"].string() == "BOX";
  CascadeModel model{{integer(root, "width"), integer(root, "height")}, {}};
  for (const cv::FileNode& octave : list(root, "octaves")) {
    model.octaves.push_back(read_octave(octave, corners));
  }
  require_valid(model);
  return model;
}

std::string read_text(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  require(!error, error.message());
  require(size <= kMaxBytes, "it is larger than ", kMaxBytes >> 20, " MiB");
  std::string content(size, '\0');
  std::ifstream file(path, std::ios::binary);
  require(file.read(content.data(), static_cast<std::streamsize>(size)).good(),
          "it cannot be read");
  return content;
}

}  // namespace

CascadeModel parse_cascade_model(std::string_view xml) {
  require(xml.find('\0') == std::string_view::npos, "it is not XML");
  try {
    const cv::FileStorage storage(bare_elements(xml),
                                  cv::FileStorage::READ | cv::FileStorage::MEMORY);
    return read_model(storage.getFirstTopLevelNode());
  } catch (const cv::Exception& error) {
    throw InvalidArgument(text("OpenCV cannot read the XML: ", error.err, " ", error.func));
  }
}

CascadeModel CascadeModel::load(const std::string& path) {
  try {
    return parse_cascade_model(read_text(path));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(text("the cascade model ", path, ": ", error.what()));
  }
}

}  // namespace kcf
