// From the ONNX files to a `Model`.

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>
#include <set>

#include "core/text.hpp"
#include "network/runtime.hpp"

namespace kcf::network {
namespace {

constexpr const char* kExpected =
    "; expected a folder with backbone.onnx and head.onnx of NanoTrack v2 or v3, or with those "
    "files under their published names";

/// The largest published file has 1.4 MB.
constexpr std::uintmax_t kMostBytes = 16 << 20;

/// The 64-bit FNV-1a hash.
class Hash {
 public:
  void add(std::int64_t number) {
    for (int shift = 0; shift < 64; shift += 8) add_byte(number >> shift);
  }
  void add(const std::string& bytes) {
    add(std::ssize(bytes));
    for (const char byte : bytes) add_byte(byte);
  }
  std::uint64_t value() const { return value_; }

 private:
  void add_byte(std::uint8_t byte) { value_ = (value_ ^ byte) * 0x100000001B3; }

  std::uint64_t value_ = 0xCBF29CE484222325;
};

/// The fingerprints of a graph's layers, by version. The back ends are written for these layers.
using Published = std::array<std::uint64_t, 2>;
constexpr Published kBackbones{0xDCCCEBDC2C3E92D8, 0xC212DE24300F4878};
constexpr Published kHeads{0xBA8215F8DF9C9E57, 0xEA121EAE14542B0E};
constexpr std::array kVersionNames{"NanoTrack v2", "NanoTrack v3"};

/// The largest number of half precision, which the GPU uses.
constexpr float kLargestWeight = 65504;

/// The file of the backbone or the head, under the first of its names that is there.
std::filesystem::path find_file(const std::filesystem::path& folder, const char* part) {
  std::error_code ignored;
  for (const std::string& name : {text(part, ".onnx"), text("nanotrack_", part, "_sim.onnx"),
                                  text("nanotrack_", part, ".onnx")}) {
    if (std::filesystem::exists(folder / name, ignored)) return folder / name;
  }
  return folder / text(part, ".onnx");
}

/// Whether a node only names or arranges values, which each exporter does in its own way.
bool is_plumbing(const onnx::NodeProto& node) {
  static const std::set<std::string> kinds{"Cast",   "Concat",   "Constant",  "Flatten",
                                           "Gather", "Identity", "Reshape",   "Shape",
                                           "Slice",  "Squeeze",  "Transpose", "Unsqueeze"};
  return kinds.contains(node.op_type());
}

/// The first number of a node's attribute.
int attribute_of(const onnx::NodeProto& node, const char* name, int otherwise) {
  for (const auto& attribute : node.attribute()) {
    if (attribute.name() != name) continue;
    return static_cast<int>(attribute.ints_size() > 0 ? attribute.ints(0) : attribute.i());
  }
  return otherwise;
}

/// One of the two files.
class GraphFile {
 public:
  GraphFile(const std::filesystem::path& folder, const char* part, const Published& published)
      : name_(find_file(folder, part).string()) {
    parse(name_);
    find_tensors();
    const auto* match = std::ranges::find(published, fingerprint());
    require(match != published.end(), name_, " does not have the layers of NanoTrack's ", part,
            kExpected);
    version_ = static_cast<Version>(match - published.begin());
  }

  Version version() const { return version_; }
  const char* version_name() const { return name_of(version_, kVersionNames); }

  /// The next layer that has weights, in the file's order.
  Convolution next() {
    while (position_ < file_.graph().node_size()) {
      const onnx::NodeProto& node = file_.graph().node(position_++);
      const bool is_layer = node.op_type() == "Conv" || node.op_type() == "Gemm";
      if (is_layer && tensors_.contains(node.input(1))) return layer_of(node);
    }
    throw InvalidArgument(text(name_, " has too few layers", kExpected));
  }

 private:
  void parse(const std::filesystem::path& path) {
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(path, error);
    require(!error, "cannot read ", name_, ": ", error.message(), kExpected);
    require(bytes <= kMostBytes, name_, " is too large, at ", bytes, " bytes", kExpected);
    std::ifstream in(path, std::ios::binary);
    require(in.is_open(), "cannot open ", name_, kExpected);
    require(file_.ParseFromIstream(&in) && file_.has_graph(), name_,
            " is damaged, or is no ONNX file", kExpected);
  }

  void find_tensors() {
    for (const auto& tensor : file_.graph().initializer()) tensors_[tensor.name()] = &tensor;
    for (const auto& node : file_.graph().node()) {
      if (node.output_size() != 1) continue;
      if (node.op_type() == "Constant" && node.attribute_size() == 1) {
        tensors_[node.output(0)] = &node.attribute(0).t();
      } else if (node.op_type() == "Identity" && node.input_size() == 1 &&
                 tensors_.contains(node.input(0))) {
        tensors_[node.output(0)] = tensors_.at(node.input(0));
      }
    }
  }

  /// The layers' kinds, order, shapes and inputs, whatever their names and weights.
  std::uint64_t fingerprint() const {
    Hash hash;
    std::map<std::string, std::int64_t> makers;  // The layer that each value comes from.
    std::int64_t layers = 0;
    for (const auto& node : file_.graph().node()) {
      const bool is_layer = !is_plumbing(node);
      const std::int64_t maker = is_layer                ? ++layers
                                 : node.input_size() > 0 ? makers[node.input(0)]
                                                         : 0;
      for (const auto& name : node.output()) makers[name] = maker;
      if (!is_layer) continue;
      hash.add(node.op_type());
      for (const char* name : {"strides", "dilations", "group"})
        hash.add(attribute_of(node, name, 1));
      for (const char* name : {"pads", "transB"}) hash.add(attribute_of(node, name, 0));
      // The third input of a layer with weights is its bias, which it may lack.
      hash.add(std::min(node.input_size(), 2));
      for (int i = 0; i < std::min(node.input_size(), 2); ++i) {
        hash.add(makers[node.input(i)]);
        const auto tensor = tensors_.find(node.input(i));
        if (tensor == tensors_.end()) continue;
        for (const std::int64_t extent : tensor->second->dims()) hash.add(extent);
      }
    }
    return hash.value();
  }

  std::vector<float> floats(const std::string& name, int count) const {
    const auto found = tensors_.find(name);
    require(found != tensors_.end() && found->second->data_type() == onnx::TensorProto::FLOAT,
            name_, " must have its weights as 32-bit floats", kExpected);
    const onnx::TensorProto& tensor = *found->second;
    require(tensor.data_location() != onnx::TensorProto::EXTERNAL, name_,
            " has its weights in another file. Save it with its weights inside");
    std::vector<float> values(tensor.float_data().begin(), tensor.float_data().end());
    if (tensor.raw_data().size() == count * sizeof(float)) {
      values.resize(count);
      std::memcpy(values.data(), tensor.raw_data().data(), tensor.raw_data().size());
    }
    require(std::ssize(values) == count, name_, " is damaged", kExpected);
    require(
        std::ranges::all_of(values, [](float value) { return std::abs(value) <= kLargestWeight; }),
        name_, " is damaged: it has a weight that is no number, or is beyond ", kLargestWeight);
    return values;
  }

  Convolution layer_of(const onnx::NodeProto& node) const {
    const auto& shape = tensors_.at(node.input(1))->dims();
    Convolution layer;
    layer.outputs = static_cast<int>(shape[0]);
    layer.inputs = static_cast<int>(shape[1]);
    if (shape.size() == 4) layer.kernel = static_cast<int>(shape[2]);
    layer.stride = attribute_of(node, "strides", 1);
    layer.weights = floats(node.input(1), layer.outputs * layer.inputs * layer.taps());
    layer.bias = node.input_size() > 2 ? floats(node.input(2), layer.outputs)
                                       : std::vector<float>(layer.outputs);
    return layer;
  }

  std::string name_;
  onnx::ModelProto file_;
  std::map<std::string, const onnx::TensorProto*> tensors_;
  Version version_ = Version::v3;
  int position_ = 0;
};

std::vector<Block> read_backbone(GraphFile& file) {
  std::vector<Block> blocks(file.version() == Version::v2 ? 8 : 9);
  for (Block& block : blocks) {
    block.expand = file.next();
    block.depthwise = file.next();
    if (block.is_stem() || block.is_5x5()) block.excitation = {file.next(), file.next()};
    block.project = file.next();
  }
  return blocks;
}

void read_head(GraphFile& file, Model& model) {
  const bool is_v3 = file.version() == Version::v3;
  std::array<ChannelCorrelation, 2> added;
  const std::array branches{&model.boxes, &model.classes};
  for (int i = 0; i < 2; ++i) {
    branches[i]->projections = {file.next(), file.next()};
    branches[i]->excitation = {file.next(), file.next()};
    if (is_v3) {
      added[i].smooth = file.next();
      added[i].mix = file.next();
    }
  }
  if (is_v3) {
    for (ChannelCorrelation& part : added) part.projections = {file.next(), file.next()};
    for (ChannelCorrelation& part : added) part.merge = file.next();
    for (int i = 0; i < 2; ++i) branches[i]->channel_correlation = std::move(added[i]);
  }
  for (Branch* branch : {&model.classes, &model.boxes}) {
    for (Separable& layer : branch->tower) layer = {file.next(), file.next()};
    branch->output = file.next();
  }
}

}  // namespace

void kcf_network_read(const std::filesystem::path& folder, Model& model) {
  std::error_code ignored;
  require(std::filesystem::is_directory(folder, ignored), "the network '", folder.string(),
          "' is not a folder", kExpected);
  GraphFile backbone(folder, "backbone", kBackbones);
  GraphFile head(folder, "head", kHeads);
  require(backbone.version() == head.version(), folder.string(), " has the backbone of ",
          backbone.version_name(), " and the head of ", head.version_name(), kExpected);
  model.version = backbone.version();
  model.backbone = read_backbone(backbone);
  read_head(head, model);
}

}  // namespace kcf::network
