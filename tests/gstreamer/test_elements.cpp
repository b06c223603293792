// The element kcftestfile, which stands in for a detector and for a reader of tracks.
// With `detections=FILE` it attaches the rows frame,id,x,y,w,h,score of that file, and with
// `tracks=FILE` it writes frame,id,x,y,w,h,class for the tracks that pass. With `every-box` it
// writes the boxes without a track too, as an overlay draws them. `classify` adds a classifier's
// result to each frame, and `skip=MS` starts a new segment so much further on after frame 20.

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#ifdef KCF_WITH_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <algorithm>
#include <array>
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
  bool every_box = false;
  bool classifies = false;
  int skip = -1;
  int frame = 0;
};

enum Property { kDetections = 1, kTracks, kAnalytics, kEveryBox, kClassify, kSkip };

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

void classify(GstBuffer* buffer) {
#ifdef KCF_WITH_ANALYTICS
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  GstAnalyticsClsMtd scene;
  gst_analytics_relation_meta_add_one_cls_mtd(
      meta != nullptr ? meta : gst_buffer_add_analytics_relation_meta(buffer), 0.9F,
      g_quark_from_string("street"), &scene);
#else
  // It stands in for the library that this build lacks.
  std::array<const gchar*, 1> tags{};
  static const GstMetaInfo* info = gst_meta_register(
      gst_meta_api_type_register("GstAnalyticsRelationMetaAPI", tags.data()), "KcfTestAnalytics",
      sizeof(GstMeta), [](GstMeta*, gpointer, GstBuffer*) -> gboolean { return TRUE; }, nullptr,
      nullptr);
  gst_buffer_add_meta(buffer, info, nullptr);
#endif
}

void start_segment(GstBaseTransform* element, int milliseconds) {
  GstSegment segment = element->segment;
  segment.time += milliseconds * GST_MSECOND;
  gst_pad_push_event(element->srcpad, gst_event_new_segment(&segment));
}

void write_regions(GstBuffer* buffer, State& state) {
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &position, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    auto* region = reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
    const GstStructure* track = gst_video_region_of_interest_meta_get_param(region, "track");
    if (track == nullptr && state.every_box) state.tracks << state.frame << ",0,0,0,0,0,person\n";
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
      if (state.every_box) state.tracks << state.frame << ",0,0,0,0,0,person\n";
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
    if (id == kEveryBox) state.every_box = g_value_get_boolean(value) != FALSE;
    if (id == kClassify) state.classifies = g_value_get_boolean(value) != FALSE;
    if (id == kSkip) state.skip = g_value_get_int(value);
  };
  object_class->finalize = [](GObject* element) {
    delete reinterpret_cast<KcfTestFile*>(element)->state;
    G_OBJECT_CLASS(kcf_test_file_parent_class)->finalize(element);
  };
  for (const auto& [id, name] : {std::pair{kDetections, "detections"}, {kTracks, "tracks"}}) {
    g_object_class_install_property(object_class, id,
                                    g_param_spec_string(name, name, name, "", G_PARAM_WRITABLE));
  }
  for (const auto& [id, name] :
       {std::pair{kAnalytics, "analytics"}, {kEveryBox, "every-box"}, {kClassify, "classify"}}) {
    g_object_class_install_property(
        object_class, id, g_param_spec_boolean(name, name, name, FALSE, G_PARAM_WRITABLE));
  }
  g_object_class_install_property(
      object_class, kSkip,
      g_param_spec_int("skip", "skip", "skip", 0, G_MAXINT, 0, G_PARAM_WRITABLE));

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
    // Not the first, since gst-launch may miss an error before it plays.
    if (state.classifies && state.frame > 1) classify(buffer);
    if (state.skip >= 0 && state.frame == 21) start_segment(element, state.skip);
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
