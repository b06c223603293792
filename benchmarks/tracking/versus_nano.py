"""versus_nano.py SEQUENCES MODELS OUTPUT [FRAMES]: kcf beside OpenCV's TrackerNano, on one core.

The trackers take turns on each sequence, and times are the process's own. The boxes go to
OUTPUT/<tracker>/<sequence>.txt, which `kcf eval SEQUENCES --results OUTPUT/<tracker>` scores.
FRAMES limits each sequence, for a quick look at speed.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import kcf

Update = Callable[[Any], Any]


def first_box(sequence: Path) -> tuple[float, float, float, float]:
    line = (sequence / "groundtruth.txt").read_text().splitlines()[0]
    values = [float(word) for word in line.replace(",", " ").split()]
    if len(values) == 4:
        return values[0], values[1], values[2], values[3]
    xs, ys = values[::2], values[1::2]
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def start_nano(models: Path, frame: Any, box: Any) -> Update:
    files = cv2.TrackerNano.Params()
    files.backbone = str(models / "nanotrack-v2/backbone.onnx")
    files.neckhead = str(models / "nanotrack-v2/head.onnx")
    tracker = cv2.TrackerNano.create(files)
    tracker.init(frame, [round(value) for value in box])
    return lambda image: tracker.update(image)[1]


def start_hybrid(models: Path, frame: Any, box: Any) -> Update:
    tracker = kcf.Tracker(preset="hybrid", network=models / "nanotrack-v3", threads=1)
    tracker.init(frame, box)
    return lambda image: tracker.update(image).box


def start_standard(_: Path, frame: Any, box: Any) -> Update:
    tracker = kcf.Tracker(threads=1)
    tracker.init(frame, box)
    return lambda image: tracker.update(image).box


def main(sequences: Path, models: Path, output: Path, limit: int | None) -> None:
    cv2.setNumThreads(1)
    starts = {"TrackerNano": start_nano, "hybrid": start_hybrid, "standard": start_standard}
    times: dict[str, list[float]] = {name: [] for name in starts}
    for sequence in sorted(path.parent for path in sequences.glob("*/img")):
        frames = [cv2.imread(str(path)) for path in sorted(sequence.glob("img/*.jpg"))[:limit]]
        for name, start in starts.items():
            boxes = [first_box(sequence)]
            update = start(models, frames[0], boxes[0])
            for frame in frames[1:]:
                before = time.process_time()
                boxes.append(update(frame))
                times[name].append(time.process_time() - before)
            (output / name).mkdir(parents=True, exist_ok=True)
            np.savetxt(output / name / f"{sequence.name}.txt", boxes, "%.2f", ",")
    for name, own in times.items():
        share = sum(own) / sum(times["TrackerNano"])
        print(f"{name}: {1e3 * np.mean(own):.3f} ms, {share:.4f} of TrackerNano's time")


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    sequences, models, output = map(Path, sys.argv[1:4])
    main(sequences, models, output, int(sys.argv[4]) if sys.argv[4:] else None)
