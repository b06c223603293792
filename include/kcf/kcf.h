#ifndef KCF_KCF_H
#define KCF_KCF_H

// The trackers for C99, and for any language that calls C. Each call is that of the C++ class of
// the same name, whose header says more. An object serves one thread at a time.

#include <stddef.h>
#include <stdint.h>

#include "kcf/export.hpp"

#ifdef __cplusplus
extern "C" {
#endif

/// What a call returns. Unless it is `KCF_OK`, the call has written no output.
typedef enum kcf_status {
  KCF_OK = 0,
  KCF_INVALID_ARGUMENT = 1,  ///< A wrong value, a null pointer or a call out of order.
  KCF_UNAVAILABLE = 2,       ///< The back end cannot run in this build or on this machine.
  KCF_OUT_OF_MEMORY = 3,
  KCF_ERROR = 4  ///< Any other failure, such as a GPU's.
} kcf_status;

/// Why this thread's last failed call failed. It is valid until the next one that fails.
KCF_API const char* kcf_last_error(void);

/// The library's version, as `major.minor.patch`.
KCF_API const char* kcf_version(void);

/// As `kcf::PixelFormat`.
enum {
  KCF_GRAY8,
  KCF_GRAY16,
  KCF_BGR8,
  KCF_RGB8,
  KCF_BGRA8,
  KCF_RGBA8,
  KCF_NV12,
  KCF_I420,
  KCF_YUYV,
  KCF_P010,
  KCF_RGB8_PLANAR
};

/// A view of an image. The members after `format` may be left at zero.
typedef struct kcf_frame {
  const void* data;
  int width;
  int height;
  size_t pitch;  ///< The bytes from one row to the next.
  int format;    ///< `KCF_BGR8`, for example.

  const void* chroma;  ///< NV12's second plane, unless it follows the first at the same pitch.
  size_t chroma_pitch;
  int on_device;  ///< Whether the pointers are to a GPU's memory,
  void* stream;   ///< and the `cudaStream_t` whose work must come before it is read.
} kcf_frame;

/// In pixels. The top-left one covers 0..1.
typedef struct kcf_box {
  float x, y, width, height;
} kcf_box;

/// As `kcf::Result`.
typedef struct kcf_result {
  int64_t id;
  kcf_box box;
  float angle;
  float confidence;
  int lost;
} kcf_result;

// Options

/// The settings of any tracker. A tracker copies them, and a null pointer gives it the defaults.
typedef struct kcf_options kcf_options;

/// `preset` is "classic", "standard", "accurate" or "hybrid".
KCF_API kcf_status kcf_options_create(const char* preset, kcf_options** options);
KCF_API void kcf_options_destroy(kcf_options* options);

/// Set a member of `kcf::Options` or `kcf::mot::Options` by its name. As text, a value is spelt as
/// on the command line. As numbers, flags are 0 or 1, and the patch's size is "patch_width" and
/// "patch_height". Ranges are checked when a tracker is created.
KCF_API kcf_status kcf_options_set_text(kcf_options* options, const char* name, const char* value);
KCF_API kcf_status kcf_options_set_number(kcf_options* options, const char* name, double value);

// One target

typedef struct kcf_tracker kcf_tracker;

KCF_API kcf_status kcf_tracker_create(const kcf_options* options, kcf_tracker** tracker);

/// Like every `destroy`, it ignores a null pointer.
KCF_API void kcf_tracker_destroy(kcf_tracker* tracker);

KCF_API kcf_status kcf_tracker_init(kcf_tracker* tracker, const kcf_frame* frame, kcf_box box);
KCF_API kcf_status kcf_tracker_update(kcf_tracker* tracker, const kcf_frame* frame,
                                      kcf_result* result);
KCF_API kcf_status kcf_tracker_correct(kcf_tracker* tracker, kcf_box box);

// Many targets

typedef struct kcf_multi_tracker kcf_multi_tracker;

KCF_API kcf_status kcf_multi_tracker_create(const kcf_options* options,
                                            kcf_multi_tracker** tracker);
KCF_API void kcf_multi_tracker_destroy(kcf_multi_tracker* tracker);

/// Learns `count` targets as one batch, and writes as many `ids`.
KCF_API kcf_status kcf_multi_tracker_add(kcf_multi_tracker* tracker, int source,
                                         const kcf_frame* frame, const kcf_box* boxes, size_t count,
                                         int64_t* ids);
KCF_API kcf_status kcf_multi_tracker_correct(kcf_multi_tracker* tracker, int64_t id, kcf_box box);
KCF_API kcf_status kcf_multi_tracker_remove(kcf_multi_tracker* tracker, int64_t id);

/// `frames[i]` is the next frame of `sources[i]`, or of source `i` if that is null. The targets of
/// other sources stand still. The results are the tracker's, and valid until its next update.
KCF_API kcf_status kcf_multi_tracker_update(kcf_multi_tracker* tracker, const int* sources,
                                            const kcf_frame* frames, size_t frame_count,
                                            const kcf_result** results, size_t* result_count);

// Detect and track

/// As `kcf::mot::Detection`.
typedef struct kcf_detection {
  kcf_box box;
  float score;
  int class_id;
} kcf_detection;

/// The next frame of one source. The members after `frame` may be left at zero.
typedef struct kcf_input {
  int source;
  kcf_frame frame;  ///< All zeros to follow boxes alone.

  /// Null if the detector did not run. If it found nothing, any other pointer with a count of 0.
  const kcf_detection* detections;
  size_t detection_count;

  int has_time;
  double time;  ///< In seconds.

  int delay;  ///< The detector saw this source's frame of that many updates ago.
} kcf_input;

/// As `kcf::mot::Track`.
typedef struct kcf_track {
  int64_t id;
  int source;
  kcf_box box;
  int class_id;
  float score;
  float confidence;
  int detection;
  float velocity_x, velocity_y;
  float angle;
  int64_t age;
} kcf_track;

typedef struct kcf_mot_tracker kcf_mot_tracker;

KCF_API kcf_status kcf_mot_tracker_create(const kcf_options* options, kcf_mot_tracker** tracker);
KCF_API void kcf_mot_tracker_destroy(kcf_mot_tracker* tracker);

/// The tracks are the tracker's, and valid until its next update.
KCF_API kcf_status kcf_mot_tracker_update(kcf_mot_tracker* tracker, const kcf_input* inputs,
                                          size_t input_count, const kcf_track** tracks,
                                          size_t* track_count);
KCF_API kcf_status kcf_mot_tracker_remove_source(kcf_mot_tracker* tracker, int source);

#ifdef __cplusplus
}
#endif

#endif
