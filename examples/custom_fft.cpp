// Plugs a transform of one's own into a tracker. This one multiplies by DFT matrices, which is slow
// but short; yours might call a vendor's library or drive an accelerator.

#include <cmath>
#include <iostream>
#include <kcf/kcf.hpp>
#include <memory>
#include <opencv2/core.hpp>

namespace {

class MatrixFft : public kcf::Fft {
 public:
  void init(int width, int height, int /*channels*/, int /*batch*/) override {
    const int bins = width / 2 + 1;
    down_ = waves(height, height, -1);
    across_ = waves(width, bins, -1);
    back_down_ = waves(height, height, 1) / (width * height);
    back_across_ = waves(bins, width, 1, width);
    // Each bin between the first and the middle one also stands for its mirror image.
    for (int u = 1; 2 * u < width; ++u) back_across_.row(u) *= 2;
  }

  void set_window(const kcf::Matrix<float>& window) override { window_ = window.mat().clone(); }

  void forward(const kcf::Matrix<float>& real, kcf::Matrix<kcf::Complex>& spectrum) override {
    transform(real, cv::Mat::ones(real.mat().size(), CV_32FC1), spectrum);
  }

  void forward_window(const kcf::Matrix<float>& real,
                      kcf::Matrix<kcf::Complex>& spectrum) override {
    transform(real, window_, spectrum);
  }

  void inverse(kcf::Matrix<kcf::Complex>& spectrum, kcf::Matrix<float>& real) override {
    for (int item = 0; item < real.shape().batch; ++item) {
      for (int channel = 0; channel < real.shape().channels; ++channel) {
        const cv::Mat plane = back_down_ * spectrum.mat(channel, item) * back_across_;
        cv::extractChannel(plane, real.mat(channel, item), 0);
      }
    }
  }

 private:
  /// Element (j, k) is exp(sign 2 pi i jk / period). The period is `rows` unless given.
  static cv::Mat waves(int rows, int columns, int sign, int period = 0) {
    const double step = sign * 2 * CV_PI / (period > 0 ? period : rows);
    cv::Mat_<kcf::Complex> matrix(rows, columns);
    for (int j = 0; j < rows; ++j) {
      for (int k = 0; k < columns; ++k) matrix(j, k) = kcf::Complex(std::polar(1.0, step * j * k));
    }
    return matrix;
  }

  void transform(const kcf::Matrix<float>& real, const cv::Mat& window,
                 kcf::Matrix<kcf::Complex>& spectrum) const {
    for (int item = 0; item < real.shape().batch; ++item) {
      for (int channel = 0; channel < real.shape().channels; ++channel) {
        const cv::Mat parts[] = {real.mat(channel, item).mul(window),
                                 cv::Mat::zeros(window.size(), CV_32FC1)};
        cv::Mat plane;
        cv::merge(parts, 2, plane);
        cv::Mat(down_ * plane * across_).copyTo(spectrum.mat(channel, item));
      }
    }
  }

  cv::Mat down_, across_, back_down_, back_across_, window_;
};

}  // namespace

int main() {
  int made = 0;
  kcf::Options options;
  options.make_fft = [&made] {
    ++made;
    return std::make_unique<MatrixFft>();
  };
  options.threads = 1;
  kcf::Tracker tracker(options);

  // The camera pans across a texture, which therefore moves by (-3, -2) pixels a frame.
  cv::Mat_<cv::Vec3b> texture(300, 400);
  for (int y = 0; y < texture.rows; y += 4) {
    for (int x = 0; x < texture.cols; x += 4) {
      texture(cv::Rect(x, y, 4, 4)) = cv::Vec3b::randu(0, 255);
    }
  }
  const auto frame = [&](int index) { return texture(cv::Rect(3 * index, 2 * index, 320, 240)); };
  tracker.init(frame(0), cv::Rect2f(140, 100, 40, 40));
  kcf::Result result;
  for (int index = 1; index <= 5; ++index) {
    result = tracker.update(frame(index));
    std::cout << "frame " << index << ": " << result.box << "\n";
  }
  const bool followed = cv::norm(result.box.tl() - cv::Point2f(125, 90)) < 1;
  return made > 0 && followed && result.confidence > 0.5F ? 0 : 1;
}
