#!/usr/bin/env python3
"""Times `kcf.track` on a GPU, with an ONNX model as a PyTorch module (pip install onnx2torch).

A rate counts from the 100th frame of each video on, since PyTorch tunes itself for each batch size.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import onnx
import onnx2torch
import torch

import kcf

WARM_UP = 100


def load(path: Path) -> kcf.Detector:
    model = onnx.load(path)
    height, width = (side.dim_value for side in model.graph.input[0].type.tensor_type.shape.dim[2:])
    module = onnx2torch.convert(model).eval().cuda()
    with torch.no_grad():
        traced = torch.jit.trace(module, torch.rand(2, 3, height, width, device="cuda"))
    detector = kcf.Detector(traced, [0], layout="ultralytics", size=(width, height))
    for count in list(range(1, 17)) * 3:
        detector([torch.zeros(90, 160, 3, dtype=torch.uint8, device="cuda")] * count)
    return detector


def measure(video: Path, count: int, detector: kcf.Detector, **options: Any) -> str:
    times, tracks_seen = [], 0
    start = time.perf_counter()
    for picture, tracks in kcf.track([video] * count, detector, decoder="cuda", **options):
        if picture.index >= WARM_UP:
            times.append(time.perf_counter())
            tracks_seen += len(tracks)
    whole = (len(times) + WARM_UP * count) / (time.perf_counter() - start)
    return (
        f"{(len(times) - count) / (times[-1] - times[0]):.0f} frames/s, "
        f"{whole:.0f} with opening and closing, {tracks_seen / len(times):.1f} tracks in each"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="in the layout of Ultralytics, for any batch")
    parser.add_argument("video", type=Path)
    given = parser.parse_args()
    detector = load(given.model)
    for count in (1, 16):
        for every in (None, 5):
            result = measure(given.video, count, detector, every=every)
            print(f"{count} x {given.video.name}, every={every}: {result}", flush=True)


if __name__ == "__main__":
    main()
