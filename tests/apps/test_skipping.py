"""Starting late in a video gives what decoding all of it does, which --ignore-damage forces."""

from clips import H264, PATH, encode, joined_rows, probe
from programs import joined, rows
from test_video import UNEVEN, VideoTest

LONG_PATH = (PATH + PATH[-2::-1]) * 2
KEYS = f"{H264} -g 25 -sc_threshold 0 -bf 3 -b_strategy 0"
X265 = "-c:v libx265 -preset ultrafast -pix_fmt yuv420p -x265-params log-level=none:keyint=25"
GAP = r"-vf setpts=PTS+gte(N\,40)*3/TB -vsync vfr"
SKIPPED = {
    "b_frames.mp4": KEYS,
    "b_frames.mkv": KEYS,
    "fragments.mp4": f"{KEYS} -movflags frag_keyframe+empty_moov",
    "uneven.mp4": f"{KEYS} {UNEVEN}",
    "gap.mkv": f"{KEYS} {GAP}",
    "open_groups.mp4": X265,
    "vp9.webm": "-c:v libvpx-vp9 -g 25 -deadline realtime -cpu-used 8 -pix_fmt yuv420p",
    "stills.mov": "-c:v mjpeg -q:v 3",
}
OTHERS = {
    "open_h264.mp4": f"{KEYS} -x264-params open-gop=1",
    "refresh.mp4": f"{H264} -g 25 -intra-refresh 1",
    "interlaced.mp4": f"{KEYS} -flags +ildct+ilme",
    "stream.ts": KEYS,
}


class Skipping(VideoTest):
    def clip(self, name, flags=KEYS):
        return encode(self.root / name, flags, LONG_PATH)

    def assert_as_decoded(self, video, first, shift=0):
        start = {"box": LONG_PATH[shift + first - 1]}
        whole = self.track(video, f"--first-frame={first}", "--ignore-damage", **start)
        self.assertEqual(int(whole[0]["frame"]), first)
        self.assert_on_path(whole[:10], LONG_PATH[shift:])
        self.assertEqual(self.track(video, f"--first-frame={first}", **start), whole)

    def spoil(self, video, number):
        """Fills most of a packet with zeros, and leaves its headers."""
        packet = probe(video, "packets")[number]
        position, size = int(packet["pos"]), int(packet["size"])
        content = bytearray(video.read_bytes())
        content[position + size // 4 : position + size - 4] = bytes(size - 4 - size // 4)
        video.write_bytes(content)

    def test_frames_keep_their_numbers_times_and_pixels(self):
        for name, flags in (SKIPPED | OTHERS).items():
            video = self.clip(name, flags)
            for first in (101, 109, 124, len(LONG_PATH)):
                with self.subTest(name=name, first=first):
                    self.assert_as_decoded(video, first)

    def test_frames_that_an_edit_list_hides_do_not_count(self):
        self.clip("whole.mp4")
        self.ffmpeg("-ss 1.2 -i whole.mp4 -t 4.6 -c copy cut.mp4")
        self.assertIn("D", probe(self.root / "cut.mp4", "packets")[1]["flags"])
        for first in (15, 60, 97):
            self.assert_as_decoded("cut.mp4", first, shift=30)

    def test_frames_before_the_first_key_frame_do_not_count(self):
        self.clip("whole.mkv")
        self.ffmpeg("-i whole.mkv -ss 0.4 -c copy -copyinkf cut.mkv")
        self.assert_as_decoded("cut.mkv", 90, shift=25)

    def test_fill_decodes_nothing_long_before_its_first_keyframe(self):
        video = self.clip("clip.mp4")
        (self.root / "keys").write_text(joined_rows((n, 1, *LONG_PATH[n - 1]) for n in (140, 150)))
        self.kcf("fill", video, "--keyframes=keys", "-osound.txt")
        filled = rows(self.root / "sound.txt")
        self.assertEqual([row[0] for row in filled], list(range(140, 151)))
        self.assert_follows([row[2:6] for row in filled], LONG_PATH[139:150], tolerance=1.5)
        self.spoil(video, 51)
        self.vot(video, f"-b{joined(PATH[0])}", "-oout.txt", code=1, naming=["damaged"])
        self.kcf("fill", video, "--keyframes=keys", "-ospoilt.txt")
        self.assertEqual(rows(self.root / "spoilt.txt"), filled)

    def test_damage_on_the_way_and_a_keyframe_past_the_end_are_named(self):
        video = self.clip("clip.mp4")
        (self.root / "keys").write_text(joined_rows([(900, 1, *PATH[0])]))
        fill = ["fill", video, "--keyframes=keys", "-oout.txt"]
        self.kcf(*fill, code=1, naming=[f"only {len(LONG_PATH)} frames"])
        self.kcf("fill", self.folder, *fill[2:], code=1, naming=["only 12 frames"])
        self.spoil(video, 126)
        (self.root / "keys").write_text(joined_rows([(140, 1, *PATH[0])]))
        self.kcf(*fill, code=1, naming=["frame 12", "damaged"])
