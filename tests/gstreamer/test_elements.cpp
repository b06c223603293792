// The element kcftestfile, which stands in for a detector and for a reader of tracks.
// With `detections=FILE` it attaches the rows frame,id,x,y,w,h,score of that file, and with
// `tracks=FILE` it writes frame,id,x,y,w,h,class for the tracks that pass.

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#ifdef KCF_WITH_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {

struct Row {
  int x, y, w, h;
  double score;
};

struct State {
  std::map<int, std::vector<Row>> detections;
  std::ofstream tracks;
  bool analytics = false;
  int frame = 0;
};

enum Property { kDetections = 1, kTracks, kAnalytics };

void read_detections(const char* path, State& state) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::ranges::replace(line, ',', ' ');
    int frame = 0;
    int id = 0;
    Row row{};
    std::istringstream(line) >> frame >> id >> row.x >> row.y >> row.w >> row.h >> row.score;
    state.detections[frame].push_back(row);
  }
}

void attach(GstBuffer* buffer, const Row& row, [[maybe_unused]] bool analytics) {
#ifdef KCF_WITH_ANALYTICS
  if (analytics) {
    GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
    GstAnalyticsODMtd object;
    gst_analytics_relation_meta_add_od_mtd(
        meta != nullptr ? meta : gst_buffer_add_analytics_relation_meta(buffer),
        g_quark_from_string("person"), row.x, row.y, row.w, row.h, static_cast<float>(row.score),
        &object);
    return;
  }
#endif
  gst_video_region_of_interest_meta_add_param(
      gst_buffer_add_video_region_of_interest_meta(buffer, "person", row.x, row.y, row.w, row.h),
      gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, row.score, nullptr));
}

void write_regions(GstBuffer* buffer, State& state) {
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &position, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    auto* region = reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
    const GstStructure* track = gst_video_region_of_interest_meta_get_param(region, "track");
    if (track == nullptr) continue;
    state.tracks << state.frame << ',' << region->id;
    for (const char* name : {"x", "y", "w", "h"}) {
      state.tracks << ',' << g_value_get_double(gst_structure_get_value(track, name));
    }
    state.tracks << ',' << g_quark_to_string(region->roi_type) << '\n';
  }
}

void write_analytics([[maybe_unused]] GstBuffer* buffer, [[maybe_unused]] State& state) {
#ifdef KCF_WITH_ANALYTICS
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  gpointer position = nullptr;
  GstAnalyticsODMtd object;
  while (meta != nullptr && gst_analytics_relation_meta_iterate(
                                meta, &position, gst_analytics_od_mtd_get_mtd_type(), &object)) {
    GstAnalyticsTrackingMtd tracking;
    if (!gst_analytics_relation_meta_get_direct_related(
            meta, object.id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
            gst_analytics_tracking_mtd_get_mtd_type(), nullptr, &tracking)) {
      continue;
    }
    guint64 id = 0;
    gst_analytics_tracking_mtd_get_info(&tracking, &id, nullptr, nullptr, nullptr);
    Row box{};
    gst_analytics_od_mtd_get_location(&object, &box.x, &box.y, &box.w, &box.h, nullptr);
    state.tracks << state.frame << ',' << id << ',' << box.x << ',' << box.y << ',' << box.w << ','
                 << box.h << ',' << g_quark_to_string(gst_analytics_od_mtd_get_obj_type(&object))
                 << '\n';
  }
#endif
}

}  // namespace

struct KcfTestFile {
  GstBaseTransform parent;
  State* state;
};

struct KcfTestFileClass {
  GstBaseTransformClass parent;
};

G_DEFINE_TYPE(KcfTestFile, kcf_test_file, GST_TYPE_BASE_TRANSFORM)  // NOLINT

static void kcf_test_file_init(KcfTestFile* self) { self->state = new State; }

static void kcf_test_file_class_init(KcfTestFileClass* klass) {
  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = [](GObject* element, guint id, const GValue* value, GParamSpec*) {
    State& state = *reinterpret_cast<KcfTestFile*>(element)->state;
    if (id == kDetections) read_detections(g_value_get_string(value), state);
    if (id == kTracks) state.tracks.open(g_value_get_string(value));
    if (id == kAnalytics) state.analytics = g_value_get_boolean(value) != FALSE;
  };
  object_class->finalize = [](GObject* element) {
    delete reinterpret_cast<KcfTestFile*>(element)->state;
    G_OBJECT_CLASS(kcf_test_file_parent_class)->finalize(element);
  };
  for (const auto& [id, name] : {std::pair{kDetections, "detections"}, {kTracks, "tracks"}}) {
    g_object_class_install_property(object_class, id,
                                    g_param_spec_string(name, name, name, "", G_PARAM_WRITABLE));
  }
  g_object_class_install_property(
      object_class, kAnalytics,
      g_param_spec_boolean("analytics", "analytics", "analytics", FALSE, G_PARAM_WRITABLE));

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(element_class, "kcf test file", "Analyzer/Video",
                                        "Boxes from and to files", "kcf");
  gst_element_class_add_pad_template(
      element_class, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CAPS_ANY));
  gst_element_class_add_pad_template(
      element_class, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CAPS_ANY));
  klass->parent.transform_ip = [](GstBaseTransform* element, GstBuffer* buffer) {
    State& state = *reinterpret_cast<KcfTestFile*>(element)->state;
    for (const Row& row : state.detections[++state.frame]) attach(buffer, row, state.analytics);
    if (state.tracks.is_open()) {
      (state.analytics ? write_analytics : write_regions)(buffer, state);
      state.tracks.flush();
    }
    return GST_FLOW_OK;
  };
}

static gboolean register_element(GstPlugin* plugin) {
  return gst_element_register(plugin, "kcftestfile", GST_RANK_NONE, kcf_test_file_get_type());
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, kcftest, "For kcf's tests",
                  register_element, VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
