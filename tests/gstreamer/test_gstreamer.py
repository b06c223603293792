"""kcftrack in gst-launch-1.0 pipelines. KCF_GST_TOOLS names the folder that holds that."""

import os
import subprocess
import unittest
from pathlib import Path

from clips import HEIGHT, PATH, WIDTH, encode, joined_rows
from programs import BIN, PATIENCE, ProgramTest, environment, rows

PETS09 = Path(os.environ.get("KCF_DATA", "no data")).resolve() / "mot/PETS09-S2L1"
KINDS = ["analytics=false"] + ["analytics=true"] * bool(os.environ.get("KCF_GST_ANALYTICS"))


class Pipeline(ProgramTest):
    def launch(self, video, shape, tracker, kind=KINDS[0], code=0, naming=()):
        """The tracks that come out of `tracker`, for det.txt on the frames of `video`."""
        width, height, rate = shape
        tracker = tracker.replace("DETECTOR", f"kcftestfile detections=det.txt {kind}")
        pipeline = (
            f"fdsrc blocksize=65536 ! rawvideoparse format=i420 width={width} height={height} "
            f"framerate={rate}/1 ! {tracker} "
            f"! kcftestfile tracks=tracks.txt {kind} ! fakesink"
        )
        decode = ["ffmpeg", "-v", "quiet", "-i", video, "-f", "rawvideo", "-"]
        with subprocess.Popen(decode, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as decoder:
            done = subprocess.run(
                [Path(os.environ["KCF_GST_TOOLS"], "gst-launch-1.0"), "-q", *pipeline.split()],
                stdin=decoder.stdout,
                capture_output=True,
                text=True,
                cwd=self.root,
                timeout=PATIENCE,
                env=environment(
                    GST_PLUGIN_PATH=str(BIN.parent / "lib/gstreamer-1.0"),
                    GST_REGISTRY=str(BIN.parent / "gstreamer-registry.bin"),
                ),
            )
        self.assertEqual(done.returncode != 0, code != 0, done.stderr)
        for word in naming:
            self.assertIn(word, done.stderr)
        lines = [line.split(",") for line in (self.root / "tracks.txt").read_text().splitlines()]
        self.assertLessEqual({line[6] for line in lines}, {"person"})
        return sorted([float(word) for word in line[:6]] for line in lines)

    def on_clip(self, tracker, frames=(3,), more="", **options):
        found = joined_rows((n, -1, *PATH[n - 1], 0.9) for n in frames)
        (self.root / "det.txt").write_text(found + more)
        return self.launch(encode(self.root / "clip.mp4"), (WIDTH, HEIGHT, 25), tracker, **options)

    def test_carries_a_detection_through_frames_without_any(self):
        for kind in KINDS:
            tracks = self.on_clip("DETECTOR ! kcftrack", kind=kind)
            self.assertEqual([row[:2] for row in tracks], [[n + 1, 1] for n in range(2, len(PATH))])
            self.assert_follows([row[2:] for row in tracks], PATH[2:], tolerance=3)

    def test_takes_every_format_that_it_lists(self):
        for name in [
            "NV12",
            "YUY2",
            "P010_10LE",
            "BGR",
            "RGB",
            "BGRx",
            "RGBA",
            "RGBP",
            "GRAY16_LE",
        ]:
            with self.subTest(name):
                tracks = self.on_clip(
                    f"videoconvert ! video/x-raw,format={name} ! DETECTOR ! kcftrack"
                )
                self.assert_follows([row[2:] for row in tracks], PATH[2:], tolerance=3)

    def test_its_properties_reach_the_tracker(self):
        self.assertEqual(self.on_clip("DETECTOR ! kcftrack start-score=0.95"), [])
        tracks = self.on_clip("DETECTOR ! kcftrack detector-interval=4 max-misses=1")
        self.assertEqual([row[0] for row in tracks], list(range(3, 11)))
        self.on_clip("DETECTOR ! kcftrack preset=best", code=1, naming=["best", "standard"])

    def test_tracks_end_when_a_detector_falls_silent(self):
        def frames(properties="", **options):
            return [row[0] for row in self.on_clip(f"DETECTOR ! kcftrack {properties}", **options)]

        # The second run that is due and finds nothing hides the track.
        self.assertEqual(frames(frames=range(1, 11)), list(range(1, 12)))
        self.assertEqual(frames(frames=(1, 6, 11)), list(range(1, 21)))
        self.assertEqual(frames("detector-interval=0", frames=(1, 6, 11)), list(range(1, 41)))

    def test_silence_is_no_run_of_a_detector_that_says_when_it_finds_nothing(self):
        tracks = self.on_clip("DETECTOR ! kcftrack", frames=(2, 3, 4), more="1,-1,0,0,0,0,1\n")
        self.assertEqual(tracks[-1][0], len(PATH))

    def test_each_object_is_there_once(self):
        for kind in KINDS:
            boxes = self.on_clip("DETECTOR ! kcftrack", kind=f"{kind} every-box=true")
            self.assertEqual([row[:2] for row in boxes], [[n + 1, 1] for n in range(2, len(PATH))])

    def test_a_classifier_is_no_detector(self):
        pipeline = "DETECTOR classify=true ! kcftrack max-misses=1"
        if len(KINDS) == 1:
            self.on_clip(pipeline, code=1, naming=["GstAnalytics", "plugins-bad"])
        for kind in KINDS * (len(KINDS) - 1):
            self.assertEqual(len(self.on_clip(pipeline, kind=kind)), len(PATH) - 2)

    def test_a_new_segment_ends_the_tracks_only_if_it_is_elsewhere(self):
        self.assertEqual(self.on_clip("DETECTOR skip=9000 ! kcftrack")[-1][0], 20)
        self.assertEqual(self.on_clip("DETECTOR skip=0 ! kcftrack")[-1][0], len(PATH))

    @unittest.skipUnless(PETS09.exists(), "no PETS09 in KCF_DATA")
    def test_gives_the_tracks_of_kcf_mot_on_pets09(self):
        found = rows(PETS09 / "det/det.txt")
        for every in (1, 5):
            # Metadata holds whole pixels.
            kept = [[*map(round, row[:6]), row[6]] for row in found if (row[0] - 1) % every == 0]
            (self.root / "det.txt").write_text(joined_rows(kept))
            self.kcf(
                "mot", PETS09 / "video.mp4", "--detections=det.txt", "--threads=1", "-oexpected.txt"
            )
            expected = rows(self.root / "expected.txt")
            self.assertGreater(len(expected), 4000)
            for kind in KINDS:
                tracks = self.launch(
                    PETS09 / "video.mp4", (768, 576, 7), "DETECTOR ! kcftrack threads=1", kind
                )
                self.assertEqual([row[:2] for row in tracks], [row[:2] for row in expected])
                # In GstAnalytics, a track that was detected has its detection's box.
                detected = {(row[0], *row[2:6]) for row in kept if kind == "analytics=true"}
                own = [i for i, row in enumerate(tracks) if (row[0], *row[2:]) not in detected]
                self.assert_follows(
                    [tracks[i][2:] for i in own],
                    [expected[i][2:6] for i in own],
                    tolerance=0.502 if kind == "analytics=true" else 0.002,
                )
