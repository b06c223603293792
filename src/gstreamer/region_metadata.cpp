#include <gst/video/video.h>

#include <map>

#include "gstreamer/metadata.hpp"

namespace kcf::gstreamer {
namespace {

constexpr const char* kDetection = "detection";
constexpr const char* kTrack = "track";

class RegionMetadata : public Metadata {
 public:
  std::optional<std::vector<mot::Detection>> read(GstBuffer* buffer) override {
    std::vector<mot::Detection> found;
    regions_.clear();
    gpointer state = nullptr;
    while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
               buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
      auto* region = reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
      if (gst_video_region_of_interest_meta_get_param(region, kTrack) != nullptr) continue;
      regions_.push_back(region);
      double score = 1;
      if (const GstStructure* detection =
              gst_video_region_of_interest_meta_get_param(region, kDetection)) {
        gst_structure_get_double(detection, "confidence", &score);
      }
      // A detector that does not clip its boxes leaves negative corners in the unsigned fields.
      const cv::Rect box(static_cast<int>(region->x), static_cast<int>(region->y),
                         static_cast<int>(region->w), static_cast<int>(region->h));
      found.push_back({box, static_cast<float>(score), static_cast<int>(region->roi_type)});
    }
    if (found.empty()) return std::nullopt;
    return found;
  }

  // A region is whole pixels within the frame, so its parameters have the exact box.
  void attach(GstBuffer* buffer, cv::Size size, const std::vector<mot::Track>& tracks) override {
    std::map<gint, gint> new_ids;
    for (const mot::Track& track : tracks) {
      const cv::Rect inside = cv::Rect(track.box) & cv::Rect({}, size);
      GstVideoRegionOfInterestMeta* region =
          track.detection >= 0
              ? regions_.at(track.detection)
              : gst_buffer_add_video_region_of_interest_meta_id(
                    buffer, track.class_id, inside.x, inside.y, inside.width, inside.height);
      if (region->id > 0) new_ids[region->id] = static_cast<gint>(track.id + 1);
      region->id = static_cast<gint>(track.id + 1);
      GstStructure* fields =
          gst_structure_new(kTrack, "id", G_TYPE_UINT64, static_cast<guint64>(track.id + 1),
                            "detection", G_TYPE_INT, track.detection, nullptr);
      for (const auto& [name, value] : {std::pair{"x", track.box.x},
                                        {"y", track.box.y},
                                        {"w", track.box.width},
                                        {"h", track.box.height},
                                        {"confidence", track.confidence},
                                        {"score", track.score}}) {
        gst_structure_set(fields, name, G_TYPE_DOUBLE, double{value}, nullptr);
      }
      gst_video_region_of_interest_meta_add_param(region, fields);
    }
    for (GstVideoRegionOfInterestMeta* region : regions_) {
      if (new_ids.contains(region->parent_id)) region->parent_id = new_ids[region->parent_id];
    }
  }

 private:
  std::vector<GstVideoRegionOfInterestMeta*> regions_;  // of the detections that were read last
};

}  // namespace

std::unique_ptr<Metadata> region_metadata() { return std::make_unique<RegionMetadata>(); }

}  // namespace kcf::gstreamer
