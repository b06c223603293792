#include "datasets/keyframes/cvat.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "datasets/keyframes/mot_rows.hpp"
#include "datasets/tables/cells.hpp"
#include "files/data_error.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"

namespace kcf::filling {
namespace {

using pugi::xml_node;

constexpr const char* kLabel = "object";

std::string in_utf8(std::string_view bytes, std::string_view name) {
  if (io::is_utf8(bytes)) return std::string(bytes);
  pugi::xml_document opening;
  opening.load_buffer(bytes.data(), std::min(bytes.find('>'), bytes.size() - 1) + 1,
                      pugi::parse_declaration | pugi::parse_fragment, pugi::encoding_utf8);
  const std::string declared = opening.child("xml").attribute("encoding").as_string("UTF-8");
  // iconv takes what follows a slash for an order to skip what it cannot read.
  return io::to_utf8(std::string(bytes), declared.substr(0, declared.find('/')), name);
}

/// CVAT gives a box as it is before a clockwise turn about its centre.
double degrees_of(xml_node box) {
  const double degrees = to_number(box.attribute("rotation").value()).value_or(0);
  return std::isfinite(degrees) ? std::fmod(degrees, 360) : 0;
}

cv::Rect2d resized(const cv::Rect2d& box, cv::Size2d size) {
  return {{box.x + (box.width - size.width) / 2, box.y + (box.height - size.height) / 2}, size};
}

cv::Size2d upright_size(cv::Size2d size, double degrees) {
  const double along = std::abs(std::cos(degrees * CV_PI / 180));
  const double across = std::abs(std::sin(degrees * CV_PI / 180));
  return {size.width * along + size.height * across, size.width * across + size.height * along};
}

/// The box of about `size` that has these upright `bounds` once it is turned. Tracked bounds follow
/// a turn only in part, so nothing between its own and the `unturned` ones is a change of size.
cv::Rect2d before_turning(const cv::Rect2d& bounds, cv::Size2d size, double degrees,
                          cv::Size2d unturned) {
  const auto growth = [](double side, double one, double other) {
    return side / std::clamp(side, std::min(one, other), std::max(one, other));
  };
  const cv::Size2d turned = upright_size(size, degrees);
  const double x = growth(bounds.width, turned.width, unturned.width);
  const double y = growth(bounds.height, turned.height, unturned.height);
  const double across = std::pow(std::sin(degrees * CV_PI / 180), 2);
  return resized(bounds, {size.width * x * std::pow(y / x, across),
                          size.height * y * std::pow(x / y, across)});
}

/// Reads values, and says in which line one is wrong.
class Reader {
 public:
  Reader(std::string_view content, std::string_view name) : content_(content), name_(name) {}

  template <typename... Words>
  [[noreturn]] void fail(std::ptrdiff_t offset, const Words&... words) const {
    const std::string_view before = content_.substr(0, std::max<std::ptrdiff_t>(offset, 0));
    io::fail(name_, ":", std::ranges::count(before, '\n') + 1, ": ", words...);
  }

  double number(xml_node node, const char* what, std::string_view word) const {
    const double value = to_number(io::trim(word, " \t\r\n")).value_or(NAN);
    if (std::abs(value) <= io::kMaxCoordinate) return value;
    fail(node.offset_debug(), "expected a number for ", what, ", got ", io::excerpt(word));
  }

  std::size_t count(xml_node node, const char* what, std::string_view word) const {
    const double value = number(node, what, word);
    if (value >= 0 && value < io::kMaxFrames && value == std::floor(value)) return value;
    fail(node.offset_debug(), "expected a whole number below ", io::kMaxFrames, " for ", what,
         ", got ", io::excerpt(word));
  }

  /// That in an element's text, if the element is there.
  std::size_t count_in(xml_node node, std::size_t otherwise) const {
    return node.text().empty() ? otherwise : count(node, node.name(), node.text().get());
  }

  std::size_t count_at(xml_node node, const char* attribute) const {
    return count(node, attribute, node.attribute(attribute).value());
  }

  cv::Rect2d box(xml_node node) const {
    const auto at = [&](const char* name) {
      return number(node, name, node.attribute(name).value());
    };
    const cv::Rect2d box(cv::Point2d(at("xtl"), at("ytl")), cv::Point2d(at("xbr"), at("ybr")));
    if (box.empty()) fail(node.offset_debug(), "the box has no area");
    return box;
  }

  cv::Rect2d bounds(xml_node node) const {
    if (*node.attribute("rotation").value() != '\0') {
      number(node, "rotation", node.attribute("rotation").value());
    }
    const double degrees = degrees_of(node);
    return degrees == 0 ? box(node) : resized(box(node), upright_size(box(node).size(), degrees));
  }

 private:
  std::string_view content_;
  std::string_view name_;
};

bool is_outside(xml_node box) { return box.attribute("outside").as_bool(); }

/// CVAT also exports the boxes that it has interpolated.
bool is_keyframe(xml_node box) {
  return box.attribute("keyframe").as_bool(true) || is_outside(box);
}

xml_node first_called(xml_node root, std::string_view name) {
  return root.find_node([&](xml_node node) { return node.name() == name; });
}

/// The keyframes of a track, by frame. The boxes between them are removed.
std::map<std::size_t, xml_node> keyframes_of(xml_node track, const Reader& reader) {
  std::map<std::size_t, xml_node> keyframes;
  std::vector<xml_node> others;
  for (const xml_node box : track.children("box")) {
    const std::size_t frame = reader.count_at(box, "frame");
    // CVAT writes none before the first keyframe, unless a job begins within the track.
    if (!is_keyframe(box) && !keyframes.empty()) {
      others.push_back(box);
    } else if (!keyframes.emplace(frame, box).second) {
      reader.fail(box.offset_debug(), "the track has frame ", frame, " twice");
    }
  }
  for (const xml_node box : others) track.remove_child(box);
  return keyframes;
}

void set(xml_node node, const char* name, const std::string& value) {
  pugi::xml_attribute known = node.attribute(name);
  (known.empty() ? node.append_attribute(name) : known).set_value(value.c_str());
}

void set_box(xml_node node, std::size_t frame, const cv::Rect2d& box,
             std::string (*number)(double)) {
  set(node, "frame", std::to_string(frame));
  // CVAT imports no other boxes.
  set(node, "keyframe", "1");
  set(node, "xtl", number(box.x));
  set(node, "ytl", number(box.y));
  set(node, "xbr", number(box.br().x));
  set(node, "ybr", number(box.br().y));
}

xml_node append_box(xml_node track, std::size_t frame, const cv::Rect2d& box, bool outside) {
  const xml_node node = track.append_child("box");
  set_box(node, frame, box, exact);
  set(node, "outside", outside ? "1" : "0");
  set(node, "occluded", "0");
  set(node, "z_order", "0");
  return node;
}

template <typename Value>
void append_text(xml_node parent, const char* name, const Value& value) {
  parent.append_child(name).text().set(text(value).c_str());
}

cv::Size2d size_of(xml_node box) {
  const auto at = [&](const char* name) {
    return to_number(io::trim(box.attribute(name).value(), " \t\r\n")).value_or(0);
  };
  return {std::abs(at("xbr") - at("xtl")), std::abs(at("ybr") - at("ytl"))};
}

/// Puts a box that has these `bounds` at `share` of the way between two keyframes. It turns the
/// short way, as in CVAT.
void set_between(xml_node box, std::size_t frame, const cv::Rect2d& bounds, xml_node next,
                 double share) {
  const double turn = std::remainder(degrees_of(next) - degrees_of(box), 360);
  const double degrees = degrees_of(box) + turn * share;
  const cv::Size2d size = size_of(box) * (1 - share) + size_of(next) * share;
  const cv::Size2d unturned = upright_size(size_of(box), degrees_of(box)) * (1 - share) +
                              upright_size(size_of(next), degrees_of(next)) * share;
  const bool is_upright = degrees == 0 && turn == 0;
  set_box(box, frame, is_upright ? bounds : before_turning(bounds, size, degrees, unturned),
          approximate);
  if (turn != 0) set(box, "rotation", approximate(std::fmod(degrees + 720, 360)));
}

}  // namespace

CvatFile::CvatFile(std::string_view bytes, std::string_view name) {
  const std::string content = in_utf8(bytes, name);
  const Reader reader(content, name);
  constexpr unsigned kKeepingAll =
      pugi::parse_default | pugi::parse_comments | pugi::parse_ws_pcdata_single;
  const pugi::xml_parse_result parsed =
      document_.load_buffer(content.data(), content.size(), kKeepingAll, pugi::encoding_utf8);
  if (!parsed) reader.fail(parsed.offset, "this is not whole XML: ", parsed.description());
  // Printing indents every line by its depth.
  constexpr int kMostDepth = 32;
  if (const xml_node deep = document_.find_node([](xml_node node) {
        for (int depth = 0; depth < kMostDepth; ++depth) node = node.parent();
        return !node.empty();
      })) {
    reader.fail(deep.offset_debug(), "elements are nested more than ", kMostDepth, " deep");
  }
  const xml_node root = document_.child("annotations");
  const xml_node meta = root.child("meta");
  if (const xml_node second = first_called(meta, "tasks").child("task").next_sibling("task")) {
    reader.fail(second.offset_debug(), "this is a project with several videos; export one task");
  }
  const xml_node size = first_called(meta, "original_size");
  frame_size_ =
      cv::Size(reader.count_in(size.child("width"), 0), reader.count_in(size.child("height"), 0));
  const std::size_t end = reader.count_in(first_called(meta, "stop_frame"), io::kMaxFrames) + 1;
  const xml_node filter = first_called(meta, "frame_filter");
  if (const std::string_view rule = filter.text().get(); rule.starts_with("step=")) {
    step_ = std::max<std::size_t>(reader.count(filter, "step", rule.substr(rule.find('=') + 1)), 1);
  }

  std::set<std::size_t> ids;
  for (const xml_node track : root.children("track")) {
    if (track.child("box").empty()) continue;
    const std::size_t id = reader.count_at(track, "id");
    if (!ids.insert(id).second) reader.fail(track.offset_debug(), "two tracks have the id ", id);
    if (ids.size() > kMaxTargets)
      io::fail(name, " has more tracks than the limit of ", kMaxTargets);
    Object& object = objects_.emplace_back(Object{static_cast<std::int64_t>(id), {}});
    std::vector<xml_node>& elements = elements_.emplace_back();
    bool visible = false;
    for (const auto& [frame, box] : keyframes_of(track, reader)) {
      if (!is_outside(box)) {
        append(object, frame, reader.bounds(box), visible);
        object.keyframes.back().end = std::max(end, frame + 1);
        elements.push_back(box);
      } else if (visible) {
        object.keyframes.back().end = frame;
      }
      visible = !is_outside(box);
    }
  }
  if (objects_.empty()) {
    io::fail(name, " has no track of boxes; draw them as tracks, and export as \"CVAT for video\"");
  }
}

CvatFile::CvatFile(const Objects& objects, cv::Size size, std::size_t frames) {
  xml_node root = document_.append_child("annotations");
  append_text(root, "version", "1.1");
  xml_node task = root.append_child("meta").append_child("task");
  append_text(task, "size", frames);
  append_text(task, "mode", "interpolation");
  append_text(task, "start_frame", 0);
  append_text(task, "stop_frame", frames - 1);
  append_text(task.append_child("labels").append_child("label"), "name", kLabel);
  const xml_node original = task.append_child("original_size");
  append_text(original, "width", size.width);
  append_text(original, "height", size.height);
  for (const Object& object : objects) {
    xml_node track = root.append_child("track");
    set(track, "id", std::to_string(object.id));
    set(track, "label", kLabel);
    std::vector<xml_node>& elements = elements_.emplace_back();
    for (const Keyframe& keyframe : object.keyframes) {
      elements.push_back(append_box(track, keyframe.frame, keyframe.box, false));
      if (!keyframe.next && keyframe.end < frames)
        append_box(track, keyframe.end, keyframe.box, true);
    }
  }
}

std::string CvatFile::filled_with(const Objects& objects) {
  for (std::size_t i = 0; i < objects.size(); ++i) {
    for (std::size_t k = 0; k < objects[i].keyframes.size(); ++k) {
      const Keyframe& keyframe = objects[i].keyframes[k];
      const xml_node drawn = elements_[i][k];
      xml_node last = drawn;
      // A copy has the keyframe's attributes, which hold until the next.
      for (std::size_t later = step_; later <= keyframe.filled.size(); later += step_) {
        last = drawn.parent().insert_copy_after(drawn, last);
        set_between(last, keyframe.frame + later, keyframe.filled[later - 1].box,
                    keyframe.next ? elements_[i][k + 1] : drawn,
                    static_cast<double>(later) / (keyframe.gap() + 1));
      }
    }
  }
  std::ostringstream out;
  out << "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n";
  document_.save(out, "  ", pugi::format_default | pugi::format_no_declaration);
  return std::move(out).str();
}

}  // namespace kcf::filling
