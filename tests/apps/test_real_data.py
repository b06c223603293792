import os
from pathlib import Path

from programs import ProgramTest, rows

DATA = Path(os.environ.get("KCF_DATA", Path(__file__).parents[3] / "shared/data")).resolve()


class RealData(ProgramTest):
    def sequence(self, name):
        if not (DATA / "sequences" / name).is_dir():
            self.skipTest(f"KCF_DATA does not hold sequences/{name}")
        return DATA / "sequences" / name

    def test_it_follows_boxes_and_polygons(self):
        for name, frames in (("otb-Man", 134), ("vot2014-car", 252)):
            summary = self.vot(self.sequence(name), "-o", "boxes.txt")
            self.assertEqual(len(rows(self.root / "boxes.txt")), frames)
            self.assertGreater(float(summary.split()[-1]), 0.55, name)

    def test_long_term_finds_a_hidden_jogger_again(self):
        def accuracy(*flags):
            summary = self.vot(self.sequence("otb-Jogging-1"), "-o", "boxes.txt", *flags)
            return float(summary.split()[-1])

        self.assertGreater(accuracy("--long-term"), 0.6)
        self.assertGreater(accuracy("--long-term", "--follow-camera"), 0.6)
        self.vot("--demo", "--follow-camera", code=2, naming=["long_term"])
