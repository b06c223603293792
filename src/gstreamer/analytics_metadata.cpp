#include <gst/analytics/analytics.h>

#include <map>
#include <new>
#include <utility>

#include "gstreamer/metadata.hpp"

namespace kcf::gstreamer {
namespace {

void check(gboolean added) {
  if (added == FALSE) throw std::bad_alloc();
}

guint add_object(GstAnalyticsRelationMeta* meta, const mot::Track& track) {
  const cv::Rect box = track.box;
  GstAnalyticsODMtd object;
  check(gst_analytics_relation_meta_add_od_mtd(meta, track.class_id, box.x, box.y, box.width,
                                               box.height, track.confidence, &object));
  return object.id;
}

class AnalyticsMetadata : public Metadata {
 public:
  std::optional<std::vector<mot::Detection>> read(GstBuffer* buffer) override {
    detection_ids_.clear();
    GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
    if (meta == nullptr) return std::nullopt;
    std::vector<mot::Detection> found;
    gpointer state = nullptr;
    GstAnalyticsODMtd object;
    while (gst_analytics_relation_meta_iterate(meta, &state, gst_analytics_od_mtd_get_mtd_type(),
                                               &object) != FALSE) {
      cv::Rect box;
      float score = 1;
      gst_analytics_od_mtd_get_location(&object, &box.x, &box.y, &box.width, &box.height, &score);
      found.push_back({box, score, static_cast<int>(gst_analytics_od_mtd_get_obj_type(&object))});
      detection_ids_.push_back(object.id);
    }
    // Entries of other kinds alone, such as a classifier's, say nothing of a detector.
    if (found.empty() && gst_analytics_relation_get_length(meta) > 0) return std::nullopt;
    return found;
  }

  void attach(GstBuffer* buffer, cv::Size /*size*/,
              const std::vector<mot::Track>& tracks) override {
    GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
    if (meta == nullptr && !tracks.empty()) meta = gst_buffer_add_analytics_relation_meta(buffer);
    const GstClockTime now = GST_BUFFER_PTS(buffer);
    const auto before = std::exchange(first_seen_, {});
    for (const mot::Track& track : tracks) {
      const auto known = before.find(track.id);
      const GstClockTime first = first_seen_[track.id] =
          known != before.end() ? known->second : now;
      const guint object =
          track.detection >= 0 ? detection_ids_.at(track.detection) : add_object(meta, track);
      GstAnalyticsTrackingMtd tracking;
      check(gst_analytics_relation_meta_add_tracking_mtd(meta, track.id + 1, first, &tracking));
      gst_analytics_tracking_mtd_update_last_seen(&tracking, now);
      check(gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, object,
                                                     tracking.id));
    }
  }

 private:
  std::vector<guint> detection_ids_;
  std::map<TargetId, GstClockTime> first_seen_;  // since the track was last hidden
};

}  // namespace

std::unique_ptr<Metadata> analytics_metadata() { return std::make_unique<AnalyticsMetadata>(); }

}  // namespace kcf::gstreamer
