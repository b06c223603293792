import unittest

from programs import ProgramTest, rows
from test_real_data import DATA

NETWORK = DATA / "models/nanotrack-v2"


@unittest.skipUnless(NETWORK.is_dir(), "KCF_DATA does not hold the models")
class Hybrid(ProgramTest):
    def test_it_follows_the_scene(self):
        self.vot("balloon", "-o", "boxes.txt", "--preset=hybrid", "--network", NETWORK)
        self.assert_follows(rows(self.root / "boxes.txt"), tolerance=12)

    def test_eval_runs_it_beside_a_preset_without_a_network(self):
        flags = ("--network", NETWORK, "--network-interval=20")
        table = self.kcf("eval", ".", "--preset=standard,hybrid", *flags)
        self.assertRegex(table, r"\nhybrid +0\.[6-9]")

    def test_a_wrong_network_is_explained(self):
        for flags in ((), ("--network=balloon",)):
            self.vot("balloon", "--preset=hybrid", *flags, code=2, naming=["backbone.onnx"])
        self.vot("balloon", "--network-interval=0", code=2, naming=["--network-interval"])
