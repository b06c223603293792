"""What becomes of inputs and of earlier files when a video is written."""

import os
import pty
import resource
import select
import signal
import struct
import subprocess
import zlib

from clips import H264, PATH, encode, probe
from programs import PATIENCE, SANITIZED, joined, limited, wait_until
from test_faults import png_chunk
from test_video import UNEVEN, VideoTest
from test_vision import MODEL

BOX = f"-b{joined(PATH[0])}"
KINDS = ("mp4", "mov", "mkv", "webm", "avi", "flv", "ts")


class Inputs(VideoTest):
    def assert_spared(self, name, *command):
        before = (self.root / name).read_bytes()
        self.finish(self.start(*command), 2, ["will not overwrite"])
        self.assertEqual((self.root / name).read_bytes(), before)

    def test_no_output_replaces_a_part_of_a_playlist(self):
        parts = f"{H264} -g 10 -sc_threshold 0"
        encode(self.root / "v.m3u8", f"{parts} -hls_time 0.4 -hls_list_size 0")
        encode(self.root / "f.m3u8", f"{parts} -hls_segment_type fmp4 -master_pl_name all.m3u8")
        encode(self.root / "v.mpd", f"{parts} -seg_duration 0.4 -media_seg_name $Number$.mp4")
        encode(self.root / "a.mp4")
        encode(self.root / "b.mp4")
        (self.root / "in.ffconcat").write_text("ffconcat version 1.0\nfile a.mp4\nfile 'b.mp4'\n")
        (self.root / "out.ffconcat").write_text("ffconcat version 1.0\nfile in.ffconcat\n")
        for playlist, part in (
            ("v.m3u8", "v3.ts"),
            ("f.m3u8", "init.mp4"),
            ("v.mpd", "4.mp4"),
            ("in.ffconcat", "b.mp4"),
            ("out.ffconcat", "b.mp4"),
        ):
            self.assert_spared(part, "kcf_vot", playlist, BOX, f"-O{part}")
        self.assert_spared("v3.ts", "kcf_vot", "v.m3u8", BOX, "-ov3.ts")
        self.assert_spared("v0.ts", "kcf_vot", "v0.ts", BOX, "-Ov.m3u8")

    def test_no_output_replaces_a_sequences_detections(self):
        (self.folder / "img").rename(self.folder / "img1")
        (self.folder / "det").mkdir()
        name = "balloon/det/det.txt"
        (self.root / name).write_text(f"1,-1,{self.box},1\n")
        self.assert_spared(name, "kcf_vot", self.folder, "-o", name)
        self.assert_spared(name, "kcf_vot", self.folder / "img1", f"-b{self.box}", "-o", name)
        self.assert_spared(name, "kcf", "eval", self.folder, "--json", name)

    def test_no_picture_replaces_a_model(self):
        (self.root / "drawn").mkdir()
        model = f"drawn/{self.images[0].name}"
        (self.root / model).write_text(MODEL)
        self.assert_spared(model, "kcf", "detect", "-m", model, "--draw=drawn", self.images[0])

    def test_a_list_that_names_a_folder_is_refused_by_its_line(self):
        (self.root / "region.txt").write_text(self.box)
        (self.root / "images.txt").write_text(f"{self.images[0]}\n\nballoon/img\n")
        self.vot(code=1, naming=["images.txt:3", "folder"])

    def test_trax_tells_a_person_what_it_waits_for(self):
        for end in (ends := pty.openpty()):
            self.addCleanup(os.close, end)
        process = self.start("kcf_vot", "--trax", stdin=ends[1])
        self.assertTrue(select.select([process.stderr], [], [], PATIENCE)[0])
        self.assertIn("TraX", process.stderr.readline())

    def test_an_image_too_large_for_a_cascade_is_refused_by_its_header(self):
        header = png_chunk(b"IHDR" + struct.pack(">IIBBBBB", 16_000, 16_000, 8, 2, 0, 0, 0))
        pixels = png_chunk(b"IDAT" + zlib.compress(bytes(200_000), 0))
        (self.root / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + pixels)
        (self.root / "white.xml").write_text(MODEL)
        cap = None if SANITIZED else limited(resource.RLIMIT_DATA, 500 << 20)
        naming = ["huge.png", "16000x16000", "limit"]
        self.kcf("detect", "-mwhite.xml", "huge.png", preexec_fn=cap, code=1, naming=naming)

    def test_too_many_inputs_are_refused_before_any_is_opened(self):
        (self.root / "white.xml").write_text(MODEL)
        command = ("mot", "-mwhite.xml", "-oout")
        names = [f"{n}.mp4" for n in range(1025)]
        self.kcf(*command, *names, code=2, naming=["limit is 1024"])
        cap = limited(resource.RLIMIT_NOFILE, 256)
        self.kcf(*command, *names[:200], preexec_fn=cap, code=2, naming=["ulimit -n"])


class Videos(VideoTest):
    def long_run(self, name, **options):
        (self.root / "region.txt").write_text(joined(PATH[0]))
        if not (self.root / "images.txt").exists():
            encode(self.root / "%d.jpg", "-q:v 3", PATH[:2])
            (self.root / "images.txt").write_text("1.jpg\n2.jpg\n" * 50_000)
        (self.root / "out.txt").write_text("")
        return self.start("kcf_vot", "-oout.txt", f"-O{name}", **options)

    def lines(self):
        return (self.root / "out.txt").read_text().count("\n")

    def frames(self, name):
        return len(probe(self.root / name, "frames"))

    def test_one_plays_after_a_kill(self):
        for name in (f"shown.{kind}" for kind in KINDS):
            with self.subTest(name):
                (self.root / name).write_text("earlier")
                process = self.long_run(name)
                wait_until(lambda: self.lines() >= 200)
                process.kill()
                process.wait()
                self.assertGreater(self.frames(name), self.lines() - 80)
        self.assertEqual(list(self.root.glob(".*")), [])

    def test_a_hang_up_completes_it(self):
        process = self.long_run("shown.mp4")
        wait_until(lambda: self.lines() >= 30)
        process.send_signal(signal.SIGHUP)
        self.finish(process, 128 + signal.SIGHUP)
        stream = probe(self.root / "shown.mp4", "streams")[0]
        self.assertEqual(int(stream["nb_frames"]), self.lines())

    def test_a_full_disk_leaves_one_that_plays_or_the_earlier_file(self):
        for name in (f"shown.{kind}" for kind in KINDS):
            with self.subTest(name):
                (self.root / name).write_text("earlier")
                process = self.long_run(name, preexec_fn=limited(resource.RLIMIT_FSIZE, 900))
                self.finish(process, 1, [name])
                self.assertEqual((self.root / name).read_text(), "earlier")
                process = self.long_run(name, preexec_fn=limited(resource.RLIMIT_FSIZE, 300_000))
                self.finish(process, 1, [name])
                self.assertGreater(self.frames(name), 20)
                play = ["ffmpeg", "-v", "error", "-xerror", "-i", name, "-f", "null", "-"]
                subprocess.run(play, cwd=self.root, check=True)
        self.assertEqual(list(self.root.glob(".*")), [])

    def test_it_has_the_shape_of_its_input(self):
        clip = encode(self.root / "wide.mp4", f"{H264} -aspect 16:9")
        for name in (f"shown.{kind}" for kind in KINDS):
            self.track(clip, f"-O{name}")
            self.assert_whole(self.track(name))
            width, height = probe(self.root / name, "streams")[0]["display_aspect_ratio"].split(":")
            self.assertAlmostEqual(int(width) / int(height), 16 / 9, delta=0.01)

    def test_it_has_the_length_of_its_input(self):
        faster = UNEVEN.replace("*30", "*-30")
        for flags, seconds in ((UNEVEN, 2.43), (faster, 0.69)):
            clip = encode(self.root / "a.mp4", f"{flags} {H264}")
            for name in (f"shown.{kind}" for kind in ("mp4", "mkv", "avi")):
                with self.subTest(name=name, seconds=seconds):
                    self.track(clip, f"-O{name}")
                    times = [float(p["dts_time"]) for p in probe(self.root / name, "packets")]
                    self.assertEqual(len(times), len(PATH))
                    self.assertAlmostEqual(times[-1], seconds, delta=0.05)
