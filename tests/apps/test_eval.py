import base64
import json
import re
import shutil

from programs import FRAMES, ProgramTest, joined, rows

HOSTILE = "<img src=x>&\"'"


class MotEval(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "groundtruth.txt").unlink()
        self.put("gt/gt.txt", [[i, 7, *box, 1, -1, -1, -1] for i, box in enumerate(self.truth, 1)])
        self.put("det/det.txt", [[i, -1, *box, 0.9] for i, box in enumerate(self.truth, 1)])

    def put(self, name, table):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text("".join(joined(row) + "\n" for row in table))

    def trackers(self, *arguments, **options):
        report = self.kcf("eval", "balloon", "--mot", *arguments, "--json=-", **options)
        return json.loads(report)["trackers"]

    def test_results_score_as_worked_out_by_hand(self):
        person, statue = [0, 0, 10, 10], [50, 0, 10, 10]
        labels = [[i, 1, *person, 1, 1, 1] for i in (1, 2, 3, 4)]
        self.put("gt/gt.txt", [*labels, [1, 2, *statue, 0, 7, 1], [2, 3, *statue, 0, 3, 1]])
        found = [[1, 5, *person], [2, 5, *person], [3, 6, *person]]
        self.put("../r/balloon.txt", [*found, [1, 8, *statue], [2, 8, *statue]])
        (tracker,) = self.trackers("--results", "r")
        # Three of four labels are found, with one false box and one switch.
        deta, assa = 3 / 5, (2 * 2 / 4 + 1 / 4) / 3
        expected = {"hota": (deta * assa) ** 0.5, "mota": 1 / 4, "idf1": 2 / 4, "switches": 0.01}
        for name, value in expected.items():
            self.assertAlmostEqual(tracker["pooled"][name], 100 * value, msg=name)
        self.assertRegex(self.kcf("eval", ".", "--mot", "--results=r"), r"\nballoon +50.00 +25.00")

    def test_runs_equal_their_saved_tracks_and_those_of_kcf_mot(self):
        runs = ["--run=live=", "--run=late=--offline", "--run=blind=--boxes-only"]
        ran = self.trackers("--every=5", *runs, "-o", "out", "--html", "report.html")
        scored = self.trackers(*(f"--results=out/{tracker['name']}" for tracker in ran))
        self.assertEqual([t["mean"] for t in ran], [t["mean"] for t in scored])
        live, late, blind = (tracker["mean"]["hota"] for tracker in ran)
        self.assertGreater(min(live, late), max(blind, 80))
        found = ["--detections", "balloon/det/det.txt"]
        tracks = self.kcf("mot", "balloon", *found, *ran[1]["flags"], "-o", "-")
        self.assertEqual(tracks, (self.root / "out/late/balloon.txt").read_text())
        self.assertIn(f"<td>{blind:.2f}</td>", (self.root / "report.html").read_text())

    def test_names_what_is_wrong(self):
        self.put("../r/balloon.txt", [[1, 5, 0, 0, 9, 9]] * 2)
        self.kcf("eval", ".", "--mot", "--results=r", code=1, naming=["balloon.txt", "id 5 twice"])
        self.kcf("eval", ".", "--mot", "--json=balloon/det/det.txt", code=2, naming=["det.txt"])
        (self.folder / "det/det.txt").unlink()
        self.kcf("eval", ".", "--mot", code=1, naming=["det/det.txt"])


class Eval(ProgramTest):
    def trackers(self, *arguments, **options):
        return json.loads(self.kcf("eval", *arguments, "--json=-", **options))["trackers"]

    def put_results(self, folder, name, boxes):
        (self.root / folder).mkdir(exist_ok=True)
        (self.root / folder / f"{name}.txt").write_text("".join(joined(b) + "\n" for b in boxes))

    def half_lost(self):
        return self.truth[: FRAMES // 2] + [[600, 100, 50, 50]] * (FRAMES // 2)

    def test_results_score_as_worked_out_by_hand_even_without_images(self):
        shutil.rmtree(self.folder / "img")
        (self.folder / "groundtruth.txt").write_text("0,0,40,40\n" * 3 + "NaN,NaN,NaN,NaN\n")
        self.put_results("r", "balloon", [[1], [20, 0, 40, 40], [99, 0, 9, 9], [0]])
        (tracker,) = self.trackers(".", "--results", "theirs=r")
        self.assertEqual((tracker["name"], tracker["fps"]), ("theirs", None))
        self.assertAlmostEqual(tracker["auc"], (20 + 7) / 21 / 3)
        self.assertAlmostEqual(tracker["precision"], 2 / 3)
        self.assertRegex(self.kcf("eval", ".", "--results=r"), r"\nballoon +0\.429 +0\.667 +-\n")

    def test_a_target_that_grows_is_not_taken_for_corners(self):
        boxes = [[20 + 3 * i, 15 + 2 * i, 40 + 4 * i, 30 + 3 * i] for i in range(FRAMES)]
        self.put_results(self.folder, "groundtruth", boxes)
        self.put_results("theirs", self.folder.name, boxes)
        self.assertGreater(self.trackers(self.folder, "--results=theirs")[0]["auc"], 0.95)

    def test_labels_that_fit_the_frame_only_as_corners_are_refused(self):
        (self.folder / "groundtruth.txt").write_text("700,400,800,500\n" * FRAMES)
        self.put_results("theirs", self.folder.name, self.truth)
        self.kcf("eval", self.folder, "--results=theirs", code=1, naming=["corners"])

    def test_a_run_equals_its_saved_boxes_and_those_of_kcf_vot(self):
        self.copy_scene("second")
        ran = self.trackers(".", "--preset=classic,standard", "-o", "out", "-j2")
        scored = self.trackers(".", "--results=out/classic", "--results=out/standard")
        for a, b in zip(ran, scored, strict=True):
            self.assertEqual((a["name"], a["auc"]), (b["name"], b["auc"]))
            self.assertEqual([s["name"] for s in a["sequences"]], ["balloon", "second"])
            self.assertGreater(a["auc"], 0.75)
            self.assertGreater(a["fps"], 0)
        self.vot(self.folder, "--format=otb")
        self.assertEqual(
            rows(self.root / "out/standard/second.txt"), rows(self.folder / "output.txt")
        )

    def test_its_csv_equals_that_of_kcf_vot(self):
        labels = self.folder / "groundtruth.txt"
        labels.write_text("".join(joined(box) + "\n" for box in self.truth[2:]))
        self.trackers(".", "--first-frame=balloon=3", "--format=csv", "--decoder=cpu", "-oout")
        expected = self.vot(self.folder, "--first-frame=3", "--format=csv", "-o-")
        self.assertEqual((self.root / "out/standard/balloon.csv").read_text(), expected)

    def test_runs_with_their_own_flags_are_compared_and_recorded(self):
        runs = ["--run", "small= --fit=48  --rotation", "--run=plain=", "--run=a=--preset accurate"]
        found = self.trackers(".", *runs, "--fit=80", "--long-term", "-oout")
        self.assertEqual(
            [(tracker["name"], " ".join(tracker["flags"])) for tracker in found],
            [
                ("small", "--preset=standard --patch-size=48x48 --rotation --long-term"),
                ("plain", "--preset=standard --patch-size=80x80 --long-term"),
                ("a", "--preset=accurate --patch-size=80x80 --long-term"),
            ],
        )
        for tracker in found:
            boxes = self.vot(self.folder, *tracker["flags"], "--format=otb", "-o-")
            self.assertEqual(boxes, (self.root / f"out/{tracker['name']}/balloon.txt").read_text())
        self.assertIsNone(self.trackers(".", "--results=out/a")[0]["flags"])
        for word in ("--fit=64", "../up=", "none"):
            self.kcf("eval", ".", f"--run={word}", code=2, naming=["NAME=FLAGS"])
        self.kcf("eval", ".", "--run=x=--fast", code=2, naming=["--run x", "--fast"])
        self.kcf("eval", ".", "--run=x=accurate", code=2, naming=["not a flag"])

    def test_more_starts_and_reversed_runs_are_averaged_in(self):
        # Backwards, the run starts on the last label, which is moved off the balloon.
        self.put_results("balloon", "groundtruth", [*self.truth[:-1], [139, 128, 62, 84]])
        (plain,) = self.trackers(".")
        (jittered,) = self.trackers(".", "--starts=5")
        (both_ways,) = self.trackers(".", "--reverse")
        self.assertNotEqual(jittered["auc"], plain["auc"])
        self.assertAlmostEqual(jittered["auc"], plain["auc"], delta=0.06)
        self.assertAlmostEqual(both_ways["auc"], (plain["auc"] + 20 / 21 / FRAMES) / 2)
        self.assertEqual(plain["lost_on_good"], 0)
        self.assertIsNotNone(plain["confidence_roc"])

    def test_a_bad_sequence_is_named_and_the_rest_are_scored(self):
        (self.copy_scene("short") / "img/0001.jpg").unlink()
        (self.copy_scene("torn") / "img/0005.jpg").write_bytes(b"\xff\xd8")
        (tracker,) = self.trackers(".", code=1, naming=["short", "--first-frame", "0005.jpg"])
        self.assertEqual([s["name"] for s in tracker["sequences"]], ["balloon"])

    def put_targets(self, folder, spans):
        """Each lies a pixel further right, from the first frame of its span to the last."""
        (folder / "groundtruth.txt").unlink()
        (folder / "gt").mkdir()
        (folder / "gt/gt.txt").write_text(
            "".join(
                joined([frame, id, x + id, y, w, h, 1, -1, -1, -1]) + "\n"
                for id, (first, last) in spans.items()
                for frame, (x, y, w, h) in list(enumerate(self.truth, 1))[first - 1 : last]
            )
        )

    def test_targets_of_one_sequence_score_as_each_does_alone(self):
        spans = {1: (1, 5), 2: (3, 7), 3: (3, 4), 4: (10, 12)}
        for id, span in spans.items():
            self.put_targets(self.copy_scene(f"alone/{id}"), {id: span})
        self.put_targets(self.folder, spans)
        flags = ["--preset=standard,accurate", "--starts=2", "--reverse", "-j3", "-oout"]
        together, alone = self.trackers("balloon", *flags), self.trackers("alone", *flags)
        for a, b in zip(together, alone, strict=True):
            for id, x, y in zip(spans, a["sequences"], b["sequences"], strict=True):
                self.assertEqual(x | {"name": 0, "fps": 0}, y | {"name": 0, "fps": 0})
                self.assertGreater(x["auc"], 0.7)
                boxes = self.root / "out" / a["name"]
                own = (boxes / f"{id}.txt").read_text()
                self.assertTrue((boxes / f"balloon-{id}.txt").read_text().endswith(own))

    def test_a_bad_frame_costs_only_the_targets_that_are_in_it(self):
        self.put_targets(self.folder, {1: (1, 4), 2: (2, 8), 3: (5, 7), 4: (6, 12)})
        self.images[4].write_bytes(b"\xff\xd8")
        (tracker,) = self.trackers(".", "--reverse", code=1, naming=["balloon-2", "balloon-3"])
        self.assertEqual([s["name"] for s in tracker["sequences"]], ["balloon-1", "balloon-4"])

    def test_a_part_of_the_images_is_given_by_its_first_frame(self):
        self.put_results("balloon", "groundtruth", self.truth[6:])
        self.assertGreater(self.trackers(".", "--first-frame", "balloon=7")[0]["auc"], 0.75)

    def test_the_report_is_self_contained_and_keeps_names_as_text(self):
        self.folder.rename(self.root / HOSTILE)
        self.put_results("r", HOSTILE, self.half_lost())
        flags = ["--preset=standard", "--results=<script>=r", "--html=report.html"]
        self.assertEqual(self.trackers(".", *flags)[0]["sequences"][0]["name"], HOSTILE)
        page = (self.root / "report.html").read_text()
        self.assertNotRegex(page, "<img src=x>|<script>")
        self.assertEqual(page.count("<svg"), 3)
        (source,) = re.findall(r"src='([^']*)'", page)
        picture = base64.b64decode(source.removeprefix("data:image/jpeg;base64,"), validate=True)
        self.assertEqual(picture[:2] + picture[-2:], b"\xff\xd8\xff\xd9")
        self.assertIn(f"frame {FRAMES // 2}<", page)

    def test_outputs_keep_off_labels_and_results(self):
        self.put_results("standard", "balloon", self.truth)
        self.kcf("eval", ".", "--json=balloon/groundtruth.txt", code=2, naming=["overwrite"])
        flags = ["--preset=standard", "--results=old=standard", "-o."]
        self.kcf("eval", ".", *flags, code=2, naming=["overwrite"])
        self.kcf("eval", ".", "--html=/dev/full", code=1, naming=["No space"])
        table = self.kcf("eval", ".", "--html=balloon", code=1, naming=["directory"])
        self.assertEqual(table, "")


class Commands(ProgramTest):
    def test_info_gives_each_back_end_a_route_or_a_reason(self):
        output = self.kcf("info", env={"CUDA_VISIBLE_DEVICES": ""})
        self.assertRegex(output, r"\ncpu +(?!cannot)\w+")
        self.assertRegex(output, r"\ncuda +cannot run: \w+")

    def test_help_and_misuse(self):
        self.assertTrue(self.kcf("--help").startswith("Examples:"))
        self.assertTrue(self.kcf("eval", "-h").startswith("Examples:"))
        self.kcf(code=2, naming=["eval"])
        self.kcf("evil", code=2, naming=["evil"])
        self.kcf("eval", "nowhere", code=1, naming=["nowhere"])
