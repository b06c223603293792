import json
import os
import pty
import resource
import shutil
import signal

from programs import FRAMES, ProgramTest, joined, limited, numbers, rows, wait_until

SPEED = r"Average processing speed: \d+\.\d\dms \(\d+ fps\)"
OTHER_BALLOON = [139, 128, 62, 84]


class CallForms(ProgramTest):
    def test_a_folder(self):
        output = self.vot(self.folder)
        self.assertRegex(output, f"^{SPEED}; Average accuracy: 0\\.[89]\\d\n$")
        self.assert_follows(rows(self.folder / "output.txt"))
        self.assertRegex((self.folder / "output.txt").read_text(), r"^(\d+,\d+,\d+,\d+\n)+$")

    def test_a_region_and_a_list(self):
        (self.folder / "groundtruth.txt").unlink()
        (self.folder / "region.txt").write_text(self.box)
        (self.folder / "images.txt").write_text("".join(f"img/{p.name}\n" for p in self.images))
        self.assertRegex(self.vot(cwd=self.folder), f"^{SPEED}\n$")
        expected = rows(self.folder / "output.txt")
        self.assert_follows(expected)
        (self.folder / "output.txt").unlink()
        self.vot("balloon/region.txt", "balloon/images.txt")
        self.vot("balloon/region.txt", "balloon/img", "third.txt")
        self.assertEqual(rows(self.folder / "output.txt"), expected)
        self.assertEqual(rows(self.root / "third.txt"), expected)

    def test_plain_images_from_a_later_frame(self):
        folder = self.copy_scene("png", ".png") / "img"
        self.vot(folder, code=2, naming=["--box"])
        self.vot("--box", joined(self.truth[4]), folder, "--first-frame", 5, "-o", "new/out.txt")
        self.assert_follows(rows(self.root / "new/out.txt"), self.truth[4:])

    def test_a_video_in_and_out(self):
        video = self.copy_scene("film", ".avi") / "video.avi"
        self.vot(video, code=2, naming=["--box"])
        self.vot(video, f"-b{self.box}", "-O")
        self.assert_follows(rows(self.root / "output.txt"))
        self.vot("output.avi", f"-b{self.box}", "--first-frame=3", "--video_out=again.mp4")
        self.assertEqual(len(rows(self.root / "output.txt")), FRAMES - 2)
        self.vot(video, f"-b{self.box}", f"-O{video}", code=2, naming=["overwrite"])
        self.vot("99", f"-b{self.box}", code=3, naming=["camera 99"])

    def test_several_targets(self):
        boxes = [self.folder, f"--box={self.box}", f"--box={joined(OTHER_BALLOON)}", "-o-"]
        self.vot(*boxes, code=2, naming=["mot", "jsonl"])
        lines = [json.loads(line) for line in self.vot(*boxes, "--format=jsonl").splitlines()]
        self.assertEqual([(r["frame"], r["id"]) for r in lines[:3]], [(0, 0), (0, 1), (1, 0)])
        self.assert_follows([line["box"] for line in lines[0::2]])
        self.assert_follows([line["box"] for line in lines[1::2]], [OTHER_BALLOON] * FRAMES)

    def test_mot_targets_come_and_go_under_their_ids(self):
        (self.folder / "groundtruth.txt").unlink()
        (self.folder / "gt").mkdir()
        expected = [[n, 4, *self.truth[n - 1]] for n in (1, 2, 3)]
        expected += [[n, 9, *OTHER_BALLOON] for n in (3, 4)]
        (self.folder / "gt/gt.txt").write_text("".join(f"{joined(r)},1,1,1\n" for r in expected))
        found = [numbers(line) for line in self.vot(self.folder, "--format=mot", "-o-").split()]
        self.assertEqual([row[:2] for row in found], [row[:2] for row in expected])
        self.assert_follows([row[:6] for row in found], expected)

    def test_the_tracker_flags_change_the_result_and_still_follow(self):
        plain = self.vot(self.folder, "--format=otb", "-o-")
        rounded = self.vot(self.folder, "--format=otb", "-o-", "--fit=100x72", "-f", "--threads=1")
        self.assertEqual(rounded, self.vot(self.folder, "--format=otb", "-o-", "-f64"))
        for flags in (["--fit=100x72", "--backend=opencv"], ["-f64"], ["--preset=classic"]):
            output = self.vot(*flags, self.folder, "--format=otb", "-o-")
            self.assertNotEqual(output, plain)
            self.assert_follows([numbers(line) for line in output.split()], tolerance=7)
        strict = ["--lost-threshold=1", "--when-lost=empty", "--rotation", "--format=vot", "-o-"]
        lines = self.vot(self.folder, *strict).split()
        self.assertEqual((len(numbers(lines[0])), lines[-1]), (8, "0,0,0,0"))

    def test_the_demo(self):
        self.assertRegex(self.vot("--demo"), f"{SPEED}; Average accuracy: 0\\.[789]\\d\n$")
        self.assertEqual((self.root / "demo.jpg").read_bytes()[:2], b"\xff\xd8")

    def test_a_jpeg_run_loads_no_media_library(self):
        loaded = self.start("kcf_vot", self.folder, env={"LD_DEBUG": "files"}).communicate()[1]
        self.assertIn("libjpeg", loaded)
        self.assertNotRegex(loaded, "kcf_media|imgcodecs|videoio|highgui|cuda")


class Mistakes(ProgramTest):
    def test_misuse_exits_with_2_and_names_the_cause(self):
        self.assertTrue(self.vot("--help").startswith("Examples:"))
        self.vot(code=2, naming=["--help"])
        for flags, word in [
            (["--nonsense"], "--nonsense"),
            (["--format", "xml"], "jsonl"),
            (["--preset=fast"], "standard"),
            (["--threads", "two"], "'two'"),
            (["--box=1,2,3"], "x,y,w,h"),
            (["--box=1,2,0,4"], "1,2,0,4"),
            (["--fit=4"], "16"),
            (["--fit=0"], "16..1024"),
            (["--fit", "128"], "--fit=128"),
            (["-o"], "--output"),
            (["out.txt"], "-o"),
            (["--demo"], "--demo"),
        ]:
            self.vot(self.folder, *flags, code=2, naming=[word])

    def test_bad_data_exits_with_1_and_keeps_an_earlier_result(self):
        (self.folder / "output.txt").write_text("earlier")
        self.vot("nowhere", code=1, naming=["nowhere"])
        (self.folder / "groundtruth.txt").write_text("5000,20,30,40\n")
        self.vot(self.folder, code=1, naming=["groundtruth.txt", "5000"])
        (self.folder / "groundtruth.txt").write_text("1,2,3,4\n1,2,3\n")
        self.vot(self.folder, code=1, naming=["groundtruth.txt:2"])
        self.assertEqual((self.folder / "output.txt").read_text(), "earlier")

    def test_a_detached_value_does_not_become_the_output(self):
        pair = ["balloon/groundtruth.txt", "balloon/img"]
        (self.root / "old.mp4").write_text("earlier")
        for flag, value, name in [
            ("-O", "old.mp4", "video_out"),
            ("--fit", "128", "fit"),
            ("--rotation", "off", "rotation"),
            ("-v", "10", "visualize"),
            ("-p", "r", "visual_debug"),
        ]:
            self.vot(*pair, flag, value, code=2, naming=[f"--{name}={value}"])
        for flags in ([], ["-o"], ["-B"]):
            self.vot(*pair, *flags, "old.mp4", code=2, naming=["--video_out=old.mp4"])
        self.vot(pair[0], "old.mp4", code=2, naming=["--box"])
        self.assertEqual((self.root / "old.mp4").read_text(), "earlier")
        self.vot("-v", "99", code=3, naming=["camera 99"])
        self.copy_scene("128")
        self.vot("--fit", "128")
        self.vot(*pair, "--fit", "boxes.txt")
        self.assertEqual(rows(self.root / "boxes.txt"), rows(self.root / "128/output.txt"))

    def test_a_run_that_cannot_start_keeps_every_output(self):
        kept = [self.root / name for name in ("o.txt", "drawn.txt", "v.avi")]
        for path in kept:
            path.write_text("earlier")
        flags = [self.folder, "-oo.txt", "-Bdrawn.txt", "-Ov.avi"]
        self.vot(*flags, "-Ox.foo", code=1, naming=["x.foo"])
        self.vot(*flags, "-b5000,1,20,20", code=1, naming=["5000"])
        self.vot(*flags, "-oballoon", code=1, naming=["directory"])
        self.assertEqual([path.read_text() for path in kept], ["earlier"] * 3)

    def test_the_other_labels_of_uav123_are_not_overwritten(self):
        (self.root / "data_seq").mkdir()
        other = self.root / "anno/UAV123/bird1_2.txt"
        other.parent.mkdir(parents=True)
        other.write_text("earlier")
        self.vot(self.folder, "-o", other, code=2, naming=["overwrite"])
        self.assertEqual(other.read_text(), "earlier")

    def test_a_window_needs_a_display(self):
        for flag in ("-v", "-p", "--box"):
            self.vot(flag, self.folder, code=3, naming=["display"])

    def test_inputs_are_never_overwritten(self):
        labels = self.folder / "groundtruth.txt"
        shutil.copy(labels, self.root / "mine.txt")
        os.link(self.images[3], self.root / "hard.txt")
        (self.root / "soft.txt").symlink_to(labels)
        for output in (labels, self.images[0], "hard.txt", "soft.txt"):
            self.vot(self.folder, "-o", output, code=2, naming=["overwrite"])
        self.vot(self.folder, f"--box={self.box}", "-B", labels, code=2, naming=["overwrite"])
        self.vot("mine.txt", "balloon/img", "./mine.txt", code=2, naming=["overwrite"])
        self.vot(self.folder, "-oa", "-B./a", code=2, naming=["two outputs"])
        self.assertEqual(rows(labels), self.truth)


class Faults(ProgramTest):
    def start_long_run(self, **options):
        (self.root / "region.txt").write_text(self.box)
        (self.root / "images.txt").write_text(f"{self.images[0]}\n" * 100_000)
        process = self.start("kcf_vot", **options)
        output = self.root / "output.txt"
        wait_until(lambda: output.exists() and output.stat().st_size > 100)
        return process, output

    def assert_whole_lines(self, path):
        self.assertRegex(path.read_text(), r"^(\d+,\d+,\d+,\d+\n)+\Z")

    def test_a_truncated_frame_keeps_the_boxes_so_far(self):
        self.images[7].write_bytes(self.images[7].read_bytes()[:-5000])
        self.assertEqual(self.vot(self.folder, code=1, naming=[self.images[7].name]), "")
        self.assert_follows(rows(self.folder / "output.txt"), self.truth[:7])

    def test_a_missing_frame_keeps_the_boxes_so_far(self):
        self.images[4].unlink()
        self.vot(self.folder, code=1, naming=[self.images[4].name])
        self.assert_follows(rows(self.folder / "output.txt"), self.truth[:4])

    def test_a_full_device_is_an_error(self):
        self.vot(self.folder, "-o/dev/full", code=1, naming=["No space"])

    def test_a_full_disk_is_an_error_and_leaves_whole_lines(self):
        small, large = (limited(resource.RLIMIT_FSIZE, size) for size in (50, 100_000))
        self.vot(self.folder, preexec_fn=small, code=1, naming=["output.txt"])
        self.assert_whole_lines(self.folder / "output.txt")
        self.vot(self.folder, "-O", preexec_fn=large, code=1, naming=["output.avi"])

    def test_a_closed_pipe_is_an_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.vot(self.folder, "-o-", stdout=writer, code=1, naming=["standard output"])
        self.vot(self.folder, stdout=writer, code=1, naming=["standard output"])

    def test_ctrl_c_keeps_the_results(self):
        process, output = self.start_long_run()
        process.send_signal(signal.SIGINT)
        self.assertRegex(self.finish(process, 130, ["interrupted"]), SPEED)
        self.assert_whole_lines(output)

    def test_a_killed_run_leaves_whole_lines(self):
        process, output = self.start_long_run()
        process.kill()
        process.wait()
        self.assert_whole_lines(output)

    def test_progress_shows_only_on_a_terminal(self):
        self.assertEqual(self.start("kcf_vot", self.folder).communicate()[1], "")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.vot(self.folder, stderr=terminal)
        self.assertRegex(os.read(screen, 4096).decode(), rf"/{FRAMES} +\d+ fps +\d+:\d\d left")

    def test_debug_writes_a_line_per_frame(self):
        errors = self.start("kcf_vot", "-d", self.folder).communicate()[1]
        self.assertEqual(errors.count("confidence"), FRAMES)
