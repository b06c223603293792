#!/usr/bin/env python3
"""Runs one ONNX model on the same videos with `kcf mot` and with Ultralytics' `model.track`.

Prints the frames a second over all sequences, and the pooled HOTA of the class `person`. kcf's time
is that of its whole process. Ultralytics' leaves out importing, loading and a first picture.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path


def run_kcf(program: Path, model: Path, sequence: Path, out: Path) -> float:
    flags = ["--model", model, "--classes=person", "-o", out / f"{sequence.name}.txt"]
    start = time.perf_counter()
    subprocess.run(list(map(str, [program, "mot", sequence / "video.mp4", *flags])), check=True)
    return time.perf_counter() - start


def run_ultralytics(tracker: str, model: Path, sequence: Path, out: Path) -> tuple[float, int]:
    """Returns the seconds and the frames."""
    import numpy as np
    import ultralytics

    yolo = ultralytics.YOLO(model, task="detect")
    yolo.predict(np.zeros((480, 640, 3), np.uint8), rect=False, verbose=False)
    options = {"rect": False} | ({"tracker": tracker} if tracker else {})
    lines, frame = [], 0
    start = time.perf_counter()
    results = yolo.track(sequence / "video.mp4", stream=True, classes=[0], verbose=False, **options)
    for frame, result in enumerate(results, 1):
        for x1, y1, x2, y2, number, *_ in result.boxes.data.tolist() * result.boxes.is_track:
            lines.append(f"{frame},{number:.0f},{x1},{y1},{x2 - x1},{y2 - y1},1,-1,-1,-1\n")
    seconds = time.perf_counter() - start
    (out / f"{sequence.name}.txt").write_text("".join(lines))
    return seconds, frame


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kcf", type=Path, help="the program")
    parser.add_argument("model", type=Path)
    parser.add_argument("sequences", type=Path, nargs="+", help="each with video.mp4 and gt/gt.txt")
    given = parser.parse_args()
    os.environ |= {"YOLO_OFFLINE": "true", "ORT_DISABLE_TELEMETRY": "1"}

    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        data.mkdir()
        for sequence in given.sequences:
            (data / sequence.name).symlink_to(sequence.resolve())
        frames = 0
        for name, tracker in (("default", ""), ("ByteTrack", "bytetrack.yaml"), ("kcf", None)):
            out = Path(scratch, name)
            out.mkdir()
            if tracker is None:
                seconds = sum(run_kcf(given.kcf, given.model, s, out) for s in given.sequences)
            else:
                runs = [run_ultralytics(tracker, given.model, s, out) for s in given.sequences]
                seconds, frames = sum(run[0] for run in runs), sum(run[1] for run in runs)
            print(f"{name}: {frames / seconds:.1f} frames/s", flush=True)
            subprocess.run([given.kcf, "eval", data, "--mot", "--results", out], check=True)


if __name__ == "__main__":
    main()
