"""Video and JPEG files through a GPU's decoders."""

import os
import re
import struct
import subprocess
import unittest

from clips import FPS, H264, HEIGHT, PATH, WIDTH, encode, joined_rows, probe
from programs import BIN, FRAMES, PATIENCE, joined
from test_video import VideoTest, boxes_in, table

ON_GPU = ("--backend=cuda", "--decoder=cuda")
EXPLAINED = ("--backend=cuda", "--debug")
DOUBLED = [[2 * value for value in box] for box in PATH]


def setUpModule():
    backends = subprocess.check_output([BIN / "kcf", "info"], text=True)
    if (
        re.search(r"^cuda +cannot run", backends, re.MULTILINE)
        and os.environ.get("KCF_REQUIRE_GPU") != "1"
    ):
        raise unittest.SkipTest("no GPU works here")


class Video(VideoTest):
    def test_h264_gives_the_boxes_and_times_of_the_cpus_decoder(self):
        clip = encode(self.root / "clip.mp4")
        records = self.track(clip, *ON_GPU, "-d", "-Oshown.avi", naming=["decoding on the GPU"])
        self.assert_whole(records)
        self.assert_times([r["time"] for r in records], [n / FPS for n in range(len(PATH))])
        on_cpu = self.track(clip, "--backend=cuda", "--decoder=cpu")
        self.assert_follows(boxes_in(records), boxes_in(on_cpu), 0.02)
        self.assert_whole(self.track("shown.avi"))
        header = (self.root / "shown.avi").read_bytes()  # HEIGHT is no whole number of macroblocks.
        self.assertEqual(struct.unpack_from("<2I", header, 64), (WIDTH, HEIGHT))

    def test_ten_bits(self):
        flags = "-vf scale=320:240 -c:v libvpx-vp9 -deadline realtime -b:v 1M -pix_fmt yuv420p10le"
        records = self.track(encode(self.root / "ten.webm", flags), *ON_GPU, box=DOUBLED[0])
        self.assert_follows(boxes_in(records), DOUBLED)

    def test_what_the_gpu_cannot_decode_goes_to_the_cpu(self):
        clip = encode(self.root / "ten.mp4", "-c:v libx264 -crf 16 -pix_fmt yuv420p10le")
        self.assert_whole(self.track(clip, *EXPLAINED, naming=["on the CPU", "yuv420p10le"]))
        self.track(clip, *ON_GPU, code=3, naming=["ten.mp4", "yuv420p10le"])

    def test_a_change_of_size_scales_the_boxes(self):
        first = encode(self.root / "a.ts", H264, PATH[:20]).read_bytes()
        second = encode(self.root / "b.ts", f"-vf scale=320:240 {H264}", PATH[20:]).read_bytes()
        (self.root / "both.ts").write_bytes(first + second)
        self.assert_follows(boxes_in(self.track("both.ts", *ON_GPU)), [*PATH[:20], *DOUBLED[20:]])

    def test_a_cut_file_keeps_its_boxes_and_fails(self):
        clip = encode(self.root / "cut.mp4", f"{H264} -movflags +faststart")
        clip.write_bytes(clip.read_bytes()[: clip.stat().st_size * 9 // 10])
        records = self.track(clip, *ON_GPU, code=1, naming=["cannot read frame"])
        self.assertIn(len(records), range(1, len(PATH)))
        self.assert_whole(records, PATH[: len(records)])

    def test_damage_within_a_frame_moves_no_later_frame_or_box(self):
        clip = encode(self.root / "a.mp4", f"{H264} -g 10 -sc_threshold 0")
        sound, packets = clip.read_bytes(), probe(clip, "packets")
        for index in (10, 11, 12, 15):  # a key frame, and frames that refer to it
            start, size = (int(packets[index][key]) for key in ("pos", "size"))
            for filler in (b"\0", b"\xff", b"\x5a"):
                with self.subTest(index=index, filler=filler):
                    data = bytearray(sound)
                    data[start + size // 2 : start + size] = filler * (size - size // 2)
                    clip.write_bytes(data)
                    flags = (f"-b{joined(PATH[0])}", "--format=csv", "-oout.csv", *ON_GPU)
                    code = self.start("kcf_vot", clip, *flags).wait(PATIENCE)
                    records = table(self.root / "out.csv")
                    if code == 1:  # The damage was found.
                        self.assert_whole(records, PATH[: len(records)])
                        continue
                    self.assertEqual((code, len(records)), (0, len(PATH)))
                    times = [n / FPS for n in range(len(PATH))]
                    self.assert_times([r["time"] for r in records], times)
                    self.assert_on_path(records[:10] + records[20:])

    def test_several_videos_are_one_batch(self):
        paths = (PATH, PATH[::-1])
        flags = []
        for name, path in zip("ab", paths, strict=True):
            (self.root / f"{name}.txt").write_text(joined_rows([(1, -1, *path[0], 1)]))
            flags += [encode(self.root / f"{name}.mp4", path=path), f"--detections={name}.txt"]
        self.kcf("mot", *flags, *ON_GPU, "--format=csv", "-oall.csv")
        records = table(self.root / "all.csv")
        for source, path in enumerate(paths):
            self.assert_whole([r for r in records if r["source"] == str(source)], path)


class Images(VideoTest):
    def track_folder(self, *flags, **options):
        return boxes_in(self.track(self.folder, *flags, box=self.truth[0], **options))

    def test_jpeg_files_are_followed(self):
        self.assert_follows(self.track_folder(*ON_GPU, "-d", "-Oshown.avi", naming=["on the GPU"]))
        self.assert_follows(boxes_in(self.track("shown.avi", box=self.truth[0])))

    def test_a_file_of_another_kind_is_read_on_the_cpu(self):
        upside_down = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x03\0\0\0\0\0\0"
        self.ffmpeg(f"-i balloon/img/{self.images[4].name} -vf hflip,vflip -q:v 2 turned.jpg")
        turned = (self.root / "turned.jpg").read_bytes()
        self.images[4].write_bytes(b"\xff\xd8\xff\xe1\0\x22Exif\0\0" + upside_down + turned[2:])
        naming = [f"on the CPU: {self.images[4]}", f"on the GPU: {self.images[5]}"]
        self.assert_follows(self.track_folder(*EXPLAINED, naming=naming))
        self.track_folder(*ON_GPU, code=3, naming=[self.images[4].name])

    def test_a_cut_file_is_named_and_the_boxes_before_it_are_kept(self):
        cut = self.images[FRAMES - 2]
        cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
        boxes = self.track_folder(*ON_GPU, code=1, naming=[cut.name])
        self.assert_follows(boxes, self.truth[:-2])
