import importlib.util
import os
import runpy
from pathlib import Path

import numpy as np
import pytest

import kcf

ROOT = Path(__file__).resolve().parents[2]

# These packages would otherwise report to their makers.
os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "YOLO_OFFLINE": "true"}


class Scene:
    """A colour texture that moves by (3, 2) pixels a frame."""

    box = (140.0, 100.0, 40.0, 48.0)

    def __init__(self, seed=0, size=(240, 320)):
        self.size = size
        blocks = np.random.default_rng(seed).integers(0, 256, (120, 160, 3), np.uint8)
        self.texture = blocks.repeat(4, axis=0).repeat(4, axis=1)

    def frame(self, index):
        top, left = 80 - 2 * index, 120 - 3 * index
        return self.texture[top : top + self.size[0], left : left + self.size[1]]

    def truth(self, index, box=box):
        return (box[0] + 3 * index, box[1] + 2 * index, *box[2:])

    def track(self, convert=lambda frame: frame, count=5, **options):
        tracker = kcf.Tracker(**options)
        tracker.init(convert(self.frame(0)), self.box)
        return [tracker.update(convert(self.frame(i))).box for i in range(1, count + 1)]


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


@pytest.fixture
def otb_experiment(tmp_path):
    """The got10k toolkit's experiment on any folder of sequences. Its own would download OTB."""
    experiments = pytest.importorskip("got10k.experiments")

    class Experiment(experiments.ExperimentOTB):
        def __init__(self, folder):
            self.dataset = Folders(sorted(Path(folder).iterdir()))
            self.result_dir, self.report_dir = tmp_path / "results", tmp_path / "reports"
            self.nbins_iou, self.nbins_ce = 21, 51

        def plot_curves(self, tracker_names):
            pass

    return Experiment


@pytest.fixture
def make_scene():
    return Scene


@pytest.fixture
def scene():
    return Scene()


@pytest.fixture
def gpu():
    if "cuda" not in kcf.available_backends():
        assert os.environ.get("KCF_REQUIRE_GPU") != "1", "KCF_REQUIRE_GPU=1, but no GPU works"
        pytest.skip("no GPU works here")


@pytest.fixture
def data():
    """Gives a path within KCF_DATA, or skips the test if that is missing."""

    def find(relative):
        path = Path(os.environ.get("KCF_DATA", ROOT.parent / "shared/data")) / relative
        if not path.exists():
            pytest.skip(f"KCF_DATA does not hold {relative}")
        return path

    return find


@pytest.fixture
def sequences(data):
    return data("sequences")


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def bright_square():
    """A cascade that asks for a light 16x16 window, and an image that has one."""
    image = np.zeros((64, 96, 3), np.uint8)
    image[24:40, 40:56] = 255
    return ROOT / "tests/support/bright_square.xml", image


def write_clip(scene, path):
    """The scene's first 20 frames as H.264, at 25 a second."""
    with kcf.VideoWriter(path, fps=25) as writer:
        for index in range(20):
            writer.write(scene.frame(index))
    return path


@pytest.fixture
def clip(scene, tmp_path):
    return write_clip(scene, tmp_path / "clip.mp4")


class RedScene(Scene):
    """The same with a red frame around its box, which `red_model` finds."""

    def frame(self, index):
        image = super().frame(index) // 2 + 40
        x, y, w, h = map(int, self.truth(index))
        inside = image[y + 6 : y + h - 6, x + 6 : x + w - 6].copy()
        image[y : y + h, x : x + w] = 0, 0, 255
        image[y + 6 : y + h - 6, x + 6 : x + w - 6] = inside
        return image

    def corners(self, index):
        x, y, w, h = self.truth(index)
        return [x, y, x + w, y + h]


@pytest.fixture
def red_scene():
    return RedScene()


@pytest.fixture
def red_clip(red_scene, tmp_path):
    return write_clip(red_scene, tmp_path / "street.mp4")


@pytest.fixture
def red_model(tmp_path):
    """Writes a detector's ONNX file."""
    pytest.importorskip("onnx")
    if not importlib.util.find_spec("onnxruntime"):
        pytest.skip("onnxruntime is not installed")
    write = runpy.run_path(ROOT / "tests/support/red_detector.py")["write"]
    return lambda name="red.onnx", **options: write(tmp_path / name, **options)
