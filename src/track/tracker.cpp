#include "kcf/tracker.hpp"

#include "core/text.hpp"

namespace kcf {

void Tracker::init(const Frame& frame, const cv::Rect2f& box) { many_.restart(frame, box); }

Result Tracker::update(const Frame& frame) { return started("update").update(frame).front(); }

void Tracker::correct(const cv::Rect2f& box) { started("correct").correct(0, box); }

Inspection Tracker::inspect(const Frame& frame) { return started("inspect").inspect(frame, 0); }

void Tracker::save(std::ostream& out) const { many_.save_as("Tracker", out); }

Tracker Tracker::load(std::istream& in) { return load(in, {}); }

Tracker Tracker::load(std::istream& in, const LoadOptions& where) {
  return {std::in_place, MultiTracker::load_as("Tracker", in, where)};
}

MultiTracker& Tracker::started(const char* call) {
  require(many_.size() > 0, "init must come before ", call);
  return many_;
}

}  // namespace kcf
