#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <opencv2/core/types.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "kcf/backend.hpp"
#include "kcf/export.hpp"
#include "kcf/fft.hpp"

namespace kcf {

/// A tracking recipe. docs/method/algorithm.md describes each.
enum class Preset {
  classic,   ///< KCF as published, searching 5 scales and 3 angles.
  standard,  ///< KCF on one patch, with a colour histogram and a scale filter. The fastest.
  accurate,  ///< A background-aware filter over a wider window.
  hybrid     ///< That filter fused with a small Siamese network. Needs `Options::network`.
};

/// The enumerator's name.
KCF_API const char* to_string(Preset preset);

/// The preset of that name.
/// @throws InvalidArgument listing the names, for any other.
KCF_API Preset parse_preset(std::string_view name);

/// How the filter compares two patches.
enum class Kernel { gaussian, linear };

/// A tracker's settings. The constructor fills in the preset's values.
class KCF_API Options {
 public:
  Options() : Options(Preset::standard) {}
  explicit Options(Preset preset);

  Preset preset() const { return preset_; }

  Backend backend = Backend::cpu;

  /// CPU threads that share the targets; 0 means all cores. Results do not depend on it.
  int threads = 0;

  /// The GPU to use, as CUDA numbers them.
  int device = 0;

  /// `accurate` and `hybrid` take only the linear kernel.
  Kernel kernel;

  /// The pixels that each search window is resampled to, rounded to whole cells of 4. Each side
  /// must be in 16..1024. Time and memory grow with the area.
  cv::Size patch_size;

  /// Weight of the newest frame in the model, in (0, 1]. Higher adapts faster and drifts sooner.
  float learning_rate;

  /// Whether to follow turns in the image plane. Without it every angle is 0.
  bool rotation;

  /// A target is reported as lost once its confidence falls below this, in [0, 1]; 0 means never.
  /// It is tracked again once the confidence is clearly above it. The default is 0.5.
  float lost_threshold;

  /// Whether to search the whole frame for targets that are reported as lost. No box changes until
  /// a search wins. All targets share a fixed amount of that work in each frame, so they then
  /// affect how soon the others are found.
  bool long_term = false;

  /// Whether `long_term` also moves a lost target's place with the camera. It
  /// serves cameras that jerk by more than a search window, and gains nothing on other footage.
  bool follow_camera = false;

  /// Whether the `cufft` route keeps all its matrices in mapped memory. Unset, it does so on a GPU
  /// that shares memory with its CPU. On any other it is many times slower.
  std::optional<bool> mapped_memory;

  /// Makes your own transform, once per shape and thread, for the CPU engine. `backend` must be
  /// `cpu` or `automatic`.
  std::function<std::unique_ptr<Fft>()> make_fft;

  /// For `hybrid`: a folder with NanoTrack v2 or v3 as `backbone.onnx` and `head.onnx`. A tracker
  /// reads them when it is made. docs/models.md says where to get them. Other presets ignore it.
  std::filesystem::path network;

  /// For `hybrid`: the most frames between a target's network passes, at least 1. A target that is
  /// in doubt or changes fast gets them sooner. Lower is more accurate, and slower.
  int network_interval = 5;

  /// @throws InvalidArgument naming the first wrong setting. Trackers call it.
  void validate() const;

 private:
  Preset preset_;
};

/// One line that says which engine, transform and hardware these options would run on.
/// @throws InvalidArgument for wrong options, and Unavailable with the reason if they cannot run.
KCF_API std::string describe_backend(const Options& options);

}  // namespace kcf
