#pragma once

#include <algorithm>
#include <opencv2/core.hpp>
#include <vector>

#include "engine/recipe.hpp"

// The features and the filter, written straight from their definitions in double precision.

namespace kcf::test {

using Plane = cv::Mat_<double>;
using Planes = std::vector<Plane>;

inline Planes zero_planes(int count, cv::Size size) {
  Planes planes;
  planes.reserve(count);
  for (int i = 0; i < count; ++i) planes.emplace_back(size, 0.0);
  return planes;
}

inline int grey(const cv::Vec3b& pixel) { return (pixel[0] + 2 * pixel[1] + pixel[2] + 2) / 4; }

/// A gradient's share of each of 18 directions, of which the nearest gets it all, or of 8, where
/// the law of sines splits it between those on either side.
inline std::vector<double> direction_shares(double dx, double dy, int directions) {
  std::vector<double> shares(directions);
  const double sector = 2 * CV_PI / directions;
  const double angle = std::atan2(dy, dx) + 2 * CV_PI;
  if (directions == 18) {
    // Straight up and down lie between two bins, and go to the lower.
    shares[std::lround(angle / sector - 1e-9) % 18] = std::hypot(dx, dy);
    return shares;
  }
  const int first = cvFloor(angle / sector);
  const double past = angle - first * sector;
  const double scale = std::hypot(dx, dy) / std::sin(sector);
  shares[first % directions] = scale * std::sin(sector - past);
  shares[(first + 1) % directions] = scale * std::sin(past);
  return shares;
}

inline Planes reference_histograms(const cv::Mat_<cv::Vec3b>& patch, int directions) {
  const auto weight = [&](int pixel, int cell) {
    const double away = std::abs(pixel + 0.5 - 4 * (cell + 0.5));
    return std::max(0.0, directions == 18 ? 1 - away / 4 : (3.5 - away) / 3);
  };
  Planes bins = zero_planes(directions, patch.size() / 4);
  for (int y = 1; y < patch.rows - 1; ++y) {
    for (int x = 1; x < patch.cols - 1; ++x) {
      const std::vector<double> shares =
          direction_shares(grey(patch(y, x + 1)) - grey(patch(y, x - 1)),
                           grey(patch(y + 1, x)) - grey(patch(y - 1, x)), directions);
      for (int j = std::max(y / 4 - 1, 0); j < std::min(y / 4 + 2, bins[0].rows); ++j) {
        for (int i = std::max(x / 4 - 1, 0); i < std::min(x / 4 + 2, bins[0].cols); ++i) {
          const double share = weight(x, i) * weight(y, j);
          for (int k = 0; k < directions; ++k) bins[k](j, i) += shares[k] * share;
        }
      }
    }
  }
  return bins;
}

inline Planes reference_fhog(const cv::Mat& patch, const FeatureSettings& settings) {
  const int axes = settings.axes;
  const double clip = settings.clip;
  const Planes bins = reference_histograms(patch, 2 * axes);
  const cv::Rect grid({0, 0}, bins[0].size());
  const auto energy = [&](int x, int y) {
    double sum = 0;
    for (int k = 0; k < axes && grid.contains(cv::Point(x, y)); ++k)
      sum += std::pow(bins[k](y, x) + bins[k + axes](y, x), 2);
    return sum;
  };
  Planes fhog = zero_planes(3 * axes + 4, grid.size());
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      for (int block = 0; block < 4; ++block) {
        const int i = x + block % 2 * 2 - 1;
        const int j = y + block / 2 * 2 - 1;
        const double norm = std::sqrt(energy(x, y) + energy(i, y) + energy(x, j) + energy(i, j) +
                                      settings.noise_floor);
        for (int k = 0; k < 2 * axes; ++k) {
          fhog[k](y, x) += std::min(bins[k](y, x) / norm, clip) / 2;
          fhog[3 * axes + block](y, x) += std::min(bins[k](y, x) / norm, clip) / std::sqrt(18);
        }
        for (int k = 0; k < axes; ++k)
          fhog[2 * axes + k](y, x) +=
              std::min((bins[k](y, x) + bins[k + axes](y, x)) / norm, clip) / 2;
      }
    }
  }
  if (!settings.textures) fhog.resize(fhog.size() - 4);
  return fhog;
}

/// The features before the colour mask: FHOG and three colours less their means, under a Hann
/// window.
inline Planes reference_features(const cv::Mat_<cv::Vec3b>& patch, const Recipe& recipe) {
  Planes features = reference_fhog(patch, recipe.features);
  Planes colours = zero_planes(3, patch.size() / 4);
  for (int y = 0; y < patch.rows; ++y) {
    for (int x = 0; x < patch.cols; ++x) {
      const cv::Vec3b& bgr = patch(y, x);
      colours[0](y / 4, x / 4) += grey(bgr);
      colours[1](y / 4, x / 4) += recipe.features.chroma_gain * (bgr[2] - bgr[1]);
      colours[2](y / 4, x / 4) += recipe.features.chroma_gain * ((bgr[2] + bgr[1]) / 2.0 - bgr[0]);
    }
  }
  for (const Plane& colour : colours)
    features.emplace_back((colour - cv::mean(colour)) / (16 * 255));
  const auto hann = [](int i, int size) { return std::pow(std::sin(CV_PI * (i + 0.5) / size), 2); };
  for (Plane& plane : features) {
    for (int y = 0; y < plane.rows; ++y) {
      for (int x = 0; x < plane.cols; ++x) plane(y, x) *= hann(x, plane.cols) * hann(y, plane.rows);
    }
  }
  return features;
}

/// The matrix that takes a periodic signal of `size` samples to its values `shift` samples further
/// on, by trigonometric interpolation.
inline Plane interpolation(int size, double shift) {
  Plane matrix(size, size, 0.0);
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      for (int k = -(size - 1) / 2; k <= size / 2; ++k)
        matrix(i, j) += std::cos(2 * CV_PI * k * (i + shift - j) / size) / size;
    }
  }
  return matrix;
}

/// `planes`, with what lay `offset` cells from their middle moved to it.
inline Planes recentred(const Planes& planes, cv::Point2d offset) {
  const Plane down = interpolation(planes[0].rows, offset.y);
  const Plane across = interpolation(planes[0].cols, offset.x);
  Planes moved;
  for (const Plane& plane : planes) moved.emplace_back(down * plane * across.t());
  return moved;
}

/// A running mean after one more value.
inline Plane blended(const Plane& mean, const Plane& value, double rate) {
  return Plane((1 - rate) * mean + rate * value);
}

/// Where the parabola through three values at -1, 0 and 1 has its top.
inline double parabola_top(double before, double middle, double after) {
  return (after - before) / (2 * (2 * middle - before - after));
}

/// The share of the cell from `cell` to `cell + 1` that lies within `side / 2` of `centre`.
inline double share_within(int cell, double centre, double side) {
  return std::max(std::min(cell + 1.0, centre + side / 2) - std::max(1.0 * cell, centre - side / 2),
                  0.0);
}

/// The share of each cell of a grid that a box covers.
inline Plane box_mask(cv::Size grid, cv::Point2d centre, cv::Size2d box) {
  Plane mask(grid);
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x)
      mask(y, x) = share_within(x, centre.x, box.width) * share_within(y, centre.y, box.height);
  }
  return mask;
}

/// The kernel between `z`, moved back by each cyclic shift, and `x`.
inline Plane reference_kernel(const Planes& z, const Planes& x, const Recipe& recipe) {
  Plane kernel(x[0].size());
  const auto count = static_cast<double>(x.size() * kernel.total());
  for (int shift = 0; shift < kernel.rows * kernel.cols; ++shift) {
    double product = 0;
    double distance = 0;
    for (std::size_t channel = 0; channel < x.size(); ++channel) {
      for (int j = 0; j < kernel.rows; ++j) {
        for (int i = 0; i < kernel.cols; ++i) {
          const double moved =
              z[channel]((j + shift / kernel.cols) % kernel.rows, (i + shift) % kernel.cols);
          product += moved * x[channel](j, i);
          distance += std::pow(moved - x[channel](j, i), 2);
        }
      }
    }
    kernel(shift / kernel.cols, shift % kernel.cols) =
        recipe.filter.kernel == Kernel::linear
            ? product / count
            : std::exp(-distance / count / std::pow(recipe.filter.kernel_sigma, 2));
  }
  return kernel;
}

/// The matrix whose rows are the cyclic shifts of `plane`.
inline Plane circulant(const Plane& plane) {
  const int cells = plane.rows * plane.cols;
  Plane matrix(cells, cells);
  for (int a = 0; a < cells; ++a) {
    for (int b = 0; b < cells; ++b) {
      matrix(a, b) = plane((a / plane.cols - b / plane.cols + plane.rows) % plane.rows,
                           (a - b + cells) % plane.cols);
    }
  }
  return matrix;
}

/// Kernel ridge regression on all shifts of `x` by a plain linear solve, applied to all shifts of
/// `z`. The label is a Gaussian of `sigma` cells on the middle cell.
inline Plane reference_response(const Planes& z, const Planes& x, const Recipe& recipe,
                                double sigma) {
  Plane label(x[0].size());
  for (int j = 0; j < label.rows; ++j) {
    for (int i = 0; i < label.cols; ++i) {
      const cv::Point from_middle(i - label.cols / 2, j - label.rows / 2);
      label(j, i) = std::exp(-from_middle.dot(from_middle) / (2 * sigma * sigma));
    }
  }
  const int cells = label.rows * label.cols;
  const cv::Mat system = circulant(reference_kernel(x, x, recipe)) +
                         recipe.filter.regularisation * Plane::eye(cells, cells);
  cv::Mat alpha;
  cv::solve(system, label.reshape(1, cells), alpha);
  return cv::Mat(circulant(reference_kernel(z, x, recipe)) * alpha).reshape(1, label.rows);
}

}  // namespace kcf::test
