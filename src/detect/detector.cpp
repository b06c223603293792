#include "kcf/detector.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "detect/boxes.hpp"
#include "detect/class_names.hpp"
#include "detect/layouts.hpp"
#include "detect/onnx_network.hpp"
#include "detect/preprocessor.hpp"
#include "files/data_error.hpp"

namespace kcf {
namespace {

using detect::Candidate;

constexpr int kMostSide = 4096;
constexpr int kMostBatch = 64;

DetectorOptions checked(const DetectorOptions& options) {
  require(options.min_score >= 0 && options.min_score <= 1, "min_score must be in 0..1, got ",
          options.min_score);
  require(options.max_overlap >= 0 && options.max_overlap <= 1, "max_overlap must be in 0..1, got ",
          options.max_overlap);
  require(options.device >= 0, "device must be 0 or more, got ", options.device);
  require(options.threads >= 0 && options.threads <= kMaxThreads, "threads must be in 0..",
          kMaxThreads, ", got ", options.threads);
  return options;
}

std::int64_t count_of(const Tensor& tensor) {
  std::int64_t count = 1;
  for (const std::int64_t side : tensor.shape) count *= side;
  return count;
}

}  // namespace

class Detector::Impl {
 public:
  Impl(std::unique_ptr<DetectorNetwork> network, const DetectorOptions& options)
      : network_(std::move(network)),
        signature_(network_->signature()),
        options_(checked(options)),
        preprocessor_(signature_.device.value_or(options.device)) {
    require(
        options.size == cv::Size() || signature_.size.empty() || options.size == signature_.size,
        signature_.name, " takes only ", signature_.size.width, "x", signature_.size.height,
        ", and no other size");
    if (options_.names.empty())
      options_.names = detect::names_in_metadata(detect::entry(signature_, "names"));
    classes_ = class_ids(options.classes, options_.names);
    const DetectorLayout stated = detect::layout_by_metadata(signature_);
    if (options_.layout == DetectorLayout::automatic) options_.layout = stated;
    if (options_.layout == DetectorLayout::automatic) options_.layout = try_blank_picture();
    size();
  }

  std::vector<Boxes> detect(std::span<const Frame> frames) {
    require(std::ranges::none_of(frames, &Frame::empty), "a frame has no pixels");
    const std::size_t most = signature_.batch > 0 ? signature_.batch : kMostBatch;
    std::vector<Boxes> found;
    for (std::size_t done = 0; done < frames.size(); done += most) {
      detect_batch(frames.subspan(done, std::min(most, frames.size() - done)), found);
    }
    return found;
  }

  const DetectorOptions& options() const { return options_; }
  std::optional<int> device() const { return signature_.device; }

 private:
  cv::Size size() const {
    const cv::Size size = options_.size == cv::Size()
                              ? detect::usual_size(signature_, options_.layout)
                              : options_.size;
    require(!size.empty() && std::max(size.width, size.height) <= kMostSide,
            "a detector's input must have sides in 1..", kMostSide, ", got ", size.width, "x",
            size.height);
    return size;
  }

  Tensor input_of(std::span<const Frame> frames, std::span<const detect::Letterbox> boxes) {
    const bool on_gpu = signature_.device || (signature_.follows_frames &&
                                              std::ranges::any_of(frames, &Frame::is_on_device));
    return preprocessor_.run(frames, boxes, std::max<int>(signature_.batch, frames.size()),
                             signature_.is_half, on_gpu);
  }

  /// Those of the network, of which a layout reads two at most.
  std::vector<Tensor> outputs_for(const Tensor& input) {
    std::vector<Tensor> outputs = network_->run(input);
    if (outputs.size() > 2) outputs.resize(2);
    if (std::ranges::any_of(outputs, [](const Tensor& one) { return one.device.has_value(); })) {
      preprocessor_.gpu().follow_default_stream();
    }
    return outputs;
  }

  /// In single precision on the host.
  std::vector<Tensor> fetched(std::vector<Tensor> tensors) {
    for (Tensor& tensor : tensors) {
      const auto count = static_cast<int>(count_of(tensor));
      if (count <= 0 || (!tensor.device && !tensor.is_half)) continue;
      const auto values =
          std::make_shared<cv::Mat>(1, count, tensor.is_half ? CV_16F : CV_32F, tensor.data.get());
      if (tensor.device) {
        *values = cv::Mat(1, count, values->type());
        preprocessor_.gpu().copy(values->data, tensor.data.get(), count * values->elemSize());
        preprocessor_.gpu().wait();
      }
      values->convertTo(*values, CV_32F);
      tensor = {{values, values->data}, tensor.shape, false, std::nullopt, tensor.name};
    }
    return tensors;
  }

  DetectorLayout try_blank_picture() {
    const cv::Mat blank(size(), CV_8UC1, cv::Scalar(114));
    const std::array<Frame, 1> frames{blank};
    const auto boxes = detect::letterboxes(DetectorLayout::ultralytics, frames, size(), false);
    const std::vector<Tensor> outputs = fetched(outputs_for(input_of(frames, boxes)));
    const DetectorLayout layout = detect::layout_by_outputs(signature_, outputs, size());
    habits_ = detect::habits_of(layout, outputs);
    return layout;
  }

  std::vector<Candidate> candidates(const detect::Head& head, const Tensor& output, int pictures) {
    if (output.device) {
      return preprocessor_.gpu().candidates(head, output.is_half, pictures, options_.min_score);
    }
    std::vector<Candidate> all;
    Candidate found{};
    for (int picture = 0; picture < pictures; ++picture) {
      for (int row = 0; row < head.rows; ++row) {
        if (detect::read_candidate<float>(head, picture, row, options_.min_score, found)) {
          all.push_back(found);
        }
      }
    }
    return all;
  }

  void detect_batch(std::span<const Frame> frames, std::vector<Boxes>& found) {
    // Ultralytics' models state their coarsest stride, and were trained with little padding.
    const bool may_shrink = signature_.size.empty() && detect::entry(signature_, "stride") == "32";
    const auto boxes = detect::letterboxes(options_.layout, frames, size(), may_shrink);
    const Tensor input = input_of(frames, boxes);
    std::vector<Tensor> outputs = outputs_for(input);
    if (!outputs.empty() && !outputs[0].device) outputs = fetched(std::move(outputs));
    if (!habits_) habits_ = detect::habits_of(options_.layout, fetched(outputs));
    const ClassNames& names = options_.names;
    const detect::Head head = detect::head_of(signature_, options_.layout, *habits_, outputs, input,
                                              names.empty() ? 0 : names.rbegin()->first + 1);
    std::vector<std::vector<Candidate>> own(frames.size());
    for (const Candidate& one : candidates(head, outputs[0], static_cast<int>(frames.size()))) {
      if (one.score > 1.01F) {
        io::fail(signature_.name, " gives the score ", one.score, ", but those of the layout ",
                 to_string(options_.layout), " are in 0..1; see --layout");
      }
      if (classes_.empty() || std::ranges::count(classes_, one.class_id) > 0) {
        own[one.picture].push_back(one);
      }
    }
    for (std::size_t i = 0; i < frames.size(); ++i) {
      found.push_back(detect::boxes_of(own[i], head.needs_suppression ? options_.max_overlap : 1,
                                       boxes[i], frames[i].size()));
    }
  }

  std::unique_ptr<DetectorNetwork> network_;
  detect::Signature signature_;
  DetectorOptions options_;
  std::vector<int> classes_;
  detect::Preprocessor preprocessor_;
  std::optional<detect::Habits> habits_;
};

Detector::Detector(const std::filesystem::path& model, const DetectorOptions& options)
    : Detector(detect::load_onnx(model, checked(options)), options) {}

Detector::Detector(std::unique_ptr<DetectorNetwork> network, const DetectorOptions& options) {
  require(network != nullptr, "the network is null");
  impl_ = std::make_unique<Impl>(std::move(network), options);
}

Detector::Detector(Detector&& other) noexcept = default;
Detector& Detector::operator=(Detector&& other) noexcept = default;
Detector::~Detector() = default;

Detector::Impl& Detector::impl() const {
  require(impl_ != nullptr, "this detector was moved from");
  return *impl_;
}

Detector::Boxes Detector::detect(const Frame& frame) {
  return std::move(impl().detect({&frame, 1})[0]);
}

std::vector<Detector::Boxes> Detector::detect(const std::vector<Frame>& frames) {
  return impl().detect(frames);
}

const ClassNames& Detector::names() const { return impl().options().names; }
DetectorLayout Detector::layout() const { return impl().options().layout; }
std::optional<int> Detector::device() const { return impl().device(); }

}  // namespace kcf
