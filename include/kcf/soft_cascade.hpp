#pragma once

#include <array>
#include <memory>
#include <opencv2/core/types.hpp>
#include <string>
#include <vector>

#include "kcf/backend.hpp"
#include "kcf/export.hpp"
#include "kcf/stream.hpp"
#include "kcf/suppression.hpp"
#include "kcf/view.hpp"

namespace kcf {

/// Boosted trees over integral channels (Dollar et al. 2009), as loaded or as trained in memory.
struct KCF_API CascadeModel {
  /// Channels 0 to 5 hold the gradient's magnitude by direction, 6 all of it, and 7 to 9 L, u, v.
  static constexpr int kChannels = 10;

  /// The side of a cell, in pixels. Channels have one value for each cell.
  static constexpr int kCell = 4;

  /// Asks whether the sum of a channel over some cells of the window reaches `threshold`.
  struct Node {
    int channel = 0;
    cv::Rect cells;
    float threshold = 0;
  };

  struct Tree {
    /// The root, the node that follows its no, and the one that follows its yes.
    std::array<Node, 3> nodes;

    /// What the answers no/no, no/yes, yes/no and yes/yes add to the window's score.
    std::array<float, 4> leaves{};

    /// A window whose score is then at most this is rejected.
    float rejection = 0;
  };

  /// The trees for a window of `window` x 2^`scale`. A window that passes all of them with a
  /// positive score is a detection.
  struct Octave {
    int scale = 0;            ///< -8 to 8.
    std::vector<Tree> trees;  ///< 1 to 8,192.
  };

  cv::Size window;              ///< In pixels, each side 4 to 4,096.
  std::vector<Octave> octaves;  ///< 1 to 17.

  /// Reads a model in OpenCV's soft-cascade XML, of at most 64 MiB.
  /// @throws InvalidArgument naming the file and what is wrong with it.
  static CascadeModel load(const std::string& path);
};

struct CascadeOptions {
  /// The model's window is tried at `scales` sizes (1 to 256), from `min_scale` to `max_scale`
  /// times its own and evenly spaced in the logarithm. Both are in [1/256, 256].
  float min_scale = 0.4F;
  float max_scale = 5;
  int scales = 55;

  /// As in `Suppressor`. With 1, every window that passes is returned.
  float max_overlap = 0.65F;

  Backend backend = Backend::cpu;

  /// CPU threads that share the scales; 0 means all cores. Results do not depend on it.
  int threads = 0;
};

/// Writes the integral images of the ten channels of a CV_8UC1, CV_8UC3 (BGR) or CV_8UC4 (BGRA)
/// image: ten CV_32SC1 planes of (width / 4 + 1) x (height / 4 + 1). It runs where the views are,
/// like `integral`.
/// @throws InvalidArgument for other types or sizes, or views in different kinds of memory.
KCF_API void integral_channels(const View& image, const View& channels, Stream stream = nullptr);

class CascadeEngine;

/// A sliding-window detector that rejects most windows after a few trees (Bourdev and Brandt 2005),
/// and scales the model instead of the image (Benenson et al. 2012). Every back end gives the same
/// detections. See `View` for when calls wait.
class KCF_API SoftCascade {
 public:
  /// @throws InvalidArgument naming the option or the part of the model that is out of range.
  /// @throws Unavailable if the back end cannot run here.
  explicit SoftCascade(const CascadeModel& model, const CascadeOptions& options = {});
  SoftCascade(SoftCascade&&) noexcept;
  SoftCascade& operator=(SoftCascade&&) noexcept;
  ~SoftCascade();

  /// The windows that pass the cascade and suppression, best first. `image` is what
  /// `integral_channels` takes, or what it writes. Windows lie within the image and step by one
  /// cell. Given `regions` (at most 256, in pixels), only those centred in one of them are tried.
  /// @throws InvalidArgument for an image of another type or with a side above 16,384.
  std::vector<Detection> detect(const View& image, const std::vector<cv::Rect>& regions = {});

  /// The same into a list, which receives the best that fit and the true count.
  void detect_into(const View& image, const DetectionList& found,
                   const std::vector<cv::Rect>& regions = {}, Stream stream = nullptr);

 private:
  std::unique_ptr<CascadeEngine> engine_;
  bool on_gpu_;
  int capacity_ = 1024;
};

}  // namespace kcf
