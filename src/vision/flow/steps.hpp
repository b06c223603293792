#pragma once

#include <algorithm>
#include <cmath>

#include "vision/plane.hpp"

// The steps of Brox flow, each as a function of one pixel that the CPU and the GPU both run. Within
// a step, no pixel reads what another writes.

namespace kcf::brox {

using Image = Plane<float>;

/// The square of the robust penalty's epsilon.
constexpr float kEpsilonSquared = 1e-6F;

/// The solver's over-relaxation.
constexpr float kOmega = 1.9F;

/// Twice the derivative of the penalty psi(s) = sqrt(s + epsilon^2).
KCF_HOST_DEVICE float penalty_slope(float s) { return 1 / std::sqrt(s + kEpsilonSquared); }

KCF_HOST_DEVICE float clamped(const Image& image, int x, int y) {
  return image(std::clamp(x, 0, image.width - 1), std::clamp(y, 0, image.height - 1));
}

/// The five-tap derivative along (dx, dy).
KCF_HOST_DEVICE float derivative(const Image& image, int x, int y, int dx, int dy) {
  const auto across = [&](int i) {
    return clamped(image, x + i * dx, y + i * dy) - clamped(image, x - i * dx, y - i * dy);
  };
  return (8 * across(1) - across(2)) * (1.0F / 12);
}

/// A coordinate between pixels, clamped to 0..size-1.
struct Position {
  KCF_HOST_DEVICE Position(float at, int size) {
    const float inside = at > 0 ? std::min(at, static_cast<float>(size - 1)) : 0;
    whole = static_cast<int>(inside);
    part = inside - static_cast<float>(whole);
  }

  int whole;
  float part;
};

KCF_HOST_DEVICE float bilinear(const Image& image, Position x, Position y) {
  const auto row = [&](int j) {
    const float left = clamped(image, x.whole, y.whole + j);
    return left + x.part * (clamped(image, x.whole + 1, y.whole + j) - left);
  };
  const float top = row(0);
  return top + y.part * (row(1) - top);
}

/// Catmull-Rom interpolation between b and c.
KCF_HOST_DEVICE float cubic(float a, float b, float c, float d, float t) {
  return b + 0.5F * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

KCF_HOST_DEVICE float bicubic(const Image& image, Position x, Position y) {
  const auto row = [&](int j) {
    const auto at = [&](int i) { return clamped(image, x.whole + i, y.whole + j); };
    return cubic(at(-1), at(0), at(1), at(2), x.part);
  };
  return cubic(row(-1), row(0), row(1), row(2), y.part);
}

struct Flow {
  Image u, v;
};

/// The two images, or one level of their pyramids.
struct Pair {
  Image first, second;
};

/// The constancy assumptions, linearised about the flow `start`. The subscript z is the difference
/// from the first image to the warped second one; the others are derivatives of the two's mean.
struct Constancy {
  Flow start;
  Image mean, z, x, y, xz, yz, xx, xy, yy;
};

/// For each pixel, with w the weight of the edge to a neighbour:
///   u = scale_u (b_u - coupling v + the sum of w u over the neighbours), and likewise v.
/// Edges that leave the image weigh nothing. One pixel beyond each side may be read.
struct System {
  Image right, down, coupling, b_u, b_v, scale_u, scale_v;
};

/// An input image as intensities in 0..1.
struct Intensity {
  explicit Intensity(const View& view)
      : bytes(view), floats(view.type() == CV_32FC1 ? plane_of<float>(view) : Image{}) {}

  KCF_HOST_DEVICE float operator()(int x, int y) const {
    if (floats.data == nullptr) return static_cast<float>(bytes.grey(x, y)) * (1.0F / 255);
    return floats(x, y) > 0 ? std::min(floats(x, y), 1.0F) : 0;
  }

  ByteImage bytes;
  Image floats;
};

struct Load {
  Intensity first, second;
  Pair to;

  KCF_HOST_DEVICE void operator()(int x, int y) const {
    to.first(x, y) = first(x, y);
    to.second(x, y) = second(x, y);
  }
};

/// Takes the edge off noise and aliasing, which the second derivatives would magnify.
struct Smooth {
  Pair from, to;

  KCF_HOST_DEVICE static float blurred(const Image& image, int x, int y) {
    const auto blend = [](float a, float b, float c) { return 0.2F * (a + c) + 0.6F * b; };
    const auto row = [&](int j) {
      return blend(clamped(image, x - 1, j), clamped(image, x, j), clamped(image, x + 1, j));
    };
    return blend(row(y - 1), row(y), row(y + 1));
  }

  KCF_HOST_DEVICE void operator()(int x, int y) const {
    to.first(x, y) = blurred(from.first, x, y);
    to.second(x, y) = blurred(from.second, x, y);
  }
};

/// Makes the next level: each pixel is the mean over the area that it covers.
struct Shrink {
  Pair from, to;

  KCF_HOST_DEVICE void operator()(int x, int y) const {
    const float step_x = static_cast<float>(from.first.width) / to.first.width;
    const float step_y = static_cast<float>(from.first.height) / to.first.height;
    const float left = x * step_x, right = std::min<float>(left + step_x, from.first.width);
    const float top = y * step_y, bottom = std::min<float>(top + step_y, from.first.height);
    float first = 0, second = 0;
    for (int j = static_cast<int>(top); j < bottom; ++j) {
      const float height = std::min<float>(j + 1, bottom) - std::max<float>(j, top);
      for (int i = static_cast<int>(left); i < right; ++i) {
        const float area = height * (std::min<float>(i + 1, right) - std::max<float>(i, left));
        first += area * from.first(i, j);
        second += area * from.second(i, j);
      }
    }
    const float scale = 1 / ((right - left) * (bottom - top));
    to.first(x, y) = first * scale;
    to.second(x, y) = second * scale;
  }
};

/// Enlarges the flow of the level above, and warps the second image back by it.
struct Warp {
  Flow coarse;
  Pair images;
  Constancy c;

  KCF_HOST_DEVICE void operator()(int x, int y) const {
    const int width = images.first.width, height = images.first.height;
    const float step_x = static_cast<float>(coarse.u.width) / width;
    const float step_y = static_cast<float>(coarse.u.height) / height;
    const Position from_x((x + 0.5F) * step_x - 0.5F, coarse.u.width);
    const Position from_y((y + 0.5F) * step_y - 0.5F, coarse.u.height);
    const float u = bilinear(coarse.u, from_x, from_y) / step_x;
    const float v = bilinear(coarse.v, from_x, from_y) / step_y;
    const float warped = bicubic(images.second, {x + u, width}, {y + v, height});
    c.start.u(x, y) = u;
    c.start.v(x, y) = v;
    c.mean(x, y) = 0.5F * (warped + images.first(x, y));
    c.z(x, y) = warped - images.first(x, y);
  }
};

/// Also starts the level's flow.
struct FirstDerivatives {
  Constancy c;
  Flow flow;

  KCF_HOST_DEVICE void operator()(int x, int y) const {
    c.x(x, y) = derivative(c.mean, x, y, 1, 0);
    c.y(x, y) = derivative(c.mean, x, y, 0, 1);
    c.xz(x, y) = derivative(c.z, x, y, 1, 0);
    c.yz(x, y) = derivative(c.z, x, y, 0, 1);
    flow.u(x, y) = c.start.u(x, y);
    flow.v(x, y) = c.start.v(x, y);
  }
};

struct SecondDerivatives {
  Constancy c;

  KCF_HOST_DEVICE void operator()(int x, int y) const {
    c.xx(x, y) = derivative(c.x, x, y, 1, 0);
    c.xy(x, y) = derivative(c.x, x, y, 0, 1);
    c.yy(x, y) = derivative(c.y, x, y, 0, 1);
  }
};

/// The smoothness term's weights at the present flow.
struct Diffusivity {
  static constexpr bool kVectorises = true;

  Flow flow;
  System system;
  float alpha;

  KCF_HOST_DEVICE void operator()(int x, int y) const {
    const float has_right = x + 1 < flow.u.width ? 1 : 0;
    const float has_down = y + 1 < flow.u.height ? 1 : 0;
    const auto change = [&](int dx, int dy) {
      const float u = flow.u(x + dx, y + dy) - flow.u(x, y);
      const float v = flow.v(x + dx, y + dy) - flow.v(x, y);
      return u * u + v * v;
    };
    const float weight = alpha * penalty_slope(has_right * change(1, 0) + has_down * change(0, 1));
    system.right(x, y) = has_right * weight;
    system.down(x, y) = has_down * weight;
  }
};

/// The Euler-Lagrange equations, with the data term's penalty held at the present flow.
struct Equations {
  static constexpr bool kVectorises = true;

  Constancy c;
  Flow flow;
  System system;
  float gamma;

  KCF_HOST_DEVICE void operator()(int x, int y) const {
    const float ix = c.x(x, y), iy = c.y(x, y), iz = c.z(x, y);
    const float ixx = c.xx(x, y), ixy = c.xy(x, y), iyy = c.yy(x, y);
    const float ixz = c.xz(x, y), iyz = c.yz(x, y);
    const float u0 = c.start.u(x, y), v0 = c.start.v(x, y);
    const float du = flow.u(x, y) - u0, dv = flow.v(x, y) - v0;

    const float brightness = iz + ix * du + iy * dv;
    const float along_x = ixz + ixx * du + ixy * dv;
    const float along_y = iyz + ixy * du + iyy * dv;
    const float slope =
        penalty_slope(brightness * brightness + gamma * (along_x * along_x + along_y * along_y));
    // A pixel that has left the image follows its neighbours.
    const bool inside = (x + u0 > -0.5F) & (x + u0 < flow.u.width - 0.5F) & (y + v0 > -0.5F) &
                        (y + v0 < flow.u.height - 0.5F);
    const float data = inside ? slope : 0;

    const float uu = data * (ix * ix + gamma * (ixx * ixx + ixy * ixy));
    const float uv = data * (ix * iy + gamma * (ixx * ixy + ixy * iyy));
    const float vv = data * (iy * iy + gamma * (ixy * ixy + iyy * iyy));
    // The small term is for an image of one pixel, which has no edges.
    const float edges = system.right(x - 1, y) + system.right(x, y) + system.down(x, y - 1) +
                        system.down(x, y) + 1e-20F;
    system.coupling(x, y) = uv;
    system.b_u(x, y) = uu * u0 + uv * v0 - data * (ix * iz + gamma * (ixx * ixz + ixy * iyz));
    system.b_v(x, y) = uv * u0 + vv * v0 - data * (iy * iz + gamma * (ixy * ixz + iyy * iyz));
    system.scale_u(x, y) = 1 / (uu + edges);
    system.scale_v(x, y) = 1 / (vv + edges);
  }
};

struct Motion {
  float u, v;
};

/// One pixel's part of a `System`. All zero, it keeps a motion of zero.
struct PixelSystem {
  float left, right, up, down, coupling, b_u, b_v, scale_u, scale_v;

  /// One step of successive over-relaxation, given the pixel's motion and its neighbours'.
  KCF_HOST_DEVICE Motion relax(Motion own, Motion l, Motion r, Motion a, Motion b) const {
    const float pull_u = b_u + left * l.u + right * r.u + up * a.u + down * b.u;
    const float pull_v = b_v + left * l.v + right * r.v + up * a.v + down * b.v;
    const float u = own.u + kOmega * (scale_u * (pull_u - coupling * own.v) - own.u);
    const float v = own.v + kOmega * (scale_v * (pull_v - coupling * u) - own.v);
    return {u, v};
  }
};

KCF_HOST_DEVICE PixelSystem system_at(const System& s, int x, int y) {
  return {s.right(x - 1, y), s.right(x, y), s.down(x, y - 1), s.down(x, y),   s.coupling(x, y),
          s.b_u(x, y),       s.b_v(x, y),   s.scale_u(x, y),  s.scale_v(x, y)};
}

struct Store {
  Flow flow;
  Image pairs;

  KCF_HOST_DEVICE void operator()(int x, int y) const {
    pairs(2 * x, y) = flow.u(x, y);
    pairs(2 * x + 1, y) = flow.v(x, y);
  }
};

}  // namespace kcf::brox
