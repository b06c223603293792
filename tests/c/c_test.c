// The C interface, from C. tests/package/check also builds this against an installed kcf.

#include <kcf/kcf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds) check(holds, #holds, __LINE__)
#define OK(call) CHECK((call) == KCF_OK)
#define REFUSED(call, word) \
  CHECK((call) == KCF_INVALID_ARGUMENT && strstr(kcf_last_error(), word) != NULL)

static void check(int holds, const char* code, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\nlast error: %s\n", line, code, kcf_last_error());
  exit(1);
}

enum { kSide = 400, kWidth = 320, kHeight = 240 };
static unsigned char world[kSide][kSide];
static unsigned char blank[kHeight][kWidth];

static void paint_world(void) {
  unsigned random = 1;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      random = random * 1664525 + 1013904223;
      world[y][x] = x % 4 == 0 && y % 4 == 0 ? random >> 24 : world[y / 4 * 4][x / 4 * 4];
    }
  }
}

/// The picture moves by (3, 2) pixels a frame.
static kcf_frame frame_at(int index) {
  return (kcf_frame){.data = &world[60 - 2 * index][60 - 3 * index],
                     .width = kWidth,
                     .height = kHeight,
                     .pitch = kSide,
                     .format = KCF_GRAY8};
}

static kcf_box moved(kcf_box box, int frames) {
  return (kcf_box){box.x + 3.0F * frames, box.y + 2.0F * frames, box.width, box.height};
}

static int within(float a, float b, float most) { return a - b <= most && b - a <= most; }

static int near(kcf_box a, kcf_box b) {
  return within(a.x, b.x, 2) && within(a.y, b.y, 2) && within(a.width, b.width, 2) &&
         within(a.height, b.height, 2);
}

static const kcf_box kBoxes[] = {{60, 50, 40, 48}, {180, 120, 56, 36}};

static void follows_one_target(void) {
  kcf_tracker* tracker = NULL;
  kcf_result result;
  kcf_frame frame = frame_at(0);
  OK(kcf_tracker_create(NULL, &tracker));
  REFUSED(kcf_tracker_update(tracker, &frame, &result), "init");
  OK(kcf_tracker_init(tracker, &frame, kBoxes[0]));
  for (int index = 1; index <= 5; ++index) {
    frame = frame_at(index);
    REFUSED(kcf_tracker_update(tracker, &frame, NULL), "result is null");
    OK(kcf_tracker_update(tracker, &frame, &result));
    CHECK(near(result.box, moved(kBoxes[0], index)) && result.confidence > 0.5F && !result.lost);
  }
  frame = frame_at(20);
  OK(kcf_tracker_correct(tracker, moved(kBoxes[0], 20)));
  OK(kcf_tracker_update(tracker, &frame, &result));
  CHECK(near(result.box, moved(kBoxes[0], 20)));
  frame.data = blank;
  frame.pitch = kWidth;
  OK(kcf_tracker_update(tracker, &frame, &result));
  CHECK(result.lost);
  kcf_tracker_destroy(tracker);
}

static void reads_two_planes(void) {
  kcf_tracker* tracker = NULL;
  kcf_result result;
  OK(kcf_tracker_create(NULL, &tracker));
  for (int index = 0; index < 2; ++index) {
    kcf_frame frame = frame_at(index);
    frame.chroma = blank;
    frame.chroma_pitch = kWidth;
    REFUSED(kcf_tracker_init(tracker, &frame, kBoxes[0]), "no chroma");
    frame.format = KCF_NV12;
    OK(index == 0 ? kcf_tracker_init(tracker, &frame, kBoxes[0])
                  : kcf_tracker_update(tracker, &frame, &result));
  }
  CHECK(near(result.box, moved(kBoxes[0], 1)));
  kcf_tracker_destroy(tracker);
}

static void follows_many_targets(void) {
  kcf_multi_tracker* many = NULL;
  const kcf_result* results = NULL;
  size_t count = 0;
  int64_t ids[3];
  const int other = 4;
  const kcf_frame first = frame_at(0);
  const kcf_frame next = frame_at(1);
  OK(kcf_multi_tracker_create(NULL, &many));
  OK(kcf_multi_tracker_add(many, 0, &first, kBoxes, 2, ids));
  OK(kcf_multi_tracker_add(many, other, &first, kBoxes, 1, ids + 2));
  CHECK(ids[0] == 0 && ids[1] == 1 && ids[2] == 2);
  OK(kcf_multi_tracker_update(many, NULL, &next, 1, &results, &count));
  CHECK(count == 3 && near(results[1].box, moved(kBoxes[1], 1)) && near(results[2].box, kBoxes[0]));
  OK(kcf_multi_tracker_remove(many, 0));
  REFUSED(kcf_multi_tracker_remove(many, 0), "unknown target id 0");
  OK(kcf_multi_tracker_correct(many, 1, kBoxes[0]));
  OK(kcf_multi_tracker_update(many, &other, &next, 1, &results, &count));
  CHECK(count == 2 && results[0].id == 1 && near(results[0].box, kBoxes[0]));
  CHECK(near(results[1].box, moved(kBoxes[0], 1)));
  kcf_multi_tracker_destroy(many);
}

static void follows_detections(void) {
  kcf_options* options = NULL;
  kcf_mot_tracker* tracker = NULL;
  const kcf_track* tracks = NULL;
  size_t count = 0;
  OK(kcf_options_create("standard", &options));
  OK(kcf_options_set_number(options, "max_misses", 0));
  OK(kcf_options_set_number(options, "camera_motion", 0));
  OK(kcf_options_set_number(options, "start_score", 0.25));
  OK(kcf_mot_tracker_create(options, &tracker));
  kcf_options_destroy(options);

  const kcf_detection found[] = {{kBoxes[0], 0.9F, 5}, {kBoxes[1], 0.3F, 7}};
  kcf_input input = {.source = 3, .detections = found, .detection_count = 2, .has_time = 1};
  for (int index = 0; index <= 6; ++index) {
    input.frame = frame_at(index);
    input.time = index / 10.0;
    OK(kcf_mot_tracker_update(tracker, &input, 1, &tracks, &count));
    CHECK(count == 2 && tracks[1].id == 1 && tracks[1].source == 3 && tracks[1].age == index);
    CHECK(tracks[1].class_id == 7 && tracks[1].score == 0.3F && tracks[1].angle == 0);
    CHECK(tracks[1].detection == (index == 0 ? 1 : -1));
    CHECK(near(tracks[1].box, moved(kBoxes[1], index)));
    input.detections = NULL;
    input.detection_count = 0;
  }
  CHECK(within(tracks[0].velocity_x, 30, 4) && within(tracks[0].velocity_y, 20, 4));
  input.detections = found;  // The detector ran, and found nothing.
  OK(kcf_mot_tracker_update(tracker, &input, 1, &tracks, &count));
  CHECK(count == 0);
  OK(kcf_mot_tracker_remove_source(tracker, 3));
  input.detection_count = 1;
  OK(kcf_mot_tracker_update(tracker, &input, 1, &tracks, &count));
  CHECK(count == 1 && tracks[0].id == 2);
  kcf_mot_tracker_destroy(tracker);
}

static void takes_late_boxes_without_frames(void) {
  kcf_options* options = NULL;
  kcf_mot_tracker* tracker = NULL;
  const kcf_track* tracks = NULL;
  size_t count = 0;
  OK(kcf_options_create("standard", &options));
  OK(kcf_options_set_number(options, "max_delay", 2));
  OK(kcf_mot_tracker_create(options, &tracker));
  kcf_options_destroy(options);

  for (int index = 0; index <= 12; ++index) {
    const kcf_detection found = {moved(kBoxes[0], index - 2), 0.9F, 0};
    const kcf_input idle = {.source = 0};
    const kcf_input late = {.detections = &found, .detection_count = 1, .delay = 2};
    OK(kcf_mot_tracker_update(tracker, index < 2 ? &idle : &late, 1, &tracks, &count));
  }
  CHECK(count == 1 && tracks[0].id == 0 && near(tracks[0].box, moved(kBoxes[0], 12)));
  const kcf_input too_late = {.delay = 3};
  REFUSED(kcf_mot_tracker_update(tracker, &too_late, 1, &tracks, &count), "max_delay");
  kcf_mot_tracker_destroy(tracker);
}

static void names_wrong_options(void) {
  kcf_options* options = NULL;
  kcf_tracker* tracker = NULL;
  REFUSED(kcf_options_create("best", &options), "accurate");
  REFUSED(kcf_options_create(NULL, &options), "preset is null");
  OK(kcf_options_create("accurate", &options));
  REFUSED(kcf_options_set_number(options, "speed", 1), "learning_rate");
  REFUSED(kcf_options_set_number(options, "threads", 1.5), "whole number");
  REFUSED(kcf_options_set_number(options, "long_term", 2), "0 or 1");
  REFUSED(kcf_options_set_text(options, "backend", "abacus"), "cufft");
  OK(kcf_options_set_text(options, "kernel", "gaussian"));
  REFUSED(kcf_tracker_create(options, &tracker), "must be linear");
  OK(kcf_options_set_text(options, "kernel", "linear"));
  OK(kcf_options_set_text(options, "backend", "cuda"));
  OK(kcf_options_set_number(options, "device", 999));
  CHECK(kcf_tracker_create(options, &tracker) == KCF_UNAVAILABLE && tracker == NULL);
  kcf_options_destroy(options);
  kcf_tracker_destroy(tracker);
}

static void names_wrong_frames(void) {
  kcf_tracker* tracker = NULL;
  kcf_frame frame = frame_at(0);
  OK(kcf_tracker_create(NULL, &tracker));
  REFUSED(kcf_tracker_init(NULL, &frame, kBoxes[0]), "tracker is null");
  REFUSED(kcf_tracker_init(tracker, NULL, kBoxes[0]), "frame is null");
  REFUSED(kcf_tracker_init(tracker, &frame, moved(kBoxes[0], 999)), "outside");
  frame.on_device = 1;
  REFUSED(kcf_tracker_init(tracker, &frame, kBoxes[0]), "device memory");
  frame.format = KCF_BGR8;
  REFUSED(kcf_tracker_init(tracker, &frame, kBoxes[0]), "pitch");
  frame.format = 99;
  REFUSED(kcf_tracker_init(tracker, &frame, kBoxes[0]), "format 99");
  kcf_tracker_destroy(tracker);
}

int main(void) {
  paint_world();
  follows_one_target();
  reads_two_planes();
  follows_many_targets();
  follows_detections();
  takes_late_boxes_without_frames();
  names_wrong_options();
  names_wrong_frames();
  printf("kcf %s works from C\n", kcf_version());
  return 0;
}
