// Saved trackers. Random bytes seldom get past a checksum, so the input is also given the right
// one, and is also read as edits of real documents: lines of a field's number and its new JSON
// value. A tracker that loads must then track.

#include <cstring>

#include "fuzz.hpp"
#include "saving/document.hpp"
#include "saving/story.hpp"

namespace kcf::fuzz {
namespace {

using Json = nlohmann::json;
using namespace kcf::test;

/// In this frame the first object is hidden, and is being searched for.
constexpr int kSavedAt = 12;

/// Every field, with only the last item of each list.
void list_fields(const Json& node, const Json::json_pointer& path,
                 std::vector<Json::json_pointer>& fields) {
  if (!path.empty()) fields.push_back(path);
  if (node.is_array() && !node.empty()) list_fields(node.back(), path / (node.size() - 1), fields);
  if (!node.is_object()) return;
  for (const auto& [name, value] : node.items()) {
    // The option of this name is a folder to read.
    if (name != "network" || !value.is_string()) list_fields(value, path / name, fields);
  }
}

void edit(Json& field, const Json& value) {
  if (!field.is_binary() || !value.is_number()) {
    field = value;
    return;
  }
  // A number fills an array. Those beyond a float's range give infinities, and 0.5 gives NaN.
  const float number = value == 0.5 ? NAN : static_cast<float>(value.get<double>());
  Json::binary_t& bytes = field.get_binary();
  for (std::size_t at = 0; at + sizeof(number) <= bytes.size(); at += sizeof(number)) {
    std::memcpy(&bytes[at], &number, sizeof(number));
  }
}

template <typename AnyTracker>
void load_and_track(const std::string& bytes) {
  try {
    auto tracker = loaded<AnyTracker>(bytes, {Backend::cpu, 0, 1});
    for (int frame = kSavedAt; frame < kSavedAt + 2; ++frame) {
      for (const auto& result : step(tracker, frame)) {
        // Variances that do not fit each other can make a Kalman filter overflow.
        check(std::is_same_v<AnyTracker, mot::Tracker> || is_finite(result.box), "a box is finite");
      }
    }
  } catch (const InvalidArgument& error) {
    check(*error.what() != '\0', "a refusal has a message");
  }
}

template <typename AnyTracker>
void test_edits(std::string_view input) {
  static const Json original = [] {
    Options options;
    options.patch_size = {48, 48};
    options.long_term = options.follow_camera = true;
    auto tracker = make_tracker<AnyTracker>(options);
    play(tracker, 0, kSavedAt);
    return document_of(saved(tracker));
  }();
  std::vector<Json::json_pointer> fields;
  list_fields(original, Json::json_pointer(), fields);

  std::optional<Json> document;
  std::istringstream lines{std::string(input)};
  std::string rest;
  for (std::size_t number = 0; lines >> number && std::getline(lines, rest);) {
    const Json value = Json::parse(rest.substr(0, 200), nullptr, false);
    if (value.is_discarded()) continue;
    if (!document) document = original;
    const Json::json_pointer& field = fields[number % fields.size()];
    if (document->contains(field)) edit(document->at(field), value);
  }
  if (document) load_and_track<AnyTracker>(bytes_of(*document));
}

}  // namespace

void test(std::string_view input) {
  load_and_track<Tracker>(std::string(input));
  load_and_track<Tracker>(sealed({input.begin(), input.end()}));
  test_edits<MultiTracker>(input);
  test_edits<mot::Tracker>(input);
}

}  // namespace kcf::fuzz
