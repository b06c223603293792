// The element kcftrack: detections in a buffer's metadata in, tracks in its metadata out.

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <mutex>
#include <utility>

#include "core/text.hpp"
#include "gstreamer/metadata.hpp"
#include "gstreamer/settings.hpp"
#include "pipeline/run_spacing.hpp"

namespace kcf::gstreamer {
namespace {

using enum PixelFormat;

constexpr std::pair<GstVideoFormat, PixelFormat> kFormats[] = {
    {GST_VIDEO_FORMAT_NV12, nv12},        {GST_VIDEO_FORMAT_I420, i420},
    {GST_VIDEO_FORMAT_YUY2, yuyv},        {GST_VIDEO_FORMAT_P010_10LE, p010},
    {GST_VIDEO_FORMAT_BGR, bgr8},         {GST_VIDEO_FORMAT_RGB, rgb8},
    {GST_VIDEO_FORMAT_BGRA, bgra8},       {GST_VIDEO_FORMAT_BGRx, bgra8},
    {GST_VIDEO_FORMAT_RGBA, rgba8},       {GST_VIDEO_FORMAT_RGBx, rgba8},
    {GST_VIDEO_FORMAT_RGBP, rgb8_planar}, {GST_VIDEO_FORMAT_GRAY8, gray8},
    {GST_VIDEO_FORMAT_GRAY16_LE, gray16}};

/// A buffer's pixels, mapped for reading.
class MappedFrame {
 public:
  MappedFrame(GstVideoInfo& info, GstBuffer* buffer) {
    require(gst_video_frame_map(&mapped_, &info, buffer, GST_MAP_READ) != FALSE,
            "the buffer cannot be read as a frame of its caps");
  }
  MappedFrame(const MappedFrame&) = delete;
  MappedFrame& operator=(const MappedFrame&) = delete;
  ~MappedFrame() { gst_video_frame_unmap(&mapped_); }

  Frame frame() const {
    Frame::Planes planes;
    for (guint i = 0; i < GST_VIDEO_FRAME_N_PLANES(&mapped_); ++i) {
      planes.at(i) = {mapped_.data[i], static_cast<std::size_t>(mapped_.info.stride[i])};
    }
    const auto* format = std::ranges::find(kFormats, GST_VIDEO_FRAME_FORMAT(&mapped_),
                                           [](auto entry) { return entry.first; });
    return Frame::on_host(planes, {mapped_.info.width, mapped_.info.height}, format->second);
  }

 private:
  GstVideoFrame mapped_{};
};

#ifdef KCF_WITH_ANALYTICS
constexpr bool kReadsAnalytics = true;
#else
constexpr bool kReadsAnalytics = false;
#endif

void refuse_analytics(GstBuffer* buffer) {
  const GType api = g_type_from_name("GstAnalyticsRelationMetaAPI");
  if (api == 0 || gst_buffer_get_meta(buffer, api) == nullptr) return;
  throw Unavailable(
      "the buffers carry GstAnalytics metadata, and this kcftrack was built without it; install "
      "libgstreamer-plugins-bad1.0-dev 1.24 or later, and build kcf again");
}

/// What the element holds between its start and its stop.
class Run {
 public:
  explicit Run(const Settings& settings)
      : tracker_(settings.options()), detector_interval_(settings.detector_interval()) {
#ifdef KCF_WITH_ANALYTICS
    kinds_.push_back(analytics_metadata());
#endif
    kinds_.push_back(region_metadata());
  }

  void track(GstVideoInfo& info, const GstSegment& segment, GstBuffer* buffer) {
    note_position(segment, buffer);
    const std::vector<mot::Track>& tracks = update(MappedFrame(info, buffer).frame(), buffer);
    kinds_[kind_]->attach(buffer, {info.width, info.height}, tracks);
  }

  void end_tracks() { tracker_.remove_source(0); }
  void note_segment() { in_new_segment_ = true; }

 private:
  // A seek that does not flush shows only as a new segment. So does a change of speed, or the next
  // part of a recording, but there the position goes on.
  void note_position(const GstSegment& segment, GstBuffer* buffer) {
    const double position =
        segment.format == GST_FORMAT_TIME && GST_BUFFER_PTS_IS_VALID(buffer)
            ? gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer))
            : NAN;
    const double step = std::abs(position - std::exchange(position_, position));
    const bool goes_on = step <= 1.5 * std::exchange(step_, step);
    if (std::exchange(in_new_segment_, false) && !goes_on) end_tracks();
  }

  const std::vector<mot::Track>& update(const Frame& frame, GstBuffer* buffer) {
    mot::Input input(0, frame);
    input.detections = detections_in(buffer);
    if (GST_BUFFER_PTS_IS_VALID(buffer))
      input.time = static_cast<double>(GST_BUFFER_PTS(buffer)) / GST_SECOND;
    return tracker_.update({input});
  }

  std::optional<std::vector<mot::Detection>> detections_in(GstBuffer* buffer) {
    ++frame_;
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
      if (auto found = kinds_[kind]->read(buffer)) {
        kind_ = kind;
        has_detected_ = true;
        frames_without_ = 0;
        runs_.note(frame_);
        tells_of_nothing_ |=
            std::ranges::all_of(*found, [](const mot::Detection& one) { return one.box.empty(); });
        return found;
      }
    }
    if (!has_detected_ && !kReadsAnalytics) refuse_analytics(buffer);
    if (interval() == 0 || ++frames_without_ < interval()) return std::nullopt;
    frames_without_ = 0;
    return std::vector<mot::Detection>();
  }

  /// So many frames in a row without metadata are a run that found nothing; 0 is never.
  std::int64_t interval() const {
    if (detector_interval_ != Settings::kAutomatic) return detector_interval_;
    return tells_of_nothing_ ? 0 : runs_.frames();
  }

  mot::Tracker tracker_;
  std::vector<std::unique_ptr<Metadata>> kinds_;
  std::size_t kind_ = 0;  // in which detections last came, and so tracks go
  int detector_interval_;
  RunSpacing runs_;
  std::int64_t frame_ = 0;
  std::int64_t frames_without_ = 0;
  bool tells_of_nothing_ = false;  // the detector, by its metadata
  bool has_detected_ = false;
  bool in_new_segment_ = false;
  double position_ = NAN;  // in the stream, in nanoseconds
  double step_ = NAN;
};

struct State {
  std::mutex mutex;  // of the settings, which any thread may set
  Settings settings;
  GstVideoInfo info{};
  std::optional<Run> run;
};

}  // namespace
}  // namespace kcf::gstreamer

// GObject's macros want these names, outside a namespace.
struct GstKcfTrack {
  GstBaseTransform parent;
  kcf::gstreamer::State* state;
};

struct GstKcfTrackClass {
  GstBaseTransformClass parent;
};

G_DEFINE_TYPE(GstKcfTrack, gst_kcf_track, GST_TYPE_BASE_TRANSFORM)  // NOLINT

namespace kcf::gstreamer {
namespace {

State& state_of(void* element) { return *static_cast<GstKcfTrack*>(element)->state; }

/// Runs `body`, and posts what it throws on the bus.
template <typename Body>
gboolean succeeds(GstBaseTransform* element, const Body& body) {
  try {
    body(state_of(element));
    return TRUE;
  } catch (const std::exception& error) {
    gst_element_message_full(GST_ELEMENT(element), GST_MESSAGE_ERROR, GST_LIBRARY_ERROR,
                             GST_LIBRARY_ERROR_FAILED, g_strdup(error.what()), nullptr, __FILE__,
                             "kcftrack", __LINE__);
    return FALSE;
  }
}

void set_property(GObject* element, guint id, const GValue* value, GParamSpec* /*spec*/) {
  const std::lock_guard lock(state_of(element).mutex);
  state_of(element).settings.set(id, value);
}

void get_property(GObject* element, guint id, GValue* value, GParamSpec* /*spec*/) {
  const std::lock_guard lock(state_of(element).mutex);
  state_of(element).settings.get(id, value);
}

void finalize(GObject* element) {
  delete &state_of(element);
  G_OBJECT_CLASS(gst_kcf_track_parent_class)->finalize(element);
}

gboolean start(GstBaseTransform* element) {
  return succeeds(element, [](State& state) {
    const std::lock_guard lock(state.mutex);
    state.run.emplace(state.settings);
  });
}

gboolean stop(GstBaseTransform* element) {
  state_of(element).run.reset();
  return TRUE;
}

gboolean set_caps(GstBaseTransform* element, GstCaps* in, GstCaps* /*out*/) {
  return gst_video_info_from_caps(&state_of(element).info, in);
}

// After a seek, the objects are others.
gboolean sink_event(GstBaseTransform* element, GstEvent* event) {
  succeeds(element, [&](State& state) {
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP && state.run) state.run->end_tracks();
    if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT && state.run) state.run->note_segment();
  });
  return GST_BASE_TRANSFORM_CLASS(gst_kcf_track_parent_class)->sink_event(element, event);
}

GstFlowReturn transform(GstBaseTransform* element, GstBuffer* buffer) {
  const auto track = [&](State& state) {
    state.run.value().track(state.info, element->segment, buffer);
  };
  return succeeds(element, track) != FALSE ? GST_FLOW_OK : GST_FLOW_ERROR;
}

void add_pads(GstElementClass* element_class) {
  std::vector<GstVideoFormat> formats;
  for (const auto& [format, ours] : kFormats) formats.push_back(format);
  GstCaps* caps = gst_video_make_raw_caps(formats.data(), formats.size());
  for (const auto& [name, direction] : {std::pair{"sink", GST_PAD_SINK}, {"src", GST_PAD_SRC}}) {
    gst_element_class_add_pad_template(element_class,
                                       gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps));
  }
  gst_caps_unref(caps);
}

gboolean register_element(GstPlugin* plugin) {
  return gst_element_register(plugin, "kcftrack", GST_RANK_NONE, gst_kcf_track_get_type());
}

}  // namespace
}  // namespace kcf::gstreamer

static void gst_kcf_track_init(GstKcfTrack* self) { self->state = new kcf::gstreamer::State; }

static void gst_kcf_track_class_init(GstKcfTrackClass* klass) {
  using namespace kcf::gstreamer;
  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  Settings::install_properties(object_class);
  gst_element_class_set_static_metadata(
      GST_ELEMENT_CLASS(klass), "kcf tracker", "Analyzer/Video",
      "Follows the objects that an upstream detector found, also between its runs",
      "The kcf authors");
  add_pads(GST_ELEMENT_CLASS(klass));
  klass->parent.start = start;
  klass->parent.stop = stop;
  klass->parent.set_caps = set_caps;
  klass->parent.sink_event = sink_event;
  klass->parent.transform_ip = transform;
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, kcf,
                  "Object tracking with correlation filters", kcf::gstreamer::register_element,
                  VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
