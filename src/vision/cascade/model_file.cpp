#include "vision/cascade/model_file.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <pugixml.hpp>

#include "core/text.hpp"
#include "vision/cascade/scaled_cascade.hpp"

namespace kcf {
namespace {

constexpr std::uintmax_t kMaxBytes = 64 << 20;

using pugi::xml_node;

xml_node field(xml_node parent, const char* name) {
  require(!parent.child(name).first_child().empty(), "<", name, "> is missing");
  return parent.child(name);
}

// OpenCV calls each item of a list <_>.
auto list(xml_node parent, const char* name) {
  require(!field(parent, name).child("_").empty(), "<", name, "> must be a list");
  return parent.child(name).children("_");
}

// Comments may part the words, and each may be an item of its own.
std::vector<std::string_view> words(xml_node node) {
  constexpr const char* kBetween = " \t\r\n\"";
  std::vector<std::string_view> found;
  for (const xml_node part : node) {
    std::string_view rest = part.text().get();
    for (std::size_t start = 0; (start = rest.find_first_not_of(kBetween)) < rest.size();) {
      found.push_back(rest.substr(start, rest.find_first_of(kBetween, start) - start));
      rest.remove_prefix(start + found.back().size());
    }
  }
  return found;
}

bool holds_word(xml_node node, std::string_view word) { return words(node) == std::vector{word}; }

void require_word(xml_node parent, const char* name, const char* word) {
  require(holds_word(field(parent, name), word), "<", name, "> must be ", word);
}

template <std::size_t N>
std::array<double, N> numbers(xml_node parent, const char* name) {
  const std::vector<std::string_view> items = words(field(parent, name));
  require(items.size() == N, "<", name, "> must hold ", N, " numbers, not ", items.size());
  std::array<double, N> values{};
  for (std::size_t i = 0; i < N; ++i) {
    const std::string_view item = items[i].substr(items[i].starts_with('+') ? 1 : 0);
    const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), values[i]);
    require(error == std::errc() && end == item.data() + item.size(), "<", name,
            "> must hold finite numbers");
  }
  return values;
}

int whole(double value, const char* name) {
  require(value == std::trunc(value) && std::abs(value) <= INT_MAX, "<", name,
          "> must hold whole numbers, got ", value);
  return static_cast<int>(value);
}

int integer(xml_node parent, const char* name) { return whole(numbers<1>(parent, name)[0], name); }

CascadeModel::Node read_feature(xml_node node, bool corners) {
  const auto [x, y, c, d] = numbers<4>(node, "rect");
  const cv::Rect cells(whole(x, "rect"), whole(y, "rect"), whole(corners ? c - x : c, "rect"),
                       whole(corners ? d - y : d, "rect"));
  return {integer(node, "channel"), cells, 0};
}

CascadeModel::Tree read_tree(xml_node node, const std::vector<CascadeModel::Node>& features) {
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

CascadeModel::Octave read_octave(xml_node node, bool corners) {
  std::vector<CascadeModel::Node> features;
  for (const xml_node feature : list(node, "features")) {
    features.push_back(read_feature(feature, corners));
  }
  CascadeModel::Octave octave{integer(node, "scale"), {}};
  for (const xml_node tree : list(node, "trees")) {
    octave.trees.push_back(read_tree(tree, features));
  }
  return octave;
}

CascadeModel read_model(xml_node root) {
  require_word(root, "stageType", "BOOST");
  require_word(root, "featureType", "ICF");
  require(integer(root, "shrinkage") == kCellSide, "<shrinkage> must be ", kCellSide);
  const bool corners = holds_word(root.child("featureFormat"), "BOX");
  CascadeModel model{{integer(root, "width"), integer(root, "height")}, {}};
  for (const xml_node octave : list(root, "octaves")) {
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
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(xml.data(), xml.size());
  require(static_cast<bool>(parsed), "it is not XML: ", parsed.description(), " at byte ",
          parsed.offset);
  return read_model(document.child("opencv_storage").find_child([](xml_node node) {
    return node.type() == pugi::node_element;
  }));
}

CascadeModel CascadeModel::load(const std::string& path) {
  try {
    return parse_cascade_model(read_text(path));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(text("the cascade model ", path, ": ", error.what()));
  }
}

}  // namespace kcf
