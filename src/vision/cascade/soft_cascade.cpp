#include "kcf/soft_cascade.hpp"

#include <climits>

#include "core/cuda_module.hpp"
#include "core/text.hpp"
#include "kcf/frame.hpp"
#include "vision/cascade/detection_list.hpp"
#include "vision/cascade/scaled_cascade.hpp"
#include "vision/checks.hpp"
#include "vision/engines.hpp"

namespace kcf {
namespace {

constexpr int kMaxScales = 256;
constexpr double kMaxScale = 256;
constexpr int kMaxRegions = 256;

void require_pixels(const View& image, bool on_gpu) {
  require_image_size(image, "image");
  require_view(image, "image", {CV_8UC1, CV_8UC3, CV_8UC4}, on_gpu);
  require_summable(image.size() / kCellSide, "cells");
}

void require_channels(const View& channels, bool on_gpu) {
  constexpr int kMaxSide = Frame::kMaxSide / kCellSide + 1;
  require_view(channels, "integral channels", {CV_32SC1}, on_gpu, kChannels);
  require_within(channels.size().width, "the width of integral channels", 1, kMaxSide);
  require_within(channels.size().height, "the height of integral channels", 1, kMaxSide);
  // Kernels address them with 32-bit offsets.
  require(std::max(channels.pitch(), channels.plane_pitch()) / sizeof(int) <= INT_MAX / kChannels,
          "the planes of integral channels lie too far apart: ", channels.plane_pitch(), " bytes");
}

// Appends the parts of `rect` above, below, left and right of `hole`.
void append_difference(const cv::Rect& rect, const cv::Rect& hole, std::vector<cv::Rect>& parts) {
  const cv::Rect cut = rect & hole;
  if (cut.empty()) return parts.push_back(rect);
  for (const cv::Rect& part : {cv::Rect(rect.x, rect.y, rect.width, cut.y - rect.y),
                               cv::Rect(rect.x, cut.br().y, rect.width, rect.br().y - cut.br().y),
                               cv::Rect(rect.x, cut.y, cut.x - rect.x, cut.height),
                               cv::Rect(cut.br().x, cut.y, rect.br().x - cut.br().x, cut.height)}) {
    if (!part.empty()) parts.push_back(part);
  }
}

// What `regions` cover of the image, in parts that do not overlap, so no window is tried twice.
std::vector<cv::Rect> disjoint_parts(const std::vector<cv::Rect>& regions, cv::Size size) {
  const cv::Rect whole({}, size);
  if (regions.empty()) return {whole};
  require_within(regions.size(), "the number of regions", 0, kMaxRegions);
  std::vector<cv::Rect> parts;
  for (const cv::Rect& region : regions) {
    require(region.width >= 0 && region.height >= 0, "a region's size must not be negative, got ",
            region.width, "x", region.height);
    const cv::Rect visible = cv::Rect2d(region) & cv::Rect2d(whole);
    std::vector<cv::Rect> rest;
    for (const cv::Rect& part : parts) append_difference(part, visible, rest);
    if (!visible.empty()) rest.push_back(visible);
    parts = std::move(rest);
  }
  return parts;
}

}  // namespace

void integral_channels(const View& image, const View& channels, Stream stream) {
  const bool on_gpu = image.is_on_device();
  require_same_memory(image, channels);
  require_pixels(image, on_gpu);
  require_channels(channels, on_gpu);
  require_size(channels, "integral channels", channels_size(image));
  if (on_gpu) return KCF_CUDA(kcf_cuda_integral_channels)(image, channels, stream);
  integral_channels_on_cpu(image, channels);
}

SoftCascade::SoftCascade(const CascadeModel& model, const CascadeOptions& options)
    : on_gpu_(runs_on_gpu(options.backend)) {
  require_within(options.min_scale, "min_scale", 1 / kMaxScale, kMaxScale);
  require_within(options.max_scale, "max_scale", options.min_scale, kMaxScale);
  require_within(options.scales, "scales", 1, kMaxScales);
  require_within(options.max_overlap, "max_overlap", 0, 1);
  require(options.threads >= 0, "threads must not be negative, got ", options.threads);
  require_valid(model);
  ScaledCascade cascade = scale_cascade(model, options);
  if (on_gpu_) {
    engine_.reset(KCF_CUDA(kcf_cuda_make_cascade)(cascade, options.max_overlap));
  } else {
    engine_ = make_cpu_cascade(std::move(cascade), options);
  }
}

SoftCascade::SoftCascade(SoftCascade&&) noexcept = default;
SoftCascade& SoftCascade::operator=(SoftCascade&&) noexcept = default;
SoftCascade::~SoftCascade() = default;

std::vector<Detection> SoftCascade::detect(const View& image,
                                           const std::vector<cv::Rect>& regions) {
  std::vector<Detection> found(capacity_);
  int count = 0;
  detect_into(image, {rows_of(found), count_of(count)}, regions);
  if (count > capacity_) {
    capacity_ = count + count / 2;
    return detect(image, regions);
  }
  return {found.begin(), found.begin() + count};
}

void SoftCascade::detect_into(const View& image, const DetectionList& found,
                              const std::vector<cv::Rect>& regions, Stream stream) {
  if (image.type() == CV_32SC1) {
    require_channels(image, on_gpu_);
  } else {
    require_pixels(image, on_gpu_);
  }
  require_output_list(found, on_gpu_);
  const cv::Size pixels = (channels_size(image) - cv::Size(1, 1)) * kCellSide;
  engine_->detect(image, disjoint_parts(regions, pixels), found, stream);
}

}  // namespace kcf
