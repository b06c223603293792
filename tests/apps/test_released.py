"""The files that each release stored, in tests/released. They are never edited."""

import json
import shutil
from pathlib import Path

from clips import encode
from programs import ProgramTest, rows

STORED = Path(__file__).resolve().parents[1] / "released/0203c39/stored"
PATH = tuple((40 + 2 * i, 32 + i, 32, 32) for i in range(4))


class Stored(ProgramTest):
    def test_results_in_each_format_are_scored(self):
        (self.root / "data/walk").mkdir(parents=True)
        shutil.copy(STORED / "int/walk.txt", self.root / "data/walk/groundtruth.txt")
        results = [f"--results={STORED / name}" for name in ("int", "otb", "vot")]
        report = json.loads(self.kcf("eval", "data", "--json=-", *results))
        self.assertEqual([tracker["auc"] > 0.9 for tracker in report["trackers"]], [True] * 3)

    def test_tracks_are_detections(self):
        clip = encode(self.root / "walk.mp4", path=PATH)
        self.kcf("mot", clip, "--detections", STORED / "tracks.txt", "-o", "out.txt")
        self.assert_follows([row[2:6] for row in rows(self.root / "out.txt")], PATH, 1)

    def test_a_cascade_loads(self):
        printed = self.kcf("detect", "--model", STORED / "bright_square.xml", self.images[0])
        self.assertTrue(printed.startswith("image,x,y,w,h,score"))
