"""Makes the files that the docs' examples name, from KCF_DATA. The clips are short, for speed."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("KCF_DATA", ROOT.parent / "shared/data")).resolve()
STREET, STREET_FRAMES = "mot/TUD-Campus", 30
DAVID = "sequences/otb-David/img"

Maker = Callable[[Path], object]


def data(name: str) -> Path:
    if not (DATA / name).exists():
        pytest.skip(f"KCF_DATA does not hold {name}")
    return DATA / name


def cut(source: str, count: int, first: int = 0) -> Maker:
    """Some frames of a video or a folder of images, in the format that the file's name gives."""

    def make(path: Path) -> None:
        frames = data(source) / "%08d.jpg" if data(source).is_dir() else data(source)
        path.parent.mkdir(parents=True, exist_ok=True)
        command = ["ffmpeg", "-v", "error", "-i", frames, "-frames:v", str(count)]
        command += ["-vf", f"trim=start_frame={first},setpts=PTS-STARTPTS"]
        command += ["-r", "25"]  # That of every source. FFmpeg 7 loses it in setpts.
        if path.suffix == ".mp4":
            command += ["-pix_fmt", "yuv420p", "-preset", "ultrafast", "-crf", "18"]
        subprocess.run([*command, "-q:v", "2", path], check=True)

    return make


def copy(source: str) -> Maker:
    return lambda path: place(data(source), path)


def place(source: Path, path: Path) -> None:
    """Copies a file or a folder, without the permissions of data that is read-only."""
    if source.is_dir():
        path.mkdir()
        for entry in source.iterdir():
            place(entry, path / entry.name)
    else:
        shutil.copyfile(source, path)


def street_rows(table: str, path: Path, frames=range(1, STREET_FRAMES + 1), columns=10) -> None:
    rows = [row.split(",")[:columns] for row in data(f"{STREET}/{table}").read_text().split()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(",".join(row) + "\n" for row in rows if int(row[0]) in frames))


def otb(path: Path) -> None:
    for name, count in (("David", 30), ("Deer", 10)):
        cut(f"sequences/otb-{name}/img", count)(path / name / "img/%04d.jpg")
        labels = data(f"sequences/otb-{name}/groundtruth.txt").read_text().splitlines(True)
        (path / name / "groundtruth_rect.txt").write_text("".join(labels[:count]))


def mot17(path: Path) -> None:
    folder = path / "train/campus"
    cut(f"{STREET}/video.mp4", STREET_FRAMES)(folder / "img1/%06d.jpg")
    for table in ("det/det.txt", "gt/gt.txt"):
        street_rows(table, folder / table)
    (folder / "seqinfo.ini").write_text(f"[Sequence]\nframeRate=25\nseqLength={STREET_FRAMES}\n")


def yolox(path: Path) -> None:
    pytest.importorskip("onnxruntime")
    copy("models/yolox-nano/yolox_nano.onnx")(path)


def yolo11(path: Path) -> None:
    """YOLOX-nano with the input, output and names of an Ultralytics export. It stands in for one,
    since their weights are under the AGPL."""
    onnx = pytest.importorskip("onnx")
    yolox(path)
    model = onnx.compose.add_prefix(onnx.load(path), "yolox_")
    around = onnx.parser.parse_graph("""
        yolo (float[1, 3, 416, 416] images) => (float[1, 84, 3549] output0)
        <int64[3] reversed = {2, 1, 0}, float full = {255}> {
            bgr = Gather<axis = 1>(images, reversed)
            yolox_images = Mul(bgr, full)
            raw = Transpose<perm = [0, 2, 1]>(yolox_output)
            xy, wh, object, class = Split<axis = 1, split = [2, 2, 1, 80]>(raw)
            centres = Add(xy, cells)
            sizes = Exp(wh)
            in_cells = Concat<axis = 1>(centres, sizes)
            boxes = Mul(in_cells, strides)
            scores = Mul(object, class)
            output0 = Concat<axis = 1>(boxes, scores)
        }""")
    grid = np.float32([(x, y, s) for s in (8, 16, 32) for y, x in np.ndindex(416 // s, 416 // s)]).T
    weights = [*model.graph.initializer, *around.initializer]
    weights += map(onnx.numpy_helper.from_array, (grid[:2], grid[2]), ("cells", "strides"))
    nodes = [*around.node[:2], *model.graph.node, *around.node[2:]]
    model.graph.CopyFrom(
        onnx.helper.make_graph(nodes, "yolo", around.input, around.output, weights)
    )
    names = dict(enumerate(data("models/yolox-nano/classes.txt").read_text().splitlines()))
    facts = {"names": names, "task": "detect", "imgsz": [416, 416], "stride": 32, "batch": 1}
    onnx.helper.set_model_props(model, {key: str(value) for key, value in facts.items()})
    onnx.save(model, path)


FILES: dict[str, Maker] = {
    "street.mp4": cut(f"{STREET}/video.mp4", STREET_FRAMES),
    "street.jpg": cut(f"{STREET}/video.mp4", 1),
    "door.mp4": cut(f"{STREET}/video.mp4", 15, first=30),
    "yard.mp4": cut(f"{STREET}/video.mp4", 15, first=50),
    "detections.txt": lambda path: street_rows("det/det.txt", path),
    "keys.txt": lambda path: street_rows("gt/gt.txt", path, (1, 15, STREET_FRAMES), columns=6),
    "clip.mp4": cut(DAVID, 30),
    "frames/": lambda path: cut(DAVID, 30)(path / "%04d.jpg"),
    "a.png": cut(DAVID, 1),
    "a.jpg": cut(DAVID, 1),
    "b.png": cut(DAVID, 1, first=1),
    "b.jpg": cut(DAVID, 1, first=1),
    "drone.mp4": cut("long-term/uav123-person12_2-excerpt/img", 60),
    "OTB100": otb,
    "MOT17": mot17,
    "yolox_nano.onnx": yolox,
    "yolo11n.onnx": yolo11,
    "nanotrack-v2": copy("models/nanotrack-v2"),
    "nanotrack-v3": copy("models/nanotrack-v3"),
    "pedestrians.xml": copy("pedestrians/inria_caltech-17.01.2013.xml"),
    "examples/": lambda path: place(ROOT / "examples", path),
}
