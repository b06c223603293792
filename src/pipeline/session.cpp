#include "pipeline/session.hpp"

#include <algorithm>
#include <chrono>

#include "files/data_error.hpp"

namespace kcf {

void Session::update(const Frame& frame) {
  if (results_.empty()) return;
  const auto start = std::chrono::steady_clock::now();
  const std::vector<Result>& found = tracker_.update(frame);
  timing_.add({std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), 1});
  for (std::size_t i = 0; i < found.size(); ++i) {
    const TargetId id = results_[i].id;
    results_[i] = found[i];
    results_[i].id = id;
  }
}

void Session::add(const Frame& frame, TargetId id, const cv::Rect2f& box,
                  const std::string& origin) {
  try {
    tracker_ids_.push_back(tracker_.add(frame, box));
  } catch (const InvalidArgument& error) {
    io::fail(origin, ": ", error.what());
  }
  results_.push_back({.id = id, .box = box});
}

void Session::advance(const Frame& frame, std::size_t index,
                      const std::vector<io::Target>& targets) {
  for (const io::Target& target : targets) {
    if (!target.leaves || target.end() != index) continue;
    if (const Result* result = find(target.id)) remove_at(result - results_.data());
  }
  update(frame);
  for (const io::Target& target : targets) {
    if (target.first == index) add(frame, target.id, target.start_box(), target.origin);
  }
}

void Session::clear() {
  while (!results_.empty()) remove_at(results_.size() - 1);
}

const Result* Session::find(TargetId id) const {
  // Usually targets are added in the order of their ids and stay.
  const auto usual = static_cast<std::size_t>(id);
  if (usual < results_.size() && results_[usual].id == id) return &results_[usual];
  const auto found = std::find_if(results_.begin(), results_.end(),
                                  [&](const Result& result) { return result.id == id; });
  return found != results_.end() ? &*found : nullptr;
}

void Session::remove_at(std::size_t position) {
  tracker_.remove(tracker_ids_[position]);
  tracker_ids_.erase(tracker_ids_.begin() + position);
  results_.erase(results_.begin() + position);
}

}  // namespace kcf
