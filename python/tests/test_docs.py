"""The Python examples of the README and the docs, with the names that they leave to the reader."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import kcf

SNIPPETS = runpy.run_path(Path(__file__).parents[2] / "tests/docs/snippets.py")["find"]("python")


def corners(box):
    return (*box[:2], box[0] + box[2], box[1] + box[3])


@pytest.fixture
def names(scene, make_scene, bright_square, clip, tmp_path, monkeypatch):
    model, image = bright_square
    (tmp_path / "model.xml").write_text(model.read_text())
    monkeypatch.chdir(tmp_path)
    video = [scene.frame(index) for index in range(8)]
    descriptors = np.random.default_rng(0).random((9, 4), np.float32)
    truths = {id(frame): scene.truth(index) for index, frame in enumerate(video)}
    return dict(zip("xywh", scene.box, strict=True)) | {
        "kcf": kcf,
        "box": scene.box,
        "frame": video[0],
        "next_frame": video[1],
        "frames": video[1:],
        "detected_box": scene.truth(1),
        "detect_rows": lambda frame: [[*corners(truths[id(frame)]), 0.9, 0]],
        "other_box": scene.box,
        "other_frame": make_scene(seed=1).frame(0),
        "next_other_frame": make_scene(seed=1).frame(1),
        "grey": video[0][..., 0],
        "image": image,
        "query": descriptors[:4],
        "train": descriptors[4:],
    }


@pytest.fixture
def otb(names, scene, otb_experiment, tmp_path, monkeypatch):
    """Stands in for the OTB data set, which the toolkit would download."""
    from PIL import Image

    folder = tmp_path / "data/OTB/pan"
    (folder / "img").mkdir(parents=True)
    for index in range(3):
        Image.fromarray(scene.frame(index)).save(folder / f"img/{index}.jpg")
    np.savetxt(folder / "groundtruth.txt", [scene.truth(index) for index in range(3)])
    monkeypatch.setattr("got10k.experiments.ExperimentOTB", otb_experiment)


@pytest.mark.parametrize("snippet", SNIPPETS, ids=lambda snippet: snippet.name)
def test_an_example_runs(snippet, names, scene, request):
    if "got10k" in snippet.code:
        request.getfixturevalue("otb")
    for package in ("supervision", "ultralytics"):
        if package in snippet.code:
            pytest.importorskip(package)
    if ".onnx" in snippet.code:
        request.getfixturevalue("red_clip")
        request.getfixturevalue("red_model")("yolo11n.onnx", batch=1)
    boxes = []  # An example hands each frame's box to `use`.
    names["use"] = lambda box, *_: boxes.append(np.ravel(box))
    exec(compile("\n" * snippet.line + snippet.code, snippet.page, "exec"), names)
    assert bool(boxes) == ("use(" in snippet.code)
    for index, box in enumerate(boxes, 1):
        truth = scene.truth(index)
        assert box == pytest.approx(corners(truth) if "xyxy" in snippet.code else truth, abs=2)
