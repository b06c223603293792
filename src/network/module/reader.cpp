// From the ONNX files to a `Model`.

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>

#include "core/text.hpp"
#include "network/runtime.hpp"

namespace kcf::network {
namespace {

constexpr const char* kExpected =
    "; expected a folder with the published backbone.onnx and head.onnx of NanoTrack v2 or v3";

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

/// What a graph computes, whatever its names and metadata. The back ends are written for the
/// published layers, and half precision is known to suit the published weights.
struct Fingerprint {
  std::uint64_t layers;
  std::uint64_t weights;
};

/// By version.
using Published = std::array<Fingerprint, 2>;
constexpr Published kBackbones{
    {{0xD41F779924D2241C, 0xD08807F7CC313D13}, {0x230095754E009342, 0x3431B63D1929DC20}}};
constexpr Published kHeads{
    {{0x9F851639F73EFA2C, 0x515C5FC852F1F9CA}, {0x6D6E91AEE2060DFB, 0xE41482208CBA7170}}};
constexpr std::array kVersionNames{"NanoTrack v2", "NanoTrack v3"};

/// One of the two files.
class GraphFile {
 public:
  GraphFile(const std::filesystem::path& path, const Published& published) : name_(path.string()) {
    parse(path);
    for (const auto& tensor : file_.graph().initializer()) tensors_[tensor.name()] = &tensor;

    const Fingerprint found = fingerprint();
    const auto* match = std::find_if(published.begin(), published.end(), [&](Fingerprint known) {
      return known.layers == found.layers;
    });
    require(match != published.end(), name_, " does not have the layers of NanoTrack's ",
            path.stem().string(), kExpected);
    version_ = static_cast<Version>(match - published.begin());
    require(match->weights == found.weights, name_,
            " is damaged or retrained: its weights are not ", version_name(), "'s", kExpected);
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

  Fingerprint fingerprint() const {
    Hash layers;
    Hash weights;
    std::map<std::string, std::int64_t> numbers;
    const auto add_value = [&](const std::string& name) {
      layers.add(numbers.emplace(name, numbers.size()).first->second);
      const auto tensor = tensors_.find(name);
      if (tensor == tensors_.end()) return;
      layers.add(tensor->second->data_type());
      for (const std::int64_t extent : tensor->second->dims()) layers.add(extent);
      weights.add(tensor->second->raw_data());
    };
    for (const auto& node : file_.graph().node()) {
      layers.add(node.op_type());
      for (const auto& attribute : node.attribute()) layers.add(attribute.SerializeAsString());
      for (const auto& name : node.input()) add_value(name);
      for (const auto& name : node.output()) add_value(name);
    }
    return {layers.value(), weights.value()};
  }

  std::vector<float> floats(const std::string& name, int count) const {
    const std::string& bytes = tensors_.at(name)->raw_data();
    require(bytes.size() == count * sizeof(float), name_, " is damaged", kExpected);
    std::vector<float> values(count);
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

  Convolution layer_of(const onnx::NodeProto& node) const {
    const auto& shape = tensors_.at(node.input(1))->dims();
    Convolution layer;
    layer.outputs = static_cast<int>(shape[0]);
    layer.inputs = static_cast<int>(shape[1]);
    if (shape.size() == 4) layer.kernel = static_cast<int>(shape[2]);
    for (const auto& attribute : node.attribute()) {
      if (attribute.name() == "strides") layer.stride = static_cast<int>(attribute.ints(0));
    }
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
  GraphFile backbone(folder / "backbone.onnx", kBackbones);
  GraphFile head(folder / "head.onnx", kHeads);
  require(backbone.version() == head.version(), folder.string(), " has the backbone of ",
          backbone.version_name(), " and the head of ", head.version_name(), kExpected);
  model.version = backbone.version();
  model.backbone = read_backbone(backbone);
  read_head(head, model);
}

}  // namespace kcf::network
