#pragma once

#include <array>
#include <cstddef>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>

#include "kcf/error.hpp"

namespace kcf {

/// Joins the pieces of a message, whatever the program's locale.
template <typename... Pieces>
std::string text(const Pieces&... pieces) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << pieces);
  return out.str();
}

/// Throws `InvalidArgument` with the joined pieces unless `holds`. Allocates only to throw.
template <typename... Pieces>
void require(bool holds, const Pieces&... pieces) {
  if (!holds) throw InvalidArgument(text(pieces...));
}

/// The name of `value`, given the names of its enumerators in order.
template <typename Enum, std::size_t N>
const char* name_of(Enum value, const std::array<const char*, N>& names) {
  const auto index = static_cast<std::size_t>(value);
  return index < N ? names[index] : "unknown";
}

/// The enumerator called `name`. `what` is the word for such a value in the error.
template <typename Enum, std::size_t N>
Enum parse_name(std::string_view name, const std::array<const char*, N>& names, const char* what) {
  std::string choices;
  for (std::size_t i = 0; i < N; ++i) {
    if (name == names[i]) return static_cast<Enum>(i);
    choices += text(i == 0 ? "" : ", ", names[i]);
  }
  throw InvalidArgument(text("unknown ", what, " '", name, "'; the choices are ", choices));
}

}  // namespace kcf
