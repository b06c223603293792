#pragma once

#include <cstdint>
#include <opencv2/core.hpp>
#include <ostream>
#include <string>
#include <vector>

#include "kcf/matrix.hpp"
#include "kcf/view.hpp"
#include "support/environment.hpp"

namespace kcf::test {

/// One way to run an operator.
struct Route {
  std::string name;
  Backend backend;
  Memory memory;
  std::int64_t instruction_set;  ///< Highway's; 0 for the best.

  friend std::ostream& operator<<(std::ostream& out, const Route& route) {
    return out << route.name;
  }
};

/// The CPU with each instruction set, and the GPU with host and with device data.
std::vector<Route> every_route();

/// The CPU at its best, and the GPU with device data.
std::vector<Route> main_routes();

/// A copy of a matrix in host or device memory, with gaps between its rows and planes.
class Placed {
 public:
  Placed(const cv::Mat& matrix, Memory memory);

  operator View() const { return view_; }

  /// The elements as they are now. The test fails if a gap was written.
  cv::Mat read() const;

 private:
  View view_at(const void* block, Memory memory) const;

  cv::Mat shape_;
  Matrix<float> block_;
  View view_;
};

class RouteTest : public testing::TestWithParam<Route> {
 protected:
  void SetUp() override;
  void TearDown() override;

  static Backend backend() { return GetParam().backend; }
  static Placed place(const cv::Mat& matrix) { return {matrix, GetParam().memory}; }

  /// Room for an output, holding a value that no test expects.
  static Placed blank(cv::Size size, int type, int planes = 1);
};

/// Smooth colour noise with detail at several scales, as CV_8UC3.
cv::Mat texture(cv::Size size, int seed);

/// Uniform noise in 0..`top`.
cv::Mat noise(cv::Size size, int type, double top, int seed, int planes = 1);

}  // namespace kcf::test

#define KCF_TEST_ON(routes, Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(routes), testing::PrintToStringParamName())
