import json
import shutil
import subprocess

import numpy as np
import pytest


class Folders:
    """A data set as the toolkit reads one."""

    def __init__(self, folders):
        self.items = {}
        for folder in folders:
            text = (folder / "groundtruth.txt").read_text().replace(",", " ")
            labels = np.loadtxt(text.splitlines())
            # The toolkit's OTB experiment knows neither polygons nor absent targets.
            if labels.shape[1] == 4 and (labels[:, 2:] > 0).all():
                self.items[folder.name] = (sorted(folder.glob("img/*.jpg")), labels)
        self.seq_names = list(self.items)

    def __len__(self):
        return len(self.items)

    def __iter__(self):
        return iter(self.items.values())


def test_the_toolkit_scores_as_kcf_eval_does(sequences, tmp_path):
    experiments = pytest.importorskip("got10k.experiments")
    if not shutil.which("kcf"):
        pytest.skip("the program kcf is not on the PATH")
    from kcf.got10k import Tracker

    class Experiment(experiments.ExperimentOTB):
        def __init__(self):  # The toolkit's own would download OTB.
            self.dataset = Folders(sorted(sequences.iterdir()))
            self.result_dir, self.report_dir = tmp_path / "results", tmp_path / "reports"
            self.nbins_iou, self.nbins_ce = 21, 51

        def plot_curves(self, tracker_names):
            pass

    experiment = Experiment()
    experiment.run(Tracker())
    theirs = experiment.report(["kcf"])["kcf"]["seq_wise"]
    report = json.loads(subprocess.check_output(["kcf", "eval", sequences, "--json", "-"]))
    ours = {row["name"]: row for row in report["trackers"][0]["sequences"]}

    assert theirs
    for name, scores in theirs.items():
        # The toolkit rounds boxes to three decimals, which can carry a frame over a threshold.
        assert scores["success_score"] == pytest.approx(ours[name]["auc"], abs=1e-3), name
        assert scores["precision_score"] == pytest.approx(ours[name]["precision"], abs=1e-9), name
