#pragma once

#include <numbers>

namespace kcf {

/// cos(2 pi k / n) at compile time. It is exact at the quarter turns.
constexpr double cosine_of_turn(int k, int n) {
  k = (k % n + n) % n;
  if (2 * k > n) k = n - k;
  if (4 * k == n) return 0;
  if (4 * k > n) return -cosine_of_turn(n - 2 * k, 2 * n);
  const double angle = 2 * std::numbers::pi * k / n;
  double term = 1;
  double sum = 1;
  for (int power = 2; power <= 24; power += 2) {
    term *= -angle * angle / (power * (power - 1));
    sum += term;
  }
  return sum;
}

/// The cosine and sine of 2 pi K / N.
template <int K, int N>
constexpr float kCosine = static_cast<float>(cosine_of_turn(K, N));
template <int K, int N>
constexpr float kSine = kCosine<4 * K - N, 4 * N>;

}  // namespace kcf
