"""peers.py NETWORK_BENCHMARK MODELS: a search on one core, beside other runtimes.

The runtimes take turns, so that a busy machine slows all alike. Times are the process's own.
"""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime

FILES = ("backbone.onnx", "head.onnx")
IMAGE = np.random.default_rng(0).integers(0, 256, (480, 640, 3), dtype=np.uint8)
CROP = IMAGE[None, :255, :255].transpose(0, 3, 1, 2).astype(np.float32, order="C")


def milliseconds(run: Callable[[], object]) -> float:
    times = []
    for _ in range(31):
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return 1e3 * statistics.median(times)


def head_inputs(features: Any) -> dict[str, Any]:
    return {"input1": features[:, :, 4:12, 4:12].copy(), "input2": features}


def with_kcf(program: str, folder: Path) -> float:
    return float(
        re.findall(r"median (\S+)", subprocess.check_output([program, folder], text=True))[0]
    )


def with_onnx_runtime(folder: Path) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    backbone, head = (onnxruntime.InferenceSession(folder / name, options) for name in FILES)
    return milliseconds(lambda: head.run(None, head_inputs(backbone.run(None, {"input": CROP})[0])))


def with_dnn(folder: Path) -> float:
    backbone, head = (cv2.dnn.readNet(str(folder / name)) for name in FILES)

    def run() -> None:
        backbone.setInput(CROP)
        for name, value in head_inputs(backbone.forward()).items():
            head.setInput(value, name)
        head.forward(["output1", "output2"])

    return milliseconds(run)


def with_tracker_nano(folder: Path) -> float:
    files = cv2.TrackerNano.Params()
    files.backbone, files.neckhead = (str(folder / name) for name in FILES)
    tracker = cv2.TrackerNano.create(files)
    tracker.init(IMAGE, (200, 200, 60, 60))
    return milliseconds(lambda: tracker.update(IMAGE))


def main() -> None:
    cv2.setNumThreads(1)
    v2, v3 = (Path(sys.argv[2]) / f"nanotrack-{version}" for version in ("v2", "v3"))
    runs: dict[str, Callable[[], float]] = {"TrackerNano, v2": partial(with_tracker_nano, v2)}
    for folder in (v2, v3):
        runs[f"kcf, {folder.name}"] = partial(with_kcf, sys.argv[1], folder)
        runs[f"ONNX Runtime, {folder.name}"] = partial(with_onnx_runtime, folder)
        runs[f"dnn, {folder.name}"] = partial(with_dnn, folder)
    rounds = [{name: run() for name, run in runs.items()} for _ in range(3)]
    for name in runs:
        print(f"{name}: {statistics.median(times[name] for times in rounds):.1f} ms")


if __name__ == "__main__":
    main()
