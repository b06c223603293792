// Follows one target through raw BGR frames on standard input, and prints its box for each:
//
//   ffmpeg -i clip.mp4 -f rawvideo -pix_fmt bgr24 - | track_raw 640x480 140,100,40,48 [PRESET]

#include <kcf/kcf.h>
#include <stdio.h>
#include <stdlib.h>

static void check(kcf_status status) {
  if (status == KCF_OK) return;
  fprintf(stderr, "track_raw: %s\n", kcf_last_error());
  exit(1);
}

int main(int argc, char** argv) {
  kcf_frame frame = {.format = KCF_BGR8};
  kcf_box box;
  if (argc < 3 || sscanf(argv[1], "%5dx%5d", &frame.width, &frame.height) != 2 ||
      sscanf(argv[2], "%f,%f,%f,%f", &box.x, &box.y, &box.width, &box.height) != 4 ||
      frame.width < 1 || frame.height < 1) {
    fputs("usage: track_raw WIDTHxHEIGHT X,Y,W,H [PRESET] < FRAMES\n", stderr);
    return 2;
  }
  kcf_options* options;
  kcf_tracker* tracker;
  check(kcf_options_create(argc > 3 ? argv[3] : "standard", &options));
  check(kcf_tracker_create(options, &tracker));
  kcf_options_destroy(options);

  frame.pitch = 3 * (size_t)frame.width;
  void* pixels = malloc(frame.pitch * frame.height);
  if (pixels == NULL) {
    perror("track_raw");
    return 1;
  }
  frame.data = pixels;
  kcf_result result = {.box = box};
  for (long index = 0; fread(pixels, frame.pitch * frame.height, 1, stdin) == 1; ++index) {
    check(index == 0 ? kcf_tracker_init(tracker, &frame, box)
                     : kcf_tracker_update(tracker, &frame, &result));
    printf("%.9g,%.9g,%.9g,%.9g\n", result.box.x, result.box.y, result.box.width,
           result.box.height);
  }
  free(pixels);
  kcf_tracker_destroy(tracker);
  return 0;
}
