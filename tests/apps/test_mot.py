import importlib.util
import unittest
from subprocess import PIPE

from programs import FRAMES, ProgramTest, joined, rows
from test_vision import MODEL, ONE_SCALE, VisionTest


class FromAFile(ProgramTest):
    def row(self, frame, score=0.9):
        return f"{frame},-1,{joined(self.truth[frame - 1])},{score},-1,-1,-1\n"

    def mot(self, detections, *flags, source=None, **options):
        (self.root / "det.txt").write_text(detections)
        source = source or self.folder
        self.kcf("mot", source, "--detections", "det.txt", "-o", "out.txt", *flags, **options)
        return rows(self.root / "out.txt") if (self.root / "out.txt").exists() else None

    def test_carries_a_detection_from_its_own_frame_on(self):
        tracks = self.mot(self.row(9) + self.row(3))
        self.assertEqual([row[:2] for row in tracks], [[n, 1] for n in range(3, FRAMES + 1)])
        self.assertEqual(tracks[0], [3, 1, *self.truth[2], 1, -1, -1, -1])
        self.assert_follows([row[2:6] for row in tracks], self.truth[2:])

    def test_warns_when_no_track_comes_of_the_detections(self):
        self.assertEqual(self.mot(self.row(1, score=0.3), naming=["--start-score"]), [])

    def test_reads_and_writes_video(self):
        video = self.copy_scene("film", ".avi") / "video.avi"
        tracks = self.mot(self.row(1), "--video_out=ids.avi", source=video)
        self.assert_follows([row[2:6] for row in tracks])
        self.assertEqual(len(self.mot(self.row(1), source="ids.avi")), FRAMES)

    def test_keeps_the_sequences_own_detections(self):
        own = self.folder / "det/det.txt"
        own.parent.mkdir()
        own.write_text(self.row(1))
        self.mot(self.row(1), "-o", own, code=2, naming=["overwrite"])

    def test_does_not_read_the_labels(self):
        (self.folder / "groundtruth.txt").write_text("1,2,3\n")
        self.assertEqual(len(self.mot(self.row(1))), FRAMES)

    @unittest.skipUnless(importlib.util.find_spec("motmetrics"), "motmetrics is not installed")
    def test_motmetrics_reads_the_output(self):
        import motmetrics

        tracks = self.mot(self.row(1) + "4,-1,900,100,60,60,1\n")
        table = motmetrics.io.loadtxt(self.root / "out.txt", fmt="mot15-2D")
        self.assertEqual(list(table.index), [tuple(row[:2]) for row in tracks])
        self.assertEqual(list(table.loc[4, 2][["Width", "Height", "Confidence"]]), [60, 60, 1])

    def test_a_low_score_or_an_empty_box_is_a_miss(self):
        for miss in (self.row(5, score=0.2), "5,-1,0,0,0,0\n", "5,-1,nan,nan,nan,nan,1\n"):
            tracks = self.mot(self.row(1) + miss + self.row(9), "--min-score=0.5", "--max-misses=0")
            frames = [1, 2, 3, 4, 9, 10, 11, 12]
            self.assertEqual([row[:2] for row in tracks], [[n, 1] for n in frames])

    def test_the_rules_reach_the_tracker(self):
        detections = self.row(1) + self.row(3) + "4,-1,0,0,0,0\n" + self.row(9) + self.row(12)
        tracks = self.mot(detections, "--min-detections=2", "--max-misses=0", "--max-lost-frames=2")
        self.assertEqual([row[:2] for row in tracks], [[3, 1], [12, 2]])

    def frames_with_tracks(self, frames, *flags):
        tracks = self.mot("".join(map(self.row, frames)), "--max-misses=0", *flags)
        return [row[0] for row in tracks]

    def test_a_frame_without_rows_is_a_miss_where_a_run_was_due(self):
        self.assertEqual(self.frames_with_tracks([1, 2, 3, 6]), [1, 2, 3, 6])
        self.assertEqual(self.frames_with_tracks([2, 5]), [2, 3, 4, 5, 6, 7])
        self.assertEqual(self.frames_with_tracks([1, 3, 6]), list(range(1, 9)))
        self.assertEqual(self.frames_with_tracks([2, 10], "--every=4"), [2, 3, 4, 5, 10, 11, 12])
        self.assertEqual(self.frames_with_tracks([1, 2, 3, 4], "--every=6"), list(range(1, 7)))

    def test_follows_boxes_without_an_input(self):
        (self.root / "det.txt").write_text("".join(map(self.row, range(1, FRAMES + 1))))
        self.kcf("mot", "--detections=det.txt", "-oout.txt")
        tracks = rows(self.root / "out.txt")
        self.assertEqual({row[1] for row in tracks}, {1})
        self.assert_follows([row[2:6] for row in tracks], tolerance=8)

    def test_answers_rows_on_standard_input_as_they_come(self):
        process = self.start("kcf", "mot", self.folder, "--detections=-", "-o-", stdin=PIPE)
        for frame in range(1, 4):
            print(self.row(frame), file=process.stdin, flush=True)  # A blank line ends a frame.
            self.assertRegex(process.stdout.readline(), f"^{frame},1,")
        process.stdin.write(self.row(5) + self.row(9) + self.row(2))
        self.finish(process, code=1, naming=["sort them by frame"])

    def test_keeps_the_classes_that_are_named(self):
        box = joined(self.truth[0])
        table = f"frame,x,y,w,h,score,class\n1,9,9,40,40,1,car\n1,{box},1,balloon\n"
        (self.root / "det.csv").write_text(table)
        flags = ("--detections=det.csv", "--classes=Balloon", "--format=csv", "-o-")
        lines = self.kcf("mot", self.folder, *flags).splitlines()
        self.assertEqual(
            [line.split(",")[-1] for line in lines], ["class_name"] + ["balloon"] * FRAMES
        )

    def test_no_detection_gives_an_empty_file(self):
        self.assertEqual(self.mot(""), [])

    def test_says_which_rows_it_could_not_use(self):
        detections = self.row(1) + "1,-1,5000,5,9,9,1\n99,-1,5,5,9,9,1\n"
        tracks = self.mot(detections, naming=["wholly outside", "frame 99", "only 12"])
        self.assertEqual(len(tracks), FRAMES)

    def test_skips_and_counts_unfit_detections(self):
        unfit = [
            "5,5,-9,9,1",
            "5,5,0,9,1",
            "nan,5,9,9,1",
            "5,5,inf,9,1",
            "5,5,1e9,9,1",
            "5,5,9,9,nan",
        ]
        detections = self.row(1) + "".join(f"1,-1,{row}\n" for row in unfit)
        self.assertEqual(len(self.mot(detections, naming=["skipped: 6"])), FRAMES)

    def test_a_weak_detection_starts_a_track_only_if_asked_to(self):
        weak = self.row(1, score=0.05)
        self.assertEqual(self.mot(weak), [])
        self.assertEqual(self.mot(weak, "--start-score=0.06"), [])
        for score in ("any", "0.04"):
            self.assertEqual(len(self.mot(weak, f"--start-score={score}")), FRAMES)

    def test_exact_boxes_are_the_detections(self):
        moved = [self.truth[1][0] + 3, *self.truth[1][1:]]
        detections = self.row(1) + f"2,-1,{joined(moved)}\n"
        exact = self.mot(detections, "--exact-boxes", "--fixed-camera")[1]
        self.assert_follows([exact[2:6]], [moved], tolerance=0.02)
        self.assertLess(self.mot(detections)[1][2], moved[0] - 0.3)

    def test_takes_several_inputs_as_one_batch(self):
        film = self.copy_scene("film", ".avi") / "video.avi"
        for image in self.images[8:]:
            image.unlink()
        (self.root / "a.txt").write_text(self.row(2))
        (self.root / "b.txt").write_text(self.row(1))
        files = ("--detections", "a.txt", "--detections", "b.txt")
        self.kcf("mot", f"{self.folder}/", film, *files, "-o", "out", "--video_out=ids.avi")
        first, second = rows(self.root / "out/balloon.txt"), rows(self.root / "out/video.txt")
        self.assertEqual([row[:2] for row in first], [[n, 2] for n in range(2, 9)])
        self.assert_follows([row[2:6] for row in second])
        self.assertTrue((self.root / "ids-balloon.avi").exists())

        twin = self.copy_scene("twin", ".avi") / "video.avi"
        self.kcf("mot", film, twin, *files, "-o", "out")
        self.assert_follows([row[2:6] for row in rows(self.root / "out/twin-video.txt")])
        self.kcf("mot", film, twin, *files, "-o", "all.csv", code=2, naming=["--format csv"])
        self.kcf("mot", film, film, *files, "-o", "out", code=2, naming=["both write"])
        self.kcf(
            "mot", self.folder, film, *files[:2], "-o", "out", code=2, naming=["once for each"]
        )
        self.kcf("mot", self.folder, film, *files, "-o-", code=2, naming=["a folder"])
        (self.root / "b.txt").rename(self.root / "video.txt")
        self.kcf(
            "mot", self.folder, film, *files[:3], "video.txt", "-o.", code=2, naming=["overwrite"]
        )

    def test_a_bad_row_is_named_before_anything_is_written(self):
        for row, cause in {
            "-1,-1,5,5,9,9": "the frame",
            "2,-1,5,5,9": "frame,id,x,y,w,h",
            "2,-1,5,five,9,9": "five",
        }.items():
            self.assertIsNone(self.mot(self.row(1) + row, code=1, naming=["det.txt:2", cause]))
        self.mot("1,-1,5,5,9,9\n" * 10_001, code=1, naming=["limit of 10000"])
        self.mot("not detections\n", code=1, naming=["det.txt"])

    def test_a_bad_frame_leaves_the_tracks_so_far(self):
        self.images[5].write_bytes(self.images[5].read_bytes()[:3000])
        self.assertEqual(len(self.mot(self.row(1), code=1, naming=[self.images[5].name])), 5)

    def test_refuses_misuse(self):
        self.mot(self.row(1), "-o", "det.txt", code=2, naming=["will not overwrite"])
        self.assertEqual((self.root / "det.txt").read_text(), self.row(1))
        self.mot("", "--model=a.xml", code=2, naming=["either"])
        self.mot("", "--fps=3", code=2, naming=["without an input"])
        self.kcf("mot", self.folder, "-o", "out.txt", code=2, naming=["--detections or --model"])
        self.kcf("mot", self.folder, "--model=a.xml", code=2, naming=["-o FILE"])
        self.mot("", source="missing.avi", code=1, naming=["missing.avi"])


class FromACascade(VisionTest):
    def test_detects_on_every_nth_frame_and_fits_the_box(self):
        (self.root / "white.xml").write_text(MODEL)
        (self.root / "squares").mkdir()
        for n in range(1, 7):

            def grey(x, y, n=n):
                return 255 * (n > 1 and 20 <= x < 36 and 8 <= y < 24)

            self.put_image(f"squares/{n}.pgm", 64, 48, grey)
        command = ("mot", "squares", "-m", "white.xml", *ONE_SCALE, "--every=3", "-o-")
        self.assertRegex(self.kcf(*command), r"^4,1,20,8,16,16,1,-1,-1,-1\n5,1,.*\n6,1,.*\n$")
        self.assertRegex(self.kcf(*command, "--fill=0.5,0.75"), r"^4,1,24,10,8,12,")
        self.assertEqual(self.kcf(*command, "--min-score=3"), "")

    def test_reads_what_kcf_detect_wrote(self):
        (self.root / "white.xml").write_text(MODEL)
        (self.root / "squares").mkdir()

        def square(n):
            return lambda x, y: 255 * (n > 10 and 20 <= x < 36 and 8 <= y < 24)

        images = [self.put_image(f"squares/a,{n}.pgm", 64, 48, square(n)) for n in (10, 11)]
        (self.root / "det.csv").write_text(self.kcf("detect", "-mwhite.xml", *ONE_SCALE, *images))
        tracks = self.kcf("mot", "squares", "--detections=det.csv", "-o-")
        self.assertEqual(tracks, "2,1,20,8,16,16,1,-1,-1,-1\n")
