#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kcf/export.hpp"
#include "kcf/frame.hpp"
#include "kcf/mot.hpp"
#include "kcf/video.hpp"

// A neural detector: frames in, boxes out. docs/detectors.md describes the layouts.

namespace kcf {

/// What a network expects of its input, and what its outputs mean.
enum class DetectorLayout {
  automatic,  ///< From the model's metadata and shapes, where those leave no doubt.
  ultralytics,
  yolov5,
  yolox,
  detr,
  rt_detr
};

/// Where ONNX Runtime runs a model.
enum class Provider {
  automatic,  ///< `cuda` if the runtime has it and it starts, else `cpu`.
  cpu,
  cuda,
  tensorrt
};

/// The enumerators' names, with "auto" and "rt-detr".
/// @throws InvalidArgument listing the names, for any other.
KCF_API DetectorLayout parse_layout(std::string_view name);
KCF_API Provider parse_provider(std::string_view name);
KCF_API const char* to_string(DetectorLayout layout);

/// Reads a file with a name on each line, from class 0, or a JSON file with an `id2label`.
/// @throws DataError naming the file.
KCF_API ClassNames read_class_names(const std::filesystem::path& path);

/// The ids of `classes`, each of which is one of `names` in any case, or its number. Without
/// names, any number will do.
/// @throws InvalidArgument listing the names, for any other.
KCF_API std::vector<int> class_ids(const std::vector<std::string>& classes,
                                   const ClassNames& names);

struct DetectorOptions {
  DetectorLayout layout = DetectorLayout::automatic;

  /// The input's width and height, for a model that leaves them free. Empty takes those in its
  /// metadata, or else the usual ones of its layout.
  cv::Size size;

  ClassNames names;                  ///< Empty takes those in the model's metadata.
  std::vector<std::string> classes;  ///< Those to keep, as `class_ids` takes them. Empty keeps all.

  /// Boxes that score less are dropped. A tracker has a use for weak ones.
  float min_score = 0.1F;

  /// A box goes if a better one of its class overlaps it by more, as intersection over union.
  float max_overlap = 0.7F;

  Provider provider = Provider::automatic;
  int device = 0;   ///< The GPU of the provider, and of frames in device memory.
  int threads = 0;  ///< That run the model on the CPU; 0 is all cores.

  /// The path of libonnxruntime.so. Empty looks for it, as docs/detectors.md describes.
  std::filesystem::path runtime;
};

/// Numbers in C order.
struct Tensor {
  std::shared_ptr<void> data;
  std::vector<std::int64_t> shape;
  bool is_half = false;       ///< Of 16 bits each, and not 32.
  std::optional<int> device;  ///< The GPU that holds them, if any.
  std::string name{};         ///< An output's, if it has one.
};

/// What runs a detector's network. Derive from it to use another runtime.
class KCF_API DetectorNetwork {
 public:
  /// Of its input, which has the shape (pictures, 3, height, width).
  struct Signature {
    std::string name = "the network";  ///< For errors.
    int batch = 0;                     ///< 0 if it takes any number of pictures.
    cv::Size size;                     ///< Empty if that is free.
    bool is_half = false;
    std::optional<int> device;    ///< The GPU on which it wants its input, if any,
    bool follows_frames = false;  ///< or else whether it takes that wherever the frames are.
    std::map<std::string, std::string> metadata;  ///< As an ONNX file has it.
  };

  virtual ~DetectorNetwork() = default;

  virtual Signature signature() const = 0;

  /// `input` is complete. Outputs on a GPU are read after the work on CUDA's default stream.
  virtual std::vector<Tensor> run(const Tensor& input) = 0;
};

/// Resizes and pads frames of any format where they are, runs a network on them as one batch, and
/// decodes and suppresses its boxes. An object serves one thread at a time.
class KCF_API Detector {
 public:
  using Boxes = std::vector<mot::Detection>;

  /// Loads an ONNX file.
  /// @throws DataError if it is damaged or no detector, InvalidArgument for wrong options or if
  /// `options` must name the layout, and Unavailable without ONNX Runtime or the provider.
  explicit Detector(const std::filesystem::path& model, const DetectorOptions& options = {});

  /// Without a layout, `network` is run once on a blank picture to find it.
  explicit Detector(std::unique_ptr<DetectorNetwork> network, const DetectorOptions& options = {});

  Detector(Detector&& other) noexcept;
  Detector& operator=(Detector&& other) noexcept;
  ~Detector();

  /// The boxes in the frame's pixels, best first. It waits.
  /// @throws DataError if the network's outputs do not fit the layout.
  Boxes detect(const Frame& frame);
  std::vector<Boxes> detect(const std::vector<Frame>& frames);
  Boxes operator()(const Frame& frame) { return detect(frame); }

  const ClassNames& names() const;
  DetectorLayout layout() const;

  /// The GPU on which the network runs, if any.
  std::optional<int> device() const;

 private:
  class Impl;

  Impl& impl() const;

  std::unique_ptr<Impl> impl_;
};

}  // namespace kcf
