#pragma once

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/envelope.hpp"

// Opens a saved tracker for editing, and closes it with the right checksum.

namespace kcf::test {

inline nlohmann::json document_of(const std::string& bytes) {
  std::istringstream in(bytes);
  return nlohmann::json::from_msgpack(read_envelope(in));
}

inline std::string sealed(const std::vector<std::uint8_t>& content) {
  std::ostringstream out;
  write_envelope(out, content);
  return std::move(out).str();
}

inline std::string bytes_of(const nlohmann::json& document) {
  return sealed(nlohmann::json::to_msgpack(document));
}

}  // namespace kcf::test
