import os
import subprocess
import sys

import numpy as np
import pytest

import kcf

CELLS = 8 * 8 + 4 * 4 + 2 * 2


@pytest.mark.parametrize("half", [False, True])
@pytest.mark.parametrize("batch", ["free", 1, 2])
def test_runs_an_onnx_file(red_model, red_scene, half, batch):
    detector = kcf.Detector(red_model(half=half, batch=batch))
    assert (detector.layout, detector.names[1]) == ("ultralytics", "=red, 'square'")
    found = detector([red_scene.frame(0), np.zeros((9, 9), np.uint8), red_scene.frame(4)])
    assert found[1].shape == (0, 6)
    assert found[2].tolist() == [pytest.approx([*red_scene.corners(4), 0.9, 0], abs=1e-3)]
    assert (detector(red_scene.frame(0)) == found[0]).all()


def test_finds_the_layout_without_metadata_and_takes_names(red_model, red_scene, tmp_path):
    model = red_model(metadata=False)
    (tmp_path / "names.txt").write_text("cat\r\ndog\r\n", "utf-16")
    for names in (["cat", "dog"], {0: "cat", 1: "dog"}, tmp_path / "names.txt"):
        assert len(kcf.Detector(model, "cat", names=names)(red_scene.frame(0))) == 1
        assert len(kcf.Detector(model, ["dog"], names=names)(red_scene.frame(0))) == 0
    with pytest.raises(ValueError, match=r"no names.*kcf.Detector\(model, names="):
        kcf.Detector(model, classes=["cat"])


def test_says_what_is_wrong_with_a_model(red_model, tmp_path, capfd):
    whole = red_model().read_bytes()
    for name, content, words in (
        ("cut.onnx", whole[: len(whole) // 2], "cut.onnx as an ONNX model"),
        ("empty.onnx", b"", "as an ONNX model"),
        ("yolo11n.pt", b"PK", "yolo export"),
    ):
        (tmp_path / name).write_bytes(content)
        with pytest.raises(OSError, match=words):
            kcf.Detector(tmp_path / name)
    with pytest.raises(FileNotFoundError):
        kcf.Detector(tmp_path / "missing.onnx")
    with pytest.raises(ValueError, match="only 320x320"):
        kcf.Detector(red_model(), size=640)
    with pytest.raises(kcf.Unavailable, match="onnxruntime-gpu"):
        kcf.Detector(red_model(), provider="tensorrt")
    assert capfd.readouterr() == ("", "")


def test_says_what_to_install(red_model):
    code = f"import kcf; kcf.Detector({str(red_model())!r})"
    environment = os.environ | {"KCF_ONNXRUNTIME": "/nowhere/libonnxruntime.so"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert b"Unavailable" in done.stderr and b"pip install onnxruntime" in done.stderr


def table(pictures):
    rows = np.zeros((pictures, 5, CELLS))
    rows[:, :, 0] = 32, 32, 8, 8, 0.5
    return rows


@pytest.mark.parametrize("half", [False, True])
def test_any_function_may_be_the_network(half):
    seen = []

    def network(pictures):
        seen.append(pictures)
        return table(len(pictures)), "something else"

    detector = kcf.Detector(network, layout="ultralytics", size=(64, 64), half=half)
    for grey in (255, 0):
        assert detector(np.full((128, 128), grey, np.uint8)).tolist() == [[56, 56, 72, 72, 0.5, 0]]
    assert [one.mean() for one in seen] == [1, 0]
    assert (seen[0].shape, seen[0].dtype) == ((1, 3, 64, 64), np.float16 if half else np.float32)
    with pytest.raises(ZeroDivisionError):
        kcf.Detector(lambda pictures: 1 / 0, size=64)
    with pytest.raises(TypeError, match="arrays or tensors"):
        kcf.Detector(lambda pictures: None, size=64)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("module_on", ["cpu", "cuda"])
@pytest.mark.parametrize("frame_on", ["cpu", "cuda"])
def test_a_module_gets_tensors_of_its_own_kind(request, dtype, module_on, frame_on):
    torch = pytest.importorskip("torch")
    if "cuda" in (module_on, frame_on):
        request.getfixturevalue("gpu")

    class Network(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.rows = torch.nn.Parameter(torch.tensor(table(1)))

        def forward(self, pictures):
            assert (pictures.dtype, pictures.device) == (self.rows.dtype, self.rows.device)
            assert not self.training
            return self.rows * pictures.mean()

    module = Network().to(module_on, getattr(torch, dtype))
    detector = kcf.Detector(module, layout="ultralytics", size=(64, 64))
    frame = torch.full((128, 128, 3), 255, dtype=torch.uint8, device=frame_on)
    assert detector(frame).tolist() == [[56, 56, 72, 72, 0.5, 0]]
    assert detector.device == (0 if module_on == "cuda" else None)
