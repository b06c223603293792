#include "core/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace kcf {

std::optional<double> to_number(std::string_view word) {
  std::array<char, 64> digits{};
  if (word.starts_with('+')) word.remove_prefix(1);
  if (word.size() > digits.size()) return std::nullopt;
  const char* end = std::replace_copy(word.begin(), word.end(), digits.data(), ',', '.');
  double value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::string fixed(double value, int decimals) {
  std::array<char, 400> digits{};
  char* end =
      std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr;
  return {digits.data(), end};
}

std::string rounded(double value, int decimals) {
  std::string digits = fixed(value, decimals);
  if (decimals > 0) digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits == "-0" ? "0" : digits;
}

}  // namespace kcf
