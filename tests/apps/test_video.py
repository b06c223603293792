"""Video files in, and video and CSV out."""

import csv
import fcntl
import struct
import subprocess

from clips import FPS, H264, HEIGHT, OWN_TIMES, PATH, WIDTH, encode, joined_rows, probe
from programs import FRAMES, ProgramTest, joined, rows
from test_vision import MODEL, ONE_SCALE, VisionTest

COLUMNS = "frame,time,id,x,y,w,h,angle,confidence,status"
UNEVEN = rf"-vf settb=1/1000,setpts=(N*40+gte(N\,10)*(N-10)*30) {OWN_TIMES} -enc_time_base 1/1000"
UNEVEN_TIMES = [(40 * n + max(n - 10, 0) * 30) / 1000 for n in range(len(PATH))]


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def boxes_in(records):
    return [[float(record[key]) for key in "xywh"] for record in records]


class VideoTest(ProgramTest):
    def track(self, source, *flags, box=PATH[0], **options):
        self.vot(source, f"-b{joined(box)}", "--format=csv", "-oout.csv", *flags, **options)
        return table(self.root / "out.csv") if (self.root / "out.csv").exists() else []

    def ffmpeg(self, flags):
        subprocess.run(["ffmpeg", "-v", "error", *flags.split()], cwd=self.root, check=True)

    def assert_on_path(self, records, path=PATH, tolerance=3):
        """Each row has the box of the frame that it names."""
        truth = [path[int(record["frame"]) - 1] for record in records]
        self.assert_follows(boxes_in(records), truth, tolerance)

    def assert_whole(self, records, path=PATH):
        self.assertEqual([int(r["frame"]) for r in records], list(range(1, len(path) + 1)))
        self.assert_on_path(records, path)

    def assert_times(self, times, expected):
        self.assert_follows([[float(t)] for t in times], [[t] for t in expected], tolerance=0.0011)


class Reading(VideoTest):
    def test_containers_codecs_and_pixel_formats(self):
        raw = "gray gray10le yuv422p yuv444p yuv410p nv12 nv21 yuyv422 uyvy422 bgr0 rgb48le pal8"
        for name, flags in {
            "high.mp4": H264,
            "clip.mkv": H264,
            "clip.ts": H264,
            "clip.h264": H264,
            "clip.avi": H264,
            "ten.mp4": "-c:v libx264 -crf 16 -pix_fmt yuv420p10le",
            "full.avi": "-c:v mjpeg -q:v 2 -pix_fmt yuvj422p",
            "odd.mkv": "-vf crop=159:119:0:0 -c:v ffv1 -pix_fmt yuv420p",
            **{f"{name}.nut": f"-c:v rawvideo -pix_fmt {name}" for name in raw.split()},
        }.items():
            with self.subTest(name):
                records = self.track(encode(self.root / name, flags))
                self.assert_whole(records)
                self.assert_times([r["time"] for r in records], [n / FPS for n in range(len(PATH))])

    def test_a_faint_scene_keeps_its_depth(self):
        # Each scene lies within one level of the high 8 bits.
        for name, levels in {
            "gray16le": "lut=c0=30000-48+val/256/4",
            "yuv420p10le": "lutyuv=y=512+clip((val-300)/110\\,0\\,3):u=512:v=512",
        }.items():
            with self.subTest(name):
                flags = f"-vf format={name},{levels} -c:v ffv1"
                self.assert_whole(self.track(encode(self.root / "faint.mkv", flags)))

    def test_the_containers_rotation_is_applied(self):
        for stored, matrix in {
            "transpose=cclock": (0, 1, -1, 0),
            "hflip,vflip": (-1, 0, 0, -1),
            "transpose=clock": (0, -1, 1, 0),
            "hflip": (-1, 0, 0, 1),
        }.items():
            with self.subTest(stored):
                clip = encode(self.root / "phone.mp4", f"-vf {stored} {H264}")
                data = bytearray(clip.read_bytes())
                a, b, c, d = (65536 * value for value in matrix)
                struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, a, b, 0, c, d)
                clip.write_bytes(data)
                self.assert_whole(self.track(clip, "-Oshown.mp4"))
                self.assert_whole(self.track("shown.mp4"))

    def test_frames_keep_their_numbers_and_uneven_times(self):
        records = self.track(
            encode(self.root / "a.mp4", f"{UNEVEN} {H264}"), "--first-frame=5", box=PATH[4]
        )
        self.assertEqual(",".join(records[0]), COLUMNS)
        self.assertEqual([int(r["frame"]) for r in records], list(range(5, len(PATH) + 1)))
        self.assert_times([r["time"] for r in records], UNEVEN_TIMES[4:])
        self.track("a.mp4", "--first-frame=41", code=1, naming=["frame 41", "has 40 frames"])

    def test_a_folder_counts_frames_from_its_first_image(self):
        records = self.track(self.folder, "--first-frame=3", box=self.truth[2])
        self.assertEqual([int(r["frame"]) for r in records], list(range(3, FRAMES + 1)))
        self.assert_times([r["time"] for r in records], [n / 30 for n in range(2, FRAMES)])

    def test_a_file_that_changes_its_size_scales_the_boxes(self):
        first = encode(self.root / "a.ts", H264, PATH[:20]).read_bytes()
        second = encode(self.root / "b.ts", f"-vf scale=320:240 {H264}", PATH[20:]).read_bytes()
        (self.root / "both.ts").write_bytes(first + second)
        records = self.track("both.ts", "-Oshown.mp4")
        self.assertEqual(len(records), len(PATH))
        self.assert_on_path(records, [*PATH[:20], *([2 * v for v in box] for box in PATH[20:])], 5)
        self.assert_times([r["time"] for r in records], [n / FPS for n in range(len(PATH))])

    def test_the_decoder_is_what_was_asked_for(self):
        clip = encode(self.root / "clip.mp4")
        self.assertEqual(self.track(clip, "--decoder=cuda", code=2, naming=["--backend cuda"]), [])
        no_gpu = {"CUDA_VISIBLE_DEVICES": ""}
        for source in (clip, self.folder):
            self.track(source, "--decoder=cuda", "--backend=automatic", code=3, env=no_gpu)
        flags = ("--backend=automatic", "-d")
        self.assert_whole(self.track(clip, *flags, naming=["decoding on the CPU"], env=no_gpu))
        self.track(clip, "--decoder=gpu", code=2, naming=["auto, cpu, cuda"])
        self.assert_whole(self.track(clip, "--decoder=cpu", "-d", naming=["decoding on the CPU"]))

    def test_a_video_that_another_run_writes_is_left_alone(self):
        taken = encode(self.root / "taken.mp4")
        before = taken.read_bytes()
        with taken.open() as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.vot(self.folder, "-Otaken.mp4", code=1, naming=["taken.mp4", "another run"])
        self.assertEqual(taken.read_bytes(), before)

    def test_what_is_no_video_is_named(self):
        (self.root / "empty.mp4").touch()
        (self.root / "words.mp4").write_text("not a video\n" * 100)
        self.ffmpeg("-f lavfi -i sine=d=1 sound.mp4")
        for name in ("empty.mp4", "words.mp4", "sound.mp4"):
            self.assertEqual(self.track(name, code=1, naming=[name, "as a video"]), [])
        self.track("file:///clip.mp4", code=2, naming=["rtsp"])


class Damage(VideoTest):
    CLIPS = (
        ("b-frames.mp4", f"{H264} -movflags +faststart"),
        ("intra.mp4", "-c:v mpeg4 -q:v 3 -g 1 -movflags +faststart"),
        ("clip.mkv", f"{H264} -g 8 -cluster_time_limit 100"),
        ("clip.avi", "-c:v mjpeg -q:v 3"),
    )

    def assert_stops_at_the_fault(self, clip):
        process = self.start(
            "kcf_vot", clip, f"-b{joined(PATH[0])}", "--format=csv", "-oout.csv", "-Oshown.mp4"
        )
        errors = process.communicate()[1]
        records = table(self.root / "out.csv")
        self.assertEqual(process.returncode, 1, errors)
        self.assertIn(f"frame {len(records) + 1} of {clip}", errors)
        self.assert_whole(records, PATH[: len(records)])
        self.assertIn(len(records), range(15, 25))
        self.assertEqual(len(probe(self.root / "shown.mp4", "frames")), len(records))

    def spoil(self, name, flags, change):
        """Calls `change` with the file's bytes, and the start and the end of its 22nd packet."""
        clip = encode(self.root / name, flags)
        packet = probe(clip, "packets")[21]
        start = int(packet["pos"])
        clip.write_bytes(change(clip.read_bytes(), start, start + int(packet["size"])))
        return clip

    def test_a_cut_file_is_an_error_after_the_frames_that_it_has(self):
        for name, flags in self.CLIPS:
            heading = 8 * name.endswith("avi")  # of a chunk
            for place, cut in {
                "within a frame": lambda data, start, end: data[: (start + end) // 2],
                "between frames": lambda data, start, _, back=heading: data[: start - back],
            }.items():
                with self.subTest(f"{name} {place}"):
                    self.assert_stops_at_the_fault(self.spoil(name, flags, cut))

    def test_a_damaged_frame_does_not_shift_the_numbers(self):
        for name, flags in self.CLIPS:
            for heading in (0, 8):

                def blank(data, start, end, heading=heading):
                    return data[: start - heading] + bytes(end - start + heading) + data[end:]

                with self.subTest(f"{name} {heading}"):
                    self.assert_stops_at_the_fault(self.spoil(name, flags, blank))

    def test_damage_can_be_ignored(self):
        clip = self.spoil(*self.CLIPS[3], lambda data, a, b: data[:a] + bytes(b - a) + data[b:])
        records = self.track(clip, "--ignore-damage")
        self.assert_follows(boxes_in(records), PATH[:21] + PATH[22:], tolerance=3)

    def test_a_wrong_length_is_no_damage(self):
        for frames in (25, 400):
            data = bytearray(encode(self.root / "a.avi", "-c:v mjpeg -q:v 3").read_bytes())
            struct.pack_into("<I", data, data.index(b"avih") + 24, frames)
            struct.pack_into("<I", data, data.index(b"strh") + 40, frames)
            (self.root / "a.avi").write_bytes(data)
            self.assert_whole(self.track("a.avi"))

            data = bytearray(encode(self.root / "a.mkv").read_bytes())
            struct.pack_into(">d", data, data.index(b"\x44\x89\x88") + 3, 40.0 * frames)
            (self.root / "a.mkv").write_bytes(data)
            self.assert_whole(self.track("a.mkv"))

    def test_a_pause_under_the_sound_is_no_damage(self):
        sound = "-f lavfi -i sine=r=16000:d=32 -c:a mp2"
        pause = rf"{sound} -vf setpts=PTS+gte(N\,20)*30/TB {OWN_TIMES}"
        records = self.track(encode(self.root / "a.mp4", f"{pause} {H264}"))
        self.assert_whole(records)
        self.assertAlmostEqual(float(records[20]["time"]), 30.8)

    def test_a_recording_may_start_between_key_frames(self):
        clip = encode(self.root / "a.ts", f"{H264} -g 10 -sc_threshold 0")
        data = clip.read_bytes()
        clip.write_bytes(data[: 3 * 188] + data[int(probe(clip, "packets")[4]["pos"]) :])
        self.assert_whole(self.track(clip, box=PATH[10]), PATH[10:])

    def test_a_copy_may_start_at_an_open_group_of_pictures(self):
        groups = "-g 10 -sc_threshold 0 -x264-params open-gop=1:b-adapt=0:bframes=3"
        encode(self.root / "whole.mkv", f"{H264} {groups}")
        self.ffmpeg("-ss 0.6 -i whole.mkv -c copy a.mkv")
        self.assert_whole(self.track("a.mkv", box=PATH[10]), PATH[10:])

    def test_a_transport_stream_that_ends_within_a_packet_is_cut(self):
        self.assert_stops_at_the_fault(self.spoil("a.ts", H264, lambda data, a, _: data[: a + 50]))

    def test_one_damaged_input_leaves_the_others_running(self):
        cut = self.spoil(*self.CLIPS[1], lambda data, start, _: data[:start])
        (self.root / "det.txt").write_text(joined_rows([(1, -1, *PATH[0], 1)]))
        inputs = (cut, encode(self.root / "good.mp4"), *["--detections=det.txt"] * 2)
        self.kcf("mot", *inputs, "-oout", code=1, naming=["frame 22 of", "1 of the 2"])
        self.assertEqual(len(rows(self.root / "out/intra.txt")), 21)
        self.assert_follows([row[2:6] for row in rows(self.root / "out/good.txt")], PATH)


class Writing(VideoTest):
    def test_mp4_is_h264_for_browsers_with_the_inputs_timing(self):
        self.track(encode(self.root / "a.mkv", f"{UNEVEN} {H264}"), "-Oshown.mp4")
        video = self.root / "shown.mp4"
        stream = probe(video, "streams")[0]
        facts = [stream[key] for key in ("codec_name", "pix_fmt", "width", "height")]
        self.assertEqual(facts, ["h264", "yuv420p", WIDTH, HEIGHT])
        self.assertLess(video.read_bytes().index(b"moov"), video.read_bytes().index(b"mdat"))
        self.assert_times([frame["pts_time"] for frame in probe(video, "frames")], UNEVEN_TIMES)

    def test_other_containers_hold_every_frame(self):
        clip = encode(self.root / "a.mp4")
        for extension in ("avi", "mkv", "webm", "mov", "m4v", "mpg", "wmv", "flv", "ts"):
            with self.subTest(extension):
                self.track(clip, f"-Oshown.{extension}")
                self.assertEqual(len(self.track(f"shown.{extension}")), len(PATH))
        self.track(clip, "-Oframes/%03d.png")
        self.assertEqual(len(list((self.root / "frames").iterdir())), len(PATH))

    def test_several_inputs_share_one_csv_file(self):
        inputs = encode(self.root / "a.mp4", f"{UNEVEN} {H264}"), encode(self.root / "b.mp4")
        (self.root / "a.txt").write_text(
            joined_rows((n + 1, -1, *PATH[n], 0.75) for n in range(0, 40, 5))
        )
        (self.root / "b.txt").write_text(joined_rows([(2, -1, *PATH[1], 0.875)]))
        self.kcf(
            "mot", *inputs, "--detections=a.txt", "--detections=b.txt", "--format=csv", "-oall.csv"
        )
        records = table(self.root / "all.csv")
        self.assertEqual(",".join(records[0]), COLUMNS + ",source,class,score")
        self.assert_on_path(records)
        kinds = {tuple(r[key] for key in ("source", "id", "class", "score")) for r in records}
        self.assertEqual(kinds, {("0", "1", "0", "0.75"), ("1", "2", "0", "0.875")})
        self.assert_times([r["time"] for r in records if r["source"] == "0"], UNEVEN_TIMES)
        self.assertEqual(len(records), 2 * len(PATH) - 1)


class DetectThenTrack(VisionTest):
    def setUp(self):
        super().setUp()
        (self.root / "white.xml").write_text(MODEL)
        (self.root / "a, b").mkdir()
        self.names = [f"a, b/{n}.pgm" for n in range(1, 7)]
        for n, name in enumerate(self.names):
            self.put_image(
                name, 64, 48, lambda x, y, n=n: 255 * (n > 1 and 20 <= x < 36 and 8 <= y < 24)
            )

    def detect(self, *inputs):
        found = self.kcf("detect", "-m", "white.xml", *ONE_SCALE, *inputs)
        (self.root / "found.csv").write_text(found)
        return found

    def mot(self, source, *flags, **options):
        return self.kcf("mot", source, "--detections=found.csv", "-o-", *flags, **options)

    def test_images(self):
        expected = joined_rows((n, 1, 20, 8, 16, 16, 1, -1, -1, -1) for n in range(3, 7))
        found = self.detect(*self.names)
        self.assertEqual(self.mot("a, b", "--exact-boxes"), expected)
        self.assertRegex(self.mot("a, b", "--fill=0.5,0.75"), r"^3,1,24,10,8,12,")

        (self.root / "found.csv").write_text(found.replace("a, b/", "C:\\frames\\"))
        self.assertEqual(self.mot("a, b", "--exact-boxes"), expected)
        self.mot(self.folder, code=1, naming=["found.csv:2", "3.pgm"])
        (self.root / "found.csv").write_text(found.replace("20,", "twenty,", 1))
        self.mot("a, b", code=1, naming=["found.csv:2", "twenty"])

    def test_a_video(self):
        subprocess.run(
            ["ffmpeg", "-v", "error", "-i", "a, b/%d.pgm", "-c:v", "ffv1", "a.nut"],
            cwd=self.root,
            check=True,
        )
        found = self.detect("a.nut", "--draw=drawn").splitlines()
        self.assertEqual(found[0], "image,x,y,w,h,score,frame,time")
        self.assertRegex(found[1], r"^a.nut,20,8,16,16,[^,]+,3,0.08$")
        self.assertEqual(len(probe(self.root / "drawn/a.mp4", "frames")), 6)
        self.assertRegex(self.mot("a.nut"), r"^3,1,20,8,16,16,1,.*\n4,1,.*\n5,1,.*\n6,1,.*\n$")
