#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "core/envelope.hpp"

// Opens a saved tracker for editing, and closes it with the right checksum.

namespace kcf::test {

/// The fields that stand for arrays in the appendix, by their offsets.
inline void find_places(nlohmann::json& node, std::map<std::size_t, nlohmann::json*>& places) {
  if (node.is_array() && !node.empty() && node[0].is_number()) {
    places[node[0]] = &node;
  } else if (node.is_structured()) {
    for (nlohmann::json& child : node) find_places(child, places);
  }
}

/// It takes the appendix's arrays in, where a reader accepts them too.
inline nlohmann::json document_of(const std::string& bytes) {
  std::istringstream in(bytes);
  nlohmann::json document = nlohmann::json::from_msgpack(read_envelope(in));
  AppendixReader appendix(in, std::exchange(document["appendix"], 0));
  std::map<std::size_t, nlohmann::json*> places;
  find_places(document, places);
  for (const auto& [offset, field] : places) {
    std::vector<std::uint8_t> array(field->back().get<std::size_t>());
    appendix.read(std::as_writable_bytes(std::span(array)));
    *field = nlohmann::json::binary(std::move(array));
  }
  return document;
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
